#include "scan/operand.h"

#include <locale.h>
#include <pthread.h>
#include <wctype.h>

#include "iceberg/metadata.h"

#define AMBIGUOUS MAP_LARGEST_VALUE

static locale_t unicode;

static void open_unicode(void)
{
    unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
}

/* The same for names that differ only in letter case. */
static Key folded_key(Task *task, const char *name)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_unicode);
    Buffer key = buffer_new(&task->arena);
    while (*name) {
        uint32_t code = (unsigned char)*name;
        name += larger((int64_t)utf8_decode(name, &code), 1);
        buffer_append_int(&key, unicode ? towlower_l(code, unicode) : towlower(code));
        buffer_append_char(&key, ' ');
    }
    return key_of_name(buffer_text(&key));
}

static void index_folded_names(Task *task, Binder *binder)
{
    binder->folded_names = map_new(&task->arena);
    for (size_t i = 0; i < binder->schema->all_field_count; i++) {
        Key key = folded_key(task, binder->schema->all_fields[i]->full_name);
        if (!map_put(&binder->folded_names, key, i))
            map_put(&binder->folded_names, key, AMBIGUOUS);
    }
}

static const Field *find_in_any_case(Binder *binder, const Node *node, const char *name)
{
    if (!binder->folded_names.arena)
        index_folded_names(node->task, binder);
    size_t place;
    if (!map_get(&binder->folded_names, folded_key(node->task, name), &place))
        return schema_field_named(binder->schema, name);
    if (place != AMBIGUOUS)
        return binder->schema->all_fields[place];
    node_fail(node, "several columns are called '%.200s' if letter case is ignored", name);
    return NULL;
}

const Field *binder_find(Binder *binder, const Node *node, const char *name)
{
    const Field *field = binder->ignores_case ? find_in_any_case(binder, node, name)
                                              : schema_field_named(binder->schema, name);
    if (!field)
        node_fail(node, "schema %d has no column '%.200s'", binder->schema->id, name);
    return field;
}

static const Field *find_reference(Binder *binder, const Node *node)
{
    if (!json_is_object(node->json))
        return binder_find(binder, node, node_text(node));
    if (!member_present(node, "id"))
        return binder_find(binder, node,
                           member_text(node, member_present(node, "term") ? "term" : "name"));

    int id = member_int(node, "id");
    const Field *field = schema_field(binder->schema, id);
    if (!field)
        node_fail(node, "schema %d has no field %d", binder->schema->id, id);
    return field;
}

static bool is_of_type(const Node *node, const char *type)
{
    return text_equal(json_get_text(node->json, "type"), type);
}

/* A table that is replaced keeps the ids of its columns, whatever their new types are. */
static bool was_retyped(const Binder *binder, const Field *column)
{
    const Field *written = binder->written ? schema_field(binder->written, column->id) : NULL;
    return written && !type_may_become(&written->type, &column->type, HIGHEST_TABLE_FORMAT);
}

static bool bind_column(Binder *binder, const Node *reference, Transform transform,
                        Operand *operand)
{
    const Field *column = find_reference(binder, reference);
    if (!column)
        return false;
    if (!field_is_under_structs(column))
        return node_fail(reference, "'%.200s' is inside a list or a map", column->full_name);
    if (transform.kind != TRANSFORM_IDENTITY && !transform_accepts(&transform, &column->type))
        return node_fail(reference, "%s cannot be applied to '%.200s', of the type %s",
                         transform.name, column->full_name, column->type.name);

    if (transform.kind != TRANSFORM_VOID && transform.kind != TRANSFORM_UNKNOWN &&
        !was_retyped(binder, column))
        *operand = (Operand){column,
                             {column->id, column->type.kind, transform},
                             transform_result_type(&transform, &column->type)};
    return task_ok(reference->task);
}

static bool parse_transform(Binder *binder, const Node *node, Operand *operand)
{
    Node name = node_member(node, "transform");
    Node reference = node_member(node, "term");
    Transform transform = {0};
    return transform_parse_name(&name, node_text(&name), &transform) &&
           bind_column(binder, &reference, transform, operand);
}

/* A function of any other catalog may be the user's own, even if it has a transform's name. */
static const char *name_of_built_in(const json_t *function)
{
    const json_t *identifier = json_object_get(function, "identifier");
    const char *catalog = json_get_text(function, "catalog");
    return text_equal(catalog, "iceberg_functions") && json_array_size(identifier) == 1
               ? json_string_value(json_array_get(identifier, 0))
               : NULL;
}

static bool parse_call(Binder *binder, const Node *node, Operand *operand)
{
    const char *name = name_of_built_in(json_object_get(node->json, "function"));
    Node arguments = node_member(node, "arguments");
    size_t count = node_length(&arguments);
    if (!name || count < 1 || count > 2)
        return task_ok(node->task);

    const json_t *first = json_array_get(arguments.json, 0);
    const json_t *width = json_is_object(first) ? json_object_get(first, "value") : first;
    Node reference = node_item(&arguments, count - 1);
    if (!is_of_type(&reference, "reference") || (count == 2 && !json_is_integer(width)))
        return true;
    if (count == 2)
        name = task_format(node->task, "%s[%lld]", name, json_integer_value(width));
    Transform transform = {0};
    return transform_parse_name(node, name, &transform) &&
           bind_column(binder, &reference, transform, operand);
}

bool operand_parse(Binder *binder, const Node *node, Operand *operand)
{
    *operand = (Operand){0};
    if (!json_is_object(node->json) || is_of_type(node, "reference"))
        return bind_column(binder, node, (Transform){.kind = TRANSFORM_IDENTITY}, operand);
    if (is_of_type(node, "transform"))
        return parse_transform(binder, node, operand);
    if (is_of_type(node, "apply"))
        return parse_call(binder, node, operand);
    return node_fail(node, "its type must be reference, transform, apply or literal, not '%.100s'",
                     member_text(node, "type"));
}
