/* One client of the load test, and what all of them share. Private to bench/. */
#pragma once

#include "bench/bench.h"
#include "bench/ledger.h"
#include "client/rest.h"

typedef struct {
    const char *name;
    const char *path;
    char *uuid;
    char *location;
    Ledger *branches;
    size_t branch_count;
    _Atomic int64_t sequence_number; /* the highest acknowledged or seen: no load may show less */
} Table;

typedef struct {
    Table *items;
    size_t count;
} TableSet;

typedef enum {
    TABLES_OWN,
    TABLES_HOT,
    TABLES_BRANCHED,
    TABLES_PROPERTIES,
    TABLE_SET_COUNT
} TableSetId;

enum {
    TABLES_IN_TRANSACTION = 2
};

typedef struct {
    Ledger *branch;
    int64_t snapshot_id;
} TransactionPart;

typedef struct Worker Worker;

typedef struct {
    const Options *options;
    const BenchWatcher *watcher;
    RestCatalog catalog;
    const char *namespace;
    const char *tables_path;
    Findings *findings;
    TableSet tables[TABLE_SET_COUNT];
    Worker *workers;
    size_t worker_count;
    _Atomic int64_t stop_at; /* the end of the workload that is running */
} Bench;

enum {
    PROPERTY_SLOTS = 2,
    LONGEST_TAG = 256
};

typedef struct {
    char text[LONGEST_TAG];
    int64_t sequence_number;
} EntityTag;

struct Worker {
    Bench *bench;
    size_t index;
    RestClient client;
    Tally tally;
    Arena arena; /* for what follows */

    /* Where it is in each workload */
    size_t appends;
    EntityTag *tags; /* for the first few tables */
    Buffer page_token;
    size_t listed;      /* tables since the first page */
    Buffer creates;     /* an Answer for each table that it has tried to create */
    int64_t last_value; /* of a property */
    size_t next_slot;
    int64_t acknowledged_values[PROPERTY_SLOTS];
    Buffer values_in_doubt;       /* int64_t */
    Buffer transactions_in_doubt; /* a TransactionPart for each of their tables */
};

/* Sends a request that changes something. It is resent, until --timeout, after an answer that asks
 * for that, and after none if the catalog takes keys. Fails the task unless it is accepted, with
 * ERR_COMMIT_FAILED for a conflict. */
Answer worker_change(Task *task, Worker *worker, RestRequest request, HttpResponse *response);

/* The same, but it fails with ERR_OVERLOADED where the catalog asks for another try: a resend would
 * hide that the first had landed. */
Answer worker_commit(Task *task, Worker *worker, const char *path, Span body,
                     HttpResponse *response);

/* A GET, which is resent likewise. A 304 is a success. */
bool worker_read(Task *task, Worker *worker, const char *path, const char *header,
                 HttpResponse *response);

/* Ready for use when zeroed. */
typedef struct {
    int count;
    int64_t deadline;
} Retries;

/* After worker_commit() has failed: whether to try a new commit, once this has waited a while.
 * Conflicts are retried until the workload ends, and leave no error. */
bool worker_should_retry(Task *task, Worker *worker, Retries *retries);

/* For a request that begins now. It is closer once the user has asked to stop. */
int64_t worker_deadline(const Worker *worker);

/* A random number below `count`. */
size_t worker_pick(size_t count);

static inline void raise_to(_Atomic int64_t *highest, int64_t value)
{
    int64_t known = *highest;
    while (known < value && !atomic_compare_exchange_weak(highest, &known, value))
        continue;
}
