#include "read_back.h"

#include "iceberg/metadata_read.h"

bool read_metadata(Task *task, Span text, RelationKind kind, const Document *previous,
                   Metadata *metadata)
{
    ReadOptions options = {kind, FUZZ_TYPE_DEPTH, previous ? &previous->metadata : NULL};
    if (!metadata_read(task, text, &options, metadata))
        return false;
    if (!metadata->uuid)
        metadata->uuid = FUZZ_UUID;
    return true;
}

/* Reading may respell an escape or a fraction. */
static bool is_same_json(Task *task, Span one, Span other)
{
    return span_equal(one, other) ||
           json_equal(json_parse(task, one, "One"), json_parse(task, other, "The other"));
}

static void require_same_entries(Task *task, EntryList one, EntryList other)
{
    require(one.count == other.count);
    for (size_t i = 0; i < one.count; i++) {
        const Entry *a = &one.items[i];
        const Entry *b = &other.items[i];
        require(is_same_json(task, a->json, b->json));
        require(text_equal(a->name, b->name) && a->id == b->id);
        require(a->timestamp_ms == b->timestamp_ms && a->sequence_number == b->sequence_number);
    }
}

static const Document *render(Task *task, const Metadata *metadata)
{
    const Document *document = document_new(task, metadata, GIB);
    require(document);
    return document;
}

void require_same_metadata(Task *task, const Metadata *one, const Metadata *other)
{
    for (ListId list = 0; list < LIST_COUNT; list++)
        require_same_entries(task, one->lists[list], other->lists[list]);
    require(one->last_sequence_number == other->last_sequence_number);
    require(one->next_row_id == other->next_row_id);
    require(is_same_json(task, render(task, one)->text, render(task, other)->text));
}

const Document *require_read_back(Task *task, const Metadata *metadata, const Document *previous)
{
    const Document *document = render(task, metadata);
    Metadata again;
    require(read_metadata(task, document->text, metadata->kind, previous, &again));
    require_same_metadata(task, &again, &document->metadata);
    return document;
}

const Metadata *lasting_table(Task *task, const json_t *columns, const json_t *specs)
{
    const char *text = task_format(
        task,
        "{\"format-version\":3,\"table-uuid\":\"" FUZZ_UUID "\",\"location\":\"file:/t\","
        "\"last-sequence-number\":2,\"last-updated-ms\":1,\"last-column-id\":99,\"next-row-id\":0,"
        "\"current-schema-id\":0,\"schemas\":[{\"type\":\"struct\",\"fields\":%s}],"
        "\"default-spec-id\":0,\"partition-specs\":%s,"
        "\"last-partition-id\":2000,\"default-sort-order-id\":0,"
        "\"sort-orders\":[{\"order-id\":0,\"fields\":[]}],\"current-snapshot-id\":2,"
        "\"snapshots\":[{\"snapshot-id\":2,\"parent-snapshot-id\":1,\"sequence-number\":2,"
        "\"timestamp-ms\":1,\"manifest-list\":\"file:/t/l\","
        "\"summary\":{\"operation\":\"append\"}}]}",
        json_render_text(task, columns), json_render_text(task, specs));
    Metadata metadata;
    require(read_metadata(task, span_of(text), KIND_TABLE, NULL, &metadata));
    Document *table = document_new(fuzz_lasting_task(), &metadata, GIB);
    require(table);
    return &table->metadata;
}
