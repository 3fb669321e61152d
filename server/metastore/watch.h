/* Looks at the database once a second, on a connection of its own, by whose name `icekeel status`
 * knows the daemon. So it finds a new primary even while all requests wait on a frozen one. */
#pragma once

#include "metastore/proof.h"
#include "metastore/sampler.h"

#define DAEMON_NAME_START "icekeel daemon "

typedef struct {
    Pool *pool;
    Proofs *proofs;
    const char *name;
    Connection *connection;
    Sampler *sampler;
    int64_t started_ms; /* since 1970 */

    _Atomic int64_t failing_since; /* in ticks; 0 while the database answers */
    _Atomic bool is_read_only;     /* the whole catalog */
    _Atomic bool is_outdated;      /* this release, by a migration */

    Checksum grants_stamp;
    _Atomic int64_t grants_changed_at; /* in ticks; principals and grants are no newer */

    _Atomic int64_t last_change; /* the log's last id; 0 unless a standby is waited for */
    int64_t proved_change, proved_server;
} Watch;

/* `address` tells daemons apart. The watch also proves new changes, so that a load seldom has to,
 * and goes on while the standby is away. It stops when the task ends. */
bool watch_start(Task *task, Watch *watch, Pool *pool, Proofs *proofs, const char *address);
