#include "scan/filter.h"

#include <stdlib.h>

const Filter filter_true = {.op = OP_TRUE};
const Filter filter_false = {.op = OP_FALSE};

static const Filter *keep(Task *task, Filter filter)
{
    Filter *kept = task_alloc(task, 1, sizeof *kept);
    if (!kept)
        return &filter_true;
    *kept = filter;
    return kept;
}

const Filter *filter_and(Task *task, const Filter *left, const Filter *right)
{
    if (left->op == OP_FALSE || right->op == OP_TRUE)
        return left;
    if (left->op == OP_TRUE || right->op == OP_FALSE)
        return right;
    return keep(task, (Filter){.op = OP_AND, .left = left, .right = right});
}

const Filter *filter_or(Task *task, const Filter *left, const Filter *right)
{
    if (left->op == OP_TRUE || right->op == OP_FALSE)
        return left;
    if (left->op == OP_FALSE || right->op == OP_TRUE)
        return right;
    return keep(task, (Filter){.op = OP_OR, .left = left, .right = right});
}

static int compare_values(const void *a, const void *b)
{
    return datum_compare(a, b);
}

/* Returns how many are left. */
static size_t sort_as_set(Datum *values, size_t count)
{
    qsort(values, count, sizeof *values, compare_values);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (kept == 0 || datum_compare(&values[kept - 1], &values[i]) != 0)
            values[kept++] = values[i];
    }
    return kept;
}

const Filter *filter_test(Task *task, Operator op, Term term, Datum *values, size_t count)
{
    if (count == 0 && (op == OP_IN || op == OP_NOT_IN))
        return op == OP_IN ? &filter_false : &filter_true;
    if (count == 0)
        return keep(task, (Filter){.op = op, .term = term});
    count = sort_as_set(values, count);
    Datum *set = task_alloc(task, count, sizeof *set);
    if (!set)
        return &filter_true;
    memcpy(set, values, count * sizeof *set);
    return keep(task, (Filter){.op = op, .term = term, .values = set, .value_count = count});
}

const Filter *filter_with_term(Task *task, const Filter *test, Term term)
{
    Filter same = *test;
    same.term = term;
    return keep(task, same);
}

static bool has_value_within(const Filter *test, const Extent *extent)
{
    size_t first = 0;
    for (size_t end = test->value_count; first < end;) {
        size_t middle = first + (end - first) / 2;
        if (extent_starts_after(extent, &test->values[middle]))
            first = middle + 1;
        else
            end = middle;
    }
    return first < test->value_count && !extent_ends_before(extent, &test->values[first]);
}

static bool is_bound(const Datum *bound, const Datum *value)
{
    return bound->kind != DATUM_NONE && datum_compare(bound, value) == 0;
}

static bool has_only_listed_value(const Filter *test, const Extent *extent)
{
    return is_bound(&extent->lower, &extent->upper) && !extent->upper_is_prefix &&
           has_value_within(test, extent);
}

/* The bounds, cut to the length of the prefix. */
static Extent cut_to(Extent extent, const Datum *prefix)
{
    if (extent.lower.kind == DATUM_BYTES)
        extent.lower.bytes = bytes_truncate(TYPE_BINARY, extent.lower.bytes, prefix->bytes.size);
    if (extent.upper.kind == DATUM_BYTES)
        extent.upper.bytes = bytes_truncate(TYPE_BINARY, extent.upper.bytes, prefix->bytes.size);
    return extent;
}

/* Whether any value but null and NaN may pass. */
static bool others_may_pass(const Filter *test, const Extent *extent)
{
    const Datum *value = test->values;
    Extent cut;
    switch (test->op) {
    case OP_LT:
        return !extent_starts_after(extent, value) && !is_bound(&extent->lower, value);
    case OP_LT_EQ:
        return !extent_starts_after(extent, value);
    case OP_GT:
        return !extent_ends_before(extent, value) && !is_bound(&extent->upper, value);
    case OP_GT_EQ:
        return !extent_ends_before(extent, value);
    case OP_IN:
        return has_value_within(test, extent);
    case OP_NOT_IN:
        return !has_only_listed_value(test, extent);
    case OP_STARTS_WITH:
        cut = cut_to(*extent, value);
        return has_value_within(test, &cut);
    case OP_NOT_STARTS_WITH:
        cut = cut_to(*extent, value);
        return !has_only_listed_value(test, &cut);
    default:
        return test->op == OP_NOT_NULL || test->op == OP_NOT_NAN;
    }
}

static bool null_or_nan_may_pass(Operator op, const Extent *extent)
{
    switch (op) {
    case OP_IS_NULL:
    case OP_NOT_NAN:
        return extent->may_be_null;
    case OP_NOT_NULL:
    case OP_IS_NAN:
        return extent->may_be_nan;
    case OP_LT:
    case OP_LT_EQ:
        return extent->is_below_all;
    case OP_GT:
    case OP_GT_EQ:
        return extent->is_above_all;
    case OP_NOT_IN:
    case OP_NOT_STARTS_WITH:
        return extent->may_be_null || extent->may_be_nan;
    default:
        return false;
    }
}

static bool test_may_match(const Filter *test, Measure measure, const void *rows)
{
    Extent extent = measure(&test->term, rows);
    if (test->term.transform.kind != TRANSFORM_IDENTITY)
        extent_transform(&extent, &test->term.transform, test->term.type);
    return null_or_nan_may_pass(test->op, &extent) ||
           (extent.may_be_other && others_may_pass(test, &extent));
}

bool filter_may_match(const Filter *filter, Measure measure, const void *rows)
{
    switch (filter->op) {
    case OP_FALSE:
    case OP_TRUE:
        return filter->op == OP_TRUE;
    case OP_AND:
        return filter_may_match(filter->left, measure, rows) &&
               filter_may_match(filter->right, measure, rows);
    case OP_OR:
        return filter_may_match(filter->left, measure, rows) ||
               filter_may_match(filter->right, measure, rows);
    default:
        return test_may_match(filter, measure, rows);
    }
}
