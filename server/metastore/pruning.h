/* Deletes rows that have outlived their retention. */
#pragma once

#include "metastore/db.h"

/* How long each kind of row is kept, in ticks. */
typedef struct {
    int64_t log;
    int64_t idempotency;
    int64_t finished_jobs;
    int64_t dropped_rows;
} Retention;

/* Deletes some of what is older, and says whether there was any. */
bool pruning_delete_some(Db *db, const Retention *retention, bool *any);
