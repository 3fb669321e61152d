/* What a table's snapshots say, without a look at any other file. Private to care/. */
#pragma once

#include "iceberg/retention.h"

#define HOUR_MS ((int64_t)3600 * 1000)
#define DAY_MS (24 * HOUR_MS)

enum {
    UNKNOWN_SCHEMA = -1
};

/* One snapshot. */
typedef struct Step {
    int64_t id;
    int64_t timestamp_ms;
    int64_t metadata_bytes;
    int64_t parent_id;
    const struct Step *parent; /* NULL if it is not kept; following these always ends */
    int schema_id;
    bool is_compaction;
    int64_t added_data_files;
    int64_t added_delete_files;
} Step;

typedef struct {
    Step *steps; /* in the order of the metadata */
    size_t count;
    Map places;          /* by id */
    const Step *current; /* may be NULL */
} Timeline;

bool timeline_read(Task *task, const Metadata *metadata, Timeline *timeline);

/* A number from a snapshot's summary, or 0. */
int64_t summary_figure(const Node *snapshot, const char *name);

/* Snapshots, and the bytes that they take in the metadata. */
typedef struct {
    int64_t count;
    int64_t bytes;
} SnapshotSum;

SnapshotSum timeline_since(const Timeline *timeline, int64_t since_ms);

/* What an expiry would remove. */
typedef struct {
    SnapshotSum snapshots;
    EntryList refs;
    /* NULL, or else why the table's retention is in doubt, and nothing goes. */
    const char *obstacle;
} Expirable;

Expirable timeline_expirable(Task *task, const Timeline *timeline, const Metadata *metadata,
                             Retain retain);
