#include "metastore/jobs.h"

#include "base/clock.h"
#include "base/moment.h"
#include "metastore/backups.h"

/* Live and dropped rows each have their index. */
#define OF_THE_UUID                                                                    \
    "relation_id = ANY (ARRAY("                                                        \
    "SELECT id FROM icekeel.relation WHERE uuid = $1 AND dropped_at IS NULL UNION ALL" \
    " SELECT id FROM icekeel.relation WHERE uuid = $1 AND dropped_at IS NOT NULL))"

#define GRACE TICKS("$2")
#define LEASE_LENGTH TICKS("$3")
#define IS_CLEAN_UP "kind IN ('delete-expired', 'delete-orphans')"
#define IS_UNFINISHED_CLEAN_UP "finished_at IS NULL AND " IS_CLEAN_UP

#define IS_DUE                                                                                  \
    "finished_at IS NULL AND queued_at <= now() - " GRACE " AND queued_at < " BACKUPS_HOLD_FROM \
    " AND (leased_until IS NULL OR leased_until <= now())"

#define EARLIER_CLEAN_UPS                                                                       \
    " FROM icekeel.job earlier WHERE relation_id = job.relation_id AND " IS_UNFINISHED_CLEAN_UP \
    " AND queued_at < job.queued_at"
#define HAS_ITS_TURN "NOT EXISTS (SELECT" EARLIER_CLEAN_UPS " OFFSET 0)"
#define WHY_IT_WAITS                                                          \
    "(SELECT 'It waits for job ' || id" EARLIER_CLEAN_UPS " AND failures > 0" \
    " AND job.finished_at IS NULL ORDER BY queued_at LIMIT 1)"

#define QUEUED_AT TIME_AS_TEXT("queued_at")
#define DUE_AT TIME_AS_TEXT("queued_at + " TICKS("$3"))

#define DESCRIBE_JOBS(condition)                                                           \
    "SELECT job.id, json_strip_nulls(json_build_object('id', job.id, 'kind', job.kind,"    \
    " 'state', state, 'warehouse', warehouse, 'relation', dotted_name,"                    \
    " 'queued-at', " QUEUED_AT ", 'due-at', " DUE_AT ","                                   \
    " 'held-by-backup', CASE WHEN finished_at IS NULL THEN " BACKUP_HOLDING_JOB " END,"    \
    " 'files-deleted', files_deleted, 'files-spared', files_spared, 'note', "              \
    "coalesce(note, " WHY_IT_WAITS ")))"                                                   \
    " FROM icekeel.job, LATERAL (SELECT " RELATION_NAME " AS dotted_name,"                 \
    " (SELECT name FROM icekeel.warehouse WHERE id = " RELATION_WAREHOUSE ") AS warehouse" \
    " FROM icekeel.relation WHERE id = job.relation_id LIMIT 1) owner"                     \
    " WHERE job.id < $1" condition " ORDER BY job.id DESC LIMIT $2"

static const char *const kind_names[] = {
    [JOB_PURGE] = "purge",
    [JOB_DELETE_METADATA] = "delete-metadata",
    [JOB_DELETE_EXPIRED] = "delete-expired",
    [JOB_DELETE_ORPHANS] = "delete-orphans",
};

const char *job_kind_name(JobKind kind)
{
    return kind_names[kind];
}

bool jobs_queue_purge(Db *db, int64_t relation_id)
{
    return db_query(db, "INSERT INTO icekeel.job (kind, relation_id) VALUES ('purge', $1)",
                    PARAMETERS(db_number(db, relation_id)));
}

bool jobs_queue_expired(Db *db, const Pointer *before, const Pointer *after)
{
    static const char sql[] = "INSERT INTO icekeel.job (kind, relation_id, files)"
                              " VALUES ('delete-expired', $1, ARRAY[$2, $3])";

    return db_query(db, sql,
                    PARAMETERS(db_number(db, before->id), before->location, after->location));
}

bool jobs_queue_orphans(Db *db, const Pointer *table, OrphanBounds bounds, const Change *change,
                        int64_t *id)
{
    static const char sql[] =
        LOGGED_INSERT("job", "'job'", "kind, relation_id, files, location, modified_before",
                      "'delete-orphans', $2, ARRAY[$3], $4, $5");

    const char *moment = moment_as_text(db->task, bounds.modified_before_ms * MILLISECOND);
    const Rows *rows =
        db_query(db, sql,
                 PARAMETERS(change_log_parameter(db, change), db_number(db, table->id),
                            table->location, bounds.location, moment));
    *id = rows ? rows_int(rows, 0, 0) : 0;
    return rows != NULL;
}

bool jobs_find_waiting_orphans(Db *db, int64_t relation_id, bool *found)
{
    static const char sql[] = "SELECT FROM icekeel.job WHERE relation_id = $1"
                              " AND finished_at IS NULL AND kind = 'delete-orphans' LIMIT 1";

    return db_query_exists(db, sql, PARAMETERS(db_number(db, relation_id)), found);
}

Rows *jobs_list_versions(Db *db, int64_t relation_id, Uuid but_for_runner)
{
    static const char sql[] =
        "SELECT files[1] FROM icekeel.job WHERE relation_id = $1 AND finished_at IS NULL"
        " AND kind = 'delete-expired' AND runner::text IS DISTINCT FROM $2";

    return db_query(db, sql, PARAMETERS(db_number(db, relation_id), but_for_runner.text));
}

bool jobs_cancel(Db *db, Uuid uuid)
{
    /* Joining '' keeps the planner to the index on the relation. */
    static const char sql[] = "UPDATE icekeel.job SET state = 'cancelled', finished_at = now()"
                              " WHERE state || '' = 'queued' AND " OF_THE_UUID;

    return db_query(db, sql, PARAMETERS(uuid.text));
}

bool jobs_find_deleting(Db *db, Uuid uuid, const char *file_name, int64_t ticks, bool *found)
{
    static const char sql[] =
        "SELECT count(*) FROM icekeel.job WHERE " OF_THE_UUID " AND (kind <> 'delete-metadata'"
        "  OR EXISTS (SELECT FROM unnest(files) file WHERE right(file, length($3)) = $3))"
        " AND (state || '' = 'running' OR (files_deleted > 0"
        "  AND ((state = 'failed' AND NOT " IS_CLEAN_UP ")"
        "   OR clock_timestamp() - finished_at < " TICKS("$2") ")))";

    Rows *rows = db_query(db, sql, PARAMETERS(uuid.text, db_number(db, ticks), file_name));
    *found = rows && rows_int(rows, 0, 0) > 0;
    return rows != NULL;
}

bool jobs_cancel_one(Db *db, int64_t id, const Change *change, const char **state)
{
    static const char sql[] =
        LOGGED_UPDATE("job", "'job'", "state = 'cancelled', finished_at = now()");

    const char *number = db_number(db, id);
    Rows *rows = db_query(db,
                          "SELECT state, state IN ('queued', 'running', 'failed') FROM icekeel.job "
                          "WHERE id = $1 FOR UPDATE",
                          PARAMETERS(number));
    *state = rows && rows_count(rows) > 0 ? rows_text(rows, 0, 0) : NULL;
    if (!*state || !rows_bool(rows, 0, 1))
        return rows != NULL;
    return db_query(db, sql, PARAMETERS(change_log_parameter(db, change), number));
}

static bool read_kind(Task *task, const char *name, JobKind *kind)
{
    for (*kind = 0; *kind < COUNT_OF(kind_names); ++*kind) {
        if (text_equal(kind_names[*kind], name))
            return true;
    }
    return fail(task, ERR_INTERNAL, "A job of the kind %s is left to a newer daemon", name);
}

bool jobs_take(Db *db, int64_t grace, int64_t length, Lease *lease)
{
    static const char sql[] =
        "WITH oldest AS MATERIALIZED (SELECT id, kind, relation_id FROM icekeel.job WHERE " IS_DUE
        " AND NOT (" JOBS_ARE_HELD ") AND " HAS_ITS_TURN
        " ORDER BY finished_at, queued_at LIMIT 1 FOR UPDATE SKIP LOCKED),"
        " alike AS MATERIALIZED (SELECT id FROM icekeel.job WHERE " IS_DUE
        " AND relation_id = (SELECT relation_id FROM oldest"
        "  WHERE kind IN ('delete-metadata', 'delete-expired'))"
        " AND kind = (SELECT kind FROM oldest) AND (kind = 'delete-expired' OR " HAS_ITS_TURN ")"
        " ORDER BY relation_id, finished_at, queued_at LIMIT 999 FOR UPDATE SKIP LOCKED),"
        " taken AS (UPDATE icekeel.job SET runner = $1, leased_until = now() + " LEASE_LENGTH
        " WHERE id = ANY (ARRAY(SELECT id FROM oldest UNION SELECT id FROM alike)) RETURNING *)"
        " SELECT id, to_json(files), kind, relation_id, failures,"
        " (SELECT " RELATION_WAREHOUSE " FROM icekeel.relation WHERE id = taken.relation_id),"
        " state = 'running', location, " MOMENT("modified_before") " FROM taken ORDER BY queued_at";

    *lease = (Lease){.runner = uuid_random()};
    Rows *rows = db_query(
        db, sql, PARAMETERS(lease->runner.text, db_number(db, grace), db_number(db, length)));
    lease->jobs = rows ? task_alloc(db->task, rows_count(rows), sizeof(Job)) : NULL;
    for (size_t row = 0; lease->jobs && row < rows_count(rows); row++) {
        lease->jobs[lease->count++] =
            (Job){.id = rows_int(rows, row, 0), .files = rows_text(rows, row, 1)};
        read_kind(db->task, rows_text(rows, row, 2), &lease->kind);
        lease->relation_id = rows_int(rows, row, 3);
        lease->failures = larger(lease->failures, rows_int(rows, row, 4));
        lease->warehouse_id = rows_int(rows, row, 5);
        lease->has_begun = rows_bool(rows, row, 6);
        lease->orphans =
            (OrphanBounds){rows_text(rows, row, 7), rows_int(rows, row, 8) / MILLISECOND};
    }
    return task_ok(db->task);
}

static const char *report_as_json(Db *db, const Lease *lease, const char *note)
{
    Buffer json = buffer_new(&db->task->arena);
    buffer_append_char(&json, '[');
    for (const Job *job = lease->jobs; job < lease->jobs + lease->count; job++) {
        buffer_append_json_comma(&json);
        buffer_append_char(&json, '{');
        buffer_append_json_int(&json, "job_id", job->id);
        buffer_append_json_int(&json, "deleted", job->deleted);
        buffer_append_json_int(&json, "spared", job->spared);
        buffer_append_json_text(&json, "remark", note);
        buffer_append_char(&json, '}');
    }
    buffer_append_char(&json, ']');
    return buffer_text(&json);
}

bool jobs_report(Db *db, const Lease *lease, JobProgress progress, bool *may_go_on)
{
    /* A try that resumes a job counts afresh, and cannot see all that the last one deleted. */
    static const char sql[] =
        "WITH report AS (SELECT * FROM json_to_recordset($2)"
        " AS (job_id bigint, deleted bigint, spared bigint, remark text))"
        " UPDATE icekeel.job SET leased_until = now() + " LEASE_LENGTH ","
        " state = CASE WHEN are_held AND NOT $5 THEN state ELSE coalesce($4, state) END,"
        " finished_at = CASE WHEN $5 THEN clock_timestamp() END, failures = failures + $6,"
        " files_deleted = greatest(files_deleted, deleted),"
        " files_spared = greatest(files_spared, spared),"
        " note = CASE WHEN $5 THEN remark ELSE coalesce(remark, note) END"
        " FROM report, (" JOBS_ARE_HELD ") catalog"
        " WHERE id = ANY (ARRAY(SELECT job_id FROM report)) AND id = job_id"
        " AND runner = $1 AND state || '' IN ('queued', 'running') RETURNING are_held";

    Rows *rows = db_query(db, sql,
                          PARAMETERS(lease->runner.text, report_as_json(db, lease, progress.note),
                                     db_number(db, progress.length), progress.state,
                                     db_bool(progress.finishes), progress.fails ? "1" : "0"));
    *may_go_on = rows && rows_count(rows) == lease->count && !rows_bool(rows, 0, 0);
    return rows != NULL;
}

Rows *jobs_list(Db *db, const char *state, int64_t below_id, int64_t count, int64_t grace)
{
    TextList parameters =
        PARAMETERS(db_number(db, below_id), db_number(db, count), db_number(db, grace), state);
    parameters.count -= !state;
    return db_query(db, state ? DESCRIBE_JOBS(" AND state = $4") : DESCRIBE_JOBS(""), parameters);
}

const char *jobs_list_unfinished_purges(Db *db, int64_t count)
{
    static const char sql[] =
        "SELECT coalesce(json_agg(purge), '[]') FROM (SELECT job.id, owner.* FROM icekeel.job,"
        " LATERAL (SELECT " RELATION_NAME " AS relation,"
        "  (SELECT name FROM icekeel.warehouse WHERE id = " RELATION_WAREHOUSE ") AS warehouse"
        "  FROM icekeel.relation WHERE id = job.relation_id LIMIT 1) owner"
        " WHERE finished_at IS NULL AND kind = 'purge' ORDER BY queued_at LIMIT $1) purge";
    Rows *rows = db_query(db, sql, PARAMETERS(db_number(db, count)));
    return rows ? rows_text(rows, 0, 0) : NULL;
}

bool jobs_are_paused(Db *db, bool *paused)
{
    return db_query_bool(db, "SELECT bool_or(jobs_paused) FROM icekeel.catalog", NO_PARAMETERS,
                         paused);
}

bool jobs_set_paused(Db *db, bool paused, const Change *change)
{
    return db_query(db, SET_IN_CATALOG("jobs_paused"),
                    PARAMETERS(change_log_parameter(db, change), db_bool(paused)));
}
