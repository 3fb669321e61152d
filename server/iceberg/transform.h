#pragma once

#include "iceberg/schema.h"

typedef enum {
    TRANSFORM_IDENTITY,
    TRANSFORM_YEAR,
    TRANSFORM_MONTH,
    TRANSFORM_DAY,
    TRANSFORM_HOUR,
    TRANSFORM_VOID,
    TRANSFORM_BUCKET,
    TRANSFORM_TRUNCATE,
    /* From a later specification. Readers must tolerate it, so it is kept as it came. */
    TRANSFORM_UNKNOWN,
} TransformKind;

/* What a partition field and a sort field have in common. */
typedef struct {
    TransformKind kind;
    const char *name;
    int source_id;
    int width; /* of a truncation; the number of buckets */
} Transform;

/* Reads such as "bucket[16]". `node` is for the error. */
bool transform_parse_name(const Node *node, const char *name, Transform *transform);

/* Reads the members "transform" and "source-id" of a field. */
bool transform_parse(const Node *field, Transform *transform);

/* Checks that the source exists, is a primitive, and suits the transform. `owner` names the
 * field in the error. */
bool transform_check(Task *task, const Transform *transform, const Schema *schema,
                     const char *owner);

bool transform_accepts(const Transform *transform, const Type *source);
