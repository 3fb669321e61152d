/* Avro's schemas and its binary encoding. Private to iceberg/. */
#pragma once

#include "base/buffer.h"
#include "iceberg/avro.h"

typedef struct {
    const AvroType *plain;
    /* Iceberg's Java library may write its length before a value of Iceberg's type `fixed`, against
     * Avro's rules. NULL if the schema has no such value. */
    const AvroType *with_lengths;
} AvroSchema;

bool avro_schema_parse(Task *task, Span text, const AvroQuery *query, AvroSchema *schema);

/* These take a value off the front of `input`, and return false if it is malformed. A value of a
 * parsed type takes at least one byte. */
bool avro_take_long(Span *input, int64_t *number);
bool avro_take_bytes(Span *input, Span *bytes);
bool avro_take_value(Span *input, const AvroType *type, AvroValue *values);

void avro_append_long(Buffer *out, int64_t number);
