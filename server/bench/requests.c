#include "bench/requests.h"

#include "base/clock.h"

#define SCHEMA                                                                        \
    "{\"type\":\"struct\",\"schema-id\":0,\"fields\":["                               \
    "{\"id\":1,\"name\":\"id\",\"type\":\"long\",\"required\":true},"                 \
    "{\"id\":2,\"name\":\"event_time\",\"type\":\"timestamptz\",\"required\":false}," \
    "{\"id\":3,\"name\":\"kind\",\"type\":\"string\",\"required\":false}]}"

#define PARTITION_SPEC            \
    "{\"spec-id\":0,\"fields\":[" \
    "{\"source-id\":2,\"field-id\":1000,\"name\":\"event_time_day\",\"transform\":\"day\"}]}"

#define SUMMARY                                                                     \
    "{\"operation\":\"append\",\"app-id\":\"icekeel-bench-0000000000\","            \
    "\"added-data-files\":\"4\",\"added-records\":\"100000\","                      \
    "\"added-files-size\":\"1048576\",\"changed-partition-count\":\"1\","           \
    "\"total-records\":\"100000000\",\"total-files-size\":\"1048576000\","          \
    "\"total-data-files\":\"4000\",\"total-delete-files\":\"0\","                   \
    "\"total-position-deletes\":\"0\",\"total-equality-deletes\":\"0\","            \
    "\"engine-name\":\"icekeel-bench\",\"engine-version\":\"" ICEKEEL_VERSION "\"," \
    "\"note\":\"Made up by a load test; there is no manifest list and no data.\"}"

Span requests_create_table(Task *task, const char *name, TextList properties)
{
    Buffer out = buffer_new(&task->arena);
    buffer_append_text(&out, "{\"schema\":" SCHEMA ",\"partition-spec\":" PARTITION_SPEC);
    buffer_append_json_text(&out, "name", name);
    buffer_append_text(&out, ",\"stage-create\":false,\"properties\":{\"format-version\":\"2\"");
    for (size_t i = 0; i < properties.count; i++) {
        const char *property = properties.items[i];
        size_t length = strcspn(property, "=");
        buffer_append_json_text(&out, task_copy_text(task, (Span){property, length}),
                                property + length + 1);
    }
    buffer_append_text(&out, "}}");
    return buffer_span(&out);
}

void requests_begin_commit(Buffer *out, const Table *table, const char *branch, int64_t parent)
{
    buffer_append_json_key(out, "requirements");
    buffer_append_text(out, "[{\"type\":\"assert-table-uuid\"");
    buffer_append_json_text(out, "uuid", table->uuid);
    if (branch) {
        buffer_append_text(out, "},{\"type\":\"assert-ref-snapshot-id\"");
        buffer_append_json_text(out, "ref", branch);
        if (parent == NO_PARENT)
            buffer_append_text(out, ",\"snapshot-id\":null");
        else
            buffer_append_json_int(out, "snapshot-id", parent);
    }
    buffer_append_text(out, "}],\"updates\":[");
}

void requests_end_commit(Buffer *out)
{
    buffer_append_text(out, "]}");
}

static void begin_update(Buffer *out, const char *action)
{
    buffer_append_json_comma(out);
    buffer_append_char(out, '{');
    buffer_append_json_text(out, "action", action);
}

void requests_add_snapshot(Buffer *out, const Table *table, int64_t id, int64_t parent,
                           int64_t sequence_number)
{
    begin_update(out, "add-snapshot");
    buffer_append_text(out, ",\"snapshot\":{");
    buffer_append_json_int(out, "sequence-number", sequence_number);
    buffer_append_json_int(out, "snapshot-id", id);
    if (parent != NO_PARENT)
        buffer_append_json_int(out, "parent-snapshot-id", parent);
    buffer_append_json_int(out, "timestamp-ms", clock_wall_ms());
    buffer_append_text(out, ",\"summary\":" SUMMARY);
    buffer_append_json_text(out, "manifest-list",
                            task_format(task_current(), "%s/metadata/snap-%lld-1-%s.avro",
                                        table->location, (long long)id, table->uuid));
    buffer_append_text(out, ",\"schema-id\":0}}");
}

void requests_move_branch(Buffer *out, const char *branch, int64_t id)
{
    begin_update(out, "set-snapshot-ref");
    buffer_append_json_text(out, "ref-name", branch);
    buffer_append_json_int(out, "snapshot-id", id);
    buffer_append_text(out, ",\"type\":\"branch\"}");
}

void requests_expire(Buffer *out, int64_t id)
{
    begin_update(out, "remove-snapshots");
    buffer_append_text(out, ",\"snapshot-ids\":[");
    buffer_append_int(out, id);
    buffer_append_text(out, "]}");
}

void requests_set_property(Buffer *out, const char *name, int64_t value)
{
    begin_update(out, "set-properties");
    buffer_append_text(out, ",\"updates\":{");
    buffer_append_json_key(out, name);
    buffer_append_char(out, '"');
    buffer_append_int(out, value);
    buffer_append_text(out, "\"}}");
}
