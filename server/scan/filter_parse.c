#include "scan/filter_parse.h"

#include <strings.h>

#include "iceberg/datum_json.h"

typedef enum {
    TAKES_NOTHING,
    TAKES_CONSTANT,
    TAKES_SET
} Takes;

typedef struct {
    const char *name;
    Takes takes;
    Operator op;
    Operator negated;
    Operator mirrored; /* with the constant on the left; OP_TRUE if that cannot be judged */
} TestKind;

/* clang-format off */
static const TestKind test_kinds[] = {
    {"is-null",         TAKES_NOTHING,  OP_IS_NULL,         OP_NOT_NULL,        OP_TRUE},
    {"not-null",        TAKES_NOTHING,  OP_NOT_NULL,        OP_IS_NULL,         OP_TRUE},
    {"is-nan",          TAKES_NOTHING,  OP_IS_NAN,          OP_NOT_NAN,         OP_TRUE},
    {"not-nan",         TAKES_NOTHING,  OP_NOT_NAN,         OP_IS_NAN,          OP_TRUE},
    {"lt",              TAKES_CONSTANT, OP_LT,              OP_GT_EQ,           OP_GT},
    {"lt-eq",           TAKES_CONSTANT, OP_LT_EQ,           OP_GT,              OP_GT_EQ},
    {"gt",              TAKES_CONSTANT, OP_GT,              OP_LT_EQ,           OP_LT},
    {"gt-eq",           TAKES_CONSTANT, OP_GT_EQ,           OP_LT,              OP_LT_EQ},
    {"eq",              TAKES_CONSTANT, OP_IN,              OP_NOT_IN,          OP_IN},
    {"not-eq",          TAKES_CONSTANT, OP_NOT_IN,          OP_IN,              OP_NOT_IN},
    {"starts-with",     TAKES_CONSTANT, OP_STARTS_WITH,     OP_NOT_STARTS_WITH, OP_TRUE},
    {"not-starts-with", TAKES_CONSTANT, OP_NOT_STARTS_WITH, OP_STARTS_WITH,     OP_TRUE},
    {"in",              TAKES_SET,      OP_IN,              OP_NOT_IN,          OP_TRUE},
    {"not-in",          TAKES_SET,      OP_NOT_IN,          OP_IN,              OP_TRUE},
};
/* clang-format on */

/* A test that is being read. */
typedef struct {
    Task *task;
    Operator op;
    Operand operand;
    Buffer values;
    bool has_misfit;     /* a constant that the type cannot hold, and which is left out */
    bool has_bare_nanos; /* an integer for a timestamp in nanoseconds */
} Test;

static const Filter *constant(bool value)
{
    return value ? &filter_true : &filter_false;
}

static bool orders(Operator op)
{
    return op >= OP_LT && op <= OP_GT_EQ;
}

static bool is_literal(const json_t *json)
{
    return !json_is_object(json) || text_equal(json_get_text(json, "type"), "literal");
}

/* The type to read a constant as: the column's, unless the constant names a wider one. NULL if it
 * names one that would need a cast. */
static const Type *type_of_constant(const Node *holder, const Type *column, Type *named)
{
    if (!json_is_object(holder->json) || !member_present(holder, "data-type"))
        return column;
    Node name = node_member(holder, "data-type");
    if (!primitive_parse(&name, named))
        return NULL;
    if (named->kind == column->kind || named->kind == TYPE_INT || named->kind == TYPE_LONG)
        return column;
    bool are_real =
        datum_kind_of(named->kind) == DATUM_REAL && datum_kind_of(column->kind) == DATUM_REAL;
    return are_real ? named : NULL;
}

/* `holder` is the object that may name the constant's type. */
static void add_constant(Test *test, const Node *holder, const Node *node)
{
    Type named;
    const Type *type = type_of_constant(holder, test->operand.type, &named);
    Datum value = {0};
    if (type && !datum_parse(node, type, &value))
        return;
    if (value.kind == DATUM_NONE)
        test->has_misfit = true;
    else
        buffer_append_item(&test->values, &value);
    test->has_bare_nanos |= json_is_integer(node->json) && type && type_has_nanos(type->kind);
}

static void add_literal(Test *test, const Node *node)
{
    if (!json_is_object(node->json)) {
        add_constant(test, node, node);
        return;
    }
    if (!is_literal(node->json))
        node_fail(node, "must be a constant");
    Node value = node_member(node, "value");
    add_constant(test, node, &value);
}

static void add_literals(Test *test, const Node *node)
{
    bool is_typed = json_is_object(node->json);
    Node array = is_typed ? node_member(node, "values") : *node;
    size_t count = node_length(&array);
    for (size_t i = 0; i < count && task_ok(test->task); i++) {
        Node item = node_item(&array, i);
        if (is_typed)
            add_constant(test, node, &item);
        else
            add_literal(test, &item);
    }
}

static const Filter *test_for(const Test *test, Operator op)
{
    return filter_test(test->task, op, test->operand.term, BUFFER_ITEMS(&test->values, Datum),
                       BUFFER_COUNT(&test->values, Datum));
}

static const Filter *test_for_kind(const Test *test, Operator op)
{
    return filter_test(test->task, op, test->operand.term, NULL, 0);
}

/* Java tells -0.0 from 0.0, and the specification does not. Rows match in either sense. */
static void widen_zeros(Test *test)
{
    size_t count = BUFFER_COUNT(&test->values, Datum);
    for (size_t i = 0; i < count; i++) {
        Datum *value = &BUFFER_ITEMS(&test->values, Datum)[i];
        if (value->kind != DATUM_REAL || value->real != 0)
            continue;
        Datum twin = datum_real(-value->real);
        if (test->op == OP_LT_EQ || test->op == OP_GT_EQ)
            value->real = test->op == OP_LT_EQ ? 0.0 : -0.0;
        else if (test->op == OP_IN)
            buffer_append_item(&test->values, &twin);
    }
}

static const Filter *finish_null_test(const Test *test)
{
    if (test->operand.type->kind == TYPE_UNKNOWN)
        return constant(test->op == OP_IS_NULL);
    if (!field_can_be_null(test->operand.column))
        return constant(test->op == OP_NOT_NULL);
    return type_is_primitive(test->operand.type) ? test_for_kind(test, test->op) : &filter_true;
}

/* Java writes both microseconds and nanoseconds so, and nothing tells which was meant. */
static const Filter *test_in_either_unit(Test *test)
{
    const Filter *in_nanos = test_for(test, test->op);
    for (size_t i = 0; i < BUFFER_COUNT(&test->values, Datum); i++) {
        Wide *value = &BUFFER_ITEMS(&test->values, Datum)[i].integer;
        if (*value >= INT64_MIN / 1000 && *value <= INT64_MAX / 1000)
            *value *= 1000;
    }
    return filter_or(test->task, in_nanos, test_for(test, test->op));
}

static const Filter *finish_test(Test *test)
{
    if (test->op == OP_IS_NULL || test->op == OP_NOT_NULL)
        return finish_null_test(test);
    if (test->has_misfit || !task_ok(test->task))
        return &filter_true;
    /* Java and the specification order UUIDs differently. */
    if (test->operand.type->kind == TYPE_UUID && orders(test->op))
        return &filter_true;
    widen_zeros(test);
    return test->has_bare_nanos ? test_in_either_unit(test) : test_for(test, test->op);
}

static bool check_type(const Node *node, const TestKind *kind, const Operand *operand)
{
    const Type *type = operand->type;
    bool suits = kind->takes == TAKES_NOTHING || !type_is_nested(type);
    if (kind->op == OP_IS_NAN || kind->op == OP_NOT_NAN)
        suits = datum_kind_of(type->kind) == DATUM_REAL;
    if (kind->op == OP_STARTS_WITH || kind->op == OP_NOT_STARTS_WITH)
        suits = datum_kind_of(type->kind) == DATUM_BYTES && type->kind != TYPE_UUID;
    return suits || node_fail(node, "%s cannot test '%.200s', of the type %s", kind->name,
                              operand->column->full_name, type->name);
}

static const TestKind *mirror(const TestKind *kind)
{
    for (const TestKind *other = test_kinds; other < test_kinds + COUNT_OF(test_kinds); other++) {
        if (other->op == kind->mirrored)
            return other;
    }
    return NULL;
}

/* In the newer form, `not (x < 1)` holds for null and NaN. Clients that write terms read it as
 * `x >= 1`. */
static const Filter *or_unordered(const Test *test, const Filter *filter)
{
    if (field_can_be_null(test->operand.column))
        filter = filter_or(test->task, filter, test_for_kind(test, OP_IS_NULL));
    if (datum_kind_of(test->operand.type->kind) == DATUM_REAL)
        filter = filter_or(test->task, filter, test_for_kind(test, OP_IS_NAN));
    return filter;
}

/* The two sides of a test. Returns its kind with the constants on the right, or NULL if there is
 * not one expression to hold against constants. */
static const TestKind *find_sides(const Node *node, const TestKind *kind, Node *left, Node *right)
{
    bool has_term = member_present(node, "term");
    bool compares = kind->takes == TAKES_CONSTANT;
    *left = node_member(node, has_term ? "term" : compares ? "left" : "child");
    *right = node_member(node, !compares ? "values" : has_term ? "value" : "right");
    if (!left->json || (kind->takes != TAKES_NOTHING && !right->json)) {
        node_fail(left->json ? right : left, "is required, and cannot be null");
        return NULL;
    }
    if (has_term || !is_literal(left->json))
        return has_term || !compares || is_literal(right->json) ? kind : NULL;
    if (!compares || is_literal(right->json))
        return NULL;

    Node literal = *left;
    *left = *right;
    *right = literal;
    return mirror(kind);
}

static const Filter *parse_test(Binder *binder, const Node *node, const TestKind *kind,
                                bool negated)
{
    Node left;
    Node right;
    Test test = {.task = node->task, .values = buffer_new(&node->task->arena)};
    kind = find_sides(node, kind, &left, &right);
    if (!kind || !operand_parse(binder, &left, &test.operand) || !test.operand.column ||
        !check_type(node, kind, &test.operand))
        return &filter_true;

    test.op = negated ? kind->negated : kind->op;
    if (kind->takes == TAKES_CONSTANT)
        add_literal(&test, &right);
    if (kind->takes == TAKES_SET)
        add_literals(&test, &right);
    const Filter *filter = finish_test(&test);
    bool is_null_safe = negated && orders(test.op) && !member_present(node, "term");
    return is_null_safe ? or_unordered(&test, filter) : filter;
}

static const Filter *parse(Binder *binder, const Node *node, bool negated);

static const Filter *parse_member(Binder *binder, const Node *node, const char *name, bool negated)
{
    Node member = node_member(node, name);
    return parse(binder, &member, negated);
}

static const Filter *parse(Binder *binder, const Node *node, bool negated)
{
    if (json_is_boolean(node->json))
        return constant(json_is_true(node->json) != negated);
    if (!task_ok(node->task) || !node_is_object(node))
        return &filter_true;

    const char *type = member_text(node, "type");
    bool value;
    if (text_to_bool(type, &value))
        return constant(value != negated);
    if (strcasecmp(type, "literal") == 0)
        return constant(member_bool(node, "value") != negated);
    if (strcasecmp(type, "not") == 0)
        return parse_member(binder, node, "child", !negated);
    if (strcasecmp(type, "and") == 0 || strcasecmp(type, "or") == 0) {
        const Filter *left = parse_member(binder, node, "left", negated);
        const Filter *right = parse_member(binder, node, "right", negated);
        bool needs_both = (strcasecmp(type, "and") == 0) != negated;
        return needs_both ? filter_and(node->task, left, right)
                          : filter_or(node->task, left, right);
    }
    for (size_t i = 0; i < COUNT_OF(test_kinds); i++) {
        if (strcasecmp(type, test_kinds[i].name) == 0)
            return parse_test(binder, node, &test_kinds[i], negated);
    }
    node_fail(node, "'%.100s' is not a type of predicate", type);
    return &filter_true;
}

const Filter *filter_parse(Binder *binder, const Node *node)
{
    return node->json ? parse(binder, node, false) : &filter_true;
}
