/* The types that are written as one string, and their default values. */
#pragma once

#include "base/node.h"

typedef enum {
    TYPE_BOOLEAN,
    TYPE_INT,
    TYPE_LONG,
    TYPE_FLOAT,
    TYPE_DOUBLE,
    TYPE_DECIMAL,
    TYPE_DATE,
    TYPE_TIME,
    TYPE_TIMESTAMP,
    TYPE_TIMESTAMPTZ,
    TYPE_TIMESTAMP_NS,
    TYPE_TIMESTAMPTZ_NS,
    TYPE_STRING,
    TYPE_UUID,
    TYPE_FIXED,
    TYPE_BINARY,
    TYPE_UNKNOWN,
    TYPE_GEOMETRY,
    TYPE_GEOGRAPHY,
    /* Not primitive in the specification's sense. */
    TYPE_VARIANT,
    TYPE_STRUCT,
    TYPE_LIST,
    TYPE_MAP,
} TypeKind;

typedef struct Field Field;

typedef struct {
    TypeKind kind;
    const char *name;     /* the same for all equal types */
    const char *spelling; /* what we write */
    int length;           /* of a fixed; the precision of a decimal */
    int scale;
    /* A list has the one field "element", and a map has "key" and "value". */
    Field *fields;
    size_t field_count;
} Type;

static inline bool type_is_primitive(const Type *type)
{
    return type->kind < TYPE_VARIANT;
}

static inline bool type_is_nested(const Type *type)
{
    return type->kind >= TYPE_STRUCT;
}

static inline bool type_has_zone(TypeKind type)
{
    return type == TYPE_TIMESTAMPTZ || type == TYPE_TIMESTAMPTZ_NS;
}

static inline bool type_has_nanos(TypeKind type)
{
    return type == TYPE_TIMESTAMP_NS || type == TYPE_TIMESTAMPTZ_NS;
}

bool primitive_parse(const Node *node, Type *type);

/* The first table format version that has the type. */
int type_format_version(const Type *type);

/* Whether the specification lets a field of a table in this format version change its type so. Of
 * nested types it compares only the kinds. */
bool type_may_become(const Type *from, const Type *to, int format_version);

/* The fewest digits that read back as that double, or float. It never looks like an integer, which
 * Java refuses. */
const char *real_as_text(Task *task, double value, bool single);

/* Returns the value as JSON text in one spelling, so that equal values are equal bytes; no bytes
 * if it is absent. */
Span default_value_parse(const Node *node, const Type *type);
