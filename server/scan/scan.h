/* A request to plan a scan, bound to one version of a table. */
#pragma once

#include "iceberg/metadata.h"
#include "scan/decoded.h"
#include "scan/filter.h"

typedef struct {
    int64_t id;
    const char *list; /* NULL if it names its manifests itself, as format version 1 allows */
    TextList manifests;
    bool has_data; /* by its summary */
} ScanSnapshot;

/* How a scan sees the files of one spec. */
typedef struct {
    PartitionType type;
    const Filter *filter; /* on the partition */
    bool *is_hidden;      /* for each field: clients no longer know the type of its values */
} ScanSpec;

typedef struct {
    Task *task;
    const Metadata *table;
    ScanSnapshot *snapshots; /* one at most, unless it is incremental; oldest first */
    size_t snapshot_count;
    bool is_incremental;
    Map appends; /* the ids of the snapshots, if so */

    IdList schema_ids; /* one or two, in which the request's names were found */
    const Schema *written_schema;
    const Schema *current_schema;
    const Filter *filter;
    Span residual; /* JSON */
    IdList stats_ids;

    /* These are filled as they are needed. */
    Buffer schemas; /* in the order in which a field is looked for */
    size_t unparsed_schemas;
    Map spec_places;
    Buffer specs;
} Scan;

/* It lives in the request's task. Without `schema_ids`, the request chooses them. */
Scan *scan_parse(const Node *request, const Metadata *table, IdList schema_ids);

/* A request that gives the same files, whatever is committed to the table meanwhile. */
json_t *scan_pinned_request(const Scan *scan, const Node *request);

/* These allocate in the scan's task, which must be the current one. */

/* NULL on failure. */
const ScanSpec *scan_spec(Scan *scan, int64_t spec_id);

/* From the schema that the files were written with, or else the current one, or else the newest
 * that has it; NULL if none does. */
const Field *scan_field(Scan *scan, int id);
