#include "metastore/permissions.h"

/* OFFSET 0 fixes the order of the joins. */
#define BY_ID(table, id)                                                                     \
    " LEFT JOIN LATERAL (SELECT * FROM icekeel." table " WHERE id = " id " OFFSET 0) " table \
    " ON true"

/* Joins what the row "permission" is on. */
#define AND_ITS_TARGET                                                                       \
    BY_ID("relation", "permission.relation_id")                                              \
    BY_ID("function", "permission.function_id")                                              \
    BY_ID("namespace",                                                                       \
          "coalesce(permission.namespace_id, relation.namespace_id, function.namespace_id)") \
    BY_ID("warehouse", "coalesce(permission.warehouse_id, namespace.warehouse_id)")

#define TARGET_IS_DROPPED \
    "coalesce(relation.dropped_at, function.dropped_at, namespace.dropped_at) IS NOT NULL"

#define TARGET_KIND                                                                     \
    "CASE WHEN relation.id > 0 THEN relation.kind WHEN function.id > 0 THEN 'function'" \
    " WHEN namespace.id > 0 THEN 'namespace' WHEN warehouse.id > 0 THEN 'warehouse'"    \
    " ELSE 'catalog' END"

enum {
    STAMP_COLUMN = PRINCIPAL_COLUMN_COUNT,
    PRIVILEGE_COLUMN
};

static PermissionRow permission_in(const Rows *rows, size_t row)
{
    int at = PRIVILEGE_COLUMN;
    return (PermissionRow){
        rows_text(rows, row, at),     rows_text(rows, row, at + 1), rows_int(rows, row, at + 2),
        rows_text(rows, row, at + 3), rows_text(rows, row, at + 4), rows_text(rows, row, at + 5),
        rows_bool(rows, row, at + 6), rows_int(rows, row, at + 7),  rows_bool(rows, row, at + 8)};
}

bool permissions_read_all(Db *db, PolicyRows *policy)
{
    /* clang-format off */
    static const char sql[] =
        "SELECT " PRINCIPAL_COLUMNS ", stamp, granted.* FROM icekeel.policy"
        " LEFT JOIN icekeel.principal ON dropped_at IS NULL"
        " LEFT JOIN LATERAL (SELECT privilege, " TARGET_KIND ", warehouse.id,"
        "  warehouse.name AS warehouse, path, coalesce(relation.name, function.name) AS object,"
        "  function.id > 0 AS is_function, coalesce(relation.id, function.id), " TARGET_IS_DROPPED
        "  FROM icekeel.permission" AND_ITS_TARGET
        "  WHERE principal_id = principal.id AND permission.dropped_at IS NULL"
        "  AND warehouse.dropped_at IS NULL OFFSET 0) granted ON true"
        " WHERE only_row ORDER BY principal.name, warehouse NULLS FIRST, path NULLS FIRST,"
        "  object NULLS FIRST, is_function NULLS FIRST, privilege";
    /* clang-format on */

    const Rows *rows = db_query(db, sql, NO_PARAMETERS);
    size_t count = rows ? rows_count(rows) : 0;
    if (count == 0)
        return fail(db->task, ERR_INTERNAL, "The table icekeel.policy has lost its row");
    PermissionRow *next = task_alloc(db->task, count, sizeof *next);
    Buffer holders = buffer_new(&db->task->arena);
    Holder *holder = NULL;
    for (size_t row = 0; row < count && rows_int(rows, row, 0) && task_ok(db->task); row++) {
        if (!holder || holder->row.id != rows_int(rows, row, 0)) {
            Holder first = {principals_row_in(db->task, rows, row), next, 0};
            buffer_append_item(&holders, &first);
            if (!task_ok(db->task))
                return false;
            holder = BUFFER_ITEMS(&holders, Holder) + BUFFER_COUNT(&holders, Holder) - 1;
        }
        if (rows_text(rows, row, PRIVILEGE_COLUMN)) {
            *next++ = permission_in(rows, row);
            holder->permission_count++;
        }
    }
    *policy = (PolicyRows){rows_text(rows, 0, STAMP_COLUMN), BUFFER_ITEMS(&holders, Holder),
                           BUFFER_COUNT(&holders, Holder)};
    return task_ok(db->task);
}

const char *permissions_stamp(Db *db)
{
    const Rows *rows =
        db_query(db, "SELECT max(stamp::text) FROM icekeel.policy WHERE only_row", NO_PARAMETERS);
    return rows ? rows_text(rows, 0, 0) : NULL;
}

bool permissions_insert(Db *db, int64_t principal_id, const char *privilege,
                        PermissionTarget target, const Change *change)
{
    static const char find[] =
        "SELECT FROM icekeel.permission WHERE principal_id = $1 AND privilege = $2"
        " AND coalesce(warehouse_id, 0) = $3 AND coalesce(namespace_id, 0) = $4"
        " AND coalesce(relation_id, 0) = $5 AND coalesce(function_id, 0) = $6"
        " AND dropped_at IS NULL";
    static const char insert[] =
        LOGGED_INSERT("permission", "'permission'",
                      "principal_id, privilege, warehouse_id, namespace_id, relation_id,"
                      " function_id",
                      "$2, $3, $4, $5, $6, $7");

    const char *principal = db_number(db, principal_id);
    const Rows *found =
        db_query(db, find,
                 PARAMETERS(principal, privilege, db_number(db, target.warehouse_id),
                            db_number(db, target.namespace_id), db_number(db, target.relation_id),
                            db_number(db, target.function_id)));
    if (!found || rows_count(found) > 0)
        return found != NULL;
    return db_query(db, insert,
                    PARAMETERS(change_log_parameter(db, change), principal, privilege,
                               db_id(db, target.warehouse_id), db_id(db, target.namespace_id),
                               db_id(db, target.relation_id), db_id(db, target.function_id)));
}

bool permissions_revoke(Db *db, int64_t principal_id, const PermissionRow *wanted,
                        const Change *change, bool *any)
{
    static const char find[] =
        "SELECT permission.id FROM icekeel.permission" AND_ITS_TARGET
        " WHERE principal_id = $1 AND privilege = $2 AND permission.dropped_at IS NULL"
        " AND (warehouse.id, path, coalesce(relation.name, function.name), function.id IS NOT NULL)"
        " IS NOT DISTINCT FROM ($3::bigint, $4::text, $5::text, $6::boolean)"
        " FOR UPDATE OF permission";
    static const char revoke[] =
        LOGGED_UPDATE("permission", "'permission'", "dropped_at = clock_timestamp()");

    const Rows *found = db_query(db, find,
                                 PARAMETERS(db_number(db, principal_id), wanted->privilege,
                                            db_id(db, wanted->warehouse_id), wanted->path,
                                            wanted->name, db_bool(wanted->is_function)));
    *any = found && rows_count(found) > 0;
    for (size_t row = 0; found && row < rows_count(found); row++)
        db_query(db, revoke,
                 PARAMETERS(change_log_parameter(db, change), rows_text(found, row, 0)));
    return task_ok(db->task);
}

bool permissions_find_admin(Db *db, bool counts_empty_roles, bool *found)
{
    static const char sql[] =
        "SELECT FROM icekeel.permission JOIN icekeel.principal ON principal.id = principal_id"
        " WHERE privilege = 'manage'"
        " AND num_nonnulls(warehouse_id, namespace_id, relation_id, function_id) = 0"
        " AND permission.dropped_at IS NULL AND principal.dropped_at IS NULL"
        " AND ($1 OR kind <> 'role' OR EXISTS (SELECT FROM icekeel.principal member"
        "  WHERE principal_id = ANY (member.role_ids) AND member.dropped_at IS NULL)) LIMIT 1";

    return db_query_exists(db, sql, PARAMETERS(db_bool(counts_empty_roles)), found);
}
