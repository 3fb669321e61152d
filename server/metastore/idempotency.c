#include "metastore/idempotency.h"

#include "base/clock.h"

#define INSERT_ANSWER                                                                          \
    "INSERT INTO icekeel.idempotency AS first (key, request_hash, relation_id, body, refusal)" \
    " VALUES ($1, decode($2, 'hex'), $3, $4, $5)"

bool idempotency_store(Db *db, const Origin *origin, int64_t relation_id, const char *body)
{
    return !origin->idempotency_key ||
           db_query(db, INSERT_ANSWER,
                    PARAMETERS(origin->idempotency_key, origin->request_hash,
                               db_id(db, relation_id), body, NULL));
}

bool idempotency_store_or_find(Db *db, const char *key, FirstAnswer *answer)
{
    /* The update makes this wait for the standby, which the first answer may not have done. */
    static const char sql[] =
        INSERT_ANSWER " ON CONFLICT (key) DO UPDATE SET refusal = first.refusal"
                      " RETURNING encode(request_hash, 'hex'), relation_id, body, refusal";

    const char *refusal = answer->refusal == ERR_NONE ? NULL : error_name(answer->refusal);
    Rows *rows = db_query(db, sql,
                          PARAMETERS(key, answer->request_hash, db_id(db, answer->relation_id),
                                     answer->body, refusal));
    if (!rows)
        return false;
    refusal = rows_text(rows, 0, 3);
    *answer = (FirstAnswer){rows_text(rows, 0, 0), rows_int(rows, 0, 1), rows_text(rows, 0, 2),
                            refusal ? error_from_name(refusal) : ERR_NONE};
    return true;
}

bool idempotency_find_success(Db *db, const Origin *origin, bool *found)
{
    /* Locking a row is a write, whose commit waits for the standby. */
    static const char sql[] =
        "SELECT FROM icekeel.idempotency WHERE key = $1"
        " AND request_hash = decode($2, 'hex') AND refusal IS NULL FOR UPDATE";

    return db_query_exists(db, sql, PARAMETERS(origin->idempotency_key, origin->request_hash),
                           found);
}

bool idempotency_fence(Db *db, const Origin *origin)
{
    static const char sql[] = INSERT_ANSWER " ON CONFLICT (key) DO UPDATE SET created_at = now()"
                                            " WHERE first.refusal = excluded.refusal";

    return db_query(db, sql,
                    PARAMETERS(origin->idempotency_key, origin->request_hash, NULL, NULL,
                               error_name(KEY_IS_FENCED)));
}

bool idempotency_lift_fence(Db *db, const char *key, int64_t arrived_at, bool *is_lifted)
{
    /* now() was taken before the age, so a request can only seem older than it is. */
    static const char sql[] = "DELETE FROM icekeel.idempotency WHERE key = $1 AND refusal = $2"
                              " AND created_at < now() - " TICKS("$3") " RETURNING key";

    return db_query_exists(
        db, sql,
        PARAMETERS(key, error_name(KEY_IS_FENCED), db_number(db, clock_ticks() - arrived_at)),
        is_lifted);
}
