#include "scan/snapshots.h"

#include "iceberg/snapshot.h"

static void add_snapshot(Buffer *chosen, const Node *node)
{
    ScanSnapshot snapshot = {
        .id = member_long(node, "snapshot-id"),
        .list = member_text_or(node, "manifest-list", NULL),
        .has_data = snapshot_has_data_files(node),
    };
    Node manifests = node_member(node, "manifests");
    if (!snapshot.list)
        snapshot.manifests = node_texts(&manifests);
    buffer_append_item(chosen, &snapshot);
}

static const Entry *find_snapshot(const Scan *scan, const Node *request, const char *member)
{
    Node node = node_member(request, member);
    int64_t id = node_long(&node);
    const Entry *entry = entry_find(scan->table->lists[LIST_SNAPSHOTS], key_of_id(id));
    if (!entry)
        node_fail(&node, "the table has no snapshot %lld", (long long)id);
    return entry;
}

static bool is_append(const Node *snapshot)
{
    const json_t *summary = json_object_get(snapshot->json, "summary");
    return text_equal(json_get_text(summary, "operation"), "append");
}

/* The start itself may have expired. */
static bool choose_appends(Scan *scan, int64_t start_id, const Entry *end, Buffer *chosen)
{
    Task *task = scan->task;
    ListEditor snapshots = editor_new(task, scan->table->lists[LIST_SNAPSHOTS], false);
    const Entry *entry = end;
    /* The count ends a walk among snapshots that are each other's parents. */
    for (size_t left = snapshots.list.count; entry && left > 0; left--) {
        Node snapshot = entry_open(task, entry);
        if (is_append(&snapshot) && map_put(&scan->appends, key_of_id(entry->id), 0))
            add_snapshot(chosen, &snapshot);
        if (!member_present(&snapshot, "parent-snapshot-id"))
            break;
        int64_t parent_id = member_long(&snapshot, "parent-snapshot-id");
        if (parent_id == start_id)
            return task_ok(task);
        entry = editor_find(&snapshots, key_of_id(parent_id));
    }
    return fail(task, ERR_BAD_REQUEST,
                "start-snapshot-id: %lld is not an ancestor of the snapshot %lld, or a snapshot "
                "between them has expired",
                (long long)start_id, (long long)end->id);
}

static void reverse(ScanSnapshot *snapshots, size_t count)
{
    for (size_t i = 0; i < count / 2; i++) {
        ScanSnapshot kept = snapshots[i];
        snapshots[i] = snapshots[count - 1 - i];
        snapshots[count - 1 - i] = kept;
    }
}

bool scan_choose_snapshots(Scan *scan, const Node *request, const Entry **last)
{
    Task *task = scan->task;
    const Metadata *table = scan->table;
    Buffer chosen = buffer_new(&task->arena);
    bool has_id = member_present(request, "snapshot-id");
    scan->is_incremental =
        member_present(request, "start-snapshot-id") || member_present(request, "end-snapshot-id");
    if (scan->is_incremental && has_id)
        return fail(task, ERR_BAD_REQUEST,
                    "snapshot-id cannot go with start-snapshot-id or end-snapshot-id");

    if (scan->is_incremental) {
        int64_t start_id = member_long(request, "start-snapshot-id");
        *last = find_snapshot(scan, request, "end-snapshot-id");
        if (*last && (*last)->id != start_id)
            choose_appends(scan, start_id, *last, &chosen);
    } else {
        *last = has_id ? find_snapshot(scan, request, "snapshot-id")
                       : entry_find(table->lists[LIST_SNAPSHOTS],
                                    key_of_id(table->current_snapshot_id));
        Node snapshot = *last ? entry_open(task, *last) : (Node){0};
        if (snapshot.json)
            add_snapshot(&chosen, &snapshot);
    }
    scan->snapshots = BUFFER_ITEMS(&chosen, ScanSnapshot);
    scan->snapshot_count = BUFFER_COUNT(&chosen, ScanSnapshot);
    reverse(scan->snapshots, scan->snapshot_count);
    return task_ok(task);
}
