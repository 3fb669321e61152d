/* Default values. One that Java cannot parse would make the whole table unloadable, so the
 * grammars here are as strict as Java's, and share nothing with the lenient ones of filters. */
#include <ctype.h>
#include <float.h>
#include <stdlib.h>
#include <time.h>

#include "base/ids.h"
#include "iceberg/primitive.h"

/* Each of these returns the value's one spelling, or NULL if it does not fit the type. */

static const char *spell_real(Task *task, double value, bool single)
{
    if (single && (value > FLT_MAX * 1.00000005 || value < -FLT_MAX * 1.00000005))
        return NULL;
    return real_as_text(task, value, single);
}

static const char *spell_decimal(Task *task, const char *text, const Type *type)
{
    static Pattern decimal = {.source = "^(-|\\+)?0*([0-9]+)(\\.([0-9]*))?(E([-+]?[0-9]{1,9}))?$"};
    const char *groups[6];
    if (!text_match(task, &decimal, text, groups, 6))
        return NULL;

    int64_t exponent = 0;
    if (groups[5])
        text_to_int(groups[5], &exponent);
    int64_t scale = (groups[3] ? (int64_t)strlen(groups[3]) : 0) - exponent;
    return scale == type->scale ? text : NULL;
}

static bool is_date(const char *text)
{
    char *rest;
    int year = (int)strtol(text, &rest, 10);
    int month = (int)strtol(rest + 1, &rest, 10);
    int day = (int)strtol(rest + 1, NULL, 10);

    /* timegm() rolls an impossible date over into another month. */
    struct tm date = {.tm_year = year - 1900, .tm_mon = month - 1, .tm_mday = day};
    timegm(&date);
    return date.tm_mon == month - 1 && date.tm_mday == day;
}

static const char *spell_date(Task *task, const char *text)
{
    static Pattern date = {.source = "^([0-9]{4}|-[0-9]{4,5}|\\+[1-9][0-9]{4})-[0-9]{2}-[0-9]{2}$"};
    bool valid = text_match(task, &date, text, NULL, 0) && !text_starts_with(text, "-0000");
    return valid && is_date(text) ? text : NULL;
}

static const char *spell_time(Task *task, const char *text, size_t fraction_digits)
{
    static Pattern time = {
        .source = "^(([01][0-9]|2[0-3]):[0-5][0-9])(:([0-5][0-9])(\\.([0-9]{1,9}))?)?$"};
    const char *groups[6];
    if (!text_match(task, &time, text, groups, 6))
        return NULL;

    const char *fraction = groups[5] ? groups[5] : "";
    int length = (int)strnlen(fraction, fraction_digits);
    while (length > 0 && fraction[length - 1] == '0')
        length--;
    return task_format(task, "%s:%s%s%.*s", groups[0], groups[3] ? groups[3] : "00",
                       length > 0 ? "." : "", length, fraction);
}

static const char *spell_timestamp(Task *task, const char *text, TypeKind kind)
{
    static Pattern timestamp = {.source = "^([-+0-9]+)T([0-9:.]+)(Z|[-+]00:00)?$"};
    bool zoned = type_has_zone(kind);
    bool nanos = type_has_nanos(kind);

    const char *groups[3];
    if (!text_match(task, &timestamp, text, groups, 3) || zoned != (groups[2] != NULL))
        return NULL;
    const char *date = spell_date(task, groups[0]);
    const char *time = spell_time(task, groups[1], nanos ? 9 : 6);
    if (!date || !time)
        return NULL;

    const char *spelled = task_format(task, "%sT%s", date, time);
    bool beyond_64_bits = strcmp(spelled, "1677-09-21T00:12:44") < 0 ||
                          strcmp(spelled, "2262-04-11T23:47:16.854775807") > 0;
    if (nanos && beyond_64_bits)
        return NULL;
    return zoned ? task_format(task, "%s+00:00", spelled) : spelled;
}

static const char *spell_bytes(Task *task, const char *text, const Type *type)
{
    size_t digits = strlen(text);
    bool fits = type->kind == TYPE_FIXED ? digits == 2 * (size_t)type->length : digits % 2 == 0;
    if (!fits || strspn(text, "0123456789abcdefABCDEF") != digits)
        return NULL;
    return text_convert(task, text, toupper);
}

static const char *spell_uuid(Task *task, const char *text)
{
    Uuid uuid;
    return uuid_from_text(text, &uuid) ? task_copy_text(task, span_of(uuid.text)) : NULL;
}

static const char *spell_quoted(Task *task, const char *text, const Type *type)
{
    if (type->kind == TYPE_FIXED || type->kind == TYPE_BINARY)
        return spell_bytes(task, text, type);
    if (strlen(text) > 100)
        return NULL;

    switch (type->kind) {
    case TYPE_DECIMAL:
        return spell_decimal(task, text, type);
    case TYPE_DATE:
        return spell_date(task, text);
    case TYPE_TIME:
        return spell_time(task, text, 6);
    case TYPE_TIMESTAMP:
    case TYPE_TIMESTAMPTZ:
    case TYPE_TIMESTAMP_NS:
    case TYPE_TIMESTAMPTZ_NS:
        return spell_timestamp(task, text, type->kind);
    case TYPE_UUID:
        return spell_uuid(task, text);
    default:
        return NULL;
    }
}

static const char *spell(const Node *node, const Type *type)
{
    Task *task = node->task;
    switch (type->kind) {
    case TYPE_BOOLEAN:
        return json_is_boolean(node->json) ? json_render_text(task, node->json) : NULL;
    case TYPE_INT:
        return task_format(task, "%d", node_int(node));
    case TYPE_LONG:
        return task_format(task, "%lld", (long long)node_long(node));
    case TYPE_FLOAT:
    case TYPE_DOUBLE:
        if (!json_is_number(node->json))
            return NULL;
        return spell_real(task, json_number_value(node->json), type->kind == TYPE_FLOAT);
    case TYPE_STRING:
        return json_is_string(node->json) ? json_render_text(task, node->json) : NULL;
    default:
        break;
    }
    const char *text =
        json_is_string(node->json) ? spell_quoted(task, node_text(node), type) : NULL;
    return text ? task_format(task, "\"%s\"", text) : NULL;
}

Span default_value_parse(const Node *node, const Type *type)
{
    if (!node->json || !task_ok(node->task))
        return (Span){0};

    const char *text = spell(node, type);
    if (!text)
        node_fail(node, "%.100s is not a valid default for the type %s",
                  json_render_text(node->task, node->json), type->name);
    return text ? span_of(text) : (Span){0};
}
