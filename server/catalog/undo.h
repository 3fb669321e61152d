/* Taking changes back without a backup. Each answers with a body, and first checks that the files
 * it needs exist. Subjects are as in catalog/subject.h, and moments as in base/moment.h. */
#pragma once

#include "catalog/request.h"

/* A tag if there is one, or else a time if `is_time`, or else a snapshot. */
typedef struct {
    const char *tag;
    bool is_time;
    int64_t moment;
    int64_t snapshot_id;
} RollbackGoal;

/* Moves a table's main branch (rollback.c). */
bool undo_rollback(Request *request, Identifier name, RollbackGoal goal, bool dry_run);

/* Brings back what was last dropped under the name (undrop.c). Without a path, `as` keeps the name.
 */
bool undo_drop(Request *request, Identifier subject, bool is_function, Identifier as, bool dry_run);

/* Gives all that is in the subject, or was at the moment, the name and state that it had then
 * (rewind.c). */
bool undo_rewind(Request *request, Identifier subject, bool is_function, int64_t moment,
                 bool dry_run);
