/* A live data file or delete file, with all that a scan needs to know of it. */
#pragma once

#include "iceberg/manifest.h"
#include "scan/column_stats.h"

/* The column of a position delete file that has the paths of data files. */
enum {
    DELETED_PATH_FIELD_ID = 2147483546,
    DUCKDB_DELETED_PATH_FIELD_ID = 2147483646
};

/* A spec, with the type of each of its fields' values. */
typedef struct {
    const PartitionSpec *spec;
    const Type **types;
    const char *signature; /* differs whenever manifests would be decoded differently */
} PartitionType;

typedef struct {
    int64_t record_count;
    Span stats;
    const Datum *partition;
    size_t partition_size;
    int64_t sequence_number; /* of its data */
    int64_t added_by;        /* a snapshot; NOT_GIVEN if its manifest only carries it over */

    const char *location;
    const char *format; /* in lower case */
    FileContent content;
    int spec_id;
    bool is_deletion_vector;
    int64_t size;
    Span key_metadata;
    IdList split_offsets;
    IdList equality_ids;
    const char *referenced_file; /* may be NULL */

    /* Each may be NOT_GIVEN */
    int64_t sort_order_id;
    int64_t first_row_id;
    int64_t vector_offset, vector_size;
} ScanFile;

static inline int64_t number_if_given(const AvroValue *value)
{
    return value->present ? value->number : NOT_GIVEN;
}

/* The result points into the task's memory and the entry's. Its first row id is the entry's own. */
bool scan_file_read(Task *task, const ContentFile *entry, const Manifest *manifest,
                    const PartitionType *partition, ScanFile *file);

/* With all that it points to. Without memory it is not whole, and the arena says so. */
ScanFile scan_file_copy(Arena *arena, const ScanFile *file);

/* The one data file that position deletes are for, or NULL. */
const char *scan_file_target(Arena *arena, const ScanFile *deletes);

/* The same for two files of one spec exactly when their partitions are equal. */
const char *scan_file_partition_key(Arena *arena, const ScanFile *file);

Extent scan_file_extent(const ScanFile *file, int column_id, TypeKind type);
