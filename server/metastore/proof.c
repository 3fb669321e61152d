#include "metastore/proof.h"

#include "base/clock.h"

/* Ids wrap around. One that is further ahead of a proof than this is that of a very old row. */
#define FARTHEST_AHEAD ((Writer)1 << 28)

void proofs_init(Proofs *proofs)
{
    *proofs = (Proofs){0};
    pthread_mutex_init(&proofs->lock, NULL);
    pthread_cond_init(&proofs->ended, NULL);
}

static bool covers(const Proof *proof, int64_t server, Writer writer)
{
    if (proof->server != server || (Writer)(writer - proof->below) < FARTHEST_AHEAD)
        return false;
    for (size_t i = 0; i < proof->unfinished_count; i++) {
        if (proof->unfinished[i] == writer)
            return false;
    }
    return true;
}

static bool write_proof(Db *db, void *context)
{
    static const char sql[] = "WITH proof AS MATERIALIZED (SELECT pg_current_snapshot() AS seen,"
                              " pg_logical_emit_message(true, 'icekeel', ''))"
                              " SELECT " SERVER_ID ", pg_snapshot_xmax(seen), unfinished"
                              " FROM proof LEFT JOIN LATERAL pg_snapshot_xip(seen) unfinished"
                              " ON true ORDER BY unfinished";
    Proof *proof = context;
    const Rows *rows = db_query(db, sql, NO_PARAMETERS);
    if (!rows)
        return false;

    *proof = (Proof){.server = rows_int(rows, 0, 0), .below = (Writer)rows_int(rows, 0, 1)};
    for (size_t row = 0; row < rows_count(rows) && row < MOST_UNFINISHED; row++)
        proof->unfinished[proof->unfinished_count++] = (Writer)rows_int(rows, row, 2);
    if (rows_count(rows) > MOST_UNFINISHED)
        proof->below = (Writer)rows_int(rows, MOST_UNFINISHED, 2);
    return true;
}

/* Called with the lock, which it gives up meanwhile. */
static void make_proof(Proofs *proofs, Db *db)
{
    int64_t number = ++proofs->begun;
    proofs->is_under_way = true;
    pthread_mutex_unlock(&proofs->lock);

    Proof proof;
    bool is_made;
    while (!(is_made = db_transact_statement(db, write_proof, &proof)) && db_should_retry(db->task))
        continue;

    pthread_mutex_lock(&proofs->lock);
    if (is_made) {
        proofs->latest = proof;
        proofs->made = number;
    }
    proofs->is_under_way = false;
    pthread_cond_broadcast(&proofs->ended);
}

/* With the writer 0, only a new proof will do. */
static bool await_proof(Proofs *proofs, Db *db, int64_t server, Writer writer)
{
    pthread_mutex_lock(&proofs->lock);
    int64_t needed = proofs->begun + 1;
    while (task_ok(db->task) && proofs->made < needed &&
           !(writer && covers(&proofs->latest, server, writer))) {
        if (!proofs->is_under_way)
            make_proof(proofs, db);
        else if (!clock_wait(&proofs->ended, &proofs->lock, db->task->deadline))
            fail(db->task, ERR_UNAVAILABLE, "no answer within --request-timeout");
    }
    pthread_mutex_unlock(&proofs->lock);
    return task_ok(db->task);
}

bool proofs_await(Proofs *proofs, Db *db, int64_t server, Writer writer)
{
    if (writer == 0)
        return true;
    bool was_late = clock_ticks() >= db->task->deadline;
    if (!await_proof(proofs, db, server, writer)) {
        Error cause = task_take_error(db->task);
        return fail(db->task, ERR_UNAVAILABLE, "%s%s",
                    was_late ? "" : "The synchronous standby has not confirmed the latest change: ",
                    cause.message);
    }
    return pool_server(db->pool) == server ||
           fail(db->task, ERR_LOST_RACE, "Another server has taken over");
}

bool proofs_renew(Proofs *proofs, Db *db)
{
    return await_proof(proofs, db, 0, 0);
}

bool proofs_join_transaction(Db *db)
{
    Proof unused;
    return write_proof(db, &unused);
}

bool proofs_check_standby(Db *db, int64_t timeout)
{
    Task task;
    task_begin(&task, NULL, clock_ticks() + timeout);
    Db probe = db_new(&task, db->pool);
    Proof unused;
    if (!db_transact_retrying(&probe, write_proof, &unused))
        fail(db->task, ERR_UNAVAILABLE,
             "The database confirms no write, so nothing was done; see icekeel status for its "
             "synchronous standby. %s",
             task.error.message);
    task_end(&task);
    return task_ok(db->task);
}
