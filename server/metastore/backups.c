#include "metastore/backups.h"

#include "base/clock.h"

/* One above the class of metastore/locks.c. */
#define LOCK_CLASS "1768121708"
#define LOCK_PAUSE (100 * MILLISECOND)

const char *backups_begin(Db *db, DestinationName destination, const char *id, bool with_data)
{
    /* A write that is under way may have queued its job already, and yet commit after the backup's
     * snapshot. When another role's began is not shown, but no request lasts over an hour. */
    static const char sql[] =
        "INSERT INTO icekeel.backup AS backup"
        " (destination_id, destination, id, with_data, started_at, spares_from)"
        " SELECT $1, $2, $3, $4, now(),"
        "  least(now(), min(coalesce(xact_start, now() - interval '1 hour')))"
        " FROM pg_catalog.pg_stat_activity"
        " WHERE datname = current_database() AND backend_xid IS NOT NULL"
        " ON CONFLICT (destination_id, id) DO UPDATE SET with_data = backup.with_data"
        " RETURNING to_json(spares_from) #>> '{}'";
    Rows *rows =
        db_query(db, sql, PARAMETERS(destination.id, destination.location, id, db_bool(with_data)));
    return rows ? rows_text(rows, 0, 0) : NULL;
}

bool backups_forget(Db *db, DestinationName destination, const char *id)
{
    return db_query(db, "DELETE FROM icekeel.backup WHERE destination_id = $1 AND id = $2",
                    PARAMETERS(destination.id, id));
}

bool backups_replace(Db *db, DestinationName destination, const char *summaries,
                     bool none_is_running)
{
    static const char forget[] = "DELETE FROM icekeel.backup"
                                 " WHERE destination_id = $1 AND ($2 OR finished_at IS NOT NULL)";
    static const char record[] =
        "INSERT INTO icekeel.backup"
        " (destination_id, destination, id, with_data, started_at, finished_at, spares_from)"
        " SELECT $1, $2, saved.* FROM jsonb_to_recordset($3) saved (id text, \"with-data\" boolean,"
        "  \"taken-at\" timestamptz, \"finished-at\" timestamptz, \"spares-from\" timestamptz)"
        " ON CONFLICT (destination_id, id)"
        " DO UPDATE SET started_at = excluded.started_at, finished_at = excluded.finished_at";
    return db_query(db, forget, PARAMETERS(destination.id, db_bool(none_is_running))) &&
           db_query(db, record, PARAMETERS(destination.id, destination.location, summaries));
}

#define AT_ITS_LOCATION_BEFORE "destination = $2 AND destination_id IS DISTINCT FROM $1"

bool backups_list_missing(Db *db, DestinationName destination, TextList *ids)
{
    Rows *rows =
        db_query(db, "SELECT id FROM icekeel.backup WHERE " AT_ITS_LOCATION_BEFORE " ORDER BY id",
                 PARAMETERS(destination.id, destination.location));
    ids->items = rows_alloc_items(db->task, rows, sizeof(char *), &ids->count);
    for (size_t row = 0; row < ids->count; row++)
        ids->items[row] = rows_text(rows, row, 0);
    return task_ok(db->task);
}

bool backups_forget_missing(Db *db, DestinationName destination)
{
    return db_query(db, "DELETE FROM icekeel.backup WHERE " AT_ITS_LOCATION_BEFORE,
                    PARAMETERS(destination.id, destination.location));
}

bool backups_share_lock(Db *db, DestinationName destination)
{
    static const char sql[] = "SELECT pg_try_advisory_lock_shared(" LOCK_CLASS ", hashtext($1))";
    Rows *rows;
    while ((rows = db_query(db, sql, PARAMETERS(destination.id))) && !rows_bool(rows, 0, 0))
        clock_sleep(LOCK_PAUSE);
    return rows != NULL;
}

bool backups_try_lock(Db *db, DestinationName destination, bool *taken)
{
    static const char sql[] = "SELECT pg_try_advisory_lock(" LOCK_CLASS ", hashtext($1))";
    return db_query_bool(db, sql, PARAMETERS(destination.id), taken);
}

bool backups_check_lock(Db *db)
{
    static const char sql[] = "SELECT FROM pg_catalog.pg_locks WHERE locktype = 'advisory'"
                              " AND classid = " LOCK_CLASS " AND pid = pg_backend_pid()";
    Rows *rows = db_query(db, sql, NO_PARAMETERS);
    return rows && (rows_count(rows) > 0 ||
                    fail(db->task, ERR_UNAVAILABLE,
                         "The connection to the database broke; run the command again"));
}
