#include "iceberg/datum.h"

#include <endian.h>
#include <math.h>

bool decimal_fits(Wide value)
{
    const Wide ten_to_19 = 10000000000000000000U;
    return value < ten_to_19 * ten_to_19 && value > -ten_to_19 * ten_to_19;
}

DatumKind datum_kind_of(TypeKind type)
{
    switch (type) {
    case TYPE_BOOLEAN:
    case TYPE_INT:
    case TYPE_LONG:
    case TYPE_DECIMAL:
    case TYPE_DATE:
        return DATUM_INTEGER;
    case TYPE_FLOAT:
    case TYPE_DOUBLE:
        return DATUM_REAL;
    case TYPE_STRING:
    case TYPE_UUID:
    case TYPE_FIXED:
    case TYPE_BINARY:
        return DATUM_BYTES;
    default:
        return units_in_a_second(type) > 0 ? DATUM_INTEGER : DATUM_NONE;
    }
}

int64_t units_in_a_second(TypeKind type)
{
    if (type == TYPE_TIME || type == TYPE_TIMESTAMP || type == TYPE_TIMESTAMPTZ)
        return 1000000;
    return type_has_nanos(type) ? 1000000000 : 0;
}

struct tm date_of_day(int32_t days)
{
    time_t seconds = (time_t)days * SECONDS_IN_A_DAY;
    struct tm date = {0};
    gmtime_r(&seconds, &date);
    return date;
}

bool type_is_count(TypeKind type)
{
    return datum_kind_of(type) == DATUM_INTEGER && type != TYPE_BOOLEAN && type != TYPE_DECIMAL;
}

bool datum_is_nan(const Datum *datum)
{
    return datum->kind == DATUM_REAL && isnan(datum->real);
}

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static int compare_bytes(Span a, Span b)
{
    size_t shared = a.size < b.size ? a.size : b.size;
    int order = shared > 0 ? memcmp(a.data, b.data, shared) : 0;
    return order != 0 ? order : ORDER(a.size, b.size);
}

int datum_compare(const Datum *a, const Datum *b)
{
    if (a->kind != b->kind || a->kind == DATUM_NONE)
        return ORDER(a->kind, b->kind);
    if (a->kind == DATUM_INTEGER)
        return ORDER(a->integer, b->integer);
    if (a->kind == DATUM_BYTES)
        return compare_bytes(a->bytes, b->bytes);
    if (a->real == b->real)
        return ORDER(copysign(1, a->real), copysign(1, b->real));
    return ORDER(a->real, b->real);
}

/* 4 or 8 bytes. */
static int64_t read_little_endian(Span bytes)
{
    uint64_t bits = 0;
    memcpy(&bits, bytes.data, bytes.size);
    return bytes.size == sizeof(int32_t) ? (int32_t)le64toh(bits) : (int64_t)le64toh(bits);
}

static Datum read_real(Span bytes)
{
    if (bytes.size == sizeof(float)) {
        int32_t bits = (int32_t)read_little_endian(bytes);
        float value;
        memcpy(&value, &bits, sizeof value);
        return datum_real(value);
    }
    int64_t bits = read_little_endian(bytes);
    double value;
    memcpy(&value, &bits, sizeof value);
    return datum_real(value);
}

static Datum read_decimal(Span bytes)
{
    if (bytes.size == 0 || bytes.size > sizeof(Wide))
        return (Datum){0};
    Wide value = bytes.data[0] & 0x80 ? -1 : 0;
    for (size_t i = 0; i < bytes.size; i++)
        value = value * 256 + (unsigned char)bytes.data[i];
    return decimal_fits(value) ? datum_integer(value) : (Datum){0};
}

/* A timestamp that is stored as an int was a date when it was written. */
static Datum read_count(TypeKind type, Wide value, bool is_int)
{
    bool was_date = is_int && units_in_a_second(type) > 0;
    return datum_integer(was_date ? value * SECONDS_IN_A_DAY * units_in_a_second(type) : value);
}

static Datum read_number(TypeKind type, Span bytes)
{
    if (bytes.size != sizeof(int32_t) && bytes.size != sizeof(int64_t))
        return (Datum){0};
    if (datum_kind_of(type) == DATUM_REAL)
        return read_real(bytes);

    return read_count(type, read_little_endian(bytes), bytes.size == sizeof(int32_t));
}

Datum datum_from_bound(TypeKind type, Span bound)
{
    DatumKind kind = datum_kind_of(type);
    if (!bound.data || kind == DATUM_NONE || (type == TYPE_UUID && bound.size != UUID_SIZE))
        return (Datum){0};
    if (kind == DATUM_BYTES)
        return datum_bytes(bound);
    if (type == TYPE_BOOLEAN)
        return bound.size == 1 ? datum_integer(*bound.data != 0) : (Datum){0};
    return type == TYPE_DECIMAL ? read_decimal(bound) : read_number(type, bound);
}

bool datum_from_avro(TypeKind type, const AvroValue *value, Datum *datum)
{
    bool is_number = !value->bytes.data;
    if (!value->present)
        *datum = (Datum){0};
    else if (type == TYPE_UNKNOWN)
        *datum = is_number ? datum_integer(value->number) : datum_bytes(value->bytes);
    else if (type_is_count(type))
        *datum = is_number ? read_count(type, value->number, value->is_int) : (Datum){0};
    else
        *datum = datum_from_bound(type, value->bytes);
    return !value->present || datum->kind != DATUM_NONE;
}
