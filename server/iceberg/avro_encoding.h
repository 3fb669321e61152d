/* Avro's binary encoding. Private to iceberg/ and scan/. */
#pragma once

#include "base/buffer.h"
#include "iceberg/avro.h"

/* These take a value off the front of `input`, and return false if it is malformed. A value of a
 * parsed type takes at least one byte. */
bool avro_take_long(Span *input, int64_t *number);
bool avro_take_bytes(Span *input, Span *bytes);
bool avro_take_value(Span *input, const AvroType *type, AvroSlots slots);

void avro_append_long(Buffer *out, int64_t number);
