#include "iceberg/metadata_read.h"

#include "iceberg/snapshot.h"
#include "iceberg/stored_entry.h"
#include "iceberg/validate.h"

/* Members that are not lists, and that we write afresh from the typed fields. */
static const char *const table_fields[] = {
    "format-version",
    "table-uuid",
    "location",
    "last-sequence-number",
    "last-updated-ms",
    "last-column-id",
    "schema",
    "current-schema-id",
    "partition-spec",
    "default-spec-id",
    "last-partition-id",
    "default-sort-order-id",
    "current-snapshot-id",
    "next-row-id",
};
static const char *const view_fields[] = {"format-version", "view-uuid", "location",
                                          "current-version-id"};

/* Returns whether the member is there, which it must be from version 2 on. */
static bool has_modern(const Node *top, const Metadata *table, const char *name)
{
    if (member_present(top, name))
        return true;
    if (table->format_version > 1)
        fail(top->task, ERR_BAD_REQUEST, "%s must exist in format v%d", name,
             table->format_version);
    return false;
}

/* Version 1 had a single schema and spec where there are lists now. Returns the entry's id. */
static int read_single(const Node *node, ListId list, const ReadOptions *options, Metadata *table)
{
    Entry *entry = task_alloc(node->task, 1, sizeof *entry);
    if (!entry || !stored_entry_parse(node, list, options->max_type_depth, entry))
        return 0;
    table->lists[list] = (EntryList){entry, 1};
    return (int)entry->id;
}

static int highest_partition_id(Task *task, EntryList specs)
{
    int highest = FIRST_PARTITION_FIELD_ID - 1;
    for (size_t i = 0; i < specs.count; i++) {
        Node node = entry_open(task, &specs.items[i]);
        const PartitionSpec *spec = partition_spec_parse(&node);
        if (spec)
            highest = (int)larger(highest, spec->highest_field_id);
    }
    return highest;
}

static void read_layout(const Node *top, const ReadOptions *options, Metadata *table)
{
    Task *task = top->task;
    table->last_column_id = member_int(top, "last-column-id");

    Node schema = node_member(top, "schema");
    table->current_schema_id = has_modern(top, table, "schemas")
                                   ? member_int(top, "current-schema-id")
                                   : read_single(&schema, LIST_SCHEMAS, options, table);
    validate_reference(task, table, LIST_SCHEMAS, "current-schema-id", table->current_schema_id);

    if (has_modern(top, table, "partition-specs")) {
        table->default_spec_id = member_int(top, "default-spec-id");
    } else {
        Node fields = node_member(top, "partition-spec");
        node_length(&fields);
        Node spec = node_root(task, json_pack("{s:i, s:O}", "spec-id", 0, "fields", fields.json),
                              "partition-spec");
        read_single(&spec, LIST_SPECS, options, table);
    }
    table->last_partition_id = has_modern(top, table, "last-partition-id")
                                   ? member_int(top, "last-partition-id")
                                   : highest_partition_id(task, table->lists[LIST_SPECS]);

    if (has_modern(top, table, "sort-orders")) {
        table->default_sort_order_id = member_int(top, "default-sort-order-id");
    } else {
        Node unsorted = node_root(task, json_pack("{s:i, s:[]}", "order-id", 0, "fields"), "");
        read_single(&unsorted, LIST_SORT_ORDERS, options, table);
    }
}

static void read_refs(const Node *top, Metadata *table)
{
    ListEditor editor = editor_new(top->task, (EntryList){0}, true);
    Node refs = node_member(top, "refs");
    if (refs.json && !node_is_object(&refs))
        return;

    for (void *at = json_object_iter(refs.json); at; at = json_object_iter_next(refs.json, at)) {
        Node ref = node_member(&refs, json_object_iter_key(at));
        Entry entry;
        if (!ref_parse(&ref, ref.name, true, &entry))
            return;
        editor_append(&editor, entry);
    }
    if (table->current_snapshot_id != NO_SNAPSHOT &&
        !editor_find(&editor, key_of_name(MAIN_BRANCH)))
        editor_append(&editor, ref_of_main(top->task, table->current_snapshot_id));
    table->lists[LIST_REFS] = editor_list(&editor);
}

static void read_table(const Node *top, const ReadOptions *options, Metadata *table)
{
    if (has_modern(top, table, "table-uuid"))
        table->uuid = member_uuid(top, "table-uuid");
    if (table->format_version >= 2)
        table->last_sequence_number = member_long(top, "last-sequence-number");
    if (table->format_version >= 3)
        table->next_row_id = member_long(top, "next-row-id");
    table->last_updated_ms = member_long(top, "last-updated-ms");
    table->current_snapshot_id = member_long_or(top, "current-snapshot-id", NO_SNAPSHOT);
    read_layout(top, options, table);
    read_refs(top, table);
}

static void read_view(const Node *top, Metadata *view)
{
    view->uuid = member_uuid(top, "view-uuid");
    view->current_version_id = member_int(top, "current-version-id");
    if (!member_present(top, "version-log"))
        fail(top->task, ERR_BAD_REQUEST, "version-log: is missing; it must be an array");
}

static void keep_unknown_fields(Task *task, json_t *members, Metadata *metadata)
{
    bool table = metadata->kind == KIND_TABLE;
    for (size_t i = 0; i < (table ? COUNT_OF(table_fields) : COUNT_OF(view_fields)); i++)
        json_object_del(members, table ? table_fields[i] : view_fields[i]);
    for (ListId list = 0; list < LIST_UNKNOWN_FIELDS; list++) {
        if (list_formats[list].kinds & metadata->kind)
            json_object_del(members, list_formats[list].name);
    }
    metadata->lists[LIST_UNKNOWN_FIELDS] = entries_of_members(task, members);
}

bool metadata_read(Task *task, Span text, const ReadOptions *options, Metadata *metadata)
{
    *metadata = metadata_empty(options->kind, 0);
    json_t *members = metadata_split(task, text, options, metadata->lists);
    if (!members)
        return false;

    Node top = node_root(task, members, "");
    metadata->format_version = member_int(&top, "format-version");
    if (!format_version_check(task, options->kind, metadata->format_version))
        return false;

    metadata->location = location_trim(task, member_text(&top, "location"));
    metadata->lists[LIST_PROPERTIES] =
        entries_of_members(task, member_text_map(&top, "properties"));
    if (options->kind == KIND_TABLE)
        read_table(&top, options, metadata);
    else
        read_view(&top, metadata);
    keep_unknown_fields(task, members, metadata);
    return task_ok(task) && validate_metadata(task, metadata) && task_ok(task);
}
