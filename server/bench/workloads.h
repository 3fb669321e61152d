/* What the clients can be told to do with --workload. Private to bench/. */
#pragma once

#include "bench/worker.h"

typedef struct {
    const char *name;
    TableSetId tables;
    int tables_for_each_client; /* that it needs to itself */
    /* One operation. False without an error means that the workload ended in the middle of it. */
    bool (*run)(Task *task, Worker *worker);
    const char *summary;
} Workload;

const Workload *workloads_find(Task *task, const char *name);
