/* Requests to plan a scan, and their tickets. After the request comes a row, by column name. If it
 * passes the filter, neither its own statistics nor its partition in any spec may rule it out. */
#include "catalog/plan_ticket.h"
#include "iceberg/datum_json.h"
#include "read_back.h"

/* Each column has its type's name, and is the source of each transform that suits it. */
static const char *const types[] = {"boolean",       "int",      "long",   "float",       "double",
                                    "decimal(20,2)", "date",     "time",   "timestamp",   "string",
                                    "uuid",          "fixed[2]", "binary", "timestamptz", "unknown",
                                    "timestamp_ns",  "variant"};
static const char *const transforms[] = {"identity", "year", "month",     "day",
                                         "hour",     "void", "bucket[7]", "truncate[3]"};

typedef struct {
    Datum columns[COUNT_OF(types) + 1]; /* by id */
    Datum partition[COUNT_OF(types) * COUNT_OF(transforms)];
} Row;

static json_t *make_fields(Task *task, json_t *columns)
{
    json_t *fields = json_array();
    for (int id = 1; id <= (int)COUNT_OF(types); id++) {
        json_t *name = json_string(types[id - 1]);
        json_array_append_new(columns, json_pack("{s:i, s:o, s:o, s:b}", "id", id, "name", name,
                                                 "type", name, "required", false));
        Node node = node_root(task, name, "");
        Type type;
        require(primitive_parse(&node, &type));
        for (size_t i = 0; i < COUNT_OF(transforms) && datum_kind_of(type.kind); i++) {
            Transform transform;
            require(transform_parse_name(&node, transforms[i], &transform));
            if (transform_accepts(&transform, &type))
                json_array_append_new(fields,
                                      json_pack("{s:s, s:i, s:s}", "name",
                                                task_format(task, "p%d_%zu", id, i), "source-id",
                                                id, "transform", transforms[i]));
        }
    }
    return fields;
}

static const Metadata *the_table(Task *task)
{
    static const Metadata *table;
    if (table)
        return table;
    json_t *columns = json_array();
    json_t *fields = make_fields(task, columns);
    table = lasting_table(task, columns, json_pack("[{s:i, s:o}]", "spec-id", 0, "fields", fields));
    return table;
}

static bool fits(const Type *type, const Datum *value)
{
    if (!type_is_count(type->kind) || value->kind == DATUM_NONE)
        return true;
    bool is_short = type->kind == TYPE_INT || type->kind == TYPE_DATE;
    return value->integer == (is_short ? (int32_t)value->integer : (int64_t)value->integer);
}

static Datum transformed(const Transform *transform, TypeKind source, const Row *row, int id)
{
    return transform_wrap(transform, source, transform_apply(transform, source, row->columns[id]));
}

static bool read_row(Task *task, Span text, const Scan *scan, const PartitionSpec *spec, Row *row)
{
    Node object = node_root(task, json_parse(task, text, "The row"), "row");
    for (int id = 1; id <= (int)COUNT_OF(types) && task_ok(task); id++) {
        const Field *column = schema_field(scan->current_schema, id);
        Node value = node_member(&object, column->name);
        if (value.json && datum_parse(&value, &column->type, &row->columns[id]) &&
            !fits(&column->type, &row->columns[id]))
            node_fail(&value, "is out of range");
    }
    for (size_t i = 0; i < spec->count && task_ok(task); i++) {
        const Transform *transform = &spec->fields[i].transform;
        TypeKind source = schema_field(scan->current_schema, transform->source_id)->type.kind;
        row->partition[i] = transformed(transform, source, row, transform->source_id);
    }
    return task_ok(task);
}

static bool has_prefix(const Datum *value, const Datum *prefix)
{
    return value->kind == DATUM_BYTES && value->bytes.size >= prefix->bytes.size &&
           span_equal((Span){value->bytes.data, prefix->bytes.size}, prefix->bytes);
}

static bool is_listed(const Datum *value, const Filter *test)
{
    for (size_t i = 0; i < test->value_count; i++) {
        if (datum_compare(value, &test->values[i]) == 0)
            return true;
    }
    return false;
}

/* The plain meaning of a filter, to hold the pruning against. No row has a NaN. */
static bool passes(const Filter *filter, const Row *row)
{
    if (filter->op == OP_TRUE || filter->op == OP_FALSE)
        return filter->op == OP_TRUE;
    if (filter->op == OP_AND)
        return passes(filter->left, row) && passes(filter->right, row);
    if (filter->op == OP_OR)
        return passes(filter->left, row) || passes(filter->right, row);

    const Term *term = &filter->term;
    Datum value = transformed(&term->transform, term->type, row, term->id);
    bool is_null = value.kind == DATUM_NONE;
    int order = filter->value_count > 0 ? datum_compare(&value, filter->values) : 0;
    bool is_prefix_test = filter->op == OP_STARTS_WITH || filter->op == OP_NOT_STARTS_WITH;
    bool starts = is_prefix_test && has_prefix(&value, filter->values);
    const bool verdicts[] = {
        [OP_IS_NULL] = is_null,
        [OP_NOT_NULL] = !is_null,
        [OP_NOT_NAN] = true,
        [OP_LT] = !is_null && order < 0,
        [OP_LT_EQ] = !is_null && order <= 0,
        [OP_GT] = !is_null && order > 0,
        [OP_GT_EQ] = !is_null && order >= 0,
        [OP_IN] = is_listed(&value, filter),
        [OP_NOT_IN] = !is_listed(&value, filter),
        [OP_STARTS_WITH] = starts,
        [OP_NOT_STARTS_WITH] = !starts,
    };
    return verdicts[filter->op];
}

static Extent measure_value(const Term *term, const void *values)
{
    return extent_of_partition_value(&((const Datum *)values)[term->id]);
}

static void require_tickets(const Scan *scan, const Node *request, const Row *row)
{
    PlanOrder order;
    const char *ticket = plan_task_new(scan, request, (Stretch){1, 2, 3});
    require(plan_task_redeem(scan->task, scan->table, ticket, &order));
    require(order.stretch.file == 2 && span_equal(order.scan->residual, scan->residual));
    require(passes(order.scan->filter, row) == passes(scan->filter, row));
    require(plan_id_check(scan->task, scan->table, plan_id_new(scan, request)));
}

static bool read_scan(Task *task, Span input)
{
    const Metadata *table = the_table(task);
    Node request = node_root(task, json_parse(task, span_of(fuzz_line(task, &input)), "It"), "");
    Scan *scan = task_ok(task) ? scan_parse(&request, table, (IdList){0}) : NULL;
    const ScanSpec *spec = scan ? scan_spec(scan, 0) : NULL;
    Row row = {0};
    if (!spec || !read_row(task, input, scan, spec->type.spec, &row))
        return false;

    if (passes(scan->filter, &row)) {
        require(filter_may_match(scan->filter, measure_value, row.columns));
        require(filter_may_match(spec->filter, measure_value, row.partition));
    }
    Buffer out = buffer_new(&task->arena);
    for (size_t i = 0; i < spec->type.spec->count; i++)
        datum_append_json(task, &out, spec->type.types[i], &row.partition[i]);
    require_tickets(scan, &request, &row);
    return true;
}

static bool read_ticket(Task *task, Span input)
{
    PlanOrder order;
    return plan_task_redeem(task, the_table(task), fuzz_line(task, &input), &order);
}

TARGET("expressions", {"scan", read_scan}, {"plan task", read_ticket})
