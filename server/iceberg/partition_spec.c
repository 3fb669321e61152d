#include "iceberg/partition_spec.h"

#include <limits.h>

static bool parse_field(const Node *node, PartitionSpec *spec, Map *seen, PartitionField *field)
{
    if (spec->highest_field_id == INT_MAX)
        return node_fail(node, "no partition field id is left");
    field->id = member_int_or(node, "field-id", spec->highest_field_id + 1);
    field->name = member_text(node, "name");
    spec->highest_field_id = (int)larger(spec->highest_field_id, field->id);

    if (!transform_parse(node, &field->transform))
        return false;
    if (!*field->name)
        return node_fail(node, "a partition field's name must not be empty");
    if (!map_put(seen, key_of_name(field->name), 0))
        return node_fail(node, "the partition name '%.200s' is used twice", field->name);
    return true;
}

PartitionSpec *partition_spec_parse(const Node *node)
{
    Task *task = node->task;
    Node fields = node_member(node, "fields");
    size_t count = node_length(&fields);
    PartitionSpec *spec = task_alloc(task, 1, sizeof *spec);
    PartitionField *items = task_alloc(task, count, sizeof *items);
    if (!spec || !items)
        return NULL;
    *spec = (PartitionSpec){member_int_or(node, "spec-id", 0), items, count,
                            FIRST_PARTITION_FIELD_ID - 1};

    Map seen = map_new(&task->arena);
    for (size_t i = 0; i < count; i++) {
        Node field = node_item(&fields, i);
        if (!parse_field(&field, spec, &seen, &items[i]))
            return NULL;
    }
    return task_ok(task) ? spec : NULL;
}

bool partition_spec_check_names(Task *task, const PartitionSpec *spec, const Schema *schema)
{
    for (size_t i = 0; i < spec->count; i++) {
        const PartitionField *field = &spec->fields[i];
        const Field *source = schema_field(schema, field->transform.source_id);
        const Field *namesake = schema_field_named(schema, field->name);
        if (source && namesake && namesake != source)
            return fail(task, ERR_BAD_REQUEST,
                        "Partition field %s has the name of a column that is not its source",
                        field->name);
    }
    return true;
}

bool partition_spec_check_retired(Task *task, const PartitionSpec *spec, const Schema *schema)
{
    for (size_t i = 0; i < spec->count; i++) {
        const PartitionField *field = &spec->fields[i];
        const Field *source = schema_field(schema, field->transform.source_id);
        if (source && !transform_accepts(&field->transform, &source->type))
            return transform_check(task, &field->transform, schema,
                                   task_format(task, "partition field %s", field->name));
    }
    return partition_spec_check_names(task, spec, schema);
}

bool partition_spec_check(Task *task, const PartitionSpec *spec, const Schema *schema)
{
    Map ids = map_new(&task->arena);
    for (size_t i = 0; i < spec->count; i++) {
        const PartitionField *field = &spec->fields[i];
        if (!map_put(&ids, key_of_id(field->id), i))
            return fail(task, ERR_BAD_REQUEST, "The partition field id %d is used twice",
                        field->id);

        /* Format version 1 keeps a dropped partition field as void, even without its column. */
        if (field->transform.kind == TRANSFORM_VOID)
            continue;

        const char *owner = task_format(task, "partition field %s", field->name);
        if (!transform_check(task, &field->transform, schema, owner))
            return false;
        if (!field_is_under_structs(schema_field(schema, field->transform.source_id)))
            return fail(task, ERR_BAD_REQUEST, "The source of %s is inside a list or a map", owner);
    }
    return partition_spec_check_retired(task, spec, schema);
}

bool partition_spec_is_unpartitioned(const PartitionSpec *spec)
{
    for (size_t i = 0; i < spec->count; i++) {
        if (spec->fields[i].transform.kind != TRANSFORM_VOID)
            return false;
    }
    return true;
}

bool partition_spec_has_sequential_ids(const PartitionSpec *spec)
{
    for (size_t i = 0; i < spec->count; i++) {
        if (spec->fields[i].id != FIRST_PARTITION_FIELD_ID + (int64_t)i)
            return false;
    }
    return true;
}

static Span write_spec(Task *task, const PartitionSpec *spec, int id, bool with_field_ids)
{
    Buffer out = buffer_new(&task->arena);
    buffer_append_char(&out, '{');
    buffer_append_json_int(&out, "spec-id", id);
    buffer_append_text(&out, ",\"fields\":[");
    for (size_t i = 0; i < spec->count; i++) {
        const PartitionField *field = &spec->fields[i];
        buffer_append_json_comma(&out);
        buffer_append_char(&out, '{');
        buffer_append_json_text(&out, "name", field->name);
        buffer_append_json_text(&out, "transform", field->transform.name);
        buffer_append_json_int(&out, "source-id", field->transform.source_id);
        if (with_field_ids)
            buffer_append_json_int(&out, "field-id", field->id);
        buffer_append_char(&out, '}');
    }
    buffer_append_text(&out, "]}");
    return buffer_span(&out);
}

Span partition_spec_render(Task *task, const PartitionSpec *spec, int id)
{
    return write_spec(task, spec, id, true);
}

Span partition_spec_identity(Task *task, const PartitionSpec *spec)
{
    return write_spec(task, spec, 0, false);
}
