#include "iceberg/transform.h"

#include <limits.h>
#include <strings.h>

#define ONE(kind) (1U << (kind))
#define TIMESTAMPS                                                          \
    (ONE(TYPE_TIMESTAMP) | ONE(TYPE_TIMESTAMPTZ) | ONE(TYPE_TIMESTAMP_NS) | \
     ONE(TYPE_TIMESTAMPTZ_NS))
#define DATES (TIMESTAMPS | ONE(TYPE_DATE))
#define TRUNCATABLE \
    (ONE(TYPE_INT) | ONE(TYPE_LONG) | ONE(TYPE_DECIMAL) | ONE(TYPE_STRING) | ONE(TYPE_BINARY))

static const struct {
    const char *name;
    unsigned sources;
} kinds[] = {
    [TRANSFORM_IDENTITY] = {"identity",
                            ~(ONE(TYPE_VARIANT) | ONE(TYPE_GEOMETRY) | ONE(TYPE_GEOGRAPHY))},
    [TRANSFORM_YEAR] = {"year", DATES},
    [TRANSFORM_MONTH] = {"month", DATES},
    [TRANSFORM_DAY] = {"day", DATES},
    [TRANSFORM_HOUR] = {"hour", TIMESTAMPS},
    [TRANSFORM_VOID] = {"void", ~0U},
    [TRANSFORM_BUCKET] = {"bucket",
                          TRUNCATABLE | DATES | ONE(TYPE_TIME) | ONE(TYPE_UUID) | ONE(TYPE_FIXED)},
    [TRANSFORM_TRUNCATE] = {"truncate", TRUNCATABLE},
    [TRANSFORM_UNKNOWN] = {NULL, ~0U},
};

static TransformKind find_kind(const char *name, TransformKind first, TransformKind last)
{
    for (TransformKind kind = first; kind <= last; kind++) {
        if (strcasecmp(kinds[kind].name, name) == 0)
            return kind;
    }
    return TRANSFORM_UNKNOWN;
}

static bool parse_with_width(const Node *node, Transform *transform)
{
    static Pattern with_width = {.source = "^([a-z0-9_]+)\\[([0-9]+)]$"};
    const char *groups[2];
    if (!text_match(node->task, &with_width, transform->name, groups, 2))
        return task_ok(node->task);

    int64_t width;
    transform->kind = find_kind(groups[0], TRANSFORM_BUCKET, TRANSFORM_TRUNCATE);
    bool known = transform->kind != TRANSFORM_UNKNOWN;
    if (!text_to_int(groups[1], &width) || width > INT_MAX || (known && width == 0))
        return node_fail(node, "the number in '%.100s' must be from 1 to %d", transform->name,
                         INT_MAX);
    if (known) {
        transform->width = (int)width;
        transform->name =
            task_format(node->task, "%s[%d]", kinds[transform->kind].name, transform->width);
    }
    return task_ok(node->task);
}

bool transform_parse_name(const Node *node, const char *name, Transform *transform)
{
    transform->name = name;
    transform->kind = find_kind(name, TRANSFORM_IDENTITY, TRANSFORM_VOID);
    transform->width = 0;

    if (strlen(name) > KIB)
        return node_fail(node, "may be at most 1,024 bytes long");
    if (transform->kind == TRANSFORM_UNKNOWN)
        return parse_with_width(node, transform);
    transform->name = kinds[transform->kind].name;
    return task_ok(node->task);
}

bool transform_parse(const Node *field, Transform *transform)
{
    Node node = node_member(field, "transform");
    transform->source_id = member_int(field, "source-id");
    return transform_parse_name(&node, node_text(&node), transform);
}

bool transform_accepts(const Transform *transform, const Type *source)
{
    return (kinds[transform->kind].sources & ONE(source->kind)) != 0;
}

bool transform_check(Task *task, const Transform *transform, const Schema *schema,
                     const char *owner)
{
    const Field *source = schema_field(schema, transform->source_id);
    if (!source)
        return fail(task, ERR_BAD_REQUEST, "Cannot find source column %d for %s",
                    transform->source_id, owner);
    if (!type_is_primitive(&source->type) || !transform_accepts(transform, &source->type))
        return fail(task, ERR_BAD_REQUEST,
                    "Invalid source type for %s: cannot apply %s to %s, of the type %s", owner,
                    transform->name, source->full_name, source->type.name);
    return true;
}
