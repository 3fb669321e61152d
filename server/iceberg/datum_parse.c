#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <uuid.h>

#include "iceberg/datum_json.h"

/* No number, time or UUID is longer, so the matcher never labours. */
enum {
    LONGEST_CONSTANT = 200
};

#define DATE "([-+]?[0-9]{4,7})-([0-9]{2})-([0-9]{2})"
#define TIME "([01][0-9]|2[0-3]):([0-5][0-9])(:([0-5][0-9])(\\.([0-9]+))?)?"
#define ZONE "(Z|([-+])([0-9]{2}):?([0-9]{2}))"

/* Each of these returns whether the text is of its kind, and leaves `datum` alone if the value
 * does not fit. */

static int64_t number_or_0(const char *digits)
{
    return digits ? strtoll(digits, NULL, 10) : 0;
}

/* The digits times ten to the power of `shift`, unless that is not whole or is too large. */
static bool shift_digits(const char *digits, int64_t shift, Wide *value)
{
    int64_t length = (int64_t)strlen(digits);
    __int128 result = 0;
    for (int64_t i = 0; i < length || (i < length + shift && result != 0); i++) {
        int digit = i < length ? digits[i] - '0' : 0;
        if (i >= length + shift && digit != 0)
            return false;
        if (i < length + shift && (__builtin_mul_overflow(result, 10, &result) ||
                                   __builtin_add_overflow(result, digit, &result)))
            return false;
    }
    *value = result;
    return decimal_fits(result);
}

static bool parse_decimal(Task *task, const char *text, int scale, Datum *datum)
{
    static Pattern decimal = {.source = "^([-+]?)([0-9]*)(\\.([0-9]*))?(E([-+]?[0-9]{1,9}))?$"};
    const char *groups[6];
    if (!text_match(task, &decimal, text, groups, COUNT_OF(groups)))
        return false;
    const char *fraction = groups[3] ? groups[3] : "";
    const char *digits = task_format(task, "%s%s", groups[1], fraction);
    Wide value;
    if (shift_digits(digits, scale + number_or_0(groups[5]) - (int64_t)strlen(fraction), &value))
        *datum = datum_integer(*groups[0] == '-' ? -value : value);
    return *digits;
}

static bool parse_real(const char *text, TypeKind type, Datum *datum)
{
    char *rest;
    double value = strtod(text, &rest);
    if (type == TYPE_DOUBLE || isinf(value))
        *datum = datum_real(value);
    else if (fabs(value) <= FLT_MAX * (1 + (double)FLT_EPSILON / 4))
        *datum = datum_real((float)value);
    return rest > text && !*rest && !isnan(value);
}

/* `groups` are those of TIME, which need not have taken part. */
static void add_time(const char **groups, Wide seconds, int64_t units, Datum *datum)
{
    const char *digits = groups[5] ? groups[5] : "";
    int places = places_of_seconds(units);
    seconds += number_or_0(groups[0]) * 3600 + number_or_0(groups[1]) * 60 + number_or_0(groups[3]);
    Wide fraction;
    if (shift_digits(digits, places - (int64_t)strlen(digits), &fraction))
        *datum = datum_integer(seconds * units + fraction);
}

static bool parse_time(Task *task, const char *text, Datum *datum)
{
    static Pattern time = {.source = "^" TIME "$"};
    const char *groups[6];
    if (!text_match(task, &time, text, groups, COUNT_OF(groups)))
        return false;
    add_time(groups, 0, units_in_a_second(TYPE_TIME), datum);
    return true;
}

/* PyIceberg leaves the zone out, even for a timestamptz. */
static bool parse_moment(Task *task, const char *text, TypeKind type, Datum *datum)
{
    static Pattern moment = {.source = "^" DATE "([T ]" TIME ZONE "?)?$"};
    const char *groups[14];
    if (!text_match(task, &moment, text, groups, COUNT_OF(groups)))
        return false;

    /* timegm() rolls an impossible date over into another month. */
    int month = (int)number_or_0(groups[1]) - 1;
    struct tm date = {.tm_year = (int)number_or_0(groups[0]) - 1900,
                      .tm_mon = month,
                      .tm_mday = (int)number_or_0(groups[2])};
    Wide seconds = timegm(&date);
    int64_t offset = number_or_0(groups[12]) * 3600 + number_or_0(groups[13]) * 60;
    if (type != TYPE_DATE)
        add_time(groups + 4, text_equal(groups[11], "-") ? seconds + offset : seconds - offset,
                 units_in_a_second(type), datum);
    else if (!groups[3])
        *datum = datum_integer(seconds / SECONDS_IN_A_DAY);
    return date.tm_mon == month;
}

static bool parse_hex(Task *task, const char *text, Datum *datum)
{
    Span bytes;
    if (!hex_decode(task, text, &bytes))
        return false;
    *datum = datum_bytes(bytes);
    return true;
}

static bool parse_uuid(Task *task, const char *text, Datum *datum)
{
    uuid_t bytes;
    if (uuid_parse(text, bytes) != 0)
        return strlen(text) == 2 * sizeof bytes && parse_hex(task, text, datum);
    const char *copy = task_copy_text(task, (Span){(const char *)bytes, sizeof bytes});
    *datum = datum_bytes((Span){copy, sizeof bytes});
    return task_ok(task);
}

static bool parse_boolean(const char *text, Datum *datum)
{
    bool value = false;
    bool is_valid = text_to_bool(text, &value);
    *datum = datum_integer(value);
    return is_valid;
}

static bool parse_text(Task *task, const char *text, const Type *type, Datum *datum)
{
    if (type->kind == TYPE_FIXED || type->kind == TYPE_BINARY)
        return parse_hex(task, text, datum);
    if (strlen(text) > LONGEST_CONSTANT)
        return false;

    switch (type->kind) {
    case TYPE_BOOLEAN:
        return parse_boolean(text, datum);
    case TYPE_INT:
    case TYPE_LONG:
    case TYPE_DECIMAL:
        return parse_decimal(task, text, type->scale, datum);
    case TYPE_FLOAT:
    case TYPE_DOUBLE:
        return parse_real(text, type->kind, datum);
    case TYPE_TIME:
        return parse_time(task, text, datum);
    case TYPE_UUID:
        return parse_uuid(task, text, datum);
    default:
        return parse_moment(task, text, type->kind, datum);
    }
}

/* A JSON number has been through a double, which keeps only so many digits. */
static bool may_be_rounded(Task *task, double number)
{
    return fabs(number) >= 1e15 ||
           strtod(task_format(task, "%.*g", DBL_DIG, number), NULL) != number;
}

static bool parse_json(Task *task, const json_t *json, const Type *type, Datum *datum)
{
    const char *text = json_string_value(json);
    if (type->kind == TYPE_STRING) {
        *datum = datum_bytes((Span){text, json_string_length(json)});
        return text != NULL;
    }
    if (text)
        return json_whole_text(json) && parse_text(task, text, type, datum);

    if (json_is_integer(json) && type_is_count(type->kind)) {
        *datum = datum_integer(json_integer_value(json));
        return true;
    }
    if (datum_kind_of(type->kind) == DATUM_BYTES)
        return false;
    bool is_exact = type->kind == TYPE_LONG || type->kind == TYPE_DECIMAL;
    if (json_is_real(json) && is_exact && may_be_rounded(task, json_real_value(json)))
        return true;
    return parse_text(task,
                      json_is_real(json) ? real_as_text(task, json_real_value(json), false)
                                         : json_render_text(task, json),
                      type, datum);
}

bool datum_parse(const Node *node, const Type *type, Datum *datum)
{
    *datum = (Datum){0};
    if (!node->json)
        return node_fail(node, "a constant is required, and cannot be null");
    if (datum_kind_of(type->kind) == DATUM_NONE || parse_json(node->task, node->json, type, datum))
        return task_ok(node->task);
    return node_fail(node, "%.100s is not a constant of the type %s",
                     json_render_text(node->task, node->json), type->name);
}
