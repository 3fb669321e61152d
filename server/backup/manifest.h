/* A backup's manifest, which is written last: a summary, the pieces of each of its lists, and the
 * packs that it needs. A list is JSON lines: the rows of a database table, or the files. */
#pragma once

#include "backup/pack.h"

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
} BackupManifest;

const char *backup_manifest_name(Task *task, const char *id);

/* Also false after a failure. */
bool backup_manifest_exists(Task *task, const Destination *destination, const char *id);

bool backup_manifest_read(Task *task, const Destination *destination, const char *id,
                          BackupManifest *manifest);

typedef struct {
    Summary *items; /* oldest first */
    size_t count;
    TextList damaged; /* ids */
} Summaries;

bool summaries_read(Task *task, const Destination *destination, Summaries *summaries);

/* By their names in the destination. */
TextList backup_manifest_packs(Task *task, const BackupManifest *manifest);

typedef struct {
    bool (*wants)(const char *list);
    /* Whole lines. They and the task last for this call only. */
    bool (*take)(Task *task, const char *list, Span lines, void *context);
    void *context;
} ListReader;

bool backup_manifest_read_lists(Task *task, const Destination *destination,
                                const BackupManifest *manifest, const ListReader *reader);

/* Lines of JSON as the text of one array. */
const char *lines_as_array(Task *task, Span lines);
