#include "iceberg/datum_json.h"
#include "iceberg/transform_value.h"
#include "unit.h"

static Type type_named(const char *name)
{
    Type type;
    Node node = parsed(task_format(task, "'%s'", name));
    assert_ok(primitive_parse(&node, &type));
    return type;
}

static bool try_parse(const char *type_name, const char *json, Datum *datum)
{
    Type type = type_named(type_name);
    Node node = parsed(json);
    return datum_parse(&node, &type, datum);
}

static Datum constant(const char *type_name, const char *json)
{
    Datum datum;
    assert_ok(try_parse(type_name, json, &datum));
    return datum;
}

static const char *as_json(const Type *type, Datum datum)
{
    Buffer out = buffer_new(&task->arena);
    datum_append_json(task, &out, type, &datum);
    return buffer_text(&out);
}

/* Appendix B of the table specification. */
START_TEST(hashes_are_the_specification_s)
{
    static const struct {
        const char *type, *value;
        int32_t hash;
    } cases[] = {
        {"int", "34", 2017239379},
        {"long", "34", 2017239379},
        {"decimal(9,2)", "'14.20'", -500754589},
        {"date", "'2017-11-16'", -653330422},
        {"time", "'22:31:08'", -662762989},
        {"timestamp", "'2017-11-16T22:31:08'", -2047944441},
        {"timestamp", "'2017-11-16T22:31:08.000001'", -1207196810},
        {"timestamptz", "'2017-11-16T14:31:08-08:00'", -2047944441},
        {"timestamptz", "'2017-11-16T14:31:08.000001-08:00'", -1207196810},
        {"timestamp_ns", "'2017-11-16T22:31:08'", -2047944441},
        {"timestamp_ns", "'2017-11-16T22:31:08.000001001'", -1207196810},
        {"timestamptz_ns", "'2017-11-16T14:31:08-08:00'", -2047944441},
        {"timestamptz_ns", "'2017-11-16T14:31:08.000001001-08:00'", -1207196810},
        {"string", "'iceberg'", 1210000089},
        {"uuid", "'f79c3e09-677c-4bbd-a479-3f349cb785e7'", 1488055340},
        {"fixed[4]", "'00010203'", -188683207},
        {"binary", "'00010203'", -188683207},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Datum value = constant(cases[i].type, cases[i].value);
        ck_assert_int_eq(transform_hash(type_named(cases[i].type).kind, &value), cases[i].hash);
    }
}

START_TEST(a_decimal_is_hashed_in_its_fewest_bytes)
{
    static const char *const cases[][2] = {
        {"0", "'00'"},  {"127", "'7F'"},    {"128", "'0080'"},    {"-128", "'80'"},
        {"-1", "'FF'"}, {"-129", "'FF7F'"}, {"65536", "'010000'"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Datum digits = constant("decimal(9,0)", cases[i][0]);
        Datum bytes = constant("binary", cases[i][1]);
        ck_assert_int_eq(transform_hash(TYPE_DECIMAL, &digits),
                         transform_hash(TYPE_BINARY, &bytes));
        Datum read = datum_from_bound(TYPE_DECIMAL, bytes.bytes);
        ck_assert_int_eq(datum_compare(&read, &digits), 0);
    }
}

START_TEST(transforms_round_down)
{
    static const char *const cases[][4] = {
        {"truncate[10]", "int", "-1", "-10"},
        {"truncate[10]", "long", "19", "10"},
        {"truncate[10]", "int", "-2147483648", "2147483646"},
        {"truncate[50]", "decimal(9,2)", "'10.65'", "'10.50'"},
        {"truncate[2]", "string", "'a\u00e9\u00e9'", "'a\u00e9'"},
        {"truncate[3]", "binary", "'0180808080'", "'018080'"},
        {"bucket[16]", "int", "34", "3"},
        {"year", "date", "'1969-12-31'", "-1"},
        {"month", "timestamp", "'1969-11-30T23:59:59.999999'", "-2"},
        {"month", "timestamptz_ns", "'2017-12-01T00:00:00Z'", "575"},
        {"day", "timestamp_ns", "'1969-12-31T23:59:59.999999999'", "'1969-12-31'"},
        {"hour", "timestamp", "'1969-12-31T23:00:00'", "-1"},
        {"void", "int", "1", "null"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Transform transform;
        Node name = parsed("{}");
        assert_ok(transform_parse_name(&name, cases[i][0], &transform));
        Type source = type_named(cases[i][1]);
        Datum result = transform_apply(&transform, source.kind, constant(cases[i][1], cases[i][2]));
        ck_assert_str_eq(as_json(transform_result_type(&transform, &source),
                                 transform_wrap(&transform, source.kind, result)),
                         quoted(cases[i][3]));
    }
}

/* Null stands for a constant that the type cannot hold. */
START_TEST(constants_are_read_as_clients_write_them)
{
    static const char *const cases[][3] = {
        {"boolean", "true", "true"},
        {"boolean", "'FALSE'", "false"},
        {"int", "'-12'", "-12"},
        {"int", "5.0", "5"},
        {"int", "5.5", "null"},
        {"long", "9007199254740993.0", "null"},
        {"decimal(20,2)", "12345678901234.567", "null"},
        {"float", "0.1", "0.10000000149011612"},
        {"float", "1e39", "null"},
        {"double", "3", "3.0"},
        {"double", "'-Infinity'", "-1e999"},
        {"decimal(9,2)", "'14.2'", "'14.20'"},
        {"decimal(9,2)", "'-.050'", "'-0.05'"},
        {"decimal(9,2)", "'2E+3'", "'2000.00'"},
        {"decimal(9,2)", "0.1", "'0.10'"},
        {"decimal(9,2)", "7", "'7.00'"},
        {"decimal(9,2)", "'0E999999999'", "'0.00'"},
        {"decimal(9,2)", "'0.005'", "null"},
        {"decimal(38,0)", "'1E38'", "null"},
        {"decimal(38,38)", "'-0.99999999999999999999999999999999999999'",
         "'-0.99999999999999999999999999999999999999'"},
        {"decimal(2,50)", "'12E-50'", "'12E-50'"},
        {"date", "17486", "'2017-11-16'"},
        {"date", "'-0001-02-28'", "'-0001-02-28'"},
        {"date", "'+10000-01-01'", "'+10000-01-01'"},
        {"date", "'2017-11-16T01:00'", "null"},
        {"time", "'22:31'", "'22:31:00.000000'"},
        {"timestamp", "-1", "'1969-12-31T23:59:59.999999'"},
        {"timestamp", "'2017-11-16'", "'2017-11-16T00:00:00.000000'"},
        {"timestamp", "'2017-11-16T00:00:00.0000001'", "null"},
        {"timestamptz", "'2017-11-16 01:00:00.5+02:00'", "'2017-11-15T23:00:00.500000+00:00'"},
        {"timestamptz_ns", "'2017-11-16T01:00:00'", "'2017-11-16T01:00:00.000000000+00:00'"},
        {"string", "'a\\u0000b'", "'a\\u0000b'"},
        {"uuid", "'F79C3E09677C4BBDA4793F349CB785E7'", "'f79c3e09-677c-4bbd-a479-3f349cb785e7'"},
        {"binary", "'00ff'", "'00FF'"},
        {"geometry", "'POINT (1 2)'", "null"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Type type = type_named(cases[i][0]);
        ck_assert_str_eq(as_json(&type, constant(cases[i][0], cases[i][1])), quoted(cases[i][2]));
    }
}

START_TEST(a_constant_of_another_kind_is_refused)
{
    static const char *const cases[][2] = {
        {"boolean", "1"},    {"int", "'one'"},     {"int", "''"},         {"long", "true"},
        {"long", "[1]"},     {"double", "'NaN'"},  {"double", "'1x'"},    {"date", "'2017-02-29'"},
        {"time", "'24:00'"}, {"timestamp", "1.5"}, {"string", "1"},       {"uuid", "'00'"},
        {"binary", "'0'"},   {"binary", "10"},     {"int", "'1\\u0000'"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Datum datum;
        assert_fails(try_parse(cases[i][0], cases[i][1], &datum), ERR_BAD_REQUEST,
                     "is not a constant of the type");
    }
}

START_TEST(a_bound_from_before_a_promotion_is_read_by_its_length)
{
    static const char *const cases[][3] = {
        {"long", "'FFFFFFFF'", "-1"},
        {"double", "'0000C03F'", "1.5"},
        {"timestamp", "'01000000'", "'1970-01-02T00:00:00.000000'"},
        {"timestamp_ns", "'FFFFFFFF'", "'1969-12-31T00:00:00.000000000'"},
        {"long", "'FFFF'", "null"},
        {"uuid", "'FFFF'", "null"},
        {"double", "'0000C07F'", "'NaN'"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Type type = type_named(cases[i][0]);
        Datum bound = datum_from_bound(type.kind, constant("binary", cases[i][1]).bytes);
        ck_assert_str_eq(as_json(&type, bound), quoted(cases[i][2]));
    }
}

SUITE("datum", hashes_are_the_specification_s, a_decimal_is_hashed_in_its_fewest_bytes,
      transforms_round_down, constants_are_read_as_clients_write_them,
      a_constant_of_another_kind_is_refused, a_bound_from_before_a_promotion_is_read_by_its_length)
