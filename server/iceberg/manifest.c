#include "iceberg/manifest.h"

#include <strings.h>

#include "base/text.h"
#include "iceberg/manifest_fields.h"

#define AS_ID(name, id) id,
static const int list_field_ids[] = {LIST_FIELDS(AS_ID)};
static const int entry_field_ids[] = {ENTRY_FIELDS(AS_ID)};

/* Engines number partition fields from 1000, but a client may choose the id of the file's path. */
static const AvroScope partition = {.field_id = 102, .first_slot = ENTRY_FIELD_COUNT};

bool manifest_read_path(Task *task, Span path, const char **location)
{
    if (path.size == 0)
        return fail(task, ERR_BAD_REQUEST,
                    "an entry has no path under the field id that Iceberg gives it");
    *location = task_copy_text(task, path);
    if (strlen(*location) != path.size || !text_is_utf8(*location))
        return fail(task, ERR_BAD_REQUEST, "an entry's path is not UTF-8 text");
    return true;
}

static bool visit_manifest(Task *task, const AvroValue *values, void *context)
{
    const ManifestVisitor *visitor = context;
    Manifest manifest = {
        .size = values[MANIFEST_SIZE].number,
        .spec_id = values[MANIFEST_SPEC].number,
        .has_deletes = values[MANIFEST_CONTENT].number != 0,
        .sequence_number = values[MANIFEST_SEQUENCE].number,
        .added_by = values[MANIFEST_ADDED_BY].number,
        .values = values,
    };
    return manifest_read_path(task, values[MANIFEST_PATH].bytes, &manifest.location) &&
           visitor->visit(task, &manifest, visitor->context);
}

bool manifest_list_read_entries(Task *task, const AvroSource *source, ManifestVisitor *visitor)
{
    return avro_read(
        task, source,
        &(AvroQuery){list_field_ids, COUNT_OF(list_field_ids), visit_manifest, visitor, NULL});
}

static bool name_manifest(Task *task, const Manifest *manifest, void *context)
{
    const FileVisitor *visitor = context;
    return visitor->visit(task, manifest->location, manifest->size, visitor->context);
}

bool manifest_list_read(Task *task, const AvroSource *source, FileVisitor *visitor)
{
    return manifest_list_read_entries(task, source, &(ManifestVisitor){name_manifest, visitor});
}

/* Also false, without an error, for an entry that records a removal. */
static bool read_live_path(Task *task, const AvroValue *values, const char **location)
{
    if (!values[ENTRY_STATUS].present)
        return fail(task, ERR_BAD_REQUEST, "an entry has no status under the field id 0");
    return values[ENTRY_STATUS].number != STATUS_DELETED &&
           manifest_read_path(task, values[ENTRY_PATH].bytes, location);
}

static bool name_file(Task *task, const AvroValue *values, void *context)
{
    const FileVisitor *visitor = context;
    const char *location;
    if (!read_live_path(task, values, &location))
        return task_ok(task);
    return visitor->visit(task, location, values[ENTRY_SIZE].number, visitor->context);
}

bool manifest_read(Task *task, const AvroSource *source, FileVisitor *visitor)
{
    return avro_read(
        task, source,
        &(AvroQuery){entry_field_ids, ENTRY_FIELD_COUNT, name_file, visitor, &partition});
}

typedef struct {
    const Manifest *manifest;
    const ContentVisitor *visitor;
} Reading;

static bool is_puffin(Span format)
{
    return format.size == strlen("puffin") && strncasecmp(format.data, "puffin", format.size) == 0;
}

static bool visit_content(Task *task, const AvroValue *values, void *context)
{
    const Reading *reading = context;
    const char *location;
    if (!read_live_path(task, values, &location))
        return task_ok(task);
    int64_t content = values[ENTRY_CONTENT].number;
    if (content < CONTENT_DATA || content > CONTENT_EQUALITY_DELETES ||
        (content != CONTENT_DATA) != reading->manifest->has_deletes)
        return fail(task, ERR_BAD_REQUEST, "an entry's content, %lld, does not suit the manifest",
                    (long long)content);

    bool is_vector = content == CONTENT_POSITION_DELETES && is_puffin(values[ENTRY_FORMAT].bytes);
    ContentFile file = {
        .location = location,
        .content = (FileContent)content,
        .is_deletion_vector = is_vector,
        .size = values[is_vector ? ENTRY_VECTOR_SIZE : ENTRY_SIZE].number,
        .record_count = values[ENTRY_RECORDS].number,
        .sequence_number = values[ENTRY_SEQUENCE].present ? values[ENTRY_SEQUENCE].number
                                                          : reading->manifest->sequence_number,
        .partition = values + ENTRY_FIELD_COUNT,
        .values = values,
    };
    return reading->visitor->visit(task, &file, reading->visitor->context);
}

bool manifest_read_entries(Task *task, const AvroSource *source, const Manifest *manifest,
                           const PartitionSpec *spec, ContentVisitor *visitor)
{
    size_t count = ENTRY_FIELD_COUNT + spec->count;
    int *field_ids = task_alloc(task, count, sizeof *field_ids);
    if (!field_ids)
        return false;
    memcpy(field_ids, entry_field_ids, sizeof entry_field_ids);
    for (size_t i = 0; i < spec->count; i++)
        field_ids[ENTRY_FIELD_COUNT + i] = spec->fields[i].id;
    Reading reading = {manifest, visitor};
    return avro_read(task, source,
                     &(AvroQuery){field_ids, count, visit_content, &reading, &partition});
}
