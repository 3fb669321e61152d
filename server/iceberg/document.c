#include "iceberg/document.h"

#include <assert.h>
#include <stdlib.h>

static size_t list_size_bound(EntryList list, bool with_names)
{
    size_t size = 0;
    for (size_t i = 0; i < list.count; i++) {
        size += list.items[i].json.size + 1;
        if (with_names)
            size += json_string_size_bound(list.items[i].name) + 1;
    }
    return size;
}

static size_t lists_size_bound(const Metadata *metadata)
{
    size_t size = 0;
    for (ListId list = 0; list < LIST_COUNT; list++) {
        const ListFormat *format = &list_formats[list];
        if (format->name && (format->kinds & metadata->kind))
            size += strlen(format->name) + strlen(",\"\":[]");
        size += list_size_bound(metadata->lists[list], format->is_object);
    }
    return size;
}

/* Version 1 repeats the current schema and spec, for readers that know only one of each. */
static Span render_legacy_members(Task *task, const Metadata *table)
{
    if (table->kind != KIND_TABLE || table->format_version != 1)
        return (Span){0};

    const Entry *schema =
        entry_find(table->lists[LIST_SCHEMAS], key_of_id(table->current_schema_id));
    const Entry *spec = entry_find(table->lists[LIST_SPECS], key_of_id(table->default_spec_id));
    assert(schema && spec);

    Buffer out = buffer_new(&task->arena);
    buffer_append_text(&out, ",\"schema\":");
    buffer_append(&out, schema->json);
    buffer_append_json_key(&out, "partition-spec");
    json_append(&out, json_object_get(entry_open(task, spec).json, "fields"));
    return buffer_span(&out);
}

static void write_table_header(Buffer *out, const Metadata *table)
{
    buffer_append_json_text(out, "table-uuid", table->uuid);
    if (table->format_version >= 2)
        buffer_append_json_int(out, "last-sequence-number", table->last_sequence_number);
    buffer_append_json_int(out, "last-updated-ms", table->last_updated_ms);
    buffer_append_json_int(out, "last-column-id", table->last_column_id);
    buffer_append_json_int(out, "current-schema-id", table->current_schema_id);
    buffer_append_json_int(out, "default-spec-id", table->default_spec_id);
    buffer_append_json_int(out, "last-partition-id", table->last_partition_id);
    buffer_append_json_int(out, "default-sort-order-id", table->default_sort_order_id);
    if (table->format_version >= 3 && table->current_snapshot_id == NO_SNAPSHOT)
        buffer_append_text(out, ",\"current-snapshot-id\":null");
    else
        buffer_append_json_int(out, "current-snapshot-id", table->current_snapshot_id);
    if (table->format_version >= 3)
        buffer_append_json_int(out, "next-row-id", table->next_row_id);
}

/* `placed`, if given, is a copy of the entries, and is made to point into the output. */
static void write_entries(Buffer *out, EntryList list, bool with_names, Entry *placed)
{
    for (size_t i = 0; i < list.count; i++) {
        Span json = list.items[i].json;
        if (with_names)
            buffer_append_json_key(out, list.items[i].name);
        else if (i > 0)
            buffer_append_char(out, ',');
        if (placed)
            placed[i].json.data = out->data + out->size;
        buffer_append(out, json);
    }
}

static void write_list(Buffer *out, const Metadata *metadata, ListId list, Entry *placed)
{
    const ListFormat *format = &list_formats[list];
    EntryList entries = metadata->lists[list];
    if (!(format->kinds & metadata->kind) || (list == LIST_ENCRYPTION_KEYS && entries.count == 0))
        return;

    if (list == LIST_UNKNOWN_FIELDS) {
        write_entries(out, entries, true, placed);
        return;
    }
    buffer_append_json_key(out, format->name);
    buffer_append_char(out, format->is_object ? '{' : '[');
    write_entries(out, entries, format->is_object, placed);
    buffer_append_char(out, format->is_object ? '}' : ']');
}

/* The opening brace, and the members that are not lists. */
static Span render_head(Task *task, const Metadata *metadata)
{
    Buffer out = buffer_new(&task->arena);
    buffer_append_char(&out, '{');
    buffer_append_json_int(&out, "format-version", metadata->format_version);
    buffer_append_json_text(&out, "location", metadata->location);
    if (metadata->kind == KIND_TABLE) {
        write_table_header(&out, metadata);
    } else {
        buffer_append_json_text(&out, "view-uuid", metadata->uuid);
        buffer_append_json_int(&out, "current-version-id", metadata->current_version_id);
    }
    buffer_append(&out, render_legacy_members(task, metadata));
    return buffer_span(&out);
}

/* All room is reserved first, so that the text never moves under the `placed` entries. */
static Span render(Task *task, Arena *arena, const Metadata *metadata, EntryList *placed)
{
    Span head = render_head(task, metadata);
    size_t bound = head.size + lists_size_bound(metadata) + 1;
    Buffer out = buffer_new(arena);
    if (!task_ok(task) || !buffer_reserve(&out, bound))
        return (Span){0};

    buffer_append(&out, head);
    for (ListId list = 0; list < LIST_COUNT; list++)
        write_list(&out, metadata, list, placed ? placed[list].items : NULL);
    buffer_append_char(&out, '}');

    assert(out.size <= bound);
    return buffer_span(&out);
}

static EntryList copy_list(Arena *arena, EntryList list)
{
    Entry *items = list.count ? arena_alloc(arena, list.count * sizeof *items) : NULL;
    if (!items)
        return (EntryList){0};
    for (size_t i = 0; i < list.count; i++) {
        items[i] = list.items[i];
        items[i].name = arena_copy_optional(arena, items[i].name);
    }
    return (EntryList){items, list.count};
}

static bool fill(Task *task, Document *document, const Metadata *metadata, size_t max_size)
{
    Arena *arena = &document->arena;
    Metadata *own = &document->metadata;
    *own = *metadata;
    own->uuid = arena_copy_optional(arena, metadata->uuid);
    own->location = arena_copy_optional(arena, metadata->location);
    for (ListId list = 0; list < LIST_COUNT; list++)
        own->lists[list] = copy_list(arena, metadata->lists[list]);
    document->text = render(task, arena, metadata, own->lists);

    if (arena->state != ARENA_OK)
        return fail_without_memory(task);
    if (document->text.size > max_size)
        return fail(task, ERR_TOO_LARGE,
                    "The metadata would be over %zu bytes (--max-metadata-size); expire snapshots",
                    max_size);
    return task_ok(task);
}

Document *document_new(Task *task, const Metadata *metadata, size_t max_size)
{
    Document *document = task_ok(task) ? calloc(1, sizeof *document) : NULL;
    if (!document) {
        fail_without_memory(task);
        return NULL;
    }
    document->references = 1;
    if (fill(task, document, metadata, max_size))
        return document_give_to_task(task, document);
    document_release(document);
    return NULL;
}

void document_retain(Document *document)
{
    atomic_fetch_add(&document->references, 1);
}

void document_release(Document *document)
{
    if (atomic_fetch_sub(&document->references, 1) == 1) {
        arena_release(&document->arena);
        free(document);
    }
}

static void release_for_task(void *document)
{
    document_release(document);
}

Document *document_give_to_task(Task *task, Document *document)
{
    return arena_defer(&task->arena, release_for_task, document) ? document : NULL;
}

Span document_text_for_refs(Task *task, const Document *document)
{
    Metadata metadata = document->metadata;
    EntryList refs = metadata.lists[LIST_REFS];
    Map named = map_new(&task->arena);
    for (size_t i = 0; i < refs.count; i++)
        map_put(&named, key_of_id(refs.items[i].id), i);

    EntryList all = metadata.lists[LIST_SNAPSHOTS];
    ListEditor kept = editor_new(task, (EntryList){0}, false);
    for (size_t i = 0; i < all.count; i++) {
        if (map_get(&named, key_of_id(all.items[i].id), NULL))
            editor_append(&kept, all.items[i]);
    }
    metadata.lists[LIST_SNAPSHOTS] = editor_list(&kept);
    return render(task, &task->arena, &metadata, NULL);
}
