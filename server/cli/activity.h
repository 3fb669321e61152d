/* What the commands share that show a table's engines and conflicts. */
#pragma once

#include "cli/subject.h"

/* Reads the command's operand, which must name a table, and connects. */
bool activity_open(Task *task, const Options *options, Subject *subject);

/* Gets the table's route that ends in `last`. NULL on failure. */
json_t *activity_get(Task *task, Subject *subject, const char *last);

/* The members "engine" and "engine-version", safe for the terminal. */
const char *activity_engine(Task *task, const json_t *object);
