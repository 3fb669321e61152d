#include "metastore/functions.h"

#define SELECT_ROW                                                                 \
    "SELECT id, $2::text, name, uuid, metadata, metadata_location, " WRITER_OF_ROW \
    " FROM icekeel.function WHERE name = $3"

#define FIND                                                \
    SELECT_ROW " AND dropped_at IS NULL AND namespace_id =" \
               " (SELECT id FROM icekeel.namespace WHERE " NAMESPACE_MATCHES("$1", "$2") ")"

#define UPDATE_ROW(assignments) LOGGED_UPDATE("function", "'function'", assignments)

Function functions_in(const Rows *rows, size_t row, int column)
{
    return (Function){{rows_text(rows, row, column), rows_text(rows, row, column + 1)},
                      rows_text(rows, row, column + 2),
                      rows_text(rows, row, column + 3),
                      rows_text(rows, row, column + 4)};
}

static bool read_row(const Rows *rows, FunctionRow *row)
{
    *row = (FunctionRow){0};
    if (rows && rows_count(rows) > 0)
        *row = (FunctionRow){rows_int(rows, 0, 0), functions_in(rows, 0, 1),
                             (Writer)rows_int(rows, 0, 6)};
    return rows != NULL;
}

bool functions_find(Db *db, int64_t warehouse_id, Identifier name, RowLock lock, FunctionRow *row)
{
    static const char *const sql[] = FOR_EACH_ROW_LOCK(FIND);

    TextList parameters = PARAMETERS(db_number(db, warehouse_id), name.namespace_path, name.name);
    return read_row(db_query(db, sql[lock], parameters), row);
}

bool functions_find_dropped(Db *db, int64_t warehouse_id, const Function *like, FunctionRow *row)
{
    /* Adding to the time keeps the planner from the index on it. */
    static const char sql[] =
        SELECT_ROW " AND uuid = $4 AND dropped_at IS NOT NULL AND (SELECT warehouse_id = $1"
                   " AND path = $2 FROM icekeel.namespace WHERE id = function.namespace_id)"
                   " ORDER BY dropped_at + interval '0' DESC LIMIT 1 FOR UPDATE";

    TextList parameters = PARAMETERS(db_number(db, warehouse_id), like->name.namespace_path,
                                     like->name.name, like->uuid);
    return read_row(db_query(db, sql, parameters), row);
}

#define LIST(condition)                                                       \
    "SELECT name FROM icekeel.function WHERE namespace_id = $1 AND name > $2" \
    " AND dropped_at IS NULL" condition " ORDER BY name LIMIT $3"

Rows *functions_list(Db *db, int64_t namespace_id, Page page)
{
    TextList parameters =
        PARAMETERS(db_number(db, namespace_id), page.after, db_id(db, page.size), page.only);
    parameters.count -= !page.only;
    return db_query(db, page.only ? LIST(NAME_IS_AMONG("$4")) : LIST(""), parameters);
}

bool functions_insert(Db *db, int64_t namespace_id, const Function *function, const Change *change)
{
    static const char sql[] = LOGGED_INSERT("function", "'function'",
                                            "namespace_id, name, uuid, metadata, metadata_location",
                                            "$2, $3, $4, $5, $6");

    return db_query(db, sql,
                    PARAMETERS(change_log_parameter(db, change), db_number(db, namespace_id),
                               function->name.name, function->uuid, function->metadata,
                               function->location));
}

bool functions_update(Db *db, int64_t id, int64_t namespace_id, const Function *function,
                      const Change *change)
{
    static const char sql[] = UPDATE_ROW("dropped_at = NULL, namespace_id = $3, metadata = $4,"
                                         " metadata_location = $5");

    return db_query(db, sql,
                    PARAMETERS(change_log_parameter(db, change), db_number(db, id),
                               db_number(db, namespace_id), function->metadata,
                               function->location));
}

bool functions_drop(Db *db, int64_t id, const Change *change)
{
    static const char sql[] = UPDATE_ROW("dropped_at = clock_timestamp()");

    return db_query(db, sql, PARAMETERS(change_log_parameter(db, change), db_number(db, id)));
}
