/* What all requests of a daemon share. */
#pragma once

#include "auth/gate.h"
#include "base/options.h"
#include "catalog/cache.h"
#include "catalog/pointers.h"
#include "catalog/queue.h"
#include "metastore/watch.h"
#include "storage/vending.h"

#define DEFAULT_WAREHOUSE "default"

typedef struct {
    int64_t id;
    const char *name;
    const char *root;
    Storage storage;
} Warehouse;

typedef struct KnownWarehouse KnownWarehouse;
typedef struct Recorder Recorder;

typedef struct {
    const Options *options;
    Pool *pool;
    Gate *gate;   /* of a daemon */
    bool is_open; /* it lets every caller do anything */
    Proofs proofs;
    Watch watch;
    Recorder *recorder; /* of a daemon */
    Profile *profiles;
    Vendor *vendor;
    Warehouse default_warehouse;
    pthread_mutex_t warehouses_lock;
    KnownWarehouse *known_warehouses;
    Budget request_memory;
    Lru cache;
    Lru manifests;
    Queues commit_queues;
    Queues load_queues;
    PointerReads pointer_reads;
    _Atomic bool is_draining; /* it still serves, but is about to stop */
    _Atomic int lock_holders; /* commits that hold a connection while they write a file */
} Catalog;

/* One without a pool or a default warehouse. It is closed when the task ends. */
Catalog *catalog_new(Task *task, const Options *options);

/* Connects, sets up an empty database, and checks that database and warehouse belong together.
 * The catalog is closed when the task ends. */
Catalog *catalog_open(Task *task, const Options *options);

/* One task's work in one warehouse. */
typedef struct {
    Task *task;
    Catalog *catalog;
    const Warehouse *warehouse;
    Db db;
    Caller *caller;        /* NULL if anything is allowed */
    int64_t only_relation; /* if set, the one that the caller's grant is for */
} Scope;

static inline Scope scope_new(Task *task, Catalog *catalog, const Warehouse *warehouse)
{
    return (Scope){task, catalog, warehouse, db_new(task, catalog->pool), NULL, 0};
}

/* Gives the next step of long work --request-timeout of its own. */
void scope_renew_deadline(const Scope *scope);

/* Begins `task` inside `outer` with such a deadline, and gives it a scope like `like`, but without
 * a caller or a transaction. */
Scope scope_begin_step(Task *task, Task *outer, const Scope *like);
