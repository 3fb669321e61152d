#include "scan/projection.h"

/* One test, on its way through one partition field. */
typedef struct {
    Task *task;
    const Filter *test;
    const Transform *transform;
    TypeKind source;
    Term field;
} Projection;

static const Filter *test_field(const Projection *projection, Operator op, Datum value)
{
    return filter_test(projection->task, op, projection->field, &value, 1);
}

static Datum apply(const Projection *projection, Datum value)
{
    return transform_apply(projection->transform, projection->source, value);
}

/* Iceberg before 0.11 put a time before 1970 into the period after its own. */
static bool may_be_one_late(const Projection *projection, const Datum *result)
{
    TransformKind kind = projection->transform->kind;
    bool counts_periods = kind >= TRANSFORM_YEAR && kind <= TRANSFORM_HOUR &&
                          !(kind == TRANSFORM_DAY && projection->source == TYPE_DATE);
    return counts_periods && result->integer < 0;
}

static const Filter *project_set(const Projection *projection)
{
    const Filter *test = projection->test;
    Task scratch;
    task_begin_inner(&scratch, projection->task);
    Datum *results = task_alloc(&scratch, 2 * test->value_count, sizeof *results);
    size_t count = 0;
    for (size_t i = 0; results && i < test->value_count; i++) {
        Datum result = apply(projection, test->values[i]);
        results[count++] = transform_wrap(projection->transform, projection->source, result);
        if (may_be_one_late(projection, &result))
            results[count++] = datum_integer(result.integer + 1);
    }
    const Filter *set = filter_test(projection->task, OP_IN, projection->field, results, count);
    return task_end_inner(&scratch) ? set : &filter_true;
}

/* The partition of the type's lowest values, if it has wrapped around to the top. */
static const Filter *wrapped_partition(const Projection *projection)
{
    if (projection->source != TYPE_INT && projection->source != TYPE_LONG)
        return &filter_false;
    Datum lowest = datum_integer(projection->source == TYPE_INT ? INT32_MIN : INT64_MIN);
    Datum written =
        transform_wrap(projection->transform, projection->source, apply(projection, lowest));
    return written.integer > 0 ? test_field(projection, OP_IN, written) : &filter_false;
}

static const Filter *project_upper_limit(const Projection *projection)
{
    Datum highest = projection->test->values[0];
    if (projection->test->op == OP_LT && highest.kind == DATUM_INTEGER)
        highest.integer--;
    Datum result = apply(projection, highest);
    if (may_be_one_late(projection, &result))
        result.integer++;
    return filter_or(projection->task, test_field(projection, OP_LT_EQ, result),
                     wrapped_partition(projection));
}

static const Filter *project_lower_limit(const Projection *projection)
{
    Datum lowest = projection->test->values[0];
    if (projection->test->op == OP_GT && lowest.kind == DATUM_INTEGER)
        lowest.integer++;
    return test_field(projection, OP_GT_EQ, apply(projection, lowest));
}

static const Filter *project_prefix(const Projection *projection)
{
    Datum prefix = projection->test->values[0];
    Datum kept = apply(projection, prefix);
    if (projection->test->op == OP_NOT_STARTS_WITH && kept.bytes.size < prefix.bytes.size)
        return &filter_true;
    return test_field(projection, projection->test->op, kept);
}

static const Filter *project_through_transform(const Projection *projection)
{
    Operator op = projection->test->op;
    if (op == OP_IS_NULL || op == OP_NOT_NULL)
        return filter_test(projection->task, op, projection->field, NULL, 0);
    if (op == OP_IN)
        return project_set(projection);
    if (projection->transform->kind == TRANSFORM_BUCKET)
        return &filter_true;
    if (op == OP_LT || op == OP_LT_EQ)
        return project_upper_limit(projection);
    if (op == OP_GT || op == OP_GT_EQ)
        return project_lower_limit(projection);
    if (op == OP_STARTS_WITH || op == OP_NOT_STARTS_WITH)
        return project_prefix(projection);
    return &filter_true;
}

static const Filter *project_test(Task *task, const Filter *test, const Transform *transform,
                                  int position)
{
    Type source = {.kind = test->term.type};
    if (transform->source_id != test->term.id || transform->kind == TRANSFORM_VOID ||
        transform->kind == TRANSFORM_UNKNOWN || !transform_accepts(transform, &source))
        return &filter_true;

    Term field = {.id = position, .type = transform_result_type(transform, &source)->kind};
    const Transform *asked = &test->term.transform;
    if (asked->kind == transform->kind && asked->width == transform->width)
        return filter_with_term(task, test, field);
    if (asked->kind != TRANSFORM_IDENTITY)
        return &filter_true;
    return project_through_transform(&(Projection){task, test, transform, source.kind, field});
}

const Filter *filter_project(Task *task, const Filter *filter, const PartitionSpec *spec)
{
    if (filter->op == OP_TRUE || filter->op == OP_FALSE)
        return filter;
    if (filter->op == OP_AND || filter->op == OP_OR) {
        const Filter *left = filter_project(task, filter->left, spec);
        const Filter *right = filter_project(task, filter->right, spec);
        return filter->op == OP_AND ? filter_and(task, left, right) : filter_or(task, left, right);
    }

    const Filter *all = &filter_true;
    for (size_t i = 0; i < spec->count; i++)
        all = filter_and(task, all, project_test(task, filter, &spec->fields[i].transform, (int)i));
    return all;
}
