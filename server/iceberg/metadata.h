/* The metadata of a table or a view. It owns nothing: its entries point into a Document or into
 * the arena of a task. */
#pragma once

#include "iceberg/entry.h"
#include "iceberg/partition_spec.h"
#include "iceberg/sort_order.h"

enum {
    DEFAULT_TABLE_FORMAT = 2,
    HIGHEST_TABLE_FORMAT = 3,
    VIEW_FORMAT = 1
};

#define NO_SNAPSHOT ((int64_t)-1)
#define MAIN_BRANCH "main"

/* Bits, so that an action or a list can name the kinds that it is for. */
typedef enum {
    KIND_TABLE = 1,
    KIND_VIEW = 2,
    KIND_ANY = KIND_TABLE | KIND_VIEW
} RelationKind;

/* "table" or "view"; "Table" or "View". */
const char *kind_name(RelationKind kind);
const char *kind_title(RelationKind kind);

/* In the order in which they are written. */
typedef enum {
    LIST_SCHEMAS,
    LIST_SPECS,
    LIST_SORT_ORDERS,
    LIST_PROPERTIES,
    LIST_ENCRYPTION_KEYS,
    LIST_REFS,
    LIST_SNAPSHOTS,
    LIST_STATISTICS,
    LIST_PARTITION_STATISTICS,
    LIST_SNAPSHOT_LOG,
    LIST_METADATA_LOG,
    LIST_VIEW_VERSIONS,
    LIST_VERSION_LOG,
    LIST_UNKNOWN_FIELDS, /* members of the top object that this release does not know */
    LIST_COUNT,
} ListId;

typedef enum {
    KEYED_BY_ID,
    KEYED_BY_NAME,
    NOT_KEYED
} ListKeying;

typedef struct {
    const char *name;
    RelationKind kinds;
    ListKeying keying;
    bool is_object; /* written as members by name, rather than as an array */
} ListFormat;

extern const ListFormat list_formats[LIST_COUNT];

typedef struct {
    RelationKind kind;
    int format_version;
    const char *uuid; /* only an old version 1 table has none */
    const char *location;
    EntryList lists[LIST_COUNT];

    /* Tables */
    int64_t last_sequence_number;
    int64_t last_updated_ms;
    int64_t next_row_id;
    int64_t current_snapshot_id;
    int last_column_id;
    int current_schema_id;
    int default_spec_id;
    int last_partition_id;
    int default_sort_order_id;

    /* Views */
    int current_version_id;
} Metadata;

/* What a create starts from. */
Metadata metadata_empty(RelationKind kind, int format_version);

bool format_version_check(Task *task, RelationKind kind, int64_t version);

/* A string that must be a UUID. Its letter case is kept, since Java compares it as text. */
const char *member_uuid(const Node *object, const char *name);

/* Locations are kept without trailing slashes. */
const char *location_trim(Task *task, const char *location);

/* One entry for each member of an object, such as a map of properties. */
EntryList entries_of_members(Task *task, json_t *object);

/* Parses the bytes of an entry again, for the few commits that need more than it keeps. */
Node entry_open(Task *task, const Entry *entry);
Schema *entry_schema(Task *task, const Entry *entry);

bool metadata_has_property(const Metadata *metadata, const char *name);
const char *metadata_property(Task *task, const Metadata *metadata, const char *name,
                              const char *fallback);
/* For a setting whose nonsense is ignored: one that is absent or has a NUL gives "". */
const char *metadata_loose_property(Task *task, const Metadata *metadata, const char *name);
int metadata_int_property(Task *task, const Metadata *metadata, const char *name, int fallback);
bool metadata_flag_property(Task *task, const Metadata *metadata, const char *name);
