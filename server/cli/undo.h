/* What the commands share that put things back as they were. */
#pragma once

#include <stdio.h>

#include "base/json.h"
#include "base/options.h"

/* The --to option, in UTC, or NULL on failure. */
json_t *undo_read_time(Task *task, const Options *options);

/* For an answer that has a list of "changes". */
bool undo_has_changes(const json_t *answer);
void undo_print_changes(Task *task, FILE *output, const json_t *answer);
