#include "metastore/watch.h"

#include <stdatomic.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/routine.h"
#include "metastore/connection.h"
#include "metastore/migrations.h"

#define INTERVAL SECOND
#define INTERVAL_WHILE_FAILING (200 * MILLISECOND)
#define TIMEOUT (3 * SECOND)

static void note_stamp(Watch *watch, Checksum stamp)
{
    if (!text_equal(stamp.text, watch->grants_stamp.text))
        watch->grants_changed_at = clock_ticks();
    watch->grants_stamp = stamp;
}

static bool look(Task *task, Watch *watch)
{
    static const char sql[] =
        "SELECT current_setting('transaction_read_only') = 'on', read_only, " LACKS_STANDBY ","
        " " OLDEST_VERSION_SERVED ", (SELECT max(id) FROM icekeel.change_log"
        "  WHERE " WAITS_FOR_STANDBY "),"
        " (SELECT coalesce(max(stamp::text), '') FROM icekeel.policy WHERE only_row)"
        " FROM icekeel.catalog";
    if (!watch->connection)
        watch->connection = pool_connect(task, watch->pool, watch->name);
    task->deadline = clock_ticks() + TIMEOUT;
    bool was_read_only = watch->is_read_only;
    const Rows *rows =
        watch->connection ? connection_run(task, watch->connection, sql, NO_PARAMETERS) : NULL;
    if (!rows || rows_count(rows) == 0)
        return fail(task, ERR_UNAVAILABLE, "The table icekeel.catalog has lost its row");
    if (rows_bool(rows, 0, 0) && !*pool_accepts_standby(watch->pool)) {
        pool_leave_server(watch->pool);
        return fail(task, ERR_UNAVAILABLE, "The database takes no writes");
    }

    /* A request that has thrown the switch meanwhile knows better. */
    atomic_compare_exchange_strong(&watch->is_read_only, &was_read_only, rows_bool(rows, 0, 1));
    if (rows_bool(rows, 0, 2))
        *pool_doubts_standby(watch->pool) = true;
    watch->is_outdated = rows_int(rows, 0, 3) > migrations_latest();
    watch->last_change = rows_int(rows, 0, 4);
    note_stamp(watch, checksum_of(span_of(rows_text(rows, 0, 5))));
    return true;
}

static void disconnect(void *context)
{
    Watch *watch = context;
    if (watch->connection)
        connection_close(watch->connection);
    watch->connection = NULL;
}

static int64_t keep_watch(Routine *routine, void *context)
{
    (void)routine;
    Watch *watch = context;
    int64_t began_at = clock_ticks();
    Task task;
    task_begin(&task, NULL, began_at + TIMEOUT);
    bool answers = look(&task, watch);
    if (answers && watch->failing_since) {
        watch->failing_since = 0;
        log_event(LOG_INFO, "database-reachable", NULL, NULL);
    } else if (!answers && !watch->failing_since) {
        watch->failing_since = began_at;
        log_event(LOG_ERROR, "database-unreachable", "error", task.error.message);
    }
    task_end(&task);

    if (!answers)
        disconnect(watch);
    return answers ? INTERVAL : INTERVAL_WHILE_FAILING;
}

static int64_t keep_proving(Routine *routine, void *context)
{
    (void)routine;
    Watch *watch = context;
    int64_t change = watch->last_change;
    int64_t server = pool_server(watch->pool);
    if (change == 0 || watch->failing_since ||
        (change == watch->proved_change && server == watch->proved_server))
        return INTERVAL;

    Task task;
    task_begin(&task, NULL, clock_ticks() + TIMEOUT);
    Db db = db_new(&task, watch->pool);
    if (proofs_renew(watch->proofs, &db)) {
        watch->proved_change = change;
        watch->proved_server = server;
    }
    task_end(&task);
    return INTERVAL;
}

bool watch_start(Task *task, Watch *watch, Pool *pool, Proofs *proofs, const char *address)
{
    char host[256] = "";
    gethostname(host, sizeof host - 1);
    const char *port = strrchr(address, ':');
    *watch = (Watch){.pool = pool,
                     .proofs = proofs,
                     .sampler = sampler_start(task, pool),
                     .started_ms = clock_wall_ms(),
                     .name = task_format(task, DAEMON_NAME_START ICEKEEL_VERSION " %.32s%s", host,
                                         port ? port : "")};
    int64_t deadline = task->deadline;
    bool answers =
        watch->sampler && arena_defer(&task->arena, disconnect, watch) && look(task, watch);
    task->deadline = deadline;
    return answers && routine_start(task, INTERVAL, keep_watch, watch) &&
           routine_start(task, 0, keep_proving, watch);
}
