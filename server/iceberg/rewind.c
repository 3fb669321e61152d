#include "iceberg/rewind.h"

#include "iceberg/validate.h"

static ListEditor finder(Task *task, const Metadata *metadata, ListId list)
{
    return editor_new(task, metadata->lists[list], list_formats[list].keying == KEYED_BY_NAME);
}

static void take_properties(Draft *draft, const Metadata *past)
{
    ListEditor *now = &draft->editors[LIST_PROPERTIES];
    EntryList then = past->lists[LIST_PROPERTIES];
    draft->changed |= now->list.count != then.count;
    for (size_t i = 0; i < then.count; i++) {
        const Entry *entry = editor_find(now, key_of_name(then.items[i].name));
        draft->changed |= !entry || !span_equal(entry->json, then.items[i].json);
    }
    *now = finder(draft->task, past, LIST_PROPERTIES);

    draft->changed |= !text_equal(draft->metadata.location, past->location);
    draft->metadata.location = past->location;
}

static void keep_counters_ahead(Metadata *table, const Metadata *past)
{
    table->format_version = (int)larger(table->format_version, past->format_version);
    table->last_column_id = (int)larger(table->last_column_id, past->last_column_id);
    table->last_partition_id = (int)larger(table->last_partition_id, past->last_partition_id);
    table->last_sequence_number = larger(table->last_sequence_number, past->last_sequence_number);
    table->next_row_id = larger(table->next_row_id, past->next_row_id);
}

/* Returns whether an id had been given to something else since. */
static bool merge_layout(Draft *draft, const Metadata *past, ListId list)
{
    bool clashes = false;
    for (size_t i = 0; i < past->lists[list].count; i++) {
        const Entry *entry = &past->lists[list].items[i];
        const Entry *now = editor_find(&draft->editors[list], key_of_id(entry->id));
        if (now && text_equal(now->name, entry->name))
            continue;
        clashes |= now != NULL;
        editor_put(&draft->editors[list], *entry);
        draft->changed = true;
    }
    return clashes;
}

static void take_default(Draft *draft, int *id, int past_id)
{
    draft->changed |= *id != past_id;
    *id = past_id;
}

/* The entries of `current` that `past` lacks. */
static IdList later_ids(Task *task, const Metadata *current, const Metadata *past, ListId list)
{
    ListEditor then = finder(task, past, list);
    EntryList now = current->lists[list];
    IdList ids = {task_alloc(task, now.count, sizeof(int64_t)), 0};
    for (size_t i = 0; ids.items && i < now.count; i++) {
        if (!editor_find(&then, key_of_id(now.items[i].id)))
            ids.items[ids.count++] = now.items[i].id;
    }
    return ids;
}

/* Older Java releases cannot scan a table if any of its specs has lost a source column. */
static bool spec_fits(Task *task, const Entry *entry, const Schema *schema)
{
    Node node = entry_open(task, entry);
    const PartitionSpec *spec = partition_spec_parse(&node);
    bool fits = spec && partition_spec_check(task, spec, schema);
    task_catch(task, ERR_BAD_REQUEST);
    return fits;
}

static bool specs_fit(Task *task, const Metadata *current, IdList specs, const Metadata *past)
{
    if (specs.count == 0 || current->current_schema_id == past->current_schema_id)
        return true;
    const Schema *schema = entry_schema(
        task, entry_find(past->lists[LIST_SCHEMAS], key_of_id(past->current_schema_id)));
    for (size_t i = 0; schema && i < specs.count; i++) {
        if (!spec_fits(task, entry_find(current->lists[LIST_SPECS], key_of_id(specs.items[i])),
                       schema))
            return false;
    }
    return true;
}

/* Returns whether the later snapshots can still be understood. */
static bool take_layout(Draft *draft, const Metadata *current, const Metadata *past)
{
    Metadata *table = &draft->metadata;
    bool clashes = merge_layout(draft, past, LIST_SCHEMAS);
    clashes |= merge_layout(draft, past, LIST_SPECS);
    merge_layout(draft, past, LIST_SORT_ORDERS);
    take_default(draft, &table->current_schema_id, past->current_schema_id);
    take_default(draft, &table->default_spec_id, past->default_spec_id);
    take_default(draft, &table->default_sort_order_id, past->default_sort_order_id);

    IdList specs = later_ids(draft->task, current, past, LIST_SPECS);
    if (!clashes && specs_fit(draft->task, current, specs, past))
        return true;
    draft_remove_from_layout(draft, LIST_SPECS, specs);
    return false;
}

/* The earlier ones go first, since clients take the list to be in order of age. */
static void merge_snapshots(Draft *draft, const Metadata *past, IdList lost)
{
    Task *task = draft->task;
    Map is_lost = map_new(&task->arena);
    for (size_t i = 0; i < lost.count; i++)
        map_put(&is_lost, key_of_id(lost.items[i]), 0);

    ListEditor *now = &draft->editors[LIST_SNAPSHOTS];
    ListEditor merged = editor_new(task, (EntryList){0}, false);
    for (size_t i = 0; i < past->lists[LIST_SNAPSHOTS].count; i++) {
        const Entry *snapshot = &past->lists[LIST_SNAPSHOTS].items[i];
        bool has_expired = !editor_find(now, key_of_id(snapshot->id));
        if (has_expired && map_get(&is_lost, key_of_id(snapshot->id), NULL))
            continue;
        editor_append(&merged, *snapshot);
        if (has_expired)
            buffer_append_item(&draft->added_ids, &snapshot->id);
        draft->changed |= has_expired;
    }
    for (size_t i = 0; i < now->list.count; i++)
        editor_put(&merged, now->list.items[i]);
    *now = merged;
}

/* An expiry cuts the start off the log. It comes back as far as there is no hole. */
static void extend_snapshot_log(Draft *draft, const Metadata *past)
{
    EntryList now = draft->editors[LIST_SNAPSHOT_LOG].list;
    EntryList then = past->lists[LIST_SNAPSHOT_LOG];
    size_t end = 0;
    while (now.count > 0 && end < then.count &&
           (then.items[end].id != now.items->id ||
            then.items[end].timestamp_ms != now.items->timestamp_ms))
        end++;
    if (end == then.count)
        return;

    size_t start = end;
    while (start > 0 &&
           editor_find(&draft->editors[LIST_SNAPSHOTS], key_of_id(then.items[start - 1].id)))
        start--;
    ListEditor log = editor_new(draft->task, (EntryList){then.items + start, end - start}, false);
    for (size_t i = 0; i < now.count; i++)
        editor_append(&log, now.items[i]);
    draft->editors[LIST_SNAPSHOT_LOG] = log;
}

static void take_refs(Draft *draft, const Metadata *current, const Metadata *past)
{
    ListEditor then = finder(draft->task, past, LIST_REFS);
    EntryList now = current->lists[LIST_REFS];
    for (size_t i = 0; i < now.count; i++) {
        if (!editor_find(&then, key_of_name(now.items[i].name)))
            draft_remove_ref(draft, now.items[i].name);
    }
    for (size_t i = 0; i < then.list.count; i++)
        draft_set_ref(draft, &then.list.items[i]);
}

static void merge_keys(Draft *draft, const Metadata *past)
{
    ListEditor *keys = &draft->editors[LIST_ENCRYPTION_KEYS];
    EntryList then = past->lists[LIST_ENCRYPTION_KEYS];
    for (size_t i = 0; i < then.count; i++) {
        const Entry *now = editor_find(keys, key_of_name(then.items[i].name));
        draft->changed |= !now || !span_equal(now->json, then.items[i].json);
        editor_put(keys, then.items[i]);
    }
}

static void rewind_table(Draft *draft, const Metadata *current, const Metadata *past, IdList lost)
{
    keep_counters_ahead(&draft->metadata, past);
    bool keeps_later = take_layout(draft, current, past);
    merge_snapshots(draft, past, lost);
    extend_snapshot_log(draft, past);
    take_refs(draft, current, past);
    if (!keeps_later)
        draft_remove_snapshots(draft, later_ids(draft->task, current, past, LIST_SNAPSHOTS));
    merge_keys(draft, past);
}

static void rewind_view(Draft *draft, const Metadata *past)
{
    Task *task = draft->task;
    ViewVersion *version =
        view_version_find(task, past->lists[LIST_VIEW_VERSIONS], past->current_version_id);
    if (!version)
        return;
    const Schema *schema =
        entry_schema(task, entry_find(past->lists[LIST_SCHEMAS], key_of_id(version->schema_id)));
    version->schema_id = LAST_ADDED;
    if (!schema || !draft_add_schema(draft, schema) || !draft_add_view_version(draft, version))
        return;

    /* A version that had expired is not a new one, so the log gets the present time. */
    draft->added = map_new(&task->arena);
    draft_set_view_version(draft, LAST_ADDED);
}

bool metadata_rewind(Task *task, const Metadata *current, const Metadata *past, IdList lost,
                     int64_t now_ms, CommitOutcome *outcome)
{
    Draft draft;
    draft_begin(&draft, task, current, larger(now_ms, past->last_updated_ms));
    take_properties(&draft, past);
    if (current->kind == KIND_TABLE)
        rewind_table(&draft, current, past, lost);
    else
        rewind_view(&draft, past);

    /* Compared with the past, a view loses no dialect. */
    return commit_finish(&draft, past, outcome) &&
           (!outcome->changed || validate_metadata(task, &outcome->metadata));
}
