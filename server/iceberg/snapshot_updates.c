/* Updates of snapshots and refs, and the snapshot log that follows from them. */
#include "iceberg/draft.h"

/* A stale number means that another writer got in first, on another branch or with a staged
 * snapshot. That is a conflict: the client rebuilds its manifest list and tries again. */
static bool take_sequence_number(Draft *draft, const Snapshot *snapshot)
{
    Metadata *table = &draft->metadata;
    int64_t number = snapshot->entry.sequence_number;
    if (table->format_version == 1)
        return number == 0 || fail(draft->task, ERR_BAD_REQUEST,
                                   "A snapshot's sequence-number must be 0 in format v1");

    /* Replacing a table makes a snapshot without a parent, and two replaces may both succeed. */
    if (number <= table->last_sequence_number && snapshot->has_parent)
        return fail(draft->task, ERR_COMMIT_FAILED,
                    "Validation failed, please retry: Cannot add snapshot with sequence number "
                    "%lld older than last sequence number %lld",
                    (long long)number, (long long)table->last_sequence_number);
    table->last_sequence_number = larger(table->last_sequence_number, number);
    return true;
}

static bool take_row_ids(Draft *draft, const Snapshot *snapshot)
{
    Metadata *table = &draft->metadata;
    if (table->format_version < 3)
        return true;
    if (!snapshot->has_row_ids)
        return fail(draft->task, ERR_BAD_REQUEST, "A snapshot needs a first-row-id in format v3");
    if (snapshot->first_row_id < table->next_row_id)
        return fail(draft->task, ERR_COMMIT_FAILED,
                    "Validation failed, please retry: Cannot add a snapshot, first-row-id is "
                    "behind table next-row-id: %lld < %lld",
                    (long long)snapshot->first_row_id, (long long)table->next_row_id);
    if (__builtin_add_overflow(snapshot->first_row_id, snapshot->added_rows, &table->next_row_id))
        return fail(draft->task, ERR_BAD_REQUEST, "first-row-id plus added-rows is over 64 bits");
    return true;
}

bool draft_add_snapshot(Draft *draft, const Snapshot *snapshot)
{
    int64_t id = snapshot->entry.id;
    ListEditor *editors = draft->editors;
    if (!editors[LIST_SCHEMAS].list.count || !editors[LIST_SPECS].list.count ||
        !editors[LIST_SORT_ORDERS].list.count)
        return fail(draft->task, ERR_BAD_REQUEST,
                    "Cannot add a snapshot before a schema, a partition spec and a sort order");
    if (editor_find(&editors[LIST_SNAPSHOTS], key_of_id(id)))
        return fail(draft->task, ERR_BAD_REQUEST, "Snapshot already exists for id: %lld",
                    (long long)id);
    /* That would swap the contents of a snapshot under its refs and its log entries. */
    if (map_get(&draft->removed, key_of_id(id), NULL))
        return fail(draft->task, ERR_BAD_REQUEST, "Cannot remove snapshot %lld and add it again",
                    (long long)id);
    if (!take_sequence_number(draft, snapshot) || !take_row_ids(draft, snapshot))
        return false;

    editor_append(&editors[LIST_SNAPSHOTS], snapshot->entry);
    map_put(&draft->added, key_of_id(id), 0);
    buffer_append_item(&draft->added_ids, &id);
    draft->changed = true;
    return true;
}

static void move_main(Draft *draft, const Entry *snapshot)
{
    bool just_added = map_get(&draft->added, key_of_id(snapshot->id), NULL);
    if (just_added)
        map_put(&draft->main_snapshots, key_of_id(snapshot->id), 0);

    draft->metadata.current_snapshot_id = snapshot->id;
    editor_append(&draft->editors[LIST_SNAPSHOT_LOG],
                  log_entry_new(draft->task, "snapshot-id", snapshot->id,
                                just_added ? snapshot->timestamp_ms : draft->now_ms));
}

bool draft_set_ref(Draft *draft, const Entry *ref)
{
    const Entry *snapshot = editor_find(&draft->editors[LIST_SNAPSHOTS], key_of_id(ref->id));
    if (!snapshot)
        return fail(draft->task, ERR_BAD_REQUEST, "Cannot set %s to unknown snapshot: %lld",
                    ref->name, (long long)ref->id);

    const Entry *existing = editor_find(&draft->editors[LIST_REFS], key_of_name(ref->name));
    if (existing && span_equal(existing->json, ref->json))
        return true;

    if (text_equal(ref->name, MAIN_BRANCH))
        move_main(draft, snapshot);
    editor_put(&draft->editors[LIST_REFS], *ref);
    draft->changed = true;
    return true;
}

void draft_remove_ref(Draft *draft, const char *name)
{
    draft->changed |= editor_remove(&draft->editors[LIST_REFS], key_of_name(name));
    if (text_equal(name, MAIN_BRANCH))
        draft->metadata.current_snapshot_id = NO_SNAPSHOT;
}

void draft_remove_snapshots(Draft *draft, IdList ids)
{
    for (size_t i = 0; i < ids.count; i++) {
        Key key = key_of_id(ids.items[i]);
        if (!editor_remove(&draft->editors[LIST_SNAPSHOTS], key))
            continue;
        editor_remove(&draft->editors[LIST_STATISTICS], key);
        editor_remove(&draft->editors[LIST_PARTITION_STATISTICS], key);
        map_put(&draft->removed, key, 0);
        buffer_append_item(&draft->removed_ids, &key.id);
        draft->changed = true;
    }
}

static bool has_snapshot(Draft *draft, int64_t id)
{
    return editor_find(&draft->editors[LIST_SNAPSHOTS], key_of_id(id)) != NULL;
}

/* Java drops such a ref silently, which loses a tag that was made while an expiry was planned. */
static bool check_no_ref_is_lost(Draft *draft)
{
    EntryList refs = editor_list(&draft->editors[LIST_REFS]);
    for (size_t i = 0; i < refs.count; i++) {
        if (!has_snapshot(draft, refs.items[i].id))
            return fail(draft->task, ERR_COMMIT_FAILED,
                        "Cannot remove snapshot %lld: the branch or tag %s points to it",
                        (long long)refs.items[i].id, refs.items[i].name);
    }
    return true;
}

static bool was_main_in_passing(const Draft *draft, int64_t id)
{
    return id != draft->metadata.current_snapshot_id &&
           map_get(&draft->main_snapshots, key_of_id(id), NULL);
}

/* A log with a hole would answer time travel wrongly, so all before a removed snapshot goes. */
static bool prune_snapshot_log(Draft *draft, bool snapshots_were_removed)
{
    EntryList log = editor_list(&draft->editors[LIST_SNAPSHOT_LOG]);
    EntryList kept = {task_alloc(draft->task, log.count, sizeof(Entry)), 0};
    if (!kept.items)
        return false;

    for (size_t i = 0; i < log.count; i++) {
        int64_t id = log.items[i].id;
        bool exists = has_snapshot(draft, id);
        if (exists && !was_main_in_passing(draft, id))
            kept.items[kept.count++] = log.items[i];
        else if (!exists && snapshots_were_removed)
            kept.count = 0;
    }
    draft->editors[LIST_SNAPSHOT_LOG] = editor_new(draft->task, kept, false);
    return true;
}

bool draft_finish_snapshots(Draft *draft)
{
    if (draft->removed_ids.size > 0)
        return check_no_ref_is_lost(draft) && prune_snapshot_log(draft, true);

    size_t still_main =
        map_get(&draft->main_snapshots, key_of_id(draft->metadata.current_snapshot_id), NULL);
    return draft->main_snapshots.count == still_main || prune_snapshot_log(draft, false);
}
