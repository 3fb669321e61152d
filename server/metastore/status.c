#include "metastore/status.h"

#include "base/clock.h"
#include "metastore/connection.h"
#include "metastore/migrations.h"
#include "metastore/watch.h"

#define SECONDS_SINCE(time) "floor(extract(epoch FROM now() - " time "))::bigint"
#define BACKUP_AGE SECONDS_SINCE("started_at")
#define JOURNAL_AGE SECONDS_SINCE("max(shipped_at)")
#define CONNECTED_FOR SECONDS_SINCE("backend_start")
#define WAITING_FOR SECONDS_SINCE("min(query_start)")
#define STARTED_AT EXACT_TIME_AS_TEXT("started_at")
#define FINISHED_AT EXACT_TIME_AS_TEXT("finished_at")

/* Only a member of pg_monitor sees more of a standby than its name. */
static const char server_sql[] =
    "SELECT json_strip_nulls(json_build_object("
    " 'server', json_build_object('address', $1::text, 'is-primary', NOT pg_is_in_recovery(),"
    "  'version', split_part(current_setting('server_version'), ' ', 1),"
    "  'timeline', CASE WHEN NOT pg_is_in_recovery()"
    "   THEN ('x' || left(pg_walfile_name(pg_current_wal_lsn()), 8))::bit(32)::bigint END,"
    "  'fsync', current_setting('fsync')::boolean,"
    "  'synchronous-standby-names', current_setting('synchronous_standby_names'),"
    "  'standbys-needed', " STANDBYS_NEEDED ","
    "  'commit-waiting-seconds', (SELECT " WAITING_FOR " FROM pg_catalog.pg_stat_activity"
    "   WHERE wait_event = 'SyncRep')),"
    " 'standbys', (SELECT coalesce(json_agg(json_build_object('name', application_name,"
    "  'address', host(client_addr), 'state', state, 'sync-state', sync_state,"
    "  'lag-bytes', CASE WHEN NOT pg_is_in_recovery() AND flush_lsn IS NOT NULL"
    "   THEN greatest(pg_current_wal_lsn() - flush_lsn, 0)::bigint END,"
    "  'lag-ms', (extract(epoch FROM flush_lag) * 1000)::bigint) ORDER BY application_name), '[]')"
    "  FROM pg_catalog.pg_stat_replication),"
    " 'daemons', (SELECT coalesce(json_agg(json_build_object("
    "  'address', split_part(application_name, ' ', 4),"
    "  'version', split_part(application_name, ' ', 3),"
    "  'connected-seconds', " CONNECTED_FOR ") ORDER BY application_name), '[]')"
    "  FROM pg_catalog.pg_stat_activity WHERE datname = current_database()"
    "  AND starts_with(application_name, '" DAEMON_NAME_START "'))))";

static const char catalog_sql[] =
    "SELECT json_strip_nulls(json_build_object('read-only', read_only, 'jobs-paused', jobs_paused,"
    " 'last-backup', (SELECT json_build_object('id', id, 'destination', destination,"
    "   'with-data', with_data, 'age-seconds', " BACKUP_AGE ") FROM icekeel.backup"
    "  WHERE finished_at IS NOT NULL ORDER BY started_at DESC LIMIT 1),"
    " 'backups', (SELECT coalesce(json_agg(json_build_object('id', id, 'destination', destination,"
    "   'with-data', with_data, 'started-at', " STARTED_AT ", 'finished-at', " FINISHED_AT ")"
    "   ORDER BY started_at DESC), '[]')"
    "  FROM (SELECT * FROM icekeel.backup ORDER BY started_at DESC LIMIT 100) newest),"
    " 'journal', (SELECT json_build_object('shipped-seconds-ago', " JOURNAL_AGE ","
    "   'is-current', max(last_id) >= (SELECT coalesce(max(id), 0) FROM icekeel.change_log))"
    "  FROM icekeel.journal HAVING count(*) > 0))) FROM icekeel.catalog";

static bool add_members(Db *db, json_t *status, const char *sql, TextList parameters)
{
    const Rows *rows = db_query(db, sql, parameters);
    if (rows && rows_count(rows) > 0)
        json_object_update(status,
                           json_parse(db->task, span_of(rows_text(rows, 0, 0)), "The status"));
    return task_ok(db->task);
}

static bool read_all(Db *db, json_t *status)
{
    int version;
    bool is_served;
    if (!add_members(db, status, server_sql,
                     PARAMETERS(connection_address(db->task, db->connection))) ||
        !migrations_read_version(db, &version) || !migrations_can_serve(db, version, &is_served))
        return false;
    json_set_int(status, "schema-version", version);
    json_set_int(status, "latest-schema-version", migrations_latest());
    json_object_set_new(status, "can-serve-schema", json_boolean(is_served));
    return !is_served || add_members(db, status, catalog_sql, NO_PARAMETERS);
}

/* One connection, so that all of it is about one server. Not a transaction, which would be held
 * back while a standby is missing. */
json_t *status_read(Db *db)
{
    Task *task = db->task;
    json_t *status;
    do {
        status = json_object();
        db->connection = pool_take(task, db->pool);
        if (!db->connection)
            return NULL;
        read_all(db, status);
        pool_return(db->pool, db->connection);
        db->connection = NULL;
    } while (clock_ticks() < task->deadline && task_catch(task, ERR_DISCONNECTED));
    return task_ok(task) ? status : NULL;
}
