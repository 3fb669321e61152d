#include "iceberg/schema_evolution.h"

#define NO_PARENT INT64_MIN

/* What is kept of a field once its schema is gone. */
typedef struct {
    const char *name;
    const char *full_name;
    int64_t parent_id;
    Type type;       /* without its fields */
    int part_ids[2]; /* of a list's element, or of a map's key and value */
} Trace;

typedef struct {
    Task *task;
    const Metadata *base;
    int format_version;
    bool replaces_table;

    /* As of the update at hand */
    int last_column_id;
    const Schema *current;
    const Schema *approved; /* the last that has passed against `current` */

    /* The last that was seen of each field id. Few commits need the stored schemas for this. */
    Buffer traces;
    Map trace_places;
    bool has_traced_history;

    Map date_bound_ids; /* sources whose partition values depend on being dates */
    bool has_read_specs;
} Evolution;

static Trace trace_of(const Field *field)
{
    Trace trace = {.name = field->name,
                   .full_name = field->full_name,
                   .parent_id = field->parent ? field->parent->id : NO_PARENT,
                   .type = field->type};
    for (size_t i = 0; field->type.kind != TYPE_STRUCT && i < field->type.field_count; i++)
        trace.part_ids[i] = field->type.fields[i].id;
    trace.type.fields = NULL;
    trace.type.field_count = 0;
    return trace;
}

static void remember(Evolution *evolution, const Field *field)
{
    Task *task = evolution->task;
    Trace trace = trace_of(field);
    trace.name = task_copy_text(task, span_of(trace.name));
    trace.full_name = task_copy_text(task, span_of(trace.full_name));
    trace.type.name = trace.type.spelling = task_copy_text(task, span_of(trace.type.name));
    map_put(&evolution->trace_places, key_of_id(field->id),
            BUFFER_COUNT(&evolution->traces, Trace));
    buffer_append_item(&evolution->traces, &trace);
}

/* Newest first, and with only one of them in memory at a time. */
static void trace_history(Evolution *evolution)
{
    EntryList schemas = evolution->base->lists[LIST_SCHEMAS];
    for (size_t i = schemas.count; i-- > 0 && task_ok(evolution->task);) {
        Task inner;
        task_begin_inner(&inner, evolution->task);
        const Schema *schema = entry_schema(&inner, &schemas.items[i]);
        for (size_t place = 0; schema && place < schema->all_field_count; place++) {
            const Field *field = schema->all_fields[place];
            if (!map_get(&evolution->trace_places, key_of_id(field->id), NULL))
                remember(evolution, field);
        }
        task_end_inner(&inner);
    }
    evolution->has_traced_history = true;
}

static bool find_trace(Evolution *evolution, int id, Trace *trace)
{
    if (!evolution->has_traced_history)
        trace_history(evolution);
    size_t place;
    if (!task_ok(evolution->task) || !map_get(&evolution->trace_places, key_of_id(id), &place))
        return false;
    *trace = BUFFER_ITEMS(&evolution->traces, Trace)[place];
    return true;
}

static bool is_same_for_timestamps(TransformKind transform)
{
    return transform == TRANSFORM_YEAR || transform == TRANSFORM_MONTH ||
           transform == TRANSFORM_DAY || transform == TRANSFORM_VOID;
}

static bool must_stay_date(Evolution *evolution, int id)
{
    EntryList specs = evolution->base->lists[LIST_SPECS];
    for (size_t i = 0; !evolution->has_read_specs && i < specs.count; i++) {
        Node node = entry_open(evolution->task, &specs.items[i]);
        const PartitionSpec *spec = partition_spec_parse(&node);
        for (size_t place = 0; spec && place < spec->count; place++) {
            Transform transform = spec->fields[place].transform;
            if (!is_same_for_timestamps(transform.kind))
                map_put(&evolution->date_bound_ids, key_of_id(transform.source_id), 0);
        }
    }
    evolution->has_read_specs = true;
    return map_get(&evolution->date_bound_ids, key_of_id(id), NULL);
}

static bool check_type(Evolution *evolution, int id, const Trace *was, const Trace *is)
{
    Task *task = evolution->task;
    if (!type_may_become(&was->type, &is->type, evolution->format_version))
        return fail(task, ERR_BAD_REQUEST,
                    "in format version %d, the field '%.200s' cannot change from %.100s to %.100s",
                    evolution->format_version, is->full_name, was->type.name, is->type.name);
    if (was->type.kind == TYPE_DATE && is->type.kind != TYPE_DATE && must_stay_date(evolution, id))
        return fail(task, ERR_BAD_REQUEST,
                    "the field '%.200s' cannot change from date to %s, as that would change the "
                    "values of its partitions",
                    is->full_name, is->type.name);
    if (was->type.kind == is->type.kind &&
        memcmp(was->part_ids, is->part_ids, sizeof is->part_ids) != 0)
        return fail(task, ERR_BAD_REQUEST, "the %s '%.200s' must keep the field ids of its parts",
                    is->type.name, is->full_name);
    return true;
}

static bool check_kept_field(Evolution *evolution, const Field *old, const Field *field)
{
    Trace was = trace_of(old);
    Trace is = trace_of(field);
    if (was.parent_id != is.parent_id)
        return fail(evolution->task, ERR_BAD_REQUEST,
                    "the field id %d belongs to '%.200s', and cannot move to '%.200s'", field->id,
                    was.full_name, is.full_name);
    return check_type(evolution, field->id, &was, &is);
}

/* Old files still hold the values of a dropped field, so its id may only come back as itself. */
static bool check_returning_field(Evolution *evolution, const Field *field)
{
    Trace was;
    Trace is = trace_of(field);
    if (!find_trace(evolution, field->id, &was))
        return fail(evolution->task, ERR_BAD_REQUEST,
                    "the new field '%.200s' has the id %d, but needs one above last-column-id %d",
                    is.full_name, field->id, evolution->last_column_id);
    if (evolution->replaces_table && text_equal(was.full_name, is.full_name))
        return true;
    if (was.parent_id != is.parent_id || !text_equal(was.name, is.name))
        return fail(evolution->task, ERR_BAD_REQUEST,
                    "the field id %d belonged to '%.200s', so '%.200s' needs one above "
                    "last-column-id %d",
                    field->id, was.full_name, is.full_name, evolution->last_column_id);
    return check_type(evolution, field->id, &was, &is);
}

static bool check_field(Evolution *evolution, const Field *field)
{
    const Field *old = schema_field(evolution->current, field->id);
    if (!old)
        return field->id > evolution->last_column_id || check_returning_field(evolution, field);
    /* Java gives each column of a replacement the id of its namesake, whatever their types. */
    if (evolution->replaces_table &&
        schema_field_named(evolution->current, field->full_name) == old)
        return true;
    return check_kept_field(evolution, old, field);
}

static bool check_schema(Evolution *evolution, const Schema *schema)
{
    for (size_t i = 0; i < schema->all_field_count; i++) {
        if (!check_field(evolution, schema->all_fields[i]))
            return false;
        remember(evolution, schema->all_fields[i]);
    }
    evolution->last_column_id = (int)larger(evolution->last_column_id, schema->highest_field_id);
    evolution->approved = schema;
    return task_ok(evolution->task);
}

static bool make_current(Evolution *evolution, const Schema *schema)
{
    if (!schema || (schema != evolution->approved && !check_schema(evolution, schema)))
        return false;
    evolution->current = evolution->approved = schema;
    return true;
}

static const Entry *current_entry(const Metadata *table)
{
    return entry_find(table->lists[LIST_SCHEMAS], key_of_id(table->current_schema_id));
}

static Evolution evolution_new(Task *task, const Metadata *base, const Metadata *outcome)
{
    return (Evolution){
        .task = task,
        .base = base,
        .format_version = outcome->format_version,
        .last_column_id = base->last_column_id,
        .current = entry_schema(task, current_entry(base)),
        .traces = buffer_new(&task->arena),
        .trace_places = map_new(&task->arena),
        .date_bound_ids = map_new(&task->arena),
    };
}

static bool removes_main(const CommitRequest *commit)
{
    for (size_t i = 0; i < commit->update_count; i++) {
        const Update *update = &commit->updates[i];
        if (text_equal(update_name(update), "remove-snapshot-ref") &&
            text_equal(update->text, MAIN_BRANCH))
            return true;
    }
    return false;
}

static int64_t parent_of(Task *task, const Entry *snapshot)
{
    Task inner;
    task_begin_inner(&inner, task);
    Node node = entry_open(&inner, snapshot);
    int64_t id = member_long_or(&node, "parent-snapshot-id", NO_SNAPSHOT);
    return task_end_inner(&inner) ? id : NO_SNAPSHOT;
}

static bool main_starts_afresh(Task *task, const Metadata *base, const Metadata *outcome)
{
    ListEditor old = editor_new(task, base->lists[LIST_SNAPSHOTS], false);
    ListEditor snapshots = editor_new(task, outcome->lists[LIST_SNAPSHOTS], false);
    int64_t id = outcome->current_snapshot_id;
    /* Counted, since parents may go round in a circle. */
    for (size_t steps = 0; id != NO_SNAPSHOT && steps < snapshots.list.count; steps++) {
        const Entry *snapshot = editor_find(&snapshots, key_of_id(id));
        if (!snapshot || editor_find(&old, key_of_id(id)))
            return false;
        id = parent_of(task, snapshot);
    }
    return id == NO_SNAPSHOT;
}

/* No request says that it is a REPLACE TABLE. Java's removes main, but only if there is one; it
 * always sets the spec and the sort order, even to what they are. */
static bool replaces_table(Task *task, const Metadata *base, const CommitRequest *commit,
                           const Metadata *outcome)
{
    bool sets_whole_layout = commit_find_update(commit, "set-default-spec") &&
                             commit_find_update(commit, "set-default-sort-order");
    return (removes_main(commit) || sets_whole_layout) && main_starts_afresh(task, base, outcome);
}

static bool is_among(ListEditor *schemas, const Schema *schema)
{
    Task *task = schemas->task;
    return editor_find(schemas, key_of_name(entry_name_for(task, schema_identity(task, schema))));
}

bool schema_evolution_check_commit(Task *task, const Metadata *base, const CommitRequest *commit,
                                   const Metadata *outcome)
{
    Evolution evolution = evolution_new(task, base, outcome);
    evolution.replaces_table = replaces_table(task, base, commit, outcome);
    ListEditor stored = editor_new(task, base->lists[LIST_SCHEMAS], false);
    ListEditor kept = editor_new(task, outcome->lists[LIST_SCHEMAS], false);
    const Schema *last_added = NULL;

    for (size_t i = 0; i < commit->update_count && task_ok(task); i++) {
        const Update *update = &commit->updates[i];
        if (text_equal(update_name(update), "add-schema")) {
            last_added = update->schema;
            if (!is_among(&stored, last_added))
                check_schema(&evolution, last_added);
        } else if (text_equal(update_name(update), "set-current-schema")) {
            /* One that the commit goes on to remove is never seen as current. */
            const Entry *entry = editor_find(&kept, key_of_id(update->number));
            if (entry || update->number == LAST_ADDED)
                make_current(&evolution, entry ? entry_schema(task, entry) : last_added);
        }
    }
    return task_ok(task);
}

/* If so, no REPLACE TABLE lies between the two. */
static bool continues_main(Task *task, const Metadata *base, const Metadata *file)
{
    ListEditor snapshots = editor_new(task, file->lists[LIST_SNAPSHOTS], false);
    int64_t id = file->current_snapshot_id;
    /* Counted, since a file's parents may go round in a circle. */
    for (size_t steps = 0; id != NO_SNAPSHOT && steps <= snapshots.list.count; steps++) {
        if (id == base->current_snapshot_id)
            return true;
        const Entry *snapshot = editor_find(&snapshots, key_of_id(id));
        id = snapshot ? parent_of(task, snapshot) : NO_SNAPSHOT;
    }
    return false;
}

bool schema_evolution_check_file(Task *task, const Metadata *base, const Metadata *file)
{
    const Entry *entry = current_entry(file);
    if (entry_find(base->lists[LIST_SCHEMAS], key_of_name(entry->name)) ||
        !continues_main(task, base, file))
        return task_ok(task);
    Evolution evolution = evolution_new(task, base, file);
    return evolution.current && make_current(&evolution, entry_schema(task, entry));
}
