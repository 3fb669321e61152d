#include "base/node.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>

static json_t *unless_null(json_t *json)
{
    return json_is_null(json) ? NULL : json;
}

Node node_root(Task *task, json_t *json, const char *name)
{
    return (Node){.task = task, .json = unless_null(json), .name = name};
}

Node node_member(const Node *object, const char *name)
{
    node_is_object(object);
    return (Node){object->task, unless_null(json_object_get(object->json, name)), object, name, 0};
}

Node node_item(const Node *array, size_t index)
{
    return (Node){array->task, unless_null(json_array_get(array->json, index)), array, NULL, index};
}

static void append_path(Buffer *path, const Node *node)
{
    if (node->parent)
        append_path(path, node->parent);
    if (!node->name) {
        buffer_append_char(path, '[');
        buffer_append_int(path, (int64_t)node->index);
        buffer_append_char(path, ']');
        return;
    }
    if (path->size > 0)
        buffer_append_char(path, '.');
    buffer_append(path, (Span){node->name, strnlen(node->name, 200)});
}

void node_set_error(const Node *node, const char *format, ...)
{
    if (!task_ok(node->task))
        return;

    char cause[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);

    Buffer path = buffer_new(&node->task->arena);
    append_path(&path, node);
    fail(node->task, ERR_BAD_REQUEST, "%s: %s", path.size ? buffer_text(&path) : "The document",
         cause);
}

static const char *describe_type(json_type type)
{
    static const char *const names[] = {
        [JSON_OBJECT] = "an object",    [JSON_ARRAY] = "an array",  [JSON_STRING] = "a string",
        [JSON_INTEGER] = "an integer",  [JSON_REAL] = "a fraction", [JSON_TRUE] = "true or false",
        [JSON_FALSE] = "true or false", [JSON_NULL] = "null",
    };
    return names[type];
}

static bool expect(const Node *node, json_type type)
{
    if (!node->json)
        return node_fail(node, "is missing; it must be %s", describe_type(type));
    json_type found = json_is_boolean(node->json) ? JSON_TRUE : json_typeof(node->json);
    return found == type ||
           node_fail(node, "must be %s, not %s", describe_type(type), describe_type(found));
}

bool node_is_object(const Node *node)
{
    return expect(node, JSON_OBJECT);
}

size_t node_length(const Node *array)
{
    return expect(array, JSON_ARRAY) ? json_array_size(array->json) : 0;
}

size_t node_length_or_0(const Node *array)
{
    return array->json ? node_length(array) : 0;
}

const char *node_text(const Node *node)
{
    if (!expect(node, JSON_STRING))
        return "";
    const char *text = json_string_value(node->json);
    if (strlen(text) != json_string_length(node->json))
        node_fail(node, "must not contain the NUL character");
    return text;
}

int64_t node_long(const Node *node)
{
    return expect(node, JSON_INTEGER) ? json_integer_value(node->json) : 0;
}

int node_int(const Node *node)
{
    int64_t value = node_long(node);
    if (value >= INT_MIN && value <= INT_MAX)
        return (int)value;
    node_fail(node, "%lld does not fit in 32 bits", (long long)value);
    return 0;
}

TextList node_texts(const Node *array)
{
    size_t count = node_length(array);
    const char **items = task_alloc(array->task, count, sizeof *items);
    if (!items)
        return (TextList){0};
    for (size_t i = 0; i < count; i++) {
        Node item = node_item(array, i);
        items[i] = node_text(&item);
    }
    return (TextList){items, count};
}

TextList node_texts_or_none(const Node *array)
{
    return array->json ? node_texts(array) : (TextList){0};
}

const char *member_text(const Node *object, const char *name)
{
    Node member = node_member(object, name);
    return node_text(&member);
}

int64_t member_long(const Node *object, const char *name)
{
    Node member = node_member(object, name);
    return node_long(&member);
}

int member_int(const Node *object, const char *name)
{
    Node member = node_member(object, name);
    return node_int(&member);
}

bool member_bool(const Node *object, const char *name)
{
    Node member = node_member(object, name);
    return expect(&member, JSON_TRUE) && json_is_true(member.json);
}

bool member_present(const Node *object, const char *name)
{
    return node_member(object, name).json != NULL;
}

const char *member_text_or(const Node *object, const char *name, const char *fallback)
{
    return member_present(object, name) ? member_text(object, name) : fallback;
}

int64_t member_long_or(const Node *object, const char *name, int64_t fallback)
{
    return member_present(object, name) ? member_long(object, name) : fallback;
}

int member_int_or(const Node *object, const char *name, int fallback)
{
    return member_present(object, name) ? member_int(object, name) : fallback;
}

bool member_bool_or(const Node *object, const char *name, bool fallback)
{
    return member_present(object, name) ? member_bool(object, name) : fallback;
}

json_t *member_text_map(const Node *object, const char *name)
{
    Node map = node_member(object, name);
    if (!map.json || !node_is_object(&map))
        return json_object();

    for (void *at = json_object_iter(map.json); at; at = json_object_iter_next(map.json, at)) {
        Node value = {map.task, json_object_iter_value(at), &map, json_object_iter_key(at), 0};
        if (!expect(&value, JSON_STRING))
            return json_object();
    }
    return map.json;
}

static IdList member_ids(const Node *object, const char *name, bool wide)
{
    Node array = node_member(object, name);
    size_t count = node_length(&array);
    int64_t *items = task_alloc(object->task, count, sizeof *items);
    if (!items)
        return (IdList){0};
    for (size_t i = 0; i < count; i++) {
        Node item = node_item(&array, i);
        items[i] = wide ? node_long(&item) : node_int(&item);
    }
    return (IdList){items, count};
}

IdList member_longs(const Node *object, const char *name)
{
    return member_ids(object, name, true);
}

IdList member_ints(const Node *object, const char *name)
{
    return member_ids(object, name, false);
}
