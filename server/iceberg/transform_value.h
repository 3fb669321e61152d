/* What the partition transforms make of a value. */
#pragma once

#include "iceberg/datum.h"
#include "iceberg/transform.h"

/* The hash of the table specification's appendix B. */
int32_t transform_hash(TypeKind source, const Datum *value);

const Type *transform_result_type(const Transform *transform, const Type *source);

/* DATUM_NONE for null, and under a void or an unknown transform. A truncated integer may lie below
 * its type's range, and truncated bytes point into the value. */
Datum transform_apply(const Transform *transform, TypeKind source, Datum value);

/* What Java writes for such a truncated integer: it wraps around. Other values stay. */
Datum transform_wrap(const Transform *transform, TypeKind source, Datum result);

/* The first `count` characters of a string, or bytes of anything else. */
Span bytes_truncate(TypeKind type, Span bytes, size_t count);
