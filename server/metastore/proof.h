/* A commit's rows become visible before the synchronous standby has them, if its wait is cancelled
 * or the primary restarts. A write of our own that the standby confirms proves that it has all
 * that was visible before. */
#pragma once

#include <pthread.h>

#include "metastore/db.h"

/* SQL for the transaction that wrote a row, or NULL where no standby is waited for. */
#define WRITER_OF_ROW "CASE WHEN " WAITS_FOR_STANDBY " THEN xmin END"

/* 0 needs no proof. */
typedef uint32_t Writer;

enum {
    MOST_UNFINISHED = 64
};

/* The transactions that had ended when a proof began. */
typedef struct {
    int64_t server;
    Writer below;
    Writer unfinished[MOST_UNFINISHED];
    size_t unfinished_count;
} Proof;

typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t ended;
    Proof latest;
    int64_t begun, made; /* the numbers of the last proof that began, and that succeeded */
    bool is_under_way;
} Proofs;

void proofs_init(Proofs *proofs);

/* Returns once the standby has the row, which was read after pool_server() gave `server`. Those who
 * wait together share a proof. After ERR_LOST_RACE the row must be read again. */
bool proofs_await(Proofs *proofs, Db *db, int64_t server, Writer writer);

/* Proves all that is visible now. */
bool proofs_renew(Proofs *proofs, Db *db);

/* Makes the open transaction wait for the standby, even if it writes nothing else. */
bool proofs_join_transaction(Db *db);

/* For a command that is about to write. Its commits have no deadline, so it would wait in silence.
 */
bool proofs_check_standby(Db *db, int64_t timeout);
