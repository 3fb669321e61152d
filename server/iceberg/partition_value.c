#include "iceberg/partition_value.h"

#include "iceberg/transform_value.h"

enum {
    FIRST_YEAR = 1970,
    TM_FIRST_YEAR = 1900,
    MONTHS_IN_A_YEAR = 12,
    HOURS_IN_A_DAY = 24
};

static const char *day_as_text(Task *task, int32_t days)
{
    struct tm parts = date_of_day(days);
    return task_format(task, "%04d-%02d-%02d", parts.tm_year + TM_FIRST_YEAR, parts.tm_mon + 1,
                       parts.tm_mday);
}

/* Spelled as in the paths of data files. */
static const char *number_as_text(Task *task, TransformKind kind, TypeKind source, int64_t value)
{
    bool is_int = value >= INT32_MIN && value <= INT32_MAX;
    if (is_int && kind == TRANSFORM_YEAR)
        return task_format(task, "%lld", (long long)value + FIRST_YEAR);
    if (is_int && kind == TRANSFORM_MONTH) {
        long long years = (long long)divide_down(value, MONTHS_IN_A_YEAR);
        return task_format(task, "%lld-%02lld", years + FIRST_YEAR,
                           value - years * MONTHS_IN_A_YEAR + 1);
    }
    if (is_int && (kind == TRANSFORM_DAY || (kind == TRANSFORM_IDENTITY && source == TYPE_DATE)))
        return day_as_text(task, (int32_t)value);
    if (is_int && kind == TRANSFORM_HOUR) {
        int64_t days = (int64_t)divide_down(value, HOURS_IN_A_DAY);
        return task_format(task, "%s-%02d", day_as_text(task, (int32_t)days),
                           (int)(value - days * HOURS_IN_A_DAY));
    }
    return task_format(task, "%lld", (long long)value);
}

static void append_bytes(Task *task, Buffer *out, TypeKind source, Span bytes)
{
    const char *text = task_copy_text(task, bytes);
    bool may_be_text = source == TYPE_STRING || source == TYPE_UNKNOWN;
    if (may_be_text && strlen(text) == bytes.size && text_is_utf8(text)) {
        buffer_append_json_string(out, text);
        return;
    }
    buffer_append_text(out, "0x");
    buffer_append_text(out, hex_of(task, bytes));
}

static void append_value(Task *task, Buffer *out, TransformKind kind, TypeKind source,
                         AvroValue value)
{
    if (!value.present)
        buffer_append_text(out, "null");
    else if (source == TYPE_BOOLEAN)
        buffer_append_text(out, value.number ? "true" : "false");
    else if (value.bytes.data)
        append_bytes(task, out, source, value.bytes);
    else
        buffer_append_text(out, number_as_text(task, kind, source, value.number));
}

const char *partition_name(Task *task, const PartitionSpec *spec, const Schema *schema,
                           const AvroValue *values)
{
    Buffer out = buffer_new(&task->arena);
    for (size_t i = 0; i < spec->count; i++) {
        const PartitionField *field = &spec->fields[i];
        const Field *source = schema_field(schema, field->transform.source_id);
        buffer_append_text(&out, i > 0 ? "/" : "");
        buffer_append_text(&out, field->name);
        buffer_append_char(&out, '=');
        append_value(task, &out, field->transform.kind, source ? source->type.kind : TYPE_UNKNOWN,
                     values[i]);
    }
    return buffer_text(&out);
}

TransformKind partition_coarser(TransformKind kind, const Type *source)
{
    if (kind == TRANSFORM_IDENTITY && units_in_a_second(source->kind) > 0 &&
        source->kind != TYPE_TIME)
        return TRANSFORM_HOUR;
    if (kind == TRANSFORM_HOUR)
        return TRANSFORM_DAY;
    if (kind == TRANSFORM_DAY || (kind == TRANSFORM_IDENTITY && source->kind == TYPE_DATE))
        return TRANSFORM_MONTH;
    return kind == TRANSFORM_MONTH ? TRANSFORM_YEAR : TRANSFORM_VOID;
}

int64_t partition_value_coarser(TransformKind kind, const Type *source, int64_t value)
{
    Transform coarser = {.kind = partition_coarser(kind, source)};
    switch (coarser.kind) {
    case TRANSFORM_HOUR:
        return (int64_t)transform_apply(&coarser, source->kind, datum_integer(value)).integer;
    case TRANSFORM_DAY:
        return (int64_t)divide_down(value, HOURS_IN_A_DAY);
    case TRANSFORM_MONTH:
        return (int64_t)transform_apply(&coarser, TYPE_DATE, datum_integer(value)).integer;
    case TRANSFORM_YEAR:
        return (int64_t)divide_down(value, MONTHS_IN_A_YEAR);
    default:
        return 0;
    }
}
