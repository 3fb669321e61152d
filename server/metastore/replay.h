/* Works out in temporary tables what a journal makes of a backup's rows. All steps share one
 * transaction. */
#pragma once

#include "metastore/functions.h"
#include "metastore/roster.h"

bool replay_begin(Db *db);

/* `lines` is a JSON array. Rounds count from 1. */
bool replay_stage(Db *db, int64_t round, const char *lines);

/* Forgets that round and all later ones. */
bool replay_cut(Db *db, int64_t round);

/* The rounds of a branch that a later round does not continue. All zero if there are none. */
typedef struct {
    int64_t first_round, last_round;
    int64_t ends_at; /* a moment */
} Fork;

/* Forgets that branch if the other had taken over by the moment `until`. */
bool replay_settle_fork(Db *db, Fork fork, int64_t until);

typedef struct {
    const char *previous;    /* the segment before the first that is staged, or NULL */
    int64_t taken_at, until; /* the backup's moment, and the restore's */
} ReplayBounds;

/* Whether the journal goes on from another past than the backup's. */
bool replay_diverges(Db *db, bool is_part, ReplayBounds bounds, bool *diverges);

/* For the whole catalog, whose rows are loaded */

typedef struct {
    int64_t changes;
    int64_t last_at; /* a moment, or 0 */
} Replayed;

/* Applies the transactions that are new, up to the moment `until`. */
bool replay_apply(Db *db, int64_t until, Replayed *replayed);

/* For a part, beside a live catalog */

/* Whether a part needs a backup's rows of that table: without the journal, and with it. */
bool replay_takes_table(const char *table);
bool replay_needs_table(const char *table);

/* Takes in a JSON array of such rows. */
bool replay_stage_saved(Db *db, const char *table, const char *rows);
bool replay_apply_to_saved(Db *db, int64_t until, Replayed *replayed);

/* What was live then at `name`; or, if that has only a path, in and under the namespace. */
bool replay_choose_relations(Db *db, const char *warehouse, Identifier name, Roster *chosen);

/* What was live then in and under the namespace, for functions_in(). */
Rows *replay_choose_functions(Db *db, const char *warehouse, const char *path);

/* Two columns, path and properties, of the namespace and those above it, parents first. With
 * `and_below`, also of those under it. */
Rows *replay_choose_namespaces(Db *db, const char *warehouse, const char *path, bool and_below);
