/* The worst of many health reports, in memory that does not grow with their number. */
#pragma once

#include "base/buffer.h"
#include "base/json.h"

typedef struct {
    size_t limit;
    Arena arenas[2]; /* one holds the candidates; those that stay are moved to the other */
    Buffer candidates;
    int64_t offered;
} Shortlist;

/* It is freed when the task ends. NULL without memory. */
Shortlist *shortlist_new(Task *task, size_t limit);

/* Takes a copy. */
bool shortlist_offer(Task *task, Shortlist *list, const json_t *report);

/* An array of at most `limit` reports, the worst first. NULL on failure. */
json_t *shortlist_finish(Task *task, Shortlist *list);
