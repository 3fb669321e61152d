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

#define PRUNE(table, key, condition) DELETE_SOME(table, key, "WHERE " condition) " RETURNING 1"
#define WAS_DROPPED_LONG_AGO IS_OLD("dropped_at")

#define UNLESS_IT_HOLDS_ROWS                   \
    UNLESS_USED_BY("relation", "namespace_id") \
    UNLESS_USED_BY("function", "namespace_id") UNLESS_USED_BY("namespace", "parent_id")

bool pruning_delete_some(Db *db, const Retention *retention, bool *any)
{
    const struct {
        const char *sql;
        int64_t age;
    } steps[] = {
        {log_sql, retention->log},
        {PRUNE("idempotency", "key", IS_OLD("created_at")), retention->idempotency},
        {PRUNE("job", "id", IS_OLD("finished_at")), retention->finished_jobs},
        {PRUNE("relation", "id", WAS_DROPPED_LONG_AGO UNLESS_USED_BY("job", "relation_id")),
         retention->dropped_rows},
        {PRUNE("function", "id", WAS_DROPPED_LONG_AGO), retention->dropped_rows},
        {PRUNE("namespace", "id", WAS_DROPPED_LONG_AGO UNLESS_IT_HOLDS_ROWS),
         retention->dropped_rows},
        {PRUNE("permission", "id", WAS_DROPPED_LONG_AGO), retention->dropped_rows},
        /* A resend is known by its caller, even if the token has expired meanwhile. */
        {PRUNE("token", "hash", IS_OLD("expires_at")), retention->idempotency},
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
