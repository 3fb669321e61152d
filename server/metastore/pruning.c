#include "metastore/pruning.h"

#define IS_OLD(column) column " < now() - " TICKS("$1")

#define DELETE_SOME(table, key, choice)                                                           \
    "DELETE FROM icekeel." table " WHERE " key " = ANY (ARRAY(SELECT " key " FROM icekeel." table \
    " old " choice " LIMIT 1000))"

#define UNLESS_USED_BY(table, column) \
    " AND NOT EXISTS (SELECT FROM icekeel." table " WHERE " column " = old.id OFFSET 0)"

/* The log has no index on its time, but its ids are in about that order. */
#define PRUNE_LOG DELETE_SOME("change_log", "id", "ORDER BY id") " AND " IS_OLD("changed_at")

/* A rewind and the journal must know how far the log is whole, even after the retention is raised.
 */
static const char log_sql[] =
    "WITH gone AS (" PRUNE_LOG " RETURNING id, changed_at) UPDATE icekeel.catalog"
    " SET log_pruned_until = greatest(log_pruned_until, (SELECT max(changed_at) FROM gone)),"
    " log_pruned_through = greatest(log_pruned_through, (SELECT max(id) FROM gone))"
    " WHERE EXISTS (SELECT FROM gone) RETURNING 1";
static const char idempotency_sql[] =
    DELETE_SOME("idempotency", "key", "WHERE " IS_OLD("created_at")) " RETURNING 1";
static const char job_sql[] =
    DELETE_SOME("job", "id", "WHERE " IS_OLD("finished_at")) " RETURNING 1";
static const char relation_sql[] =
    DELETE_SOME("relation", "id",
                "WHERE " IS_OLD("dropped_at") UNLESS_USED_BY("job", "relation_id")) " RETURNING 1";
static const char function_sql[] =
    DELETE_SOME("function", "id", "WHERE " IS_OLD("dropped_at")) " RETURNING 1";
static const char namespace_sql[] =
    DELETE_SOME("namespace", "id",
                "WHERE " IS_OLD("dropped_at") UNLESS_USED_BY("relation", "namespace_id")
                    UNLESS_USED_BY("function", "namespace_id")
                        UNLESS_USED_BY("namespace", "parent_id")) " RETURNING 1";
static const char permission_sql[] =
    DELETE_SOME("permission", "id", "WHERE " IS_OLD("dropped_at")) " RETURNING 1";
static const char token_sql[] =
    DELETE_SOME("token", "hash", "WHERE " IS_OLD("expires_at")) " RETURNING 1";

bool pruning_delete_some(Db *db, const Retention *retention, bool *any)
{
    const struct {
        const char *sql;
        int64_t age;
    } steps[] = {
        {log_sql, retention->log},
        {idempotency_sql, retention->idempotency},
        {job_sql, retention->finished_jobs},
        {relation_sql, retention->dropped_rows},
        {function_sql, retention->dropped_rows},
        {namespace_sql, retention->dropped_rows},
        {permission_sql, retention->dropped_rows},
        /* A resend is known by its caller, even if the token has expired meanwhile. */
        {token_sql, retention->idempotency},
    };

    *any = false;
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        Rows *rows = db_query(db, steps[i].sql, PARAMETERS(db_number(db, steps[i].age)));
        if (!rows)
            return false;
        *any |= rows_count(rows) > 0;
    }
    return true;
}
