/* Commands whose first operand says what to do, as in `icekeel role add`. */
#pragma once

#include "base/options.h"

typedef struct {
    const char *name;
    const char *operands; /* their names, each after a space */
    bool (*run)(Task *task, const Options *options);
} Action;

/* Runs the action that the first operand names, or the first of them if there is none. */
bool action_run(Task *task, const Options *options, const Action *actions, size_t count);

/* For the other actions of a command in which only `drop` has a dry run. */
bool action_refuse_dry_run(Task *task, const Options *options);
