#include "scan/file.h"

#include <math.h>
#include <strings.h>

#include "iceberg/datum_json.h"
#include "iceberg/manifest_fields.h"

static const char *read_format(Task *task, Span name)
{
    static const char *const formats[] = {"parquet", "avro", "orc", "puffin"};
    const char *text = task_copy_text(task, name);
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (strcasecmp(formats[i], text) == 0)
            return formats[i];
    }
    fail(task, ERR_BAD_REQUEST, "an entry has the unknown file format '%.100s'", text);
    return NULL;
}

static IdList read_numbers(Task *task, const AvroValue *array)
{
    Buffer numbers = buffer_new(&task->arena);
    AvroItems items = avro_items(array);
    for (AvroValue item; avro_next_item(&items, &item, AVRO_NO_SLOTS);)
        buffer_append_item(&numbers, &item.number);
    return ids_in_buffer(&numbers);
}

/* A field that is missing must not pass for null, or a filter would drop the file. */
static const Datum *read_partition(Task *task, const AvroValue *values,
                                   const PartitionType *partition)
{
    const PartitionSpec *spec = partition->spec;
    Datum *data = task_alloc(task, spec->count, sizeof *data);
    for (size_t i = 0; data && i < spec->count; i++) {
        TypeKind type = partition->types[i]->kind;
        bool is_missing = !values[i].in_schema && type != TYPE_UNKNOWN;
        if (is_missing || !datum_from_avro(type, &values[i], &data[i]))
            fail(task, ERR_BAD_REQUEST, "its partition field %d, %.200s, is %s", spec->fields[i].id,
                 spec->fields[i].name, is_missing ? "missing" : "of another type than the spec's");
    }
    return data;
}

static bool check_deletes(Task *task, const ScanFile *file)
{
    if (file->content == CONTENT_EQUALITY_DELETES && file->equality_ids.count == 0)
        return fail(task, ERR_BAD_REQUEST, "an equality delete file names no columns");
    if (file->is_deletion_vector &&
        (!file->referenced_file || file->vector_offset < 0 || file->vector_size < 0))
        return fail(task, ERR_BAD_REQUEST, "a deletion vector lacks its data file, offset or size");
    return true;
}

bool scan_file_read(Task *task, const ContentFile *entry, const Manifest *manifest,
                    const PartitionType *partition, ScanFile *file)
{
    const AvroValue *values = entry->values;
    bool is_added = values[ENTRY_STATUS].number == STATUS_ADDED;
    if (!is_added && !values[ENTRY_SEQUENCE].present && manifest->sequence_number != 0)
        return fail(task, ERR_BAD_REQUEST, "an entry that is carried over has no sequence number");

    int64_t snapshot_id =
        values[ENTRY_SNAPSHOT].present ? values[ENTRY_SNAPSHOT].number : manifest->added_by;
    *file = (ScanFile){
        .record_count = entry->record_count,
        .stats = stats_pack(task, values),
        .partition = read_partition(task, entry->partition, partition),
        .partition_size = partition->spec->count,
        .sequence_number = entry->sequence_number,
        .added_by = is_added ? snapshot_id : NOT_GIVEN,
        .location = entry->location,
        .format = read_format(task, values[ENTRY_FORMAT].bytes),
        .content = entry->content,
        .is_deletion_vector = entry->is_deletion_vector,
        .spec_id = partition->spec->id,
        .size = values[ENTRY_SIZE].number,
        .key_metadata = values[ENTRY_KEY_METADATA].bytes,
        .split_offsets = read_numbers(task, &values[ENTRY_SPLIT_OFFSETS]),
        .equality_ids = read_numbers(task, &values[ENTRY_EQUALITY_IDS]),
        .sort_order_id = number_if_given(&values[ENTRY_SORT_ORDER]),
        .first_row_id = number_if_given(&values[ENTRY_FIRST_ROW_ID]),
        .vector_offset = number_if_given(&values[ENTRY_VECTOR_OFFSET]),
        .vector_size = number_if_given(&values[ENTRY_VECTOR_SIZE]),
    };
    if (!values[ENTRY_RECORDS].present || !values[ENTRY_SIZE].present)
        return fail(task, ERR_BAD_REQUEST, "an entry lacks its count of records or its size");
    /* DuckDB writes an empty path for none. */
    if (values[ENTRY_REFERENCED_FILE].bytes.size > 0)
        manifest_read_path(task, values[ENTRY_REFERENCED_FILE].bytes, &file->referenced_file);
    return task_ok(task) && check_deletes(task, file);
}

static IdList copy_ids(Arena *arena, IdList ids)
{
    Span copy =
        arena_copy_bytes(arena, (Span){(const char *)ids.items, ids.count * sizeof(int64_t)});
    return (IdList){(int64_t *)(void *)copy.data, copy.size / sizeof(int64_t)};
}

static const Datum *copy_partition(Arena *arena, const ScanFile *file)
{
    Datum *values = arena_alloc(arena, file->partition_size * sizeof *values);
    for (size_t i = 0; values && i < file->partition_size; i++) {
        values[i] = file->partition[i];
        if (values[i].kind == DATUM_BYTES)
            values[i].bytes = arena_copy_bytes(arena, values[i].bytes);
    }
    return values;
}

ScanFile scan_file_copy(Arena *arena, const ScanFile *file)
{
    ScanFile copy = *file;
    copy.stats = arena_copy_bytes(arena, file->stats);
    copy.partition = copy_partition(arena, file);
    copy.location = arena_copy_text(arena, span_of(file->location));
    copy.key_metadata = arena_copy_bytes(arena, file->key_metadata);
    copy.split_offsets = copy_ids(arena, file->split_offsets);
    copy.equality_ids = copy_ids(arena, file->equality_ids);
    copy.referenced_file = arena_copy_optional(arena, file->referenced_file);
    return copy;
}

const char *scan_file_target(Arena *arena, const ScanFile *deletes)
{
    if (deletes->content != CONTENT_POSITION_DELETES)
        return NULL;
    if (deletes->referenced_file)
        return deletes->referenced_file;
    ColumnStats paths = stats_find(deletes->stats, DELETED_PATH_FIELD_ID);
    if (!paths.lower.data)
        paths = stats_find(deletes->stats, DUCKDB_DELETED_PATH_FIELD_ID);
    bool is_one = paths.lower.size > 0 && span_equal(paths.lower, paths.upper);
    return is_one ? arena_copy_text(arena, paths.lower) : NULL;
}

const char *scan_file_partition_key(Arena *arena, const ScanFile *file)
{
    Buffer key = buffer_new(arena);
    for (size_t i = 0; i < file->partition_size; i++) {
        Datum value = datum_is_nan(&file->partition[i]) ? datum_real(NAN) : file->partition[i];
        if (value.kind == DATUM_INTEGER)
            append_json_hex(&key, (Span){(const char *)&value.integer, sizeof value.integer});
        else if (value.kind == DATUM_REAL)
            append_json_hex(&key, (Span){(const char *)&value.real, sizeof value.real});
        else if (value.kind == DATUM_BYTES)
            append_json_hex(&key, value.bytes);
        buffer_append_char(&key, ',');
    }
    return buffer_text(&key);
}

Extent scan_file_extent(const ScanFile *file, int column_id, TypeKind type)
{
    ColumnStats stats = stats_find(file->stats, column_id);
    return stats_extent(&stats, type, file->record_count);
}
