#include "iceberg/transform_value.h"

#include <endian.h>

static uint32_t rotate_left(uint32_t bits, int count)
{
    return bits << count | bits >> (32 - count);
}

/* Of up to four bytes. */
static uint32_t scramble(const char *bytes, size_t size)
{
    uint32_t word = 0;
    memcpy(&word, bytes, size);
    return rotate_left(le32toh(word) * 0xCC9E2D51, 15) * 0x1B873593;
}

/* MurmurHash3 for x86, 32 bits, with the seed 0. */
static int32_t murmur3(Span bytes)
{
    uint32_t hash = 0;
    size_t done = 0;
    for (; done + 4 <= bytes.size; done += 4)
        hash = rotate_left(hash ^ scramble(bytes.data + done, 4), 13) * 5 + 0xE6546B64;
    if (done < bytes.size)
        hash ^= scramble(bytes.data + done, bytes.size - done);

    hash ^= (uint32_t)bytes.size;
    hash = (hash ^ hash >> 16) * 0x85EBCA6B;
    hash = (hash ^ hash >> 13) * 0xC2B2AE35;
    return (int32_t)(hash ^ hash >> 16);
}

/* Big-endian, in as few bytes as keep the sign. */
static int32_t hash_decimal(Wide value)
{
    char bytes[sizeof value];
    size_t start = sizeof bytes;
    for (bool is_whole = false; !is_whole; value >>= 8) {
        bytes[--start] = (char)(value & 0xFF);
        is_whole = value >= INT8_MIN && value <= INT8_MAX;
    }
    return murmur3((Span){bytes + start, sizeof bytes - start});
}

int32_t transform_hash(TypeKind source, const Datum *value)
{
    if (value->kind == DATUM_BYTES)
        return murmur3(value->bytes);
    if (source == TYPE_DECIMAL)
        return hash_decimal(value->integer);

    uint64_t bits =
        htole64((uint64_t)divide_down(value->integer, type_has_nanos(source) ? 1000 : 1));
    return murmur3((Span){(const char *)&bits, sizeof bits});
}

const Type *transform_result_type(const Transform *transform, const Type *source)
{
    static const Type number = {.kind = TYPE_INT, .name = "int"};
    static const Type date = {.kind = TYPE_DATE, .name = "date"};
    static const Type unknown = {.kind = TYPE_UNKNOWN, .name = "unknown"};
    switch (transform->kind) {
    case TRANSFORM_IDENTITY:
    case TRANSFORM_TRUNCATE:
        return source ? source : &unknown;
    case TRANSFORM_DAY:
        return &date;
    case TRANSFORM_VOID:
    case TRANSFORM_UNKNOWN:
        return &unknown;
    default:
        return &number;
    }
}

Span bytes_truncate(TypeKind type, Span bytes, size_t count)
{
    size_t size = 0;
    for (; size < bytes.size; size++) {
        bool continues = type == TYPE_STRING && (bytes.data[size] & 0xC0) == 0x80;
        if (!continues && count-- == 0)
            break;
    }
    return (Span){bytes.data, size};
}

static Wide count_periods(TransformKind period, TypeKind source, Wide value)
{
    int64_t units = units_in_a_second(source);
    if (period == TRANSFORM_HOUR)
        return divide_down(value, units * 3600);
    Wide days = source == TYPE_DATE ? value : divide_down(value, units * SECONDS_IN_A_DAY);
    if (period == TRANSFORM_DAY)
        return days;

    /* No column holds a day beyond these, and the calendar would overflow. */
    struct tm date = date_of_day((int32_t)larger(smaller((int64_t)days, INT32_MAX), INT32_MIN));
    int64_t years = date.tm_year - 70;
    return period == TRANSFORM_YEAR ? years : years * 12 + date.tm_mon;
}

Datum transform_apply(const Transform *transform, TypeKind source, Datum value)
{
    int width = transform->width;
    if (value.kind == DATUM_NONE)
        return value;
    switch (transform->kind) {
    case TRANSFORM_IDENTITY:
        return value;
    case TRANSFORM_BUCKET:
        return datum_integer((transform_hash(source, &value) & INT32_MAX) % width);
    case TRANSFORM_TRUNCATE:
        if (value.kind == DATUM_BYTES)
            return datum_bytes(bytes_truncate(source, value.bytes, width));
        return datum_integer(divide_down(value.integer, width) * width);
    case TRANSFORM_VOID:
    case TRANSFORM_UNKNOWN:
        return (Datum){0};
    default:
        return datum_integer(count_periods(transform->kind, source, value.integer));
    }
}

Datum transform_wrap(const Transform *transform, TypeKind source, Datum result)
{
    if (transform->kind != TRANSFORM_TRUNCATE || result.kind != DATUM_INTEGER)
        return result;
    if (source == TYPE_INT)
        return datum_integer((int32_t)result.integer);
    return source == TYPE_LONG ? datum_integer((int64_t)result.integer) : result;
}
