#include "scan/scan.h"

#include "scan/filter_parse.h"
#include "scan/projection.h"
#include "scan/snapshots.h"

static const Schema *const *parsed_schemas(const Scan *scan)
{
    return BUFFER_ITEMS(&scan->schemas, const Schema *);
}

static size_t parsed_schema_count(const Scan *scan)
{
    return BUFFER_COUNT(&scan->schemas, const Schema *);
}

static const Schema *add_schema(Scan *scan, const Entry *entry)
{
    const Schema *schema = entry_schema(scan->task, entry);
    if (schema)
        buffer_append_pointer(&scan->schemas, schema);
    return task_ok(scan->task) ? schema : NULL;
}

/* NULL, without an error, if the table lacks it. */
static const Schema *open_schema(Scan *scan, int64_t id)
{
    for (size_t i = 0; i < parsed_schema_count(scan); i++) {
        if (parsed_schemas(scan)[i]->id == id)
            return parsed_schemas(scan)[i];
    }
    const Entry *entry = entry_find(scan->table->lists[LIST_SCHEMAS], key_of_id(id));
    return entry ? add_schema(scan, entry) : NULL;
}

/* Returns whether there was one. */
static bool add_newest_unparsed(Scan *scan)
{
    const Entry *entries = scan->table->lists[LIST_SCHEMAS].items;
    size_t count = parsed_schema_count(scan);
    while (count == parsed_schema_count(scan) && scan->unparsed_schemas > 0) {
        if (!open_schema(scan, entries[--scan->unparsed_schemas].id))
            return false;
    }
    return count < parsed_schema_count(scan);
}

const Field *scan_field(Scan *scan, int id)
{
    for (size_t i = 0; i < parsed_schema_count(scan) || add_newest_unparsed(scan); i++) {
        const Field *field = schema_field(parsed_schemas(scan)[i], id);
        if (field)
            return field;
    }
    return NULL;
}

/* The schema that the files were written with comes first, so that scan_field() gives their types.
 */
static bool open_schemas(Scan *scan, const Entry *last)
{
    int current_id = scan->table->current_schema_id;
    Node snapshot = last ? entry_open(scan->task, last) : (Node){0};
    int id = snapshot.json ? member_int_or(&snapshot, "schema-id", current_id) : current_id;
    const Schema *own = open_schema(scan, id);
    scan->current_schema = open_schema(scan, current_id);
    scan->written_schema = own ? own : scan->current_schema;
    return scan->written_schema && task_ok(scan->task);
}

static bool selects_former_name(const Scan *scan, const Node *request)
{
    Node select = node_member(request, "select");
    TextList names = node_texts_or_none(&select);
    for (size_t i = 0; i < names.count && task_ok(scan->task); i++) {
        if (schema_field_named(scan->written_schema, names.items[i]) &&
            !schema_field_named(scan->current_schema, names.items[i]))
            return true;
    }
    return false;
}

/* Those whose names the request may mean, the likelier first. Spark 4.1 asks for the schema of the
 * current snapshot in every query, but uses the table's current names. */
static IdList choose_schemas(const Scan *scan, const Node *request, const Entry *last)
{
    int64_t *ids = task_alloc(scan->task, 2, sizeof *ids);
    if (!ids)
        return (IdList){0};
    int current_id = scan->table->current_schema_id;
    int written_id = scan->written_schema->id;
    bool names_snapshot = member_present(request, "snapshot-id");
    bool wants_written = member_bool_or(request, "use-snapshot-schema", false) &&
                         (names_snapshot || scan->is_incremental) && written_id != current_id;
    bool may_mean_either =
        wants_written && names_snapshot && last->id == scan->table->current_snapshot_id;
    bool prefers_written = may_mean_either ? selects_former_name(scan, request) : wants_written;
    ids[0] = prefers_written ? written_id : current_id;
    ids[1] = prefers_written ? current_id : written_id;
    return (IdList){ids, may_mean_either ? 2 : 1};
}

static void add_stats_fields(Binder *binder, const Node *request, Buffer *ids)
{
    Node array = node_member(request, "stats-fields");
    size_t count = node_length_or_0(&array);
    for (size_t i = 0; i < count && task_ok(request->task); i++) {
        Node name = node_item(&array, i);
        const Field *field = binder_find(binder, &name, node_text(&name));
        if (field)
            buffer_append_item(ids, &(int64_t){field->id});
    }
}

/* Widens the scan by what the request means in this schema. */
static bool bind_names(Scan *scan, const Node *request, const Schema *schema, Buffer *stats_ids)
{
    Binder binder = {.schema = schema,
                     .written = scan->written_schema,
                     .ignores_case = !member_bool_or(request, "case-sensitive", true)};
    Node node = node_member(request, "filter");
    const Filter *filter = filter_parse(&binder, &node);
    size_t size_before = stats_ids->size;
    add_stats_fields(&binder, request, stats_ids);
    if (!task_ok(scan->task)) {
        stats_ids->size = size_before;
        return false;
    }
    scan->filter = filter_or(scan->task, scan->filter, filter);
    scan->schema_ids.items[scan->schema_ids.count++] = schema->id;
    return true;
}

/* It is enough that the request makes sense in one of them. */
static bool bind_in_each(Scan *scan, const Node *request, IdList schema_ids)
{
    Task *task = scan->task;
    Buffer stats_ids = buffer_new(&task->arena);
    scan->filter = &filter_false;
    scan->schema_ids.items = task_alloc(task, schema_ids.count, sizeof(int64_t));
    for (size_t i = 0; i < schema_ids.count && task_ok(task); i++) {
        const Schema *schema = open_schema(scan, schema_ids.items[i]);
        if (!schema)
            return fail(task, ERR_BAD_REQUEST, "The table has no schema %lld",
                        (long long)schema_ids.items[i]);
        bool has_other = i + 1 < schema_ids.count || scan->schema_ids.count > 0;
        if (!bind_names(scan, request, schema, &stats_ids) && has_other)
            task_catch(task, ERR_BAD_REQUEST);
    }
    scan->stats_ids = ids_in_buffer(&stats_ids);
    ids_sort_as_set(&scan->stats_ids);
    return task_ok(task);
}

/* Neither changes which files match. PyIceberg selects by the names of another schema. */
static void check_hints(const Node *request)
{
    Node select = node_member(request, "select");
    node_texts_or_none(&select);
    member_long_or(request, "min-rows-requested", 0);
}

Scan *scan_parse(const Node *request, const Metadata *table, IdList schema_ids)
{
    Task *task = request->task;
    Scan *scan = task_alloc(task, 1, sizeof *scan);
    if (!scan)
        return NULL;
    *scan = (Scan){
        .task = task,
        .table = table,
        .appends = map_new(&task->arena),
        .schemas = buffer_new(&task->arena),
        .unparsed_schemas = table->lists[LIST_SCHEMAS].count,
        .spec_places = map_new(&task->arena),
        .specs = buffer_new(&task->arena),
    };
    const Entry *last = NULL;
    if (!scan_choose_snapshots(scan, request, &last) || !open_schemas(scan, last))
        return NULL;
    if (schema_ids.count == 0)
        schema_ids = choose_schemas(scan, request, last);
    bind_in_each(scan, request, schema_ids);

    Node filter = node_member(request, "filter");
    scan->residual = filter.json ? json_render(task, filter.json) : span_of("true");
    check_hints(request);
    return task_ok(task) ? scan : NULL;
}

json_t *scan_pinned_request(const Scan *scan, const Node *request)
{
    static const char *const kept[] = {"start-snapshot-id", "end-snapshot-id", "filter",
                                       "case-sensitive", "stats-fields"};
    json_t *pinned = json_object();
    for (size_t i = 0; i < COUNT_OF(kept); i++) {
        if (member_present(request, kept[i]))
            json_object_set(pinned, kept[i], json_object_get(request->json, kept[i]));
    }
    if (!scan->is_incremental && scan->snapshot_count > 0)
        json_set_int(pinned, "snapshot-id", scan->snapshots->id);
    else if (!scan->is_incremental)
        json_object_set_new(pinned, "filter", json_false());
    return pinned;
}

static bool is_known_to_client(Scan *scan, int column_id)
{
    const Schema *named = open_schema(scan, scan->schema_ids.items[0]);
    return schema_field(named, column_id) || schema_field(scan->current_schema, column_id);
}

static bool type_fields(Scan *scan, const PartitionSpec *spec, ScanSpec *typed)
{
    Task *task = scan->task;
    const Type **types = task_alloc(task, spec->count, sizeof(Type *));
    typed->is_hidden = task_alloc(task, spec->count, sizeof(bool));
    Buffer signature = buffer_new(&task->arena);
    for (size_t i = 0; i < spec->count && task_ok(task); i++) {
        const Transform *transform = &spec->fields[i].transform;
        const Field *source = scan_field(scan, transform->source_id);
        types[i] = transform_result_type(transform, source ? &source->type : NULL);
        typed->is_hidden[i] = transform_result_type(transform, NULL)->kind == TYPE_UNKNOWN &&
                              !is_known_to_client(scan, transform->source_id);
        buffer_append_text(&signature, task_format(task, "%d:%d:%d,", spec->fields[i].id,
                                                   transform->kind, types[i]->kind));
    }
    typed->type = (PartitionType){spec, types, buffer_text(&signature)};
    return task_ok(task);
}

/* A REPLACE TABLE may make a timestamp of a date that older files are partitioned by. The filter's
 * constants are then in other units than those partitions, and have other hashes. */
static bool rests_on_former_date(const Scan *scan, const PartitionSpec *spec)
{
    for (size_t i = 0; i < spec->count; i++) {
        const Transform *transform = &spec->fields[i].transform;
        const Field *written = schema_field(scan->written_schema, transform->source_id);
        const Field *current = schema_field(scan->current_schema, transform->source_id);
        if ((transform->kind == TRANSFORM_IDENTITY || transform->kind == TRANSFORM_BUCKET) &&
            written && current && written->type.kind == TYPE_DATE &&
            current->type.kind != TYPE_DATE)
            return true;
    }
    return false;
}

static ScanSpec *open_spec(Scan *scan, int64_t spec_id)
{
    Task *task = scan->task;
    const Entry *entry = entry_find(scan->table->lists[LIST_SPECS], key_of_id(spec_id));
    if (!entry) {
        fail(task, ERR_UNPROCESSABLE,
             "A manifest has the partition spec %lld, which the table lacks", (long long)spec_id);
        return NULL;
    }
    Node node = entry_open(task, entry);
    const PartitionSpec *spec = partition_spec_parse(&node);
    ScanSpec *opened = task_alloc(task, 1, sizeof *opened);
    if (!spec || !opened || !type_fields(scan, spec, opened))
        return NULL;
    opened->filter =
        rests_on_former_date(scan, spec) ? &filter_true : filter_project(task, scan->filter, spec);
    return opened;
}

const ScanSpec *scan_spec(Scan *scan, int64_t spec_id)
{
    size_t place = BUFFER_COUNT(&scan->specs, ScanSpec *);
    if (!map_get(&scan->spec_places, key_of_id(spec_id), &place)) {
        ScanSpec *opened = open_spec(scan, spec_id);
        buffer_append_pointer(&scan->specs, opened);
        map_put(&scan->spec_places, key_of_id(spec_id), place);
    }
    return task_ok(scan->task) ? BUFFER_ITEMS(&scan->specs, ScanSpec *)[place] : NULL;
}
