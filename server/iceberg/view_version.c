#include "iceberg/view_version.h"

#include <ctype.h>

static TextList parse_dialects(const Node *representations)
{
    Task *task = representations->task;
    size_t count = node_length(representations);
    TextList dialects = {task_alloc(task, count, sizeof(char *)), 0};

    for (size_t i = 0; dialects.items && i < count; i++) {
        Node item = node_item(representations, i);
        if (!text_equal(text_convert(task, member_text(&item, "type"), tolower), "sql"))
            continue;
        member_text(&item, "sql");
        dialects.items[dialects.count++] =
            text_convert(task, member_text(&item, "dialect"), tolower);
    }
    return dialects;
}

ViewVersion *view_version_parse(const Node *node)
{
    Task *task = node->task;
    ViewVersion *version = task_alloc(task, 1, sizeof *version);
    if (!version)
        return NULL;

    Node representations = node_member(node, "representations");
    /* As reading a file does, so that a version equals itself once it is stored. */
    json_drop_nulls(representations.json);
    Node namespace = node_member(node, "default-namespace");
    version->id = member_int(node, "version-id");
    version->schema_id = member_int(node, "schema-id");
    version->timestamp_ms = member_long(node, "timestamp-ms");
    version->dialects = parse_dialects(&representations);
    node_texts(&namespace);

    json_t *content =
        json_pack("{s:O, s:s*, s:O, s:O}", "summary", member_text_map(node, "summary"),
                  "default-catalog", member_text_or(node, "default-catalog", NULL),
                  "default-namespace", namespace.json, "representations", representations.json);
    const char *text = json_dumps(content, JSON_COMPACT | JSON_SORT_KEYS);
    if (!task_ok(task) || !text)
        return NULL;
    version->content = span_of(text);
    return version;
}

const char *view_version_name(Task *task, const ViewVersion *version)
{
    const char *identity = task_format(task, "%d%s", version->schema_id, version->content.data);
    return entry_name_for(task, span_of(identity));
}

Entry view_version_entry(Task *task, const ViewVersion *version)
{
    const char *other_members = version->content.data + 1;
    const char *json = task_format(
        task, "{\"version-id\":%d,\"timestamp-ms\":%lld,\"schema-id\":%d,%s", version->id,
        (long long)version->timestamp_ms, version->schema_id, other_members);
    return (Entry){span_of(json), view_version_name(task, version), version->id,
                   version->timestamp_ms, 0};
}

ViewVersion *view_version_find(Task *task, EntryList versions, int id)
{
    const Entry *entry = entry_find(versions, key_of_id(id));
    if (!entry) {
        fail(task, ERR_BAD_REQUEST, "Cannot find current version %d among the view's versions", id);
        return NULL;
    }
    Node node = entry_open(task, entry);
    return view_version_parse(&node);
}
