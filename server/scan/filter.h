/* A scan's filter, bound to columns or to the fields of a partition, and without any `not`. It only
 * ever says that rows may match: whatever it cannot judge counts as true. */
#pragma once

#include "scan/extent.h"

typedef enum {
    OP_FALSE,
    OP_TRUE,
    OP_AND,
    OP_OR,
    OP_IS_NULL,
    OP_NOT_NULL,
    OP_IS_NAN,
    OP_NOT_NAN,
    OP_LT,
    OP_LT_EQ,
    OP_GT,
    OP_GT_EQ,
    OP_IN, /* also equality */
    OP_NOT_IN,
    OP_STARTS_WITH,
    OP_NOT_STARTS_WITH,
} Operator;

typedef struct {
    int id; /* of a column; or a position in the partition */
    TypeKind type;
    Transform transform; /* that is applied before the test; mostly the identity */
} Term;

typedef struct Filter {
    Operator op;
    const struct Filter *left, *right;
    Term term;
    const Datum *values; /* in ascending order */
    size_t value_count;
} Filter;

extern const Filter filter_true, filter_false;

/* These fold constants. Without memory they fail the task, and give filter_true. */
const Filter *filter_and(Task *task, const Filter *left, const Filter *right);
const Filter *filter_or(Task *task, const Filter *left, const Filter *right);
const Filter *filter_with_term(Task *task, const Filter *test, Term term);

/* It reorders `values`, and keeps a copy. */
const Filter *filter_test(Task *task, Operator op, Term term, Datum *values, size_t count);

/* Gives the extent of the term's column or field, before any transform. */
typedef Extent (*Measure)(const Term *term, const void *rows);

bool filter_may_match(const Filter *filter, Measure measure, const void *rows);
