#include "iceberg/snapshot.h"

#include <ctype.h>

static bool keep_json(const Node *node, Entry *entry)
{
    if (!task_ok(node->task))
        return false;
    json_drop_nulls(node->json);
    entry->json = json_render(node->task, node->json);
    return task_ok(node->task);
}

static int64_t parse_count(const Node *object, const char *name)
{
    Node node = node_member(object, name);
    int64_t value = node.json ? node_long(&node) : 0;
    if (value < 0)
        node_fail(&node, "must not be negative");
    return value;
}

static void tidy_summary(const Node *snapshot)
{
    json_t *summary = member_text_map(snapshot, "summary");
    if (json_object_size(summary) == 0)
        json_object_del(snapshot->json, "summary");
    else if (!json_object_get(summary, "operation"))
        json_object_set_new(summary, "operation", json_string("overwrite"));
}

static void check_manifests(const Node *snapshot)
{
    Node manifests = node_member(snapshot, "manifests");
    if (manifests.json && !member_present(snapshot, "manifest-list"))
        node_texts(&manifests);
    else
        member_text(snapshot, "manifest-list");
}

bool snapshot_parse(const Node *node, Snapshot *snapshot)
{
    Entry *entry = &snapshot->entry;
    entry->id = member_long(node, "snapshot-id");
    entry->timestamp_ms = member_long(node, "timestamp-ms");
    entry->sequence_number = parse_count(node, "sequence-number");
    snapshot->has_parent = member_present(node, "parent-snapshot-id");
    snapshot->has_row_ids = member_present(node, "first-row-id");
    snapshot->first_row_id = parse_count(node, "first-row-id");
    snapshot->added_rows = parse_count(node, "added-rows");

    member_long_or(node, "parent-snapshot-id", 0);
    member_int_or(node, "schema-id", 0);
    member_text_or(node, "key-id", NULL);
    check_manifests(node);
    tidy_summary(node);
    if (entry->id == NO_SNAPSHOT)
        return node_fail(node, "the snapshot-id -1 stands for no snapshot");
    if (snapshot->has_row_ids && !member_present(node, "added-rows"))
        return node_fail(node, "added-rows is required with first-row-id");
    if (entry->sequence_number == 0)
        json_object_del(node->json, "sequence-number");
    return keep_json(node, entry);
}

static void copy_retention(const Node *ref, json_t *tidy, const char *name, bool allowed)
{
    Node node = node_member(ref, name);
    if (!node.json)
        return;
    if (!allowed)
        node_fail(&node, "is for branches, not tags");
    if (node_long(&node) <= 0)
        node_fail(&node, "must be greater than 0");
    json_object_set(tidy, name, node.json);
}

bool ref_parse(const Node *node, const char *name, bool stored, Entry *entry)
{
    const char *type = text_convert(node->task, member_text(node, "type"), tolower);
    bool branch = text_equal(type, "branch");
    *entry = (Entry){.name = name, .id = member_long(node, "snapshot-id")};
    if (!branch && !text_equal(type, "tag"))
        return node_fail(node, "a ref's type must be branch or tag, not '%.100s'", type);
    if (!branch && !stored && text_equal(name, MAIN_BRANCH))
        return node_fail(node, "cannot set main to a tag, it must be a branch");

    json_t *tidy = json_pack("{s:I, s:s}", "snapshot-id", (json_int_t)entry->id, "type", type);
    member_int_or(node, "min-snapshots-to-keep", 0);
    copy_retention(node, tidy, "min-snapshots-to-keep", branch);
    copy_retention(node, tidy, "max-snapshot-age-ms", branch);
    copy_retention(node, tidy, "max-ref-age-ms", true);
    if (stored)
        json_object_update_missing(tidy, node->json);

    Node tidied = node_root(node->task, tidy, name);
    return keep_json(&tidied, entry);
}

Entry ref_of_main(Task *task, int64_t snapshot_id)
{
    const char *json =
        task_format(task, "{\"snapshot-id\":%lld,\"type\":\"branch\"}", (long long)snapshot_id);
    return (Entry){.json = span_of(json), .name = MAIN_BRANCH, .id = snapshot_id};
}

bool partition_statistics_parse(const Node *node, Entry *entry)
{
    *entry = (Entry){.id = member_long(node, "snapshot-id")};
    member_text(node, "statistics-path");
    member_long(node, "file-size-in-bytes");
    return keep_json(node, entry);
}

bool statistics_parse(const Node *node, Entry *entry)
{
    member_long(node, "file-footer-size-in-bytes");

    Node blobs = node_member(node, "blob-metadata");
    for (size_t i = 0; i < node_length(&blobs); i++) {
        Node blob = node_item(&blobs, i);
        member_text(&blob, "type");
        member_long(&blob, "snapshot-id");
        member_long(&blob, "sequence-number");
        member_ints(&blob, "fields");
        member_text_map(&blob, "properties");
    }
    return partition_statistics_parse(node, entry);
}

static bool is_base64(const char *text)
{
    size_t digits =
        strspn(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/");
    const char *padding = text + digits;
    if (digits % 4 == 1)
        return false;
    return !*padding || (digits % 4 == 2 && text_equal(padding, "==")) ||
           (digits % 4 == 3 && text_equal(padding, "="));
}

bool encryption_key_parse(const Node *node, Entry *entry)
{
    *entry = (Entry){.name = member_text(node, "key-id")};
    member_text_or(node, "encrypted-by-id", NULL);
    member_text_map(node, "properties");

    Node key = node_member(node, "encrypted-key-metadata");
    if (!is_base64(node_text(&key)))
        return node_fail(&key, "must be base64");
    return keep_json(node, entry);
}

Entry log_entry_new(Task *task, const char *id_name, int64_t id, int64_t timestamp_ms)
{
    const char *json = task_format(task, "{\"timestamp-ms\":%lld,\"%s\":%lld}",
                                   (long long)timestamp_ms, id_name, (long long)id);
    return (Entry){.json = span_of(json), .id = id, .timestamp_ms = timestamp_ms};
}

bool snapshot_has_data_files(const Node *snapshot)
{
    const json_t *summary = json_object_get(snapshot->json, "summary");
    const char *total = json_get_text(summary, "total-data-files");
    int64_t count;
    return total && text_to_int(total, &count) && count > 0;
}
