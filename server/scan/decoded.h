/* A manifest list or a manifest, decoded for planning. It never changes, so threads share it. */
#pragma once

#include "base/map.h"
#include "scan/file.h"

/* The values that a manifest's files have in one field of the partition. */
typedef struct {
    bool may_have_null, may_have_nan;
    Span lower, upper;
} Summary;

typedef struct {
    Manifest manifest;    /* `added_by` may be NOT_GIVEN */
    int64_t first_row_id; /* likewise */
    bool is_empty;
    const Summary *summaries;
    size_t summary_count;
} ListedManifest;

#define NO_FILE MAP_LARGEST_VALUE

typedef struct {
    Buffer manifests; /* ListedManifest, in a list */
    Buffer files;     /* ScanFile, in a manifest */

    /* Delete files are chained by what they are for: each map gives the place of a first one, and
     * `next_places` that of the one after each, or NO_FILE. */
    Map by_data_file;
    Map by_partition;
    size_t first_global;
    Buffer next_places;

    _Atomic int references;
    Arena arena;
} Decoded;

/* These give the caller a reference, or NULL. The memory counts against the task's budget. */

/* With `added_by` other than NOT_GIVEN, only the data manifests that this snapshot added. */
Decoded *decoded_list(Task *task, const AvroSource *source, int64_t added_by, bool may_be_empty);
Decoded *decoded_manifest(Task *task, const AvroSource *source, const ListedManifest *listed,
                          const PartitionType *partition);

void decoded_retain(Decoded *decoded);
void decoded_release(Decoded *decoded);

/* The values of a field of the partition, among the manifest's files. */
Extent listed_extent(const ListedManifest *listed, size_t position, TypeKind type);
