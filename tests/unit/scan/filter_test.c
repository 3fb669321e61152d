#include "iceberg/datum_json.h"
#include "scan/column_stats.h"
#include "scan/filter_parse.h"
#include "scan/projection.h"
#include "unit.h"

static const char schema_text[] =
    "{'type':'struct','fields':["
    "{'id':1,'name':'n','type':'int','required':false},"
    "{'id':2,'name':'x','type':'double','required':false},"
    "{'id':3,'name':'s','type':'string','required':false},"
    "{'id':4,'name':'t','type':'timestamp','required':false},"
    "{'id':5,'name':'u','type':'uuid','required':false},"
    "{'id':6,'name':'\u00c9t\u00e9','type':'timestamp_ns','required':true},"
    "{'id':7,'name':'f','type':'float','required':false},"
    "{'id':8,'name':'F','type':'unknown','required':false},"
    "{'id':9,'name':'tags','required':false,"
    " 'type':{'type':'list','element-id':10,'element':'int','element-required':true}}]}";

static const Schema *the_schema(void)
{
    Node node = parsed(schema_text);
    return schema_parse(&node, 10);
}

static const Filter *try_bind(const char *text, bool ignores_case)
{
    Node node = parsed(text);
    const Filter *filter =
        filter_parse(&(Binder){.schema = the_schema(), .ignores_case = ignores_case}, &node);
    return task_ok(task) ? filter : NULL;
}

static const Filter *bound(const char *text)
{
    const Filter *filter = try_bind(text, false);
    assert_ok(filter);
    return filter;
}

static const char *test_of(const char *type, const char *column, const char *value)
{
    const char *member = !value ? "unused" : *value == '[' ? "values" : "value";
    return task_format(task, "{'type':'%s','term':'%s','%s':%s}", type, column, member,
                       value ? value : "0");
}

static Datum constant(const Type *type, const char *json)
{
    Datum datum = {0};
    Node node = parsed(json);
    if (node.json)
        assert_ok(datum_parse(&node, type, &datum));
    return datum;
}

static Extent given_extent(const Term *term, const void *extent)
{
    (void)term;
    return *(const Extent *)extent;
}

static Extent between(const char *column, const char *lower, const char *upper)
{
    const Type *type = &schema_field_named(the_schema(), column)->type;
    return (Extent){
        .may_be_other = true, .lower = constant(type, lower), .upper = constant(type, upper)};
}

static bool keeps(const char *filter, Extent extent)
{
    return filter_may_match(bound(filter), given_extent, &extent);
}

START_TEST(bounds_rule_out_only_what_lies_beyond_them)
{
    static const struct {
        const char *type, *column, *value, *lower, *upper;
        bool is_kept;
    } cases[] = {
        {"lt", "n", "5", "5", "9", false},
        {"lt-eq", "n", "5", "5", "9", true},
        {"gt", "n", "9", "5", "9", false},
        {"gt-eq", "n", "9", "5", "9", true},
        {"gt", "n", "9", "5", "null", true},
        {"lt", "n", "5.5", "6", "9", true},
        {"in", "n", "[10,4,1]", "5", "9", false},
        {"in", "n", "[10,7,1]", "5", "9", true},
        {"in", "n", "[]", "5", "9", false},
        {"not-eq", "n", "5", "5", "5", false},
        {"not-in", "n", "[5,6]", "5", "6", true},
        {"eq", "x", "0.0", "-0.0", "-0.0", true},
        {"lt", "x", "0.0", "-0.0", "1", true},
        {"lt-eq", "x", "-0.0", "0.0", "1", true},
        {"gt-eq", "x", "0.0", "-1", "-0.0", true},
        {"eq", "f", "0.1", "0.1", "0.1", true},
        {"starts-with", "s", "'ab'", "'aa'", "'abc'", true},
        {"starts-with", "s", "'abc'", "'a'", "'ab'", false},
        {"starts-with", "s", "'ab'", "'ac'", "'b'", false},
        {"not-starts-with", "s", "'ab'", "'aba'", "'abz'", false},
        {"not-starts-with", "s", "'ab'", "'a'", "'abz'", true},
        {"eq", "\u00c9t\u00e9", "7", "7000", "7000", true},
        {"eq", "\u00c9t\u00e9", "7", "7", "7", true},
        {"eq", "\u00c9t\u00e9", "7", "8", "6999", false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *filter = test_of(cases[i].type, cases[i].column, cases[i].value);
        Extent extent = between(cases[i].column, cases[i].lower, cases[i].upper);
        ck_assert_msg(keeps(filter, extent) == cases[i].is_kept, "case %zu, %s", i, filter);
    }
}

static Extent of_uuids(const char *lower, const char *upper)
{
    Extent given = between("u", lower, upper);
    Extent extent = {.may_be_other = true};
    extent_set_bounds(&extent, TYPE_UUID, given.lower.bytes, given.upper.bytes);
    return extent;
}

#define UUID(high, low) "'" high "00000000000000" low "00000000000000'"

START_TEST(the_bounds_of_a_uuid_may_be_in_either_order)
{
    const char *filter = test_of("eq", "u", UUID("10", "01"));
    ck_assert(keeps(filter, of_uuids(UUID("F0", "00"), UUID("20", "00"))));
    ck_assert(keeps(filter, of_uuids(UUID("10", "80"), UUID("20", "00"))));
    ck_assert(
        keeps(test_of("eq", "u", UUID("20", "80")), of_uuids(UUID("10", "00"), UUID("20", "01"))));
    ck_assert(!keeps(filter, of_uuids(UUID("11", "00"), UUID("20", "00"))));
    ck_assert(!keeps(filter, of_uuids(UUID("10", "02"), UUID("10", "02"))));
}

static Extent counted(int64_t values, int64_t nulls, int64_t nans)
{
    return stats_extent(&(ColumnStats){.counts = {NOT_GIVEN, values, nulls, nans}}, TYPE_DOUBLE, 4);
}

START_TEST(counts_rule_out_null_and_nan)
{
    ck_assert(!keeps(test_of("is-null", "x", NULL), counted(4, 0, 0)));
    ck_assert(keeps(test_of("is-null", "x", NULL), counted(3, 0, 0)));
    ck_assert(keeps(test_of("is-null", "x", NULL), counted(4, NOT_GIVEN, 0)));
    ck_assert(!keeps(test_of("not-null", "x", NULL), counted(4, 4, NOT_GIVEN)));
    ck_assert(!keeps(test_of("is-nan", "x", NULL), counted(4, 0, 0)));
    ck_assert(!keeps(test_of("not-nan", "x", NULL), counted(4, 0, 4)));
    ck_assert(!keeps(test_of("gt", "x", "1"), counted(4, 0, 4)));
    ck_assert(keeps(test_of("not-eq", "x", "1"), counted(4, 4, 0)));
}

START_TEST(a_negated_comparison_keeps_null_only_in_the_newer_form)
{
    const char *newer =
        "{'type':'not','child':{'type':'lt','left':{'type':'reference','id':2},'right':1}}";
    const char *older = "{'type':'not','child':{'type':'lt','term':'x','value':1}}";
    ck_assert(keeps(newer, counted(4, 4, 0)) && keeps(newer, counted(4, 0, 4)));
    ck_assert(!keeps(older, counted(4, 4, 0)));
    ck_assert(!keeps(newer, between("x", "-1", "0")));
}

#define N "{'type':'reference','name':'n'}"
#define CALL(catalog, name, arguments)                                                \
    "{'type':'apply','function':{'catalog':'" catalog "','identifier':['" name "']}," \
    "'arguments':[" arguments "]}"

START_TEST(the_newer_form_is_understood_as_far_as_it_can_be_judged)
{
    static const struct {
        const char *filter;
        bool is_kept;
    } cases[] = {
        {"{'type':'lt','left':19,'right':" N "}", false},
        {"{'type':'lt','left':18,'right':" N "}", true},
        {"{'type':'eq','left':" N ",'right':{'type':'literal','value':1,'data-type':'long'}}",
         false},
        {"{'type':'eq','left':" N ",'right':{'type':'literal','value':1,'data-type':'date'}}",
         true},
        {"{'type':'in','child':" N ",'values':{'type':'literals','values':[1],'data-type':'int'}}",
         false},
        {"{'type':'is-null','child':" N "}", false},
        {"{'type':'gt','left':" CALL("iceberg_functions", "truncate", "10," N) ",'right':10}",
         false},
        {"{'type':'gt','left':" CALL("mine", "truncate", "10," N) ",'right':10}", true},
        {"{'type':'not','child':{'type':'eq','left':" N ",'right':" N "}}", true},
        {"{'type':'eq','left':1,'right':2}", true},
        {"{'type':'not','child':{'type':'or','left':false,'right':{'type':'true'}}}", false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        ck_assert_msg(keeps(cases[i].filter, between("n", "15", "19")) == cases[i].is_kept, "%s",
                      cases[i].filter);
}

static bool keeps_partition(const char *filter, const char *transform, const char *value)
{
    const Filter *on_rows = bound(filter);
    const Field *column = schema_field(the_schema(), on_rows->term.id);
    Node node = parsed(task_format(
        task, "{'fields':[{'name':'p','source-id':%d,'transform':'%s'}]}", column->id, transform));
    const PartitionSpec *spec = partition_spec_parse(&node);
    Datum datum = constant(transform_result_type(&spec->fields->transform, &column->type), value);
    Extent extent = extent_of_partition_value(&datum);
    return filter_may_match(filter_project(task, on_rows, spec), given_extent, &extent);
}

START_TEST(a_projection_keeps_each_partition_that_may_have_a_row)
{
    static const struct {
        const char *type, *column, *value, *transform, *partition;
        bool is_kept;
    } cases[] = {
        {"eq", "n", "34", "bucket[16]", "3", true},
        {"eq", "n", "34", "bucket[16]", "4", false},
        {"not-eq", "n", "34", "bucket[16]", "3", true},
        {"lt", "n", "10", "truncate[10]", "10", false},
        {"gt", "n", "9", "truncate[10]", "0", false},
        {"gt", "n", "8", "truncate[10]", "0", true},
        {"lt", "n", "0", "truncate[10]", "2147483646", true},
        {"eq", "n", "-2147483647", "truncate[10]", "2147483646", true},
        {"eq", "n", "1", "void", "null", true},
        {"not-null", "n", NULL, "bucket[2]", "null", false},
        {"lt", "t", "'1970-01-02'", "day", "1", false},
        {"eq", "t", "'1969-12-30'", "day", "-1", true},
        {"eq", "t", "'1969-12-30'", "day", "-3", false},
        {"lt", "s", "'ab'", "truncate[2]", "'ab'", true},
        {"starts-with", "s", "'abc'", "truncate[2]", "'ab'", true},
        {"starts-with", "s", "'b'", "truncate[2]", "'ab'", false},
        {"not-starts-with", "s", "'abc'", "truncate[2]", "'ab'", true},
        {"not-starts-with", "s", "'ab'", "truncate[2]", "'ab'", false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *filter = test_of(cases[i].type, cases[i].column, cases[i].value);
        ck_assert_msg(keeps_partition(filter, cases[i].transform, cases[i].partition) ==
                          cases[i].is_kept,
                      "case %zu, %s", i, filter);
    }
}

START_TEST(letter_case_can_be_ignored_beyond_ascii)
{
    const char *filter = test_of("eq", "\u00e9T\u00c9", "'2026-01-01'");
    ck_assert_int_eq(try_bind(filter, true)->term.id, 6);
    assert_fails(try_bind(filter, false), ERR_BAD_REQUEST, "has no column");
    assert_fails(try_bind(test_of("is-null", "f", NULL), true), ERR_BAD_REQUEST, "several columns");
}

START_TEST(a_filter_that_makes_no_sense_is_refused)
{
    static const char *const cases[][2] = {
        {"{'type':'like'}", "'like' is not a type of predicate"},
        {"{'type':'and','left':true}", "right: is missing"},
        {"{'type':'eq','term':'n','value':null}", "value: is required"},
        {"{'type':'in','term':'n','values':[null]}", "values[0]: a constant is required"},
        {"{'type':'eq','term':'n','value':{'type':'bogus','value':1}}", "must be a constant"},
        {"{'type':'is-nan','term':'n'}", "is-nan cannot test 'n', of the type int"},
        {"{'type':'starts-with','term':'n','value':1}", "starts-with cannot test"},
        {"{'type':'eq','term':'tags','value':1}", "eq cannot test 'tags'"},
        {"{'type':'eq','term':'tags.element','value':1}", "inside a list or a map"},
        {"{'type':'is-null','child':{'type':'reference','id':99}}", "has no field 99"},
        {"{'type':'is-null','term':{'type':'transform','transform':'day','term':'n'}}",
         "day cannot be applied to 'n'"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_fails(try_bind(cases[i][0], false), ERR_BAD_REQUEST, cases[i][1]);
}

SUITE("filter", bounds_rule_out_only_what_lies_beyond_them,
      the_bounds_of_a_uuid_may_be_in_either_order, counts_rule_out_null_and_nan,
      a_negated_comparison_keeps_null_only_in_the_newer_form,
      the_newer_form_is_understood_as_far_as_it_can_be_judged,
      a_projection_keeps_each_partition_that_may_have_a_row,
      letter_case_can_be_ignored_beyond_ascii, a_filter_that_makes_no_sense_is_refused)
