/* Snapshots, and the other parts of a table that are checked and then stored as they came.
 * Parsing tidies the node's JSON in place. */
#pragma once

#include "iceberg/metadata.h"

typedef struct {
    Entry entry;
    bool has_parent;
    bool has_row_ids;
    int64_t first_row_id;
    int64_t added_rows;
} Snapshot;

bool snapshot_parse(const Node *node, Snapshot *snapshot);

/* Whether its summary says so. */
bool snapshot_has_data_files(const Node *snapshot);

/* Equal refs get equal bytes. Only a stored ref keeps members that we do not know. */
bool ref_parse(const Node *node, const char *name, bool stored, Entry *entry);
Entry ref_of_main(Task *task, int64_t snapshot_id);

bool statistics_parse(const Node *node, Entry *entry);
bool partition_statistics_parse(const Node *node, Entry *entry);
bool encryption_key_parse(const Node *node, Entry *entry);

/* For the snapshot log, with "snapshot-id", and the version log, with "version-id". */
Entry log_entry_new(Task *task, const char *id_name, int64_t id, int64_t timestamp_ms);
