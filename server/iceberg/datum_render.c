#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <uuid.h>

#include "iceberg/datum_json.h"

enum {
    MOST_PLAIN_PLACES = 38
};

void append_json_hex(Buffer *out, Span bytes)
{
    static const char digits[] = "0123456789ABCDEF";
    buffer_append_char(out, '"');
    for (size_t i = 0; i < bytes.size; i++) {
        buffer_append_char(out, digits[(unsigned char)bytes.data[i] / 16]);
        buffer_append_char(out, digits[(unsigned char)bytes.data[i] % 16]);
    }
    buffer_append_char(out, '"');
}

/* With exactly `scale` places, as Java demands. */
static const char *decimal_as_text(Task *task, Wide value, int scale)
{
    int places = scale <= MOST_PLAIN_PLACES ? scale : 0;
    char text[MOST_PLAIN_PLACES + 8] = {0};
    char *start = text + sizeof text - 1;
    Wide rest = value;
    for (int count = 0; rest != 0 || count <= places; count++, rest /= 10) {
        if (count == places && count > 0)
            *--start = '.';
        *--start = (char)('0' + abs((int)(rest % 10)));
    }
    const char *exponent = places == scale ? "" : task_format(task, "E-%d", scale);
    return task_format(task, "%s%s%s", value < 0 ? "-" : "", start, exponent);
}

static const char *date_as_text(Task *task, Wide days)
{
    struct tm date = date_of_day((int32_t)days);
    int year = date.tm_year + 1900;
    return task_format(task, year < 0 || year > 9999 ? "%+05d-%02d-%02d" : "%04d-%02d-%02d", year,
                       date.tm_mon + 1, date.tm_mday);
}

static const char *moment_of_type(Task *task, TypeKind type, Wide value)
{
    int64_t units = units_in_a_second(type);
    Wide days = divide_down(value, units * SECONDS_IN_A_DAY);
    int64_t in_day = (int64_t)(value - days * units * SECONDS_IN_A_DAY);
    int seconds = (int)(in_day / units);
    const char *time =
        task_format(task, "%02d:%02d:%02d.%0*lld", seconds / 3600, seconds / 60 % 60, seconds % 60,
                    places_of_seconds(units), (long long)(in_day % units));
    if (type == TYPE_TIME)
        return time;
    const char *zone = type_has_zone(type) ? "+00:00" : "";
    return task_format(task, "%sT%s%s", date_as_text(task, days), time, zone);
}

static void append_integer(Task *task, Buffer *out, const Type *type, Wide value)
{
    if (type->kind == TYPE_BOOLEAN)
        buffer_append_text(out, value ? "true" : "false");
    else if (type->kind == TYPE_DECIMAL)
        buffer_append_json_string(out, decimal_as_text(task, value, type->scale));
    else if (type->kind == TYPE_DATE)
        buffer_append_json_string(out, date_as_text(task, value));
    else if (units_in_a_second(type->kind) > 0)
        buffer_append_json_string(out, moment_of_type(task, type->kind, value));
    else
        buffer_append_int(out, (int64_t)value);
}

/* Java reads only a number here, and takes one that is too large for infinity. */
static void append_real(Task *task, Buffer *out, double value)
{
    if (isnan(value))
        buffer_append_json_string(out, "NaN");
    else if (isinf(value))
        buffer_append_text(out, value > 0 ? "1e999" : "-1e999");
    else
        buffer_append_text(out, real_as_text(task, value, false));
}

static void append_bytes(Task *task, Buffer *out, TypeKind type, Span bytes)
{
    if (type == TYPE_UUID) {
        Uuid uuid;
        uuid_unparse_lower((const unsigned char *)bytes.data, uuid.text);
        buffer_append_json_string(out, uuid.text);
    } else if (type == TYPE_STRING) {
        json_t *text = json_stringn(bytes.data, bytes.size);
        if (!text)
            fail(task, ERR_UNPROCESSABLE, "A manifest has a partition value that is not UTF-8");
        json_append(out, text);
    } else {
        append_json_hex(out, bytes);
    }
}

void datum_append_json(Task *task, Buffer *out, const Type *type, const Datum *datum)
{
    if (datum->kind == DATUM_INTEGER)
        append_integer(task, out, type, datum->integer);
    else if (datum->kind == DATUM_REAL)
        append_real(task, out, datum->real);
    else if (datum->kind == DATUM_BYTES)
        append_bytes(task, out, type->kind, datum->bytes);
    else
        buffer_append_text(out, "null");
}
