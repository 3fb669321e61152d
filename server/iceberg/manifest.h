/* Manifest lists and manifests, for format versions 1 to 3. What a visitor gets, its task included,
 * lasts for that call only. A number that the file does not give is 0. */
#pragma once

#include "iceberg/avro.h"
#include "iceberg/partition_spec.h"

/* For those who want only the files that are named. */
typedef struct {
    bool (*visit)(Task *task, const char *location, int64_t size, void *context);
    void *context;
} FileVisitor;

bool manifest_list_read(Task *task, const AvroSource *source, FileVisitor *visitor);

/* Data files, delete files and the files of deletion vectors. An entry that records the removal of
 * a file is left out: the snapshot does not need that. */
bool manifest_read(Task *task, const AvroSource *source, FileVisitor *visitor);

/* A manifest, as its list describes it. */
typedef struct {
    const char *location;
    int64_t size;
    int64_t spec_id;
    bool has_deletes; /* and then no data files */
    int64_t sequence_number;
    int64_t added_by;        /* a snapshot */
    const AvroValue *values; /* all of iceberg/manifest_fields.h */
} Manifest;

typedef struct {
    bool (*visit)(Task *task, const Manifest *manifest, void *context);
    void *context;
} ManifestVisitor;

bool manifest_list_read_entries(Task *task, const AvroSource *source, ManifestVisitor *visitor);

/* With the numbers of the specification. */
typedef enum {
    CONTENT_DATA,
    CONTENT_POSITION_DELETES,
    CONTENT_EQUALITY_DELETES
} FileContent;

typedef struct {
    const char *location;
    FileContent content;
    bool is_deletion_vector;
    int64_t size; /* of a deletion vector, only its part of the file */
    int64_t record_count;
    int64_t sequence_number;    /* of its data, inherited from the manifest if need be */
    const AvroValue *partition; /* a value for each field of the spec */
    const AvroValue *values;    /* all of iceberg/manifest_fields.h */
} ContentFile;

typedef struct {
    bool (*visit)(Task *task, const ContentFile *file, void *context);
    void *context;
} ContentVisitor;

/* The same files as manifest_read(). `spec` is the one that the manifest has the id of. */
bool manifest_read_entries(Task *task, const AvroSource *source, const Manifest *manifest,
                           const PartitionSpec *spec, ContentVisitor *visitor);
