#include "metastore/db.h"

#include "base/buffer.h"
#include "base/clock.h"
#include "base/log.h"
#include "metastore/connection.h"

/* Keeps a database that accepts connections and then drops them from causing a busy loop. */
#define RETRY_PAUSE (10 * MILLISECOND)
#define STANDBY_PAUSE (100 * MILLISECOND)

const char *db_number(Db *db, int64_t value)
{
    return task_format(db->task, "%lld", (long long)value);
}

const char *db_id(Db *db, int64_t id)
{
    return id ? db_number(db, id) : NULL;
}

const char *db_bool(bool value)
{
    return value ? "t" : "f";
}

const char *db_list(Db *db, TextList texts)
{
    Buffer json = buffer_new(&db->task->arena);
    buffer_append_char(&json, '[');
    for (size_t i = 0; i < texts.count; i++) {
        buffer_append_json_comma(&json);
        buffer_append_json_string(&json, texts.items[i]);
    }
    buffer_append_char(&json, ']');
    return buffer_text(&json);
}

static bool should_reconnect(Task *task)
{
    if (clock_ticks() + RETRY_PAUSE >= task->deadline || !task_catch(task, ERR_DISCONNECTED))
        return false;
    clock_sleep(RETRY_PAUSE);
    return true;
}

/* With `must_replicate`, a commit that may not have reached the standby is repeated too. */
static Rows *query_alone(Task *task, Pool *pool, const char *sql, TextList parameters,
                         bool must_replicate)
{
    do {
        Connection *connection = pool_take(task, pool);
        if (!connection)
            return NULL;
        Rows *rows = connection_run(task, connection, sql, parameters);
        if (rows && must_replicate && connection_was_warned(connection))
            fail(task, ERR_DISCONNECTED, "The wait for the synchronous standby was cancelled");
        pool_return(pool, connection);
        if (task_ok(task))
            return rows;
    } while (should_reconnect(task));
    return NULL;
}

Rows *db_query(Db *db, const char *sql, TextList parameters)
{
    if (db->connection)
        return connection_run(db->task, db->connection, sql, parameters);
    return query_alone(db->task, db->pool, sql, parameters, false);
}

bool db_query_exists(Db *db, const char *sql, TextList parameters, bool *exists)
{
    const Rows *rows = db_query(db, sql, parameters);
    *exists = rows && rows_count(rows) > 0;
    return rows != NULL;
}

bool db_query_bool(Db *db, const char *sql, TextList parameters, bool *value)
{
    const Rows *rows = db_query(db, sql, parameters);
    *value = rows && rows_count(rows) > 0 && rows_bool(rows, 0, 0);
    return rows != NULL;
}

bool db_query_text(Db *db, const char *sql, TextList parameters, const char **value)
{
    const Rows *rows = db_query(db, sql, parameters);
    *value = rows && rows_count(rows) > 0 ? rows_text(rows, 0, 0) : NULL;
    return rows != NULL;
}

bool db_run_script(Db *db, const char *sql)
{
    return connection_run_script(db->task, db->connection, sql);
}

typedef enum {
    LANDED,
    NOT_LANDED,
    IN_DOUBT
} Outcome;

/* Takes the attempt's first place in the change log. If the attempt has it, or gets it while we
 * wait, it landed; otherwise it no longer can. Either way this is a write, and so its commit proves
 * that the standby has the outcome. */
static Outcome settle(Db *db)
{
    static const char sql[] =
        "INSERT INTO icekeel.change_log AS log (attempt, place, operation) VALUES ($1, 0, 'fence')"
        " ON CONFLICT (attempt, place) DO UPDATE SET operation = log.operation"
        " RETURNING operation <> 'fence'";

    Task task;
    task_begin(&task, NULL, clock_ticks() + pool_patience(db->pool));
    Rows *rows = query_alone(&task, db->pool, sql, PARAMETERS(db->attempt.text), true);
    Outcome outcome = !rows ? IN_DOUBT : rows_bool(rows, 0, 0) ? LANDED : NOT_LANDED;

    LogLine line;
    log_begin(&line, rows ? LOG_WARNING : LOG_ERROR, "settling");
    log_text(&line, "attempt", db->attempt.text);
    log_text(&line, "outcome", (const char *[]){"landed", "not-landed", "unknown"}[outcome]);
    log_text(&line, "error", rows ? NULL : task.error.message);
    log_end(&line);
    task_end(&task);
    return outcome;
}

static void roll_back(Db *db)
{
    if (connection_state(db->connection) != CONNECTION_IN_TRANSACTION)
        return;
    Task task;
    task_begin(&task, NULL, clock_ticks() + SECOND);
    connection_run_script(&task, db->connection, "ROLLBACK");
    task_end(&task);
}

static Outcome outcome_of_commit(Db *db, bool succeeded)
{
    if (connection_state(db->connection) == CONNECTION_BROKEN)
        return IN_DOUBT;
    if (!succeeded)
        return NOT_LANDED;
    return connection_was_warned(db->connection) ? IN_DOUBT : LANDED;
}

static Outcome run_transaction(Db *db, DbWork work, void *context)
{
    if (!connection_run_script(db->task, db->connection, "BEGIN") || !work(db, context) ||
        !task_ok(db->task)) {
        roll_back(db);
        return NOT_LANDED;
    }
    return outcome_of_commit(db, connection_run_script(db->task, db->connection, "COMMIT"));
}

static Outcome run_statement(Db *db, DbWork work, void *context)
{
    return outcome_of_commit(db, work(db, context));
}

static bool conclude(Db *db, Outcome outcome)
{
    Task *task = db->task;
    if (outcome == IN_DOUBT) {
        Error cause = task_take_error(task);
        outcome = db->log_rows > 0 ? settle(db) : NOT_LANDED;
        if (outcome == IN_DOUBT)
            return fail(task, ERR_STATE_UNKNOWN,
                        "The database did not say whether the change was made; look before you "
                        "repeat it (attempt %s)",
                        db->attempt.text);
        if (outcome == NOT_LANDED && task_adopt_error(task, &cause))
            fail(task, ERR_DISCONNECTED, "The wait for the synchronous standby was cancelled");
    }
    if (outcome == NOT_LANDED && should_reconnect(task))
        fail(task, ERR_LOST_RACE, "The connection to the database broke");
    return outcome == LANDED;
}

/* A commit that waits for a stalled standby keeps its server process after we give up on it, and
 * cancelling it would show a row that is not replicated. So no more are sent until those end,
 * nor while there is no standby: a write that was never sent is in no doubt. */
static bool await_standby(Db *db)
{
    static const char sql[] =
        "SELECT WHERE " LACKS_STANDBY " OR EXISTS (SELECT FROM pg_catalog.pg_stat_activity"
        " WHERE wait_event = 'SyncRep' AND datname = current_database()"
        " AND clock_timestamp() - query_start > " TICKS("$1") ")";

    while (*pool_doubts_standby(db->pool)) {
        Rows *rows = db_query(db, sql, PARAMETERS(db_number(db, pool_patience(db->pool) / 2)));
        if (!rows)
            return false;
        if (rows_count(rows) == 0) {
            *pool_doubts_standby(db->pool) = false;
            break;
        }
        if (clock_ticks() + 2 * STANDBY_PAUSE >= db->task->deadline)
            return fail(db->task, ERR_UNAVAILABLE,
                        "The database's synchronous standby does not answer");
        clock_sleep(STANDBY_PAUSE);
    }
    return true;
}

static bool transact(Db *db, Outcome (*run)(Db *, DbWork, void *), DbWork work, void *context)
{
    if (db->connection)
        return work(db, context);

    db->connection = await_standby(db) ? pool_take(db->task, db->pool) : NULL;
    if (!db->connection)
        return false;
    db->attempt = uuid_ordered();
    db->log_rows = 0;
    Outcome outcome = run(db, work, context);
    pool_return(db->pool, db->connection);
    db->connection = NULL;
    return conclude(db, outcome);
}

bool db_transact(Db *db, DbWork work, void *context)
{
    return transact(db, run_transaction, work, context);
}

bool db_transact_statement(Db *db, DbWork work, void *context)
{
    return transact(db, run_statement, work, context);
}

bool db_should_retry(Task *task)
{
    if (!task_catch(task, ERR_LOST_RACE))
        return false;
    return clock_ticks() < task->deadline ||
           fail(task, ERR_OVERLOADED, "The change was not made within --request-timeout");
}

bool db_transact_retrying(Db *db, DbWork work, void *context)
{
    while (!db_transact(db, work, context)) {
        if (!db_should_retry(db->task))
            return false;
    }
    return true;
}
