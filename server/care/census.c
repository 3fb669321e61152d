#include "care/census.h"

#include <xxhash.h>

#include "care/figures.h"
#include "catalog/avro_file.h"
#include "iceberg/manifest.h"
#include "iceberg/partition_value.h"

/* Spark leaves the files from 75 to 180 percent as they are. */
const int size_class_starts[SIZE_CLASSES] = {0, 1, SMALL_FILE_PERCENT, 25, 50, 75, 125, 180};

typedef struct {
    Request *request;
    Task *task; /* which holds the census */
    const Schema *schema;
    int64_t target_size;
    TextList places;
    Census *census;
    Map spec_places;
    Buffer manifests;
    TextSet *seen;
    int64_t oldest_sequence_number; /* of all data */

    /* Of the file that is being read */
    const Manifest *manifest;
    SpecUse *use;
    bool has_live_files;
} Counter;

static void count_file(Files *files, int64_t size)
{
    files->count++;
    figure_add(&files->bytes, size);
}

static Partition *find_partition(Counter *counter, const char *name)
{
    size_t place;
    if (!map_get(&counter->use->partitions, key_of_name(name), &place))
        return NULL;
    return &BUFFER_ITEMS(&counter->census->partitions, Partition)[place];
}

static Partition *add_partition(Counter *counter, const char *name, const ContentFile *file)
{
    const PartitionSpec *spec = counter->use->spec;
    Partition partition = {
        .name = task_copy_text(counter->task, span_of(name)),
        .spec_id = spec->id,
        .values = task_alloc(counter->task, spec->count, sizeof(int64_t)),
        .oldest_sequence_number = INT64_MAX,
    };
    for (size_t i = 0; partition.values && i < spec->count; i++) {
        Span bytes = file->partition[i].bytes;
        partition.values[i] = bytes.size > 0 ? (int64_t)XXH3_64bits(bytes.data, bytes.size)
                                             : file->partition[i].number;
    }

    Buffer *partitions = &counter->census->partitions;
    size_t place = BUFFER_COUNT(partitions, Partition);
    buffer_append_item(partitions, &partition);
    if (task_ok(counter->task))
        map_put(&counter->use->partitions, key_of_name(partition.name), place);
    return find_partition(counter, name);
}

static void count_data(Counter *counter, const ContentFile *file, Partition *partition)
{
    Census *census = counter->census;
    int64_t size = figure_of(file->size);
    size_t size_class = SIZE_CLASSES - 1;
    while (size_class > 0 &&
           is_under_percent(size, size_class_starts[size_class], counter->target_size))
        size_class--;
    count_file(&census->sizes[size_class], size);
    count_file(&census->data, size);
    figure_add(&census->records, file->record_count);
    counter->oldest_sequence_number =
        smaller(counter->oldest_sequence_number, file->sequence_number);

    count_file(&counter->use->data, size);
    counter->use->largest_file = larger(counter->use->largest_file, size);

    count_file(&partition->data, size);
    partition->small_files += size_class_starts[size_class] < SMALL_FILE_PERCENT;
    partition->oldest_sequence_number =
        smaller(partition->oldest_sequence_number, file->sequence_number);
}

/* By the specification's rules for scan planning, as far as they go by sequence numbers. */
static bool may_apply(const Counter *counter, const ContentFile *file, const Partition *partition)
{
    if (file->content == CONTENT_POSITION_DELETES)
        return partition && partition->oldest_sequence_number <= file->sequence_number;
    if (partition_spec_is_unpartitioned(counter->use->spec))
        return counter->oldest_sequence_number < file->sequence_number;
    return partition && partition->oldest_sequence_number < file->sequence_number;
}

static void count_delete(Counter *counter, const ContentFile *file, Partition *partition)
{
    Deletes *deletes = &counter->census->deletes;
    if (file->is_deletion_vector)
        deletes->vectors++;
    else if (file->content == CONTENT_POSITION_DELETES)
        deletes->position_files++;
    else
        deletes->equality_files++;
    figure_add(&deletes->rows, file->record_count);
    if (partition)
        partition->delete_files++;
}

static bool visit_file(Task *task, const ContentFile *file, void *context)
{
    Counter *counter = context;
    const char *name = partition_name(task, counter->use->spec, counter->schema, file->partition);
    Partition *partition = find_partition(counter, name);
    if (!partition && file->content == CONTENT_DATA)
        partition = add_partition(counter, name, file);
    if (partition && file->content == CONTENT_DATA)
        count_data(counter, file, partition);
    if (file->content != CONTENT_DATA && may_apply(counter, file, partition))
        count_delete(counter, file, partition);
    counter->has_live_files = true;
    return task_ok(task);
}

static bool visit_manifest(Task *task, const Manifest *manifest, void *context)
{
    Counter *counter = context;
    Manifest copy = *manifest;
    copy.location = task_copy_text(counter->task, span_of(manifest->location));
    buffer_append_item(&counter->manifests, &copy);
    count_file(&counter->census->manifests, manifest->size);
    return task_ok(task);
}

static bool keep_going(Task *task, void *context)
{
    Counter *counter = context;
    if (!task_ok(counter->task) || !request_renew(counter->request))
        return task_adopt_error(task, &counter->task->error);
    task->deadline = counter->task->deadline;
    return true;
}

static bool read_list(Task *task, Counter *counter, const AvroSource *source)
{
    return manifest_list_read_entries(task, source, &(ManifestVisitor){visit_manifest, counter});
}

static bool read_manifest(Task *task, Counter *counter, const AvroSource *source)
{
    const Manifest *manifest = counter->manifest;
    size_t place;
    if (!map_get(&counter->spec_places, key_of_id(manifest->spec_id), &place))
        return fail(task, ERR_BAD_REQUEST, "the table lacks its partition spec, %lld",
                    (long long)manifest->spec_id);
    counter->use = &counter->census->specs[place];
    counter->has_live_files = false;
    bool ok = manifest_read_entries(task, source, manifest, counter->use->spec,
                                    &(ContentVisitor){visit_file, counter});
    if (counter->has_live_files)
        count_file(&counter->use->live_manifests, manifest->size);
    return ok;
}

/* A fault of the file is noted. Any other, such as storage that is away or a limit, stays an error.
 */
static void note_fault(Task *task, Counter *counter)
{
    ErrorKind kind = task->error.kind;
    if (kind != ERR_NOT_FOUND && kind != ERR_BAD_REQUEST)
        return;
    Error cause = task_take_error(task);
    const char *fault = kind == ERR_NOT_FOUND ? "it is missing" : cause.message;
    tally_add(counter->task, &counter->census->unreadable,
              task_format(task, "%.1000s: %s", counter->manifest->location, fault));
    map_put(&counter->census->spoilers, key_of_id(counter->manifest->added_by), 0);
}

typedef bool (*Read)(Task *task, Counter *counter, const AvroSource *source);

static bool read_confined(Counter *counter, const Manifest *manifest, Read read)
{
    Task task;
    task_begin_inner(&task, counter->task);
    counter->manifest = manifest;
    AvroFile file = {
        .storage = &counter->request->scope.warehouse->storage,
        .location = walk_resolve_to_read(&task, counter->places, manifest->location),
        .size = manifest->size,
        .keep_going = keep_going,
        .before_read = keep_going,
        .context = counter,
    };
    AvroSource source = avro_file_source(&file);
    if (!file.location)
        tally_add(counter->task, &counter->census->outside, manifest->location);
    else if (text_set_add(&task, counter->seen, file.location) && !read(&task, counter, &source))
        note_fault(&task, counter);
    counter->manifest = NULL;
    return task_end_inner(&task) && task_ok(counter->task);
}

static bool read_manifests(Counter *counter, bool have_deletes)
{
    const Manifest *manifests = BUFFER_ITEMS(&counter->manifests, Manifest);
    for (size_t i = 0; i < BUFFER_COUNT(&counter->manifests, Manifest); i++) {
        if (manifests[i].has_deletes == have_deletes &&
            !read_confined(counter, &manifests[i], read_manifest))
            return false;
    }
    return true;
}

static Census *census_new(Task *task, EntryList specs, Map *spec_places)
{
    Census *census = task_alloc(task, 1, sizeof *census);
    SpecUse *uses = task_alloc(task, specs.count, sizeof *uses);
    if (!census || !uses)
        return NULL;
    *census = (Census){.spoilers = map_new(&task->arena),
                       .partitions = buffer_new(&task->arena),
                       .specs = uses,
                       .spec_count = specs.count};
    for (size_t i = 0; i < specs.count; i++) {
        Node spec = entry_open(task, &specs.items[i]);
        uses[i] =
            (SpecUse){.spec = partition_spec_parse(&spec), .partitions = map_new(&task->arena)};
        map_put(spec_places, key_of_id(specs.items[i].id), i);
    }
    return task_ok(task) ? census : NULL;
}

Census *census_take(Request *request, const Relation *table, const Schema *schema,
                    const Node *snapshot, int64_t target_size)
{
    Scope *scope = &request->scope;
    Task *task = scope->task;
    Claims claims;
    if (!locations_list(&scope->db, table->pointer.id, &claims))
        return NULL;
    Counter counter = {
        .request = request,
        .task = task,
        .schema = schema,
        .target_size = target_size,
        .places = survey_places(scope, claims),
        .spec_places = map_new(&task->arena),
        .manifests = buffer_new(&task->arena),
        .seen = text_set_new(task),
        .oldest_sequence_number = INT64_MAX,
    };
    Manifest list = {.location = member_text(snapshot, "manifest-list"),
                     .added_by = member_long(snapshot, "snapshot-id")};
    counter.census =
        census_new(task, table->document->metadata.lists[LIST_SPECS], &counter.spec_places);
    if (!counter.census || !read_confined(&counter, &list, read_list))
        return NULL;
    counter.census->has_list = census_is_whole(counter.census);
    /* Deletes come last, to be held against the data. */
    if (!read_manifests(&counter, false) || !read_manifests(&counter, true))
        return NULL;
    /* On storage that is away, every file seems to be gone. */
    bool is_sure = counter.census->unreadable.count == 0 ||
                   storage_check_mounted(task, &scope->warehouse->storage);
    return is_sure ? counter.census : NULL;
}
