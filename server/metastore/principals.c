#include "metastore/principals.h"

#include "base/clock.h"

#define UPDATE_ROW(assignments) LOGGED_UPDATE("principal", "new.kind", assignments)

static IdList ids_in(Task *task, const char *words)
{
    TextList numbers = *words ? text_split(task, words, ' ') : (TextList){0};
    IdList ids = {task_alloc(task, numbers.count, sizeof(int64_t)), 0};
    for (; ids.items && ids.count < numbers.count; ids.count++)
        text_to_int(numbers.items[ids.count], &ids.items[ids.count]);
    return ids;
}

PrincipalRow principals_row_in(Task *task, const Rows *rows, size_t row)
{
    return (PrincipalRow){
        .id = rows_int(rows, row, 0),
        .name = rows_text(rows, row, 1),
        .is_role = rows_bool(rows, row, 2),
        .roles = ids_in(task, rows_text(rows, row, 3)),
        .secrets = {rows_text(rows, row, 4), rows_text(rows, row, 5),
                    rows_int(rows, row, 6) / MILLISECOND},
    };
}

bool principals_find(Db *db, const char *name, PrincipalRow *row)
{
    static const char sql[] = "SELECT " PRINCIPAL_COLUMNS " FROM icekeel.principal"
                              " WHERE name = $1 AND dropped_at IS NULL FOR NO KEY UPDATE";

    Rows *rows = db_query(db, sql, PARAMETERS(name));
    *row = rows && rows_count(rows) > 0 ? principals_row_in(db->task, rows, 0) : (PrincipalRow){0};
    return task_ok(db->task);
}

bool principals_insert(Db *db, PrincipalRow *row, const Change *change)
{
    static const char sql[] =
        LOGGED_INSERT("principal", "kind", "name, kind, secret_hash", "$2, $3, $4");

    Rows *rows = db_query(db, sql,
                          PARAMETERS(change_log_parameter(db, change), row->name,
                                     row->is_role ? "role" : "principal", row->secrets.hash));
    if (rows)
        row->id = rows_int(rows, 0, 0);
    return rows != NULL;
}

bool principals_set_secrets(Db *db, int64_t id, Secrets secrets, const Change *change)
{
    static const char sql[] = UPDATE_ROW("secret_hash = $3, old_secret_hash = $4,"
                                         " old_secret_until = to_timestamp($5::bigint / 1000.0)");

    return db_query(db, sql,
                    PARAMETERS(change_log_parameter(db, change), db_number(db, id), secrets.hash,
                               secrets.old_hash, db_id(db, secrets.old_until_ms)));
}

bool principals_set_role(Db *db, int64_t id, int64_t role_id, bool has_it, const Change *change)
{
    static const char sql[] = UPDATE_ROW("role_ids = CASE WHEN $4 THEN new.role_ids || $3::bigint"
                                         " ELSE array_remove(new.role_ids, $3) END");

    return db_query(db, sql,
                    PARAMETERS(change_log_parameter(db, change), db_number(db, id),
                               db_number(db, role_id), db_bool(has_it)));
}

bool principals_drop(Db *db, int64_t id, const Change *change)
{
    static const char sql[] = UPDATE_ROW("dropped_at = clock_timestamp()");

    return db_query(db, sql, PARAMETERS(change_log_parameter(db, change), db_number(db, id)));
}
