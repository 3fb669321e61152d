/* Deletions of files, queued in the transaction that justifies them. */
#pragma once

#include "metastore/relations.h"

/* SQL for whether jobs and schedules must rest. */
#define JOBS_ARE_HELD "SELECT jobs_paused OR read_only AS are_held FROM icekeel.catalog"

/* The last two are clean-ups. Later jobs of their table wait for them. */
typedef enum {
    JOB_PURGE,
    JOB_DELETE_METADATA,
    JOB_DELETE_EXPIRED,
    JOB_DELETE_ORPHANS,
} JobKind;

const char *job_kind_name(JobKind kind);

bool jobs_queue_purge(Db *db, int64_t relation_id);

/* For the files that a table reached before a commit, and does not reach after it. */
bool jobs_queue_expired(Db *db, const Pointer *before, const Pointer *after);

/* Where orphans are looked for, and how old they must be. */
typedef struct {
    const char *location;
    int64_t modified_before_ms;
} OrphanBounds;

bool jobs_queue_orphans(Db *db, const Pointer *table, OrphanBounds bounds, const Change *change,
                        int64_t *id);
bool jobs_find_waiting_orphans(Db *db, int64_t relation_id, bool *found);

/* One column: the metadata file from before each of the table's expiries whose job is unfinished.
 */
Rows *jobs_list_versions(Db *db, int64_t relation_id, Uuid but_for_runner);

/* Cancels what is queued for every relation, live or dropped, that has the UUID. */
bool jobs_cancel(Db *db, Uuid uuid);

/* Whether a job for such a relation is deleting, or was at some time in the last `ticks`, or has
 * failed half way: a purge, a clean-up, or one that lists a file of this name, which may be NULL.
 * After jobs_cancel(), none can begin. */
bool jobs_find_deleting(Db *db, Uuid uuid, const char *file_name, int64_t ticks, bool *found);

/* Gives the job's state before, or NULL if there is none. Only one that is queued, running or
 * failed is cancelled. */
bool jobs_cancel_one(Db *db, int64_t id, const Change *change, const char **state);

typedef struct {
    int64_t id;
    const char *files; /* a JSON array, unless it is a purge */
    int64_t deleted, spared;
} Job;

/* For one runner: one job, or a relation's due jobs of one kind that can share their work. The
 * oldest comes first. */
typedef struct {
    Uuid runner;
    JobKind kind;
    OrphanBounds orphans;
    bool has_begun;
    int64_t relation_id;
    int64_t warehouse_id;
    int64_t failures;
    Job *jobs;
    size_t count; /* 0 if nothing is due, or jobs are paused */
} Lease;

/* Takes the oldest of those that were queued `grace` ago, for `length` ticks. */
bool jobs_take(Db *db, int64_t grace, int64_t length, Lease *lease);

typedef struct {
    const char *state; /* NULL to leave it */
    const char *note;
    int64_t length; /* of the lease from now on */
    bool finishes, fails;
} JobProgress;

/* Records the counts too. `may_go_on` is false if the lease is lost, or if jobs are paused. */
bool jobs_report(Db *db, const Lease *lease, JobProgress progress, bool *may_go_on);

/* Two columns: the id, and the job as the management API shows it. Newest first. */
Rows *jobs_list(Db *db, const char *state, int64_t below_id, int64_t count, int64_t grace);

/* A JSON array with the id, warehouse and relation of the `count` that are due first. */
const char *jobs_list_unfinished_purges(Db *db, int64_t count);

bool jobs_are_paused(Db *db, bool *paused);
bool jobs_set_paused(Db *db, bool paused, const Change *change);
