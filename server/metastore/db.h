/* Statements and transactions, with true outcomes even when a connection breaks. */
#pragma once

#include "base/ids.h"
#include "base/text.h"
#include "metastore/pool.h"

/* One task's use of the database. It holds a connection only during a write. */
typedef struct {
    Task *task;
    Pool *pool;
    Connection *connection;
    Uuid attempt;        /* names this write in the change log */
    int log_rows;        /* that it has added */
    bool ignores_guards; /* of PoolSettings */
} Db;

static inline Db db_new(Task *task, Pool *pool)
{
    return (Db){.task = task, .pool = pool};
}

/* Rows live as long as the task. A NULL gives no text, and 0. */
typedef struct Rows Rows;

size_t rows_count(const Rows *rows);
const char *rows_text(const Rows *rows, size_t row, int column);
int64_t rows_int(const Rows *rows, size_t row, int column);
bool rows_bool(const Rows *rows, size_t row, int column);

/* Zeroed room for an item of `size` bytes for each row. NULL, and no count, if `rows` is NULL. */
void *rows_alloc_items(Task *task, const Rows *rows, size_t size, size_t *count);

#define PARAMETERS(...) \
    ((TextList){(const char *[]){__VA_ARGS__}, COUNT_OF(((const char *[]){__VA_ARGS__}))})
#define NO_PARAMETERS ((TextList){0})

/* SQL for a parameter that is a number of clock ticks. */
#define TICKS(parameter) parameter " * interval '1 microsecond'"

/* SQL for a time as a moment (base/moment.h). */
#define MOMENT(time) "(extract(epoch FROM " time ") * 1000000)::bigint"

/* And as text in UTC, to the second and to the microsecond. */
#define TIME_AS_TEXT(time) "to_char(" time ", 'YYYY-MM-DD\"T\"HH24:MI:SS\"Z\"')"
#define EXACT_TIME_AS_TEXT(time) "to_char(" time ", 'YYYY-MM-DD\"T\"HH24:MI:SS.US\"Z\"')"

/* SQL for the next few rows of a cursor. Few, since each may hold a function's metadata twice. */
#define FETCH_WHOLE_ROWS "FETCH 100 FROM "

/* Marks a statement that no request waits for, in PostgreSQL's log and to tests/support/proxy.py.
 */
#define BY_THE_CLOCK "/* by the clock */ "

/* SQL for what tells one run of one server from others, as pool_server() does. */
#define SERVER_ID MOMENT("pg_postmaster_start_time()")

/* And for whether commits wait for a standby, and would while none is connected. One whose state
 * this role may not see is taken for synchronous. */
#define WAITS_FOR_STANDBY \
    "(current_setting('synchronous_standby_names') <> '' AND NOT pg_is_in_recovery())"
#define LACKS_STANDBY                                                                   \
    "(" WAITS_FOR_STANDBY " AND NOT EXISTS (SELECT FROM pg_catalog.pg_stat_replication" \
    " WHERE coalesce(sync_state, 'sync') IN ('sync', 'quorum')))"

/* And for how many standbys a commit waits for. */
#define STANDBYS_NEEDED                                                                         \
    "CASE WHEN " WAITS_FOR_STANDBY " THEN coalesce(substring("                                  \
    " current_setting('synchronous_standby_names') FROM '(?i)^ *(?:first|any)? *([0-9]+) *[(]'" \
    " )::int, 1) ELSE 0 END"

/* As parameters. The id 0 is NULL, and a list is a JSON array. */
const char *db_number(Db *db, int64_t value);
const char *db_id(Db *db, int64_t id);
const char *db_bool(bool value);
const char *db_list(Db *db, TextList texts);

/* `sql` must be a constant. Outside a write the statement is repeated if the connection breaks, so
 * it must be harmless to run it twice. NULL on failure. */
Rows *db_query(Db *db, const char *sql, TextList parameters);

/* The same, for whether there is a row, and for the first column of the first row. Without a row
 * those give false and NULL. */
bool db_query_exists(Db *db, const char *sql, TextList parameters, bool *exists);
bool db_query_bool(Db *db, const char *sql, TextList parameters, bool *value);
bool db_query_text(Db *db, const char *sql, TextList parameters, const char **value);

/* Inside a transaction: any statements without parameters. The text need not be a constant. */
bool db_run_script(Db *db, const char *sql);

typedef bool (*DbWork)(Db *db, void *context);

/* Runs `work` in a transaction, or as part of the one that is open.
 *
 * True means that it is durable, on the synchronous standby too. ERR_STATE_UNKNOWN means that it
 * may have landed. After any other error it has not and never will, and ERR_LOST_RACE asks for
 * another try. Work that adds no row to the change log must be harmless to repeat. */
bool db_transact(Db *db, DbWork work, void *context);

/* The same in one round trip, for work that runs a single statement. */
bool db_transact_statement(Db *db, DbWork work, void *context);

/* Catches ERR_LOST_RACE, and says whether there is time to try again. */
bool db_should_retry(Task *task);

/* db_transact(), until it wins. */
bool db_transact_retrying(Db *db, DbWork work, void *context);
