/* What connection.c and connection_open.c share. */
#pragma once

#include <libpq-fe.h>

#include "metastore/connection.h"

/* Well above the number that metastore/ has, since none is ever given up. */
enum {
    MOST_STATEMENTS = 512
};

struct Connection {
    PGconn *handle;
    bool broken;
    bool warned; /* by the last statement */
    bool is_foreign;
    int64_t server;                        /* its SERVER_ID */
    const _Atomic int64_t *current_server; /* may be NULL */
    size_t prepared_count;
    const char *prepared[MOST_STATEMENTS];
};

/* Marks it as broken, and fails with ERR_DISCONNECTED. */
bool connection_fail_broken(Task *task, Connection *connection, const char *cause);
