/* A change that a command shows as a plan, asks about, and then makes; with the way back. */
#pragma once

#include "cli/subject.h"

typedef struct {
    const char *route;    /* in the warehouse */
    const char *question; /* NULL if it replaces nothing, and so need not ask */
    bool (*has_changes)(const json_t *answer);
    void (*print)(Task *task, FILE *output, const Subject *subject, const json_t *answer,
                  bool is_plan);

    /* These may be NULL. The first holds a request to the plan that was agreed to. */
    void (*pin)(json_t *request, const json_t *plan);
    const char *(*way_back)(Task *task, const Subject *subject, const json_t *answer);
} Proposal;

/* `request` has what is particular to the command. */
bool proposal_run(Task *task, Subject *subject, const Proposal *proposal, json_t *request);
