#include "metastore/given_up.h"

bool given_up_add(Db *db, Period period, const Change *change)
{
    static const char sql[] =
        "SELECT coalesce(given_up, '[]') ||"
        " jsonb_build_object('after', $1::bigint, 'until', $2::bigint) FROM icekeel.catalog";
    Rows *rows =
        db_query(db, sql, PARAMETERS(db_number(db, period.after), db_number(db, period.until)));
    return rows && db_query(db, SET_IN_CATALOG("given_up"),
                            PARAMETERS(change_log_parameter(db, change), rows_text(rows, 0, 0)));
}

bool given_up_list(Db *db, Periods *periods)
{
    static const char sql[] = "SELECT period.* FROM icekeel.catalog,"
                              " jsonb_to_recordset(given_up) period (after bigint, until bigint)";
    Rows *rows = db_query(db, sql, NO_PARAMETERS);
    periods->items = rows_alloc_items(db->task, rows, sizeof(Period), &periods->count);
    for (size_t row = 0; row < periods->count; row++)
        periods->items[row] = (Period){rows_int(rows, row, 0), rows_int(rows, row, 1)};
    return task_ok(db->task);
}
