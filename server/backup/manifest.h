/* A backup's manifest, which is written last: a summary, the pieces of each of its lists, and the
 * packs that it needs. A list is JSON lines: the rows of a database table, or the files. */
#pragma once

#include "backup/stock.h"

#define MANIFEST_SUFFIX ".manifest"
#define LIST_OF_FILES "files"

typedef struct {
    const char *id;
    const char *json; /* the whole summary */
    const char *catalog_id;
    const char *destination_id;
    int schema_version;
    int64_t taken_at;
    int64_t last_log_id;
    const char *journal_segment; /* may be NULL */
    int64_t files;
    bool with_data;
    bool with_journal; /* the destination had one */
    bool is_complete;
} Summary;

typedef struct {
    Summary summary;
    const char *file;
    Span body;
} Manifest;

const char *manifest_name(Task *task, const char *id);

/* Also false after a failure. */
bool manifest_exists(Task *task, const Destination *destination, const char *id);

bool backup_manifest_read(Task *task, const Destination *destination, const char *id,
                          Manifest *manifest);

typedef struct {
    Summary *items; /* oldest first */
    size_t count;
    TextList damaged; /* ids */
} Summaries;

bool manifest_read_summaries(Task *task, const Destination *destination, Summaries *summaries);

/* By their names in the destination. */
TextList manifest_packs(Task *task, const Manifest *manifest);

typedef struct {
    bool (*wants)(const char *list);
    /* Whole lines. They and the task last for this call only. */
    bool (*take)(Task *task, const char *list, Span lines, void *context);
    void *context;
} ListReader;

bool manifest_read_lists(Task *task, const Destination *destination, const Manifest *manifest,
                         const ListReader *reader);

/* For SQL. */
const char *lines_as_array(Task *task, Span lines);

typedef struct {
    Stock *stock;
    Buffer body;
    Buffer lines; /* of the piece that is being filled */
} ManifestWriter;

bool manifest_add_line(Task *task, ManifestWriter *writer, const char *list, Span line);
bool manifest_end_list(Task *task, ManifestWriter *writer, const char *list);

bool manifest_write(Task *task, const Destination *destination, const ManifestWriter *writer,
                    const json_t *summary, TextList packs);
