#include "metastore/warehouses.h"

#define SELECT_ROW "SELECT id, name, root, settings, marked, root_prefix FROM icekeel.warehouse"
#define SELECT_GUARDRAILS                                              \
    "SELECT default_format_version, max_format_version, strict_schema" \
    " FROM icekeel.warehouse WHERE id = $1 AND dropped_at IS NULL"

#define UPDATE_ROW(assignments) LOGGED_UPDATE("warehouse", "'warehouse'", assignments)

const char *warehouses_catalog_id(Db *db)
{
    Rows *rows = db_query(db, "SELECT id FROM icekeel.catalog", NO_PARAMETERS);
    if (rows && rows_count(rows) == 0)
        fail(db->task, ERR_INTERNAL, "The table icekeel.catalog has lost its row");
    return task_ok(db->task) ? rows_text(rows, 0, 0) : NULL;
}

static WarehouseRow row_at(const Rows *rows, size_t row)
{
    return (WarehouseRow){rows_int(rows, row, 0),  rows_text(rows, row, 1),
                          rows_text(rows, row, 2), rows_text(rows, row, 3),
                          rows_bool(rows, row, 4), rows_text(rows, row, 5)};
}

static bool read_row(const Rows *rows, WarehouseRow *row)
{
    *row = rows && rows_count(rows) > 0 ? row_at(rows, 0) : (WarehouseRow){0};
    return rows != NULL;
}

bool warehouses_find(Db *db, const char *name, WarehouseRow *row)
{
    return read_row(
        db_query(db, SELECT_ROW " WHERE name = $1 AND dropped_at IS NULL", PARAMETERS(name)), row);
}

bool warehouses_find_by_id(Db *db, int64_t id, WarehouseRow *row)
{
    return read_row(db_query(db, SELECT_ROW " WHERE id = $1", PARAMETERS(db_number(db, id))), row);
}

bool warehouses_list(Db *db, WarehouseRows *list)
{
    Rows *rows = db_query(db, SELECT_ROW " WHERE dropped_at IS NULL ORDER BY name", NO_PARAMETERS);
    list->items = rows_alloc_items(db->task, rows, sizeof(WarehouseRow), &list->count);
    for (size_t row = 0; row < list->count; row++)
        list->items[row] = row_at(rows, row);
    return list->items != NULL;
}

bool warehouses_put(Db *db, WarehouseRow *row, const Change *change)
{
    static const char sql[] =
        "WITH old AS (SELECT * FROM icekeel.warehouse WHERE name = $2 AND dropped_at IS NULL),"
        " changed AS (INSERT INTO icekeel.warehouse AS new "
        " (name, root, settings, marked, root_prefix)"
        " VALUES ($2, $3, $4, $5, $6) ON CONFLICT (name) WHERE dropped_at IS NULL"
        " DO UPDATE SET root = $3, settings = $4, marked = $5, root_prefix = $6"
        " RETURNING id, 'warehouse' AS kind,"
        " (SELECT to_jsonb(old) FROM old) AS old_state, to_jsonb(new) AS new_state)" AND_LOG_IT
        "SELECT id FROM changed";

    const char *logged = change ? change_log_parameter(db, change) : "[]";
    Rows *rows = db_query(db, sql,
                          PARAMETERS(logged, row->name, row->root, row->settings,
                                     db_bool(row->marked), row->root_prefix));
    if (rows)
        row->id = rows_int(rows, 0, 0);
    return rows != NULL;
}

bool warehouses_drop(Db *db, int64_t id, const Change *change)
{
    static const char sql[] = UPDATE_ROW("dropped_at = clock_timestamp()");

    return db_query(db, sql, PARAMETERS(change_log_parameter(db, change), db_number(db, id)));
}

bool warehouses_find_guardrails(Db *db, int64_t id, RowLock lock, Guardrails *rules, bool *found)
{
    Rows *rows = db_query(
        db, lock == ROW_UNLOCKED ? SELECT_GUARDRAILS : SELECT_GUARDRAILS " FOR NO KEY UPDATE",
        PARAMETERS(db_number(db, id)));
    *found = rows && rows_count(rows) > 0;
    if (*found)
        *rules = (Guardrails){(int)rows_int(rows, 0, 0), (int)rows_int(rows, 0, 1),
                              rows_bool(rows, 0, 2)};
    return rows != NULL;
}

bool warehouses_set_guardrails(Db *db, int64_t id, Guardrails rules, const Change *change)
{
    static const char sql[] =
        UPDATE_ROW("default_format_version = nullif($3::integer, 0),"
                   " max_format_version = nullif($4::integer, 0), strict_schema = $5");

    return db_query(db, sql,
                    PARAMETERS(change_log_parameter(db, change), db_number(db, id),
                               db_number(db, rules.default_format_version),
                               db_number(db, rules.max_format_version),
                               db_bool(rules.strict_schema)));
}
