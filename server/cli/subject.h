/* The table, view, function or namespace that a command is about, in its warehouse. */
#pragma once

#include "base/options.h"
#include "client/rest.h"
#include "metastore/relations.h"

typedef struct {
    const Options *options;
    const char *typed;
    Identifier name; /* as the API takes it: a top-level namespace has no name */
    RestCatalog management;
    RestClient client;
} Subject;

/* NS or NS.TABLE. */
bool subject_parse(Task *task, const char *typed, Identifier *name);

/* Reads the command's one operand. `form` names it in an error. */
bool subject_read(Task *task, const Options *options, const char *form, Subject *subject);
bool subject_read_table(Task *task, const Options *options, Subject *subject);

/* The management route of a table that ends in `last`. */
const char *subject_table_route(Task *task, const Subject *subject, const char *last);

/* The --snapshot option. */
bool subject_read_snapshot(Task *task, const Options *options, int64_t *id);

/* Finds the warehouse. Wrong usage is best reported before this. */
bool subject_connect(Task *task, Subject *subject);

/* The members "namespace" and "name" of a request. */
json_t *subject_as_json(Task *task, Identifier name);

/* Those members of an answer, as they would be typed, and safe for the terminal. */
const char *subject_display(Task *task, const json_t *object);

/* The flags that lead a command to the same warehouse, each after a space. They hold no secret. */
const char *subject_flags(Task *task, const Options *options);

/* A command to paste, about the same subject at the same catalog. It holds no secret. */
const char *subject_command(Task *task, const Subject *subject, const char *command,
                            const char *flag, const char *value);
