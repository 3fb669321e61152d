#include "metastore/namespaces.h"

#define SELECT_ROW                                                                                 \
    "SELECT id, properties ->> 'location', location_prefix, properties, protected, " WRITER_OF_ROW \
    " FROM icekeel.namespace WHERE "

#define IS_LIVE_AT_PATH NAMESPACE_MATCHES("$1", "$2")
#define IS_DROPPED_AT_PATH DROPPED_NAMESPACE_MATCHES("$1", "$2")
#define FIND SELECT_ROW IS_LIVE_AT_PATH

#define UPDATE_ROW(assignments) LOGGED_UPDATE("namespace", "'namespace'", assignments)

static bool read_row(const Rows *rows, NamespaceRow *row)
{
    *row = (NamespaceRow){0};
    if (rows && rows_count(rows) > 0)
        *row = (NamespaceRow){rows_int(rows, 0, 0),  rows_text(rows, 0, 1),
                              rows_text(rows, 0, 2), rows_text(rows, 0, 3),
                              rows_bool(rows, 0, 4), (Writer)rows_int(rows, 0, 5)};
    return rows != NULL;
}

bool namespaces_find(Db *db, int64_t warehouse_id, const char *path, RowLock lock,
                     NamespaceRow *row)
{
    static const char *const sql[] = FOR_EACH_ROW_LOCK(FIND);

    return read_row(db_query(db, sql[lock], PARAMETERS(db_number(db, warehouse_id), path)), row);
}

bool namespaces_find_dropped(Db *db, int64_t warehouse_id, const char *path, NamespaceRow *row)
{
    /* Adding to the time keeps the planner from the index on it. */
    static const char sql[] =
        SELECT_ROW IS_DROPPED_AT_PATH " ORDER BY dropped_at + interval '0' DESC LIMIT 1";

    return read_row(db_query(db, sql, PARAMETERS(db_number(db, warehouse_id), path)), row);
}

bool namespaces_find_protector(Db *db, int64_t warehouse_id, const char *path,
                               const char **protector)
{
    static const char sql[] =
        "WITH RECURSIVE line AS (SELECT id FROM icekeel.namespace WHERE " IS_LIVE_AT_PATH
        " UNION ALL SELECT (SELECT parent_id FROM icekeel.namespace WHERE id = line.id)"
        "  FROM line WHERE id IS NOT NULL)"
        " SELECT path, protected FROM icekeel.namespace"
        " WHERE id = ANY (ARRAY(SELECT id FROM line)) FOR SHARE";

    Rows *rows = db_query(db, sql, PARAMETERS(db_number(db, warehouse_id), path));
    *protector = NULL;
    for (size_t row = 0; rows && row < rows_count(rows); row++) {
        if (rows_bool(rows, row, 1))
            *protector = rows_text(rows, row, 0);
    }
    return rows != NULL;
}

#define LIST(condition)                                                                          \
    "SELECT name FROM icekeel.namespace WHERE warehouse_id = $1 AND coalesce(parent_id, 0) = $2" \
    " AND name > $3 AND dropped_at IS NULL" condition " ORDER BY name LIMIT $4"

Rows *namespaces_list(Db *db, int64_t warehouse_id, int64_t parent_id, Page page)
{
    TextList parameters = PARAMETERS(db_number(db, warehouse_id), db_number(db, parent_id),
                                     page.after, db_id(db, page.size), page.only);
    parameters.count -= !page.only;
    return db_query(db, page.only ? LIST(NAME_IS_AMONG("$5")) : LIST(""), parameters);
}

bool namespaces_insert(Db *db, int64_t warehouse_id, int64_t parent_id, const char *path,
                       NamespaceRow *row, const Change *change)
{
    static const char sql[] =
        LOGGED_INSERT("namespace", "'namespace'",
                      "warehouse_id, parent_id, name, path, properties, location_prefix",
                      "$2, $3, $4, $5, $6, $7");

    const char *separator = strrchr(path, LEVEL_SEPARATOR);
    Rows *rows = db_query(db, sql,
                          PARAMETERS(change_log_parameter(db, change), db_number(db, warehouse_id),
                                     db_id(db, parent_id), separator ? separator + 1 : path, path,
                                     row->properties, row->location_prefix));
    if (rows)
        row->id = rows_int(rows, 0, 0);
    return rows != NULL;
}

bool namespaces_update(Db *db, const NamespaceRow *row, const Change *change)
{
    static const char sql[] = UPDATE_ROW("properties = $3, location_prefix = $4");

    return db_query(db, sql,
                    PARAMETERS(change_log_parameter(db, change), db_number(db, row->id),
                               row->properties, row->location_prefix));
}

bool namespaces_drop(Db *db, int64_t id, const Change *change)
{
    static const char sql[] = UPDATE_ROW("dropped_at = clock_timestamp()");

    return db_query(db, sql, PARAMETERS(change_log_parameter(db, change), db_number(db, id)));
}

bool namespaces_protect(Db *db, int64_t id, bool protects, const Change *change)
{
    static const char sql[] = UPDATE_ROW("protected = $3");

    return db_query(
        db, sql,
        PARAMETERS(change_log_parameter(db, change), db_number(db, id), db_bool(protects)));
}

bool namespaces_undrop(Db *db, int64_t parent_id, const NamespaceRow *row, const Change *change)
{
    static const char sql[] = UPDATE_ROW("dropped_at = NULL, parent_id = $3, properties = $4,"
                                         " location_prefix = $5");

    Rows *rows = db_query(db, sql,
                          PARAMETERS(change_log_parameter(db, change), db_number(db, row->id),
                                     db_id(db, parent_id), row->properties, row->location_prefix));
    return rows && (rows_count(rows) > 0 || fail(db->task, ERR_LOST_RACE, "It has been pruned"));
}

bool namespaces_find_content(Db *db, int64_t warehouse_id, int64_t id, const char **kind)
{
    static const char sql[] =
        "(SELECT kind FROM icekeel.relation"
        " WHERE namespace_id = $2 AND dropped_at IS NULL ORDER BY name LIMIT 1)"
        " UNION ALL (SELECT 'function' FROM icekeel.function"
        " WHERE namespace_id = $2 AND dropped_at IS NULL ORDER BY name LIMIT 1)"
        " UNION ALL (SELECT 'namespace' FROM icekeel.namespace"
        " WHERE warehouse_id = $1 AND coalesce(parent_id, 0) = $2 AND dropped_at IS NULL"
        " ORDER BY name LIMIT 1)";

    return db_query_text(db, sql, PARAMETERS(db_number(db, warehouse_id), db_number(db, id)), kind);
}
