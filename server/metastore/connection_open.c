/* Making a connection, and the settings that it gets. */
#include <stdlib.h>

#include "base/clock.h"
#include "metastore/connection_state.h"

enum {
    OLDEST_SERVER = 130000
};

static void note_warning(void *connection, const PGresult *notice)
{
    if (text_equal(PQresultErrorField(notice, PG_DIAG_SEVERITY_NONLOCALIZED), "WARNING"))
        ((Connection *)connection)->warned = true;
}

/* Safety must not depend on how the server or the role is configured. Plans are made once, maybe
 * while the tables are empty, so they are kept to the indexes. */
static bool configure(Task *task, Connection *connection, int64_t patience)
{
    long long milliseconds = larger(patience / MILLISECOND, 1);
    return connection_run_script(
        task, connection,
        task_format(task,
                    "SELECT set_config('synchronous_commit',"
                    " CASE current_setting('synchronous_commit') WHEN 'remote_apply'"
                    " THEN 'remote_apply' ELSE 'on' END, false);"
                    "SET default_transaction_isolation = 'read committed';"
                    "SET client_min_messages = warning; SET timezone = 'UTC';"
                    "SET lock_timeout = %lld; SET idle_in_transaction_session_timeout = %lld;"
                    "SET plan_cache_mode = force_generic_plan; SET enable_seqscan = off;"
                    "SET tcp_keepalives_idle = 5; SET tcp_keepalives_interval = 1;"
                    "SET tcp_keepalives_count = 5;"
                    "SET jit = off; SET max_parallel_workers_per_gather = 0",
                    milliseconds, milliseconds));
}

static bool check_server(Task *task, Connection *connection)
{
    PGconn *handle = connection->handle;
    if (PQserverVersion(handle) < OLDEST_SERVER)
        return fail(task, ERR_UNAVAILABLE, "The database must be PostgreSQL 13 or later");
    if (!text_equal(PQparameterStatus(handle, "server_encoding"), "UTF8"))
        return fail(task, ERR_UNAVAILABLE,
                    "The database's encoding must be UTF8: create it with createdb -E UTF8");
    return true;
}

/* libpq's own complaint would quote the URL, and with it the password. It takes the rest of a
 * password with a bare @ or / for a host or a port, and quotes those too. */
static bool check_url(Task *task, const char *url, const char *flag)
{
    static Pattern stray_at = {.source = "^postgres(ql)?://([^/?]*/|[^/@]*@)[^?]*@"};

    PQconninfoOption *parsed =
        text_match(task, &stray_at, url, NULL, 0) ? NULL : PQconninfoParse(url, NULL);
    if (!parsed)
        return fail(task, ERR_UNAVAILABLE,
                    "%s must look like postgresql://user@host:5432/name, with special "
                    "characters percent-encoded",
                    flag);
    PQconninfoFree(parsed);
    return true;
}

static PGconn *connect_to(const char *url, const char *session)
{
    /* The URL overrides what comes before it. */
    const char *const settings[][2] = {
        {"connect_timeout", "3"},
        {"keepalives_idle", "2"},
        {"keepalives_interval", "1"},
        {"tcp_user_timeout", "5000"},
        {"fallback_application_name", "icekeel"},
        {"dbname", url},
        {"target_session_attrs", session},
        {"client_encoding", "UTF8"},
    };
    const char *names[COUNT_OF(settings) + 1] = {0};
    const char *values[COUNT_OF(settings) + 1] = {0};
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        names[i] = settings[i][0];
        values[i] = settings[i][1];
    }
    return PQconnectdbParams(names, values, true);
}

static Connection *open_session(Task *task, const char *url, const char *flag, const char *session)
{
    Connection *connection = check_url(task, url, flag) ? calloc(1, sizeof *connection) : NULL;
    if (!connection) {
        fail_without_memory(task);
        return NULL;
    }
    PGconn *handle = connection->handle = connect_to(url, session);
    if (PQstatus(handle) == CONNECTION_OK && PQsetnonblocking(handle, 1) == 0) {
        PQsetNoticeReceiver(handle, note_warning, connection);
        return connection;
    }
    connection_fail_broken(task, connection, PQerrorMessage(handle));
    connection_close(connection);
    return NULL;
}

static bool introduce(Task *task, Connection *connection, const ConnectionSettings *settings)
{
    static const char sql[] = "SELECT " SERVER_ID ", set_config('application_name',"
                              " coalesce($1, current_setting('application_name')), false)";
    const Rows *rows = connection_run(task, connection, sql, PARAMETERS(settings->name));
    if (rows) {
        *settings->current_server = connection->server = rows_int(rows, 0, 0);
        connection->current_server = settings->current_server;
    }
    return rows != NULL;
}

Connection *connection_open(Task *task, const ConnectionSettings *settings)
{
    Connection *connection = open_session(task, settings->url, "--database",
                                          settings->accepts_standby ? "any" : "read-write");
    if (!connection ||
        (check_server(task, connection) && configure(task, connection, settings->patience) &&
         introduce(task, connection, settings)))
        return connection;
    connection_close(connection);
    return NULL;
}

Connection *connection_open_foreign(Task *task, const char *url, const char *flag)
{
    Connection *connection = open_session(task, url, flag, NULL);
    if (connection)
        connection->is_foreign = true;
    return connection;
}

void connection_close(Connection *connection)
{
    PQfinish(connection->handle);
    free(connection);
}
