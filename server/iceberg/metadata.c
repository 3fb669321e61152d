#include "iceberg/metadata.h"

#include <limits.h>

#include "base/ids.h"

const ListFormat list_formats[LIST_COUNT] = {
    [LIST_SCHEMAS] = {"schemas", KIND_ANY, KEYED_BY_ID, false},
    [LIST_SPECS] = {"partition-specs", KIND_TABLE, KEYED_BY_ID, false},
    [LIST_SORT_ORDERS] = {"sort-orders", KIND_TABLE, KEYED_BY_ID, false},
    [LIST_PROPERTIES] = {"properties", KIND_ANY, KEYED_BY_NAME, true},
    [LIST_ENCRYPTION_KEYS] = {"encryption-keys", KIND_TABLE, KEYED_BY_NAME, false},
    [LIST_REFS] = {"refs", KIND_TABLE, KEYED_BY_NAME, true},
    [LIST_SNAPSHOTS] = {"snapshots", KIND_TABLE, KEYED_BY_ID, false},
    [LIST_STATISTICS] = {"statistics", KIND_TABLE, KEYED_BY_ID, false},
    [LIST_PARTITION_STATISTICS] = {"partition-statistics", KIND_TABLE, KEYED_BY_ID, false},
    [LIST_SNAPSHOT_LOG] = {"snapshot-log", KIND_TABLE, NOT_KEYED, false},
    [LIST_METADATA_LOG] = {"metadata-log", KIND_TABLE, NOT_KEYED, false},
    [LIST_VIEW_VERSIONS] = {"versions", KIND_VIEW, KEYED_BY_ID, false},
    [LIST_VERSION_LOG] = {"version-log", KIND_VIEW, NOT_KEYED, false},
    [LIST_UNKNOWN_FIELDS] = {NULL, KIND_ANY, KEYED_BY_NAME, true},
};

const char *kind_name(RelationKind kind)
{
    return kind == KIND_VIEW ? "view" : "table";
}

const char *kind_title(RelationKind kind)
{
    return kind == KIND_VIEW ? "View" : "Table";
}

Metadata metadata_empty(RelationKind kind, int format_version)
{
    return (Metadata){
        .kind = kind,
        .format_version = format_version,
        .current_snapshot_id = NO_SNAPSHOT,
        .last_partition_id = FIRST_PARTITION_FIELD_ID - 1,
    };
}

bool format_version_check(Task *task, RelationKind kind, int64_t version)
{
    int highest = kind == KIND_VIEW ? VIEW_FORMAT : HIGHEST_TABLE_FORMAT;
    if (version >= 1 && version <= highest)
        return true;
    bool in_draft = kind == KIND_TABLE && version == HIGHEST_TABLE_FORMAT + 1;
    return fail(task, ERR_BAD_REQUEST,
                "Unsupported format-version %lld%s; the highest for a %s is %d", (long long)version,
                in_draft ? ", which is not yet adopted" : "", kind_name(kind), highest);
}

const char *member_uuid(const Node *object, const char *name)
{
    Node node = node_member(object, name);
    const char *text = node_text(&node);
    Uuid uuid;
    if (!uuid_from_text(text, &uuid))
        node_fail(&node, "'%.100s' is not a UUID", text);
    return text;
}

const char *location_trim(Task *task, const char *location)
{
    size_t length = strlen(location);
    while (length > 1 && location[length - 1] == '/')
        length--;
    return task_copy_text(task, (Span){location, length});
}

EntryList entries_of_members(Task *task, json_t *object)
{
    EntryList list = {task_alloc(task, json_object_size(object), sizeof(Entry)), 0};
    if (!list.items)
        return list;

    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        list.items[list.count++] = (Entry){
            .json = json_render(task, json_object_iter_value(at)),
            .name = json_object_iter_key(at),
        };
    }
    return list;
}

Node entry_open(Task *task, const Entry *entry)
{
    return node_root(task, json_parse(task, entry->json, "Stored metadata"), "");
}

Schema *entry_schema(Task *task, const Entry *entry)
{
    /* Its depth was checked when it came in. */
    Node node = entry_open(task, entry);
    return schema_parse(&node, INT_MAX);
}

static const Entry *find_property(const Metadata *metadata, const char *name)
{
    return entry_find(metadata->lists[LIST_PROPERTIES], key_of_name(name));
}

bool metadata_has_property(const Metadata *metadata, const char *name)
{
    return find_property(metadata, name) != NULL;
}

const char *metadata_property(Task *task, const Metadata *metadata, const char *name,
                              const char *fallback)
{
    const Entry *entry = find_property(metadata, name);
    if (!entry)
        return fallback;
    Node value = entry_open(task, entry);
    value.name = name;
    return node_text(&value);
}

const char *metadata_loose_property(Task *task, const Metadata *metadata, const char *name)
{
    const Entry *entry = find_property(metadata, name);
    const char *text = entry ? json_whole_text(entry_open(task, entry).json) : NULL;
    return text ? text : "";
}

int metadata_int_property(Task *task, const Metadata *metadata, const char *name, int fallback)
{
    const char *text = metadata_property(task, metadata, name, NULL);
    int64_t value = fallback;
    if (!text || (text_to_int(text, &value) && value >= INT_MIN && value <= INT_MAX))
        return (int)value;
    fail(task, ERR_BAD_REQUEST, "The property %s must be an integer, not '%.100s'", name, text);
    return fallback;
}

bool metadata_flag_property(Task *task, const Metadata *metadata, const char *name)
{
    /* As in Java, anything but "true" is false. */
    bool value;
    text_to_bool(metadata_loose_property(task, metadata, name), &value);
    return value;
}
