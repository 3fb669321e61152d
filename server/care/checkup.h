/* What is known of one table, and the checks that draw findings from it. docs/health.md has their
 * thresholds. Private to care/. */
#pragma once

#include "care/census.h"
#include "care/health.h"
#include "care/remedy.h"
#include "care/timeline.h"

typedef struct {
    Task *task;
    Request *request;
    int64_t table_id;
    const Metadata *metadata;
    int64_t metadata_bytes;
    const Schema *schema;
    const PartitionSpec *spec;
    int64_t target_size;
    Timeline timeline;
    Expirable overdue;    /* what is past the table's own retention */
    Node snapshot;        /* the current one; it may be absent */
    const Census *census; /* NULL unless manifests were read */
    Remedies remedies;
    json_t *findings[SEVERITIES];
} Checkup;

/* A finding, before it has its commands. */
typedef struct {
    const char *id;
    Severity severity;
    bool is_estimate;
    const char *summary;
    const char *why;
} Symptom;

/* Returns the finding's array of commands. */
json_t *checkup_add_finding(Checkup *checkup, Symptom symptom);

/* A table property. Anything but a number above 0 counts as absent. */
int64_t checkup_setting(const Checkup *checkup, const char *name, int64_t fallback);

/* The census, unless some files are not in it. */
static inline const Census *checkup_whole_census(const Checkup *checkup)
{
    return checkup->census && census_is_whole(checkup->census) ? checkup->census : NULL;
}

/* checkup_metadata.c */
void check_snapshots(Checkup *checkup);
void check_metadata_size(Checkup *checkup);

/* checkup_columns.c */
void check_columns(Checkup *checkup);

/* checkup_manifests.c, for a checkup with a census */
void check_manifests(Checkup *checkup);

/* checkup_files.c */
void estimate_files(Checkup *checkup);
void check_files(Checkup *checkup, const Census *census);

/* checkup_partitions.c */
void check_old_specs(Checkup *checkup, const Census *census);
void check_partitioning(Checkup *checkup);

/* checkup_statistics.c */
json_t *checkup_statistics(const Checkup *checkup, size_t most_partitions);

enum {
    /* Spark's rewrite_data_files takes files under this share of the target size, */
    REWRITTEN_PERCENT = 75,
    /* where it finds this many together. */
    FEWEST_REWRITTEN = 5
};

/* Adds Trino's compaction, of the files that have deletes or at most this size. */
void checkup_advise_optimize(Checkup *checkup, json_t *commands, int64_t size);
