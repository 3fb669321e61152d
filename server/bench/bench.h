/* A load test of any Iceberg REST catalog, which also checks its answers. */
#pragma once

#include "base/options.h"
#include "bench/findings.h"
#include "bench/histogram.h"

/* What one client, or all of them, met while a workload was measured. */
typedef struct {
    int64_t accepted;  /* operations */
    int64_t conflicts; /* 409 answers */
    int64_t retries;   /* tries after the first, for any reason */
    int64_t errors;    /* operations that failed in the end */
    int64_t responses, response_bytes;
    Histogram latency; /* of operations that did not fail, with their retries, in ticks */
    char first_error[512];
} Tally;

typedef struct {
    const char *workload;
    int64_t duration;
    Tally tally;
    int64_t warm_up_errors;
    int64_t never_begun;   /* operations that --rate had due by the end */
    int64_t longest_pause; /* between two accepted operations */
    int64_t fewest, most;  /* accepted for any one client */
} Measurement;

typedef struct {
    const char *namespace;
    const char *location; /* of one of its tables, or NULL */
    bool interrupted;
    Measurement *measurements;
    size_t measurement_count;
    Findings findings;
    bool checked;   /* the final check ran to its end */
    Error clean_up; /* why the namespace is still there, if it is */
} BenchResult;

typedef struct {
    void (*announce)(const char *namespace);
    /* Called a few times a second, and with a NULL `step` when one ends. */
    void (*show_progress)(const char *step, double share, const char *detail);
    /* Cuts the workloads short; the check and clean-up still run. */
    const _Atomic bool *interrupted;
} BenchWatcher;

/* The result is filled as far as the run got. Faults that it finds are no failure of the call. */
bool bench_run(Task *task, const Options *options, const BenchWatcher *watcher,
               BenchResult *result);

/* A line for each workload, for --help. */
void bench_print_workloads(FILE *output);
