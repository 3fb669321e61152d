/* Expiry and the removal of orphans. Neither deletes a file itself: each queues a job. Both refuse,
 * with ERR_FORBIDDEN, a table whose gc.enabled is false. */
#pragma once

#include "catalog/request.h"
#include "iceberg/retention.h"

typedef enum {
    EXPIRY_ASKED_FOR,
    EXPIRY_DRY_RUN,
    EXPIRY_SCHEDULED, /* it refuses a table whose latest commits the database has forgotten */
} ExpiryMode;

/* An ordinary commit, unless nothing has expired. */
bool clean_up_expire(Request *request, Identifier name, Retain retain, ExpiryMode mode);

/* The time of that age, or, if it is negative, of three days ago. */
int64_t clean_up_orphan_cutoff(int64_t age_seconds);

bool clean_up_list_orphans(Request *request, Identifier name, int64_t modified_before_ms);

/* With `unless_waiting`, it does nothing if the table has such a job that has not ended. */
bool clean_up_queue_orphans(Request *request, Identifier name, int64_t modified_before_ms,
                            bool unless_waiting);

/* Makes the refusal that both share. Private to care/. */
bool clean_up_load_table(Scope *scope, Identifier name, Relation *table);
