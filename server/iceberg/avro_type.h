/* Avro's schemas, reduced to what decoding needs. Private to iceberg/. */
#pragma once

#include "iceberg/avro.h"

enum {
    AVRO_NOT_WANTED = -1
};

typedef enum {
    AVRO_FIXED,
    AVRO_FIXED_WITH_LENGTH,
    AVRO_NUMBER,
    AVRO_BYTES,
    AVRO_RECORD,
    AVRO_UNION,
    AVRO_ARRAY,
    AVRO_MAP
} AvroKind;

typedef struct {
    const AvroType *type;
    int slot; /* among the query's fields, or AVRO_NOT_WANTED */
} AvroMember;

/* Whatever takes no bytes is a fixed of size 0, and is left out of a record. So decoding cannot
 * spend time without using up input. */
struct AvroType {
    AvroKind kind;
    size_t size;         /* of a fixed, or of the widest number */
    AvroMember *members; /* fields, branches, or the one type of the items */
    size_t member_count;
    int height;
};

static inline bool avro_type_is_empty(const AvroType *type)
{
    return type->kind == AVRO_FIXED && type->size == 0;
}

typedef struct {
    const AvroType *plain;
    /* Iceberg's Java library may write its length before a value of Iceberg's type `fixed`, against
     * Avro's rules. NULL if the schema has no such value. */
    const AvroType *with_lengths;
} AvroSchema;

bool avro_schema_parse(Task *task, Span text, const AvroQuery *query, AvroSchema *schema);
