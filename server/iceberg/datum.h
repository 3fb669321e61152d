/* One value of a primitive type, in a form that does not change when the type is promoted. */
#pragma once

#include <time.h>

#include "iceberg/avro.h"
#include "iceberg/primitive.h"

/* Holds any decimal. An arena aligns to 8 bytes only. */
typedef __int128 Wide __attribute__((aligned(8)));

typedef enum {
    DATUM_NONE,    /* null, or not known */
    DATUM_INTEGER, /* also a boolean, a date, a time, a timestamp, and a decimal's digits */
    DATUM_REAL,
    DATUM_BYTES, /* also a string and a UUID */
} DatumKind;

typedef struct {
    DatumKind kind;
    union {
        Wide integer;
        double real;
        Span bytes;
    };
} Datum;

enum {
    UUID_SIZE = 16,
    SECONDS_IN_A_DAY = 86400
};

static inline Datum datum_integer(Wide value)
{
    return (Datum){.kind = DATUM_INTEGER, .integer = value};
}

static inline Datum datum_real(double value)
{
    return (Datum){.kind = DATUM_REAL, .real = value};
}

static inline Datum datum_bytes(Span value)
{
    return (Datum){.kind = DATUM_BYTES, .bytes = value};
}

static inline Wide divide_down(Wide value, int64_t divisor)
{
    return value / divisor - (value % divisor < 0);
}

/* Whether it has at most 38 digits, which leaves room for arithmetic. */
bool decimal_fits(Wide value);

/* DATUM_NONE for a type whose values have no order. */
DatumKind datum_kind_of(TypeKind type);

/* How finely a time or a timestamp counts; 0 for other types. */
int64_t units_in_a_second(TypeKind type);

static inline int places_of_seconds(int64_t units)
{
    return units > 1000000 ? 9 : 6;
}

/* The calendar date of a day that is counted from 1970. */
struct tm date_of_day(int32_t days);

/* Whether it is stored as an int or a long. */
bool type_is_count(TypeKind type);

bool datum_is_nan(const Datum *datum);

/* Bytes compare unsigned, and -0.0 is below 0.0. Neither may be NaN. */
int datum_compare(const Datum *a, const Datum *b);

/* From a lower or an upper bound, which may have been written before a promotion. DATUM_NONE if
 * there is none, or it does not suit the type. */
Datum datum_from_bound(TypeKind type, Span bound);

/* From a field of a partition. TYPE_UNKNOWN takes any value. False if it does not suit the type. */
bool datum_from_avro(TypeKind type, const AvroValue *value, Datum *datum);
