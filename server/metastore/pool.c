#include "metastore/pool.h"

#include "base/clock.h"
#include "metastore/connection.h"

#define RECONNECT_PAUSE (100 * MILLISECOND)

struct Pool {
    PoolSettings settings;

    pthread_mutex_t lock;
    pthread_cond_t freed;
    size_t taken; /* also those being opened */
    Connection **idle;
    size_t idle_count;
    int64_t waiters;
    Timing waits;
    _Atomic bool unreachable;
    _Atomic bool doubts_standby;
    _Atomic bool accepts_standby;
    _Atomic int64_t server;
};

static void close_idle(void *context)
{
    Pool *pool = context;
    pthread_mutex_lock(&pool->lock);
    while (pool->idle_count > 0)
        connection_close(pool->idle[--pool->idle_count]);
    pthread_mutex_unlock(&pool->lock);
}

Pool *pool_open_with(Task *task, PoolSettings settings)
{
    Pool *pool = task_alloc(task, 1, sizeof *pool);
    Connection **idle = task_alloc(task, settings.size, sizeof(Connection *));
    if (!pool || !idle)
        return NULL;
    *pool = (Pool){.settings = settings, .idle = idle, .accepts_standby = settings.accepts_standby};
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->freed, NULL);

    idle[0] = pool_connect(task, pool, NULL);
    pool->idle_count = idle[0] != NULL;
    return idle[0] && arena_defer(&task->arena, close_idle, pool) ? pool : NULL;
}

Pool *pool_open(Task *task, const char *url, size_t size, int64_t patience)
{
    return pool_open_with(task, (PoolSettings){.url = url, .size = size, .patience = patience});
}

int64_t pool_patience(const Pool *pool)
{
    return pool->settings.patience;
}

const PoolSettings *pool_settings(const Pool *pool)
{
    return &pool->settings;
}

PoolUse pool_use(Pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    PoolUse use = {(int64_t)pool->taken, (int64_t)pool->idle_count, pool->waiters, &pool->waits};
    pthread_mutex_unlock(&pool->lock);
    return use;
}

_Atomic bool *pool_doubts_standby(Pool *pool)
{
    return &pool->doubts_standby;
}

int64_t pool_server(const Pool *pool)
{
    return pool->server;
}

void pool_leave_server(Pool *pool)
{
    pool->server = 0;
}

_Atomic bool *pool_accepts_standby(Pool *pool)
{
    return &pool->accepts_standby;
}

Connection *pool_connect(Task *task, Pool *pool, const char *name)
{
    ConnectionSettings settings = {pool->settings.url, pool->settings.patience,
                                   pool->accepts_standby, name, &pool->server};
    return connection_open(task, &settings);
}

static Connection *reconnect(Task *task, Pool *pool)
{
    for (int64_t began_at = clock_ticks();;) {
        Connection *connection = pool_connect(task, pool, NULL);
        pool->unreachable = !connection;
        if (connection)
            return connection;
        /* A command has no deadline, and must still not wait for ever. */
        if (task->deadline >= NO_DEADLINE && clock_ticks() > began_at + pool->settings.patience)
            task->error.kind = ERR_UNAVAILABLE;
        if (clock_ticks() + RECONNECT_PAUSE >= task->deadline ||
            !task_catch(task, ERR_DISCONNECTED))
            return NULL;
        clock_sleep(RECONNECT_PAUSE);
    }
}

static void give_back(Pool *pool, Connection *connection)
{
    pthread_mutex_lock(&pool->lock);
    pool->taken--;
    if (connection)
        pool->idle[pool->idle_count++] = connection;
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_signal(&pool->freed);
}

/* Called with the lock. Returns how long it waited. */
static int64_t wait_for_room(Task *task, Pool *pool)
{
    int64_t began_at = clock_ticks();
    pool->waiters++;
    while (pool->taken == pool->settings.size &&
           clock_wait(&pool->freed, &pool->lock, task->deadline))
        continue;
    pool->waiters--;
    return clock_ticks() - began_at;
}

static bool reserve(Task *task, Pool *pool, Connection **idle)
{
    pthread_mutex_lock(&pool->lock);
    int64_t waited = pool->taken == pool->settings.size ? wait_for_room(task, pool) : 0;
    bool reserved = pool->taken < pool->settings.size;
    pool->taken += reserved;
    *idle = reserved && pool->idle_count > 0 ? pool->idle[--pool->idle_count] : NULL;
    pthread_mutex_unlock(&pool->lock);
    timing_add(&pool->waits, waited);

    if (!reserved && pool->unreachable)
        return fail(task, ERR_UNAVAILABLE, "The database is unreachable");
    return reserved || fail(task, ERR_OVERLOADED, "All --database-connections are busy");
}

/* A statement that is sent too late would get no answer in time, which blames the database and
 * costs the pool its connections. */
static bool check_time(Task *task, const Pool *pool)
{
    return clock_ticks() < task->deadline || pool->unreachable ||
           fail(task, ERR_UNAVAILABLE, "The request took longer than --request-timeout");
}

Connection *pool_take(Task *task, Pool *pool)
{
    Connection *connection;
    if (!task_ok(task) || !check_time(task, pool) || !reserve(task, pool, &connection))
        return NULL;
    if (connection && connection_was_dropped(connection)) {
        connection_close(connection);
        connection = NULL;
    }
    if (!connection)
        connection = reconnect(task, pool);
    if (!connection)
        give_back(pool, NULL);
    return connection;
}

void pool_return(Pool *pool, Connection *connection)
{
    if (connection_state(connection) == CONNECTION_IDLE) {
        give_back(pool, connection);
        return;
    }
    pool->doubts_standby = true;
    /* Whatever broke this one has probably broken the others. */
    connection_close(connection);
    close_idle(pool);
    give_back(pool, NULL);
}
