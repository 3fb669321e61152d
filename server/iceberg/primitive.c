#include "iceberg/primitive.h"

#include <ctype.h>
#include <float.h>
#include <limits.h>
#include <stdlib.h>
#include <strings.h>

enum {
    MAX_DECIMAL_PRECISION = 38
};

static const char *const plain_names[] = {
    [TYPE_BOOLEAN] = "boolean",
    [TYPE_INT] = "int",
    [TYPE_LONG] = "long",
    [TYPE_FLOAT] = "float",
    [TYPE_DOUBLE] = "double",
    [TYPE_DATE] = "date",
    [TYPE_TIME] = "time",
    [TYPE_TIMESTAMP] = "timestamp",
    [TYPE_TIMESTAMPTZ] = "timestamptz",
    [TYPE_TIMESTAMP_NS] = "timestamp_ns",
    [TYPE_TIMESTAMPTZ_NS] = "timestamptz_ns",
    [TYPE_STRING] = "string",
    [TYPE_UUID] = "uuid",
    [TYPE_BINARY] = "binary",
    [TYPE_UNKNOWN] = "unknown",
    [TYPE_VARIANT] = "variant",
};

static int parse_parameter(const Node *node, const char *digits, int highest)
{
    int64_t value;
    if (text_to_int(digits, &value) && value <= highest)
        return (int)value;
    node_fail(node, "%s is too large here; the most is %d", digits, highest);
    return 0;
}

static const char *parse_crs(const Node *node, const char *crs)
{
    if (!crs)
        return "OGC:CRS84";
    size_t length = strlen(crs);
    while (length > 0 && isspace((unsigned char)crs[length - 1]))
        length--;
    if (length == 0)
        node_fail(node, "the coordinate reference system must not be empty");
    return text_convert(node->task, task_copy_text(node->task, (Span){crs, length}), toupper);
}

static bool parse_with_parameters(const Node *node, const char *text, Type *type)
{
    static Pattern decimal = {.source = "^decimal\\( *([0-9]+) *, *([0-9]+) *\\)$"};
    static Pattern fixed = {.source = "^fixed\\[ *([0-9]+) *]$"};
    static Pattern geometry = {.source = "^geometry *(\\( *([^)]*)\\))?$"};
    static Pattern geography = {
        .source =
            "^geography *(\\( *([^,]*)(, *(spherical|vincenty|thomas|andoyer|karney) *)?\\))?$"};

    Task *task = node->task;
    const char *groups[4];
    if (text_match(task, &decimal, text, groups, 2)) {
        type->kind = TYPE_DECIMAL;
        type->length = parse_parameter(node, groups[0], MAX_DECIMAL_PRECISION);
        type->scale = parse_parameter(node, groups[1], INT_MAX);
        type->name = task_format(task, "decimal(%d, %d)", type->length, type->scale);
    } else if (text_match(task, &fixed, text, groups, 1)) {
        type->kind = TYPE_FIXED;
        type->length = parse_parameter(node, groups[0], INT_MAX);
        type->name = task_format(task, "fixed[%d]", type->length);
    } else if (text_match(task, &geometry, text, groups, 2)) {
        type->kind = TYPE_GEOMETRY;
        type->name = task_format(task, "geometry(%s)", parse_crs(node, groups[1]));
    } else if (text_match(task, &geography, text, groups, 4)) {
        type->kind = TYPE_GEOGRAPHY;
        type->name = task_format(task, "geography(%s, %s)", parse_crs(node, groups[1]),
                                 groups[3] ? text_convert(task, groups[3], tolower) : "spherical");
    } else {
        return node_fail(node, "'%.100s' is not an Iceberg type", text);
    }

    /* Clients disagree on how to write these two, so each reads back its own way. */
    bool spatial = type->kind == TYPE_GEOMETRY || type->kind == TYPE_GEOGRAPHY;
    type->spelling = spatial ? text : type->name;
    return task_ok(task);
}

bool primitive_parse(const Node *node, Type *type)
{
    const char *text = node_text(node);
    for (size_t kind = 0; kind < COUNT_OF(plain_names); kind++) {
        const char *name = plain_names[kind];
        if (name && strcasecmp(name, text) == 0) {
            *type = (Type){.kind = (TypeKind)kind, .name = name, .spelling = name};
            return task_ok(node->task);
        }
    }
    /* Room for a whole PROJJSON definition, but not for making the matcher labour. */
    if (strlen(text) > 16 * KIB)
        return node_fail(node, "a type's name may be at most 16 KiB long");
    return parse_with_parameters(node, text, type);
}

int type_format_version(const Type *type)
{
    switch (type->kind) {
    case TYPE_TIMESTAMP_NS:
    case TYPE_TIMESTAMPTZ_NS:
    case TYPE_UNKNOWN:
    case TYPE_GEOMETRY:
    case TYPE_GEOGRAPHY:
    case TYPE_VARIANT:
        return 3;
    default:
        return 1;
    }
}

bool type_may_become(const Type *from, const Type *to, int format_version)
{
    if (text_equal(from->name, to->name))
        return true;
    switch (from->kind) {
    case TYPE_INT:
        return to->kind == TYPE_LONG;
    case TYPE_FLOAT:
        return to->kind == TYPE_DOUBLE;
    case TYPE_DECIMAL:
        return to->kind == TYPE_DECIMAL && to->scale == from->scale && to->length > from->length;
    case TYPE_DATE:
        return format_version >= 3 && (to->kind == TYPE_TIMESTAMP || to->kind == TYPE_TIMESTAMP_NS);
    case TYPE_UNKNOWN:
        return true;
    default:
        return false;
    }
}

const char *real_as_text(Task *task, double value, bool single)
{
    const char *text = "";
    for (int digits = 1; digits <= DBL_DECIMAL_DIG; digits++) {
        text = task_format(task, "%.*g", digits, single ? (double)(float)value : value);
        if (single ? strtof(text, NULL) == (float)value : strtod(text, NULL) == value)
            break;
    }
    return strpbrk(text, ".e") ? text : task_format(task, "%s.0", text);
}
