/* Running statements on a connection, and reading their rows and errors. */
#include <assert.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/meters.h"
#include "metastore/connection_state.h"

/* The state that icekeel.refuse() raises. */
#define OWN_REFUSAL "IK000"

/* How often a wait looks whether another server has taken over. */
#define LOOK_UP_INTERVAL (250 * MILLISECOND)

struct Rows {
    PGresult *result;
};

size_t rows_count(const Rows *rows)
{
    return PQntuples(rows->result);
}

const char *rows_text(const Rows *rows, size_t row, int column)
{
    return PQgetisnull(rows->result, (int)row, column) ? NULL
                                                       : PQgetvalue(rows->result, (int)row, column);
}

int64_t rows_int(const Rows *rows, size_t row, int column)
{
    return strtoll(PQgetvalue(rows->result, (int)row, column), NULL, 10);
}

bool rows_bool(const Rows *rows, size_t row, int column)
{
    return text_equal(rows_text(rows, row, column), "t");
}

void *rows_alloc_items(Task *task, const Rows *rows, size_t size, size_t *count)
{
    void *items = rows ? task_alloc(task, rows_count(rows), size) : NULL;
    *count = items ? rows_count(rows) : 0;
    return items;
}

bool connection_fail_broken(Task *task, Connection *connection, const char *cause)
{
    connection->broken = true;
    return fail(task, ERR_DISCONNECTED, "The database is unreachable: %.*s",
                (int)strcspn(cause, "\n"), cause);
}

static ErrorKind kind_of_error(const PGresult *result)
{
    static const struct {
        const char *start;
        ErrorKind kind;
    } states[] = {
        {"08", ERR_DISCONNECTED},    /* connection exception */
        {"57P", ERR_DISCONNECTED},   /* shutting down */
        {"25006", ERR_DISCONNECTED}, /* no longer the primary */
        {"40", ERR_LOST_RACE},       /* deadlock */
        {"23505", ERR_LOST_RACE},    /* someone took a name after we looked */
        {"55P03", ERR_OVERLOADED},   /* lock timeout */
        {"57014", ERR_OVERLOADED},   /* cancelled */
        {"53", ERR_UNAVAILABLE},     /* out of disk or memory */
        {OWN_REFUSAL, ERR_UNAVAILABLE},
    };

    const char *state = PQresultErrorField(result, PG_DIAG_SQLSTATE);
    if (!state || !text_equal(PQresultErrorField(result, PG_DIAG_SEVERITY_NONLOCALIZED), "ERROR"))
        return ERR_DISCONNECTED;
    const char *index = PQresultErrorField(result, PG_DIAG_CONSTRAINT_NAME);
    if (text_equal(state, "23505") &&
        (text_equal(index, "idempotency_pkey") || text_equal(index, "change_log_resend")))
        return ERR_REPEATED;
    for (size_t i = 0; i < COUNT_OF(states); i++) {
        if (text_starts_with(state, states[i].start))
            return states[i].kind;
    }
    return ERR_INTERNAL;
}

static bool check_result(Task *task, Connection *connection, const PGresult *result)
{
    ExecStatusType status = PQresultStatus(result);
    if (status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK)
        return true;
    ErrorKind kind = kind_of_error(result);
    if (kind == ERR_DISCONNECTED)
        return connection_fail_broken(task, connection, PQresultErrorMessage(result));
    bool is_ours = text_equal(PQresultErrorField(result, PG_DIAG_SQLSTATE), OWN_REFUSAL);
    return fail(task, kind, "%s%s", is_ours ? "" : "The database answered: ",
                PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY));
}

static bool is_superseded(const Connection *connection)
{
    return connection->current_server && *connection->current_server != connection->server;
}

static bool await_socket(Task *task, Connection *connection, short events)
{
    while (!clock_poll(PQsocket(connection->handle), events,
                       smaller(task->deadline, clock_ticks() + LOOK_UP_INTERVAL))) {
        if (is_superseded(connection))
            return connection_fail_broken(task, connection, "another server has taken over");
        if (clock_ticks() >= task->deadline)
            return connection_fail_broken(task, connection,
                                          connection->is_foreign
                                              ? "no answer within --timeout"
                                              : "no answer within --request-timeout");
    }
    return true;
}

/* Sends what is queued, and waits until PQgetResult() would not block. */
static bool await_result(Task *task, Connection *connection)
{
    PGconn *handle = connection->handle;
    for (;;) {
        int unsent = PQflush(handle);
        if (unsent < 0)
            return connection_fail_broken(task, connection, PQerrorMessage(handle));
        if (!unsent && !PQisBusy(handle))
            return true;
        if (!await_socket(task, connection, unsent ? POLLIN | POLLOUT : POLLIN))
            return false;
        if (!PQconsumeInput(handle))
            return connection_fail_broken(task, connection, PQerrorMessage(handle));
    }
}

/* Reads every result, since the commit of a lone statement can fail after its rows have come. */
static bool read_results(Task *task, Connection *connection, Rows *rows)
{
    bool ok = true;
    while (!connection->broken && await_result(task, connection)) {
        PGresult *result = PQgetResult(connection->handle);
        if (!result)
            return ok;
        ok = check_result(task, connection, result) && ok;
        if (rows && !rows->result)
            rows->result = result;
        else
            PQclear(result);
    }
    return false;
}

static bool finish(Task *task, Connection *connection, int sent, Rows *rows)
{
    connection->warned = false;
    if (!sent)
        return connection_fail_broken(task, connection, PQerrorMessage(connection->handle));

    int64_t began_at = clock_ticks();
    bool ok = read_results(task, connection, rows);
    timing_add_since(&meters.statements, began_at);
    return ok;
}

static bool prepare(Task *task, Connection *connection, const char *sql, char *name, size_t size)
{
    size_t place = 0;
    while (place < connection->prepared_count && connection->prepared[place] != sql)
        place++;
    snprintf(name, size, "s%zu", place);
    if (place < connection->prepared_count)
        return true;

    assert(place < MOST_STATEMENTS);
    if (!finish(task, connection, PQsendPrepare(connection->handle, name, sql, 0, NULL), NULL))
        return false;
    connection->prepared[connection->prepared_count++] = sql;
    return true;
}

static void clear_rows(void *rows)
{
    PQclear(((Rows *)rows)->result);
}

Rows *connection_run(Task *task, Connection *connection, const char *sql, TextList parameters)
{
    /* Memory is taken first: running short afterwards would hide that the statement has run. */
    Rows *rows = task_alloc(task, 1, sizeof *rows);
    if (rows)
        arena_defer(&task->arena, clear_rows, rows);

    char name[24];
    if (!task_ok(task) || !prepare(task, connection, sql, name, sizeof name))
        return NULL;
    int sent = PQsendQueryPrepared(connection->handle, name, (int)parameters.count,
                                   parameters.items, NULL, NULL, 0);
    return finish(task, connection, sent, rows) ? rows : NULL;
}

bool connection_run_script(Task *task, Connection *connection, const char *sql)
{
    return task_ok(task) && finish(task, connection, PQsendQuery(connection->handle, sql), NULL);
}

const char *connection_address(Task *task, const Connection *connection)
{
    const char *host = PQhost(connection->handle);
    /* A socket's folder that is reached by a handle has a name that means nothing to others. */
    char folder[PATH_MAX];
    if (text_starts_with(host, "/proc/self/") && realpath(host, folder))
        host = folder;
    return task_format(task, "%s:%s", host, PQport(connection->handle));
}

ConnectionState connection_state(const Connection *connection)
{
    if (connection->broken)
        return CONNECTION_BROKEN;
    return PQtransactionStatus(connection->handle) == PQTRANS_IDLE ? CONNECTION_IDLE
                                                                   : CONNECTION_IN_TRANSACTION;
}

bool connection_was_dropped(const Connection *connection)
{
    return is_superseded(connection) || clock_poll(PQsocket(connection->handle), POLLIN, 0);
}

bool connection_was_warned(const Connection *connection)
{
    return connection->warned;
}
