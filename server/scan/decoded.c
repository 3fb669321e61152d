#include "scan/decoded.h"

#include <stdlib.h>

#include "iceberg/manifest_fields.h"

static Decoded *decoded_new(Task *task)
{
    Decoded *decoded = malloc(sizeof *decoded);
    if (!decoded) {
        fail_without_memory(task);
        return NULL;
    }
    Arena *arena = &decoded->arena;
    *decoded = (Decoded){
        .manifests = buffer_new(arena),
        .files = buffer_new(arena),
        .by_data_file = map_new(arena),
        .by_partition = map_new(arena),
        .first_global = NO_FILE,
        .next_places = buffer_new(arena),
        .references = 1,
        .arena.budget = task->arena.budget,
    };
    return decoded;
}

void decoded_retain(Decoded *decoded)
{
    atomic_fetch_add(&decoded->references, 1);
}

void decoded_release(Decoded *decoded)
{
    if (decoded && atomic_fetch_sub(&decoded->references, 1) == 1) {
        arena_release(&decoded->arena);
        free(decoded);
    }
}

/* Makes a lack of memory the task's. */
static bool check_memory(Task *task, const Decoded *decoded)
{
    if (task->arena.state == ARENA_OK)
        task->arena.state = decoded->arena.state;
    return task_ok(task);
}

static Decoded *unless_failed(Task *task, Decoded *decoded)
{
    if (task_ok(task))
        return decoded;
    decoded_release(decoded);
    return NULL;
}

static void read_summaries(Arena *arena, const AvroValue *array, ListedManifest *listed)
{
    Buffer summaries = buffer_new(arena);
    AvroValue fields[LIST_FIELD_COUNT] = {0};
    AvroItems items = avro_items(array);
    AvroSlots slots = {fields, COUNT_OF(fields)};
    for (AvroValue item; avro_next_item(&items, &item, slots);) {
        Summary summary = {
            .may_have_null = !fields[SUMMARY_HAS_NULL].present || fields[SUMMARY_HAS_NULL].number,
            .may_have_nan = !fields[SUMMARY_HAS_NAN].present || fields[SUMMARY_HAS_NAN].number,
            .lower = arena_copy_bytes(arena, fields[SUMMARY_LOWER].bytes),
            .upper = arena_copy_bytes(arena, fields[SUMMARY_UPPER].bytes),
        };
        buffer_append_item(&summaries, &summary);
        memset(fields, 0, sizeof fields);
    }
    listed->summaries = BUFFER_ITEMS(&summaries, Summary);
    listed->summary_count = BUFFER_COUNT(&summaries, Summary);
}

static bool is_zero(const AvroValue *count)
{
    return count->present && count->number == 0;
}

typedef struct {
    Decoded *list;
    int64_t added_by;
    bool is_empty;
} Listing;

static bool add_manifest(Task *task, const Manifest *manifest, void *context)
{
    Listing *listing = context;
    listing->is_empty = false;
    Decoded *list = listing->list;
    const AvroValue *values = manifest->values;
    ListedManifest listed = {
        .manifest = *manifest,
        .first_row_id = number_if_given(&values[MANIFEST_FIRST_ROW_ID]),
        .is_empty = is_zero(&values[MANIFEST_ADDED_FILES]) && is_zero(&values[MANIFEST_KEPT_FILES]),
    };
    if (!values[MANIFEST_SPEC].present)
        return fail(task, ERR_BAD_REQUEST, "an entry has no partition spec under the field id 502");
    if (listing->added_by != NOT_GIVEN && !values[MANIFEST_ADDED_BY].present)
        return fail(task, ERR_BAD_REQUEST, "an entry does not say which snapshot added it");
    if (listing->added_by != NOT_GIVEN &&
        (manifest->added_by != listing->added_by || manifest->has_deletes))
        return true;

    listed.manifest.location = arena_copy_text(&list->arena, span_of(manifest->location));
    listed.manifest.added_by = number_if_given(&values[MANIFEST_ADDED_BY]);
    listed.manifest.values = NULL;
    read_summaries(&list->arena, &values[MANIFEST_SUMMARIES], &listed);
    buffer_append_item(&list->manifests, &listed);
    return check_memory(task, list);
}

Decoded *decoded_list(Task *task, const AvroSource *source, int64_t added_by, bool may_be_empty)
{
    Listing listing = {decoded_new(task), added_by, .is_empty = true};
    if (listing.list)
        manifest_list_read_entries(task, source, &(ManifestVisitor){add_manifest, &listing});
    /* No size is recorded for a list, and one that was cut after its header reads well. */
    if (listing.is_empty && !may_be_empty)
        fail(task, ERR_BAD_REQUEST, "it is cut short");
    return unless_failed(task, listing.list);
}

Extent listed_extent(const ListedManifest *listed, size_t position, TypeKind type)
{
    const Summary *summary = &listed->summaries[position];
    Extent extent = {
        .may_be_null = summary->may_have_null,
        .may_be_nan = summary->may_have_nan && datum_kind_of(type) == DATUM_REAL,
        /* No bounds should mean only nulls and NaNs, but DuckDB leaves them out for some types. */
        .may_be_other = true,
    };
    extent_set_bounds(&extent, type, summary->lower, summary->upper);
    return extent;
}

typedef struct {
    Decoded *decoded;
    const ListedManifest *listed;
    const PartitionType *partition;
    int64_t next_row_id;
} Decoding;

/* Returns the place of the file that was first in the chain. The map keeps the latest key that it
 * was given, so each is copied. */
static size_t put_first(Map *chains, const char *key, size_t place)
{
    size_t next = NO_FILE;
    map_get(chains, key_of_name(key), &next);
    const char *kept = arena_copy_text(chains->arena, span_of(key));
    if (kept)
        map_put(chains, key_of_name(kept), place);
    return next;
}

static void chain_deletes(Task *task, Decoding *decoding, const ScanFile *file)
{
    Decoded *decoded = decoding->decoded;
    size_t place = BUFFER_COUNT(&decoded->files, ScanFile);
    const char *target = scan_file_target(&task->arena, file);
    size_t next = decoded->first_global;
    if (target)
        next = put_first(&decoded->by_data_file, target, place);
    else if (file->content == CONTENT_EQUALITY_DELETES &&
             partition_spec_is_unpartitioned(decoding->partition->spec))
        decoded->first_global = place;
    else
        next =
            put_first(&decoded->by_partition, scan_file_partition_key(&task->arena, file), place);
    buffer_append_item(&decoded->next_places, &next);
}

static bool inherit_row_id(Task *task, Decoding *decoding, ScanFile *file)
{
    if (decoding->listed->first_row_id == NOT_GIVEN || file->content != CONTENT_DATA) {
        file->first_row_id = NOT_GIVEN;
    } else if (file->first_row_id == NOT_GIVEN) {
        file->first_row_id = decoding->next_row_id;
        if (__builtin_add_overflow(file->first_row_id, file->record_count, &decoding->next_row_id))
            return fail(task, ERR_BAD_REQUEST, "its row ids pass the largest long");
    }
    return true;
}

static bool add_file(Task *task, const ContentFile *entry, void *context)
{
    Decoding *decoding = context;
    Decoded *decoded = decoding->decoded;
    ScanFile file;
    if (!scan_file_read(task, entry, &decoding->listed->manifest, decoding->partition, &file) ||
        !inherit_row_id(task, decoding, &file))
        return false;
    if (file.content != CONTENT_DATA)
        chain_deletes(task, decoding, &file);
    file = scan_file_copy(&decoded->arena, &file);
    buffer_append_item(&decoded->files, &file);
    return check_memory(task, decoded);
}

Decoded *decoded_manifest(Task *task, const AvroSource *source, const ListedManifest *listed,
                          const PartitionType *partition)
{
    Decoding decoding = {decoded_new(task), listed, partition, listed->first_row_id};
    if (decoding.decoded)
        manifest_read_entries(task, source, &listed->manifest, partition->spec,
                              &(ContentVisitor){add_file, &decoding});
    return unless_failed(task, decoding.decoded);
}
