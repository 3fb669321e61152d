#include "iceberg/function.h"

#include <ctype.h>

#include "base/gzip.h"
#include "base/map.h"
#include "iceberg/primitive.h"

enum {
    FUNCTION_FORMAT = 1
};

json_t *function_file_parse(Task *task, Span bytes, size_t limit)
{
    if (gzip_has_magic(bytes) && !gzip_decompress(task, bytes, limit, &bytes))
        return NULL;
    if (bytes.size > limit)
        fail(task, ERR_TOO_LARGE, "it is over %zu bytes", limit);
    return task_ok(task) ? json_parse(task, bytes, "it") : NULL;
}

/* Says whether an optional member is there. Clients refuse a null in its place. */
static bool has(const Node *object, const char *name)
{
    if (member_present(object, name))
        return true;
    json_object_del(object->json, name);
    return false;
}

static void check_optional_text(const Node *object, const char *name)
{
    if (has(object, name))
        member_text(object, name);
}

static void check_optional_bool(const Node *object, const char *name)
{
    if (has(object, name))
        member_bool(object, name);
}

static const char *member_either(const Node *object, const char *name, const char *one,
                                 const char *other)
{
    Node member = node_member(object, name);
    const char *text = node_text(&member);
    if (!text_equal(text, one) && !text_equal(text, other))
        node_fail(&member, "must be %s or %s, not '%.100s'", one, other, text);
    return text;
}

static void check_unique(const Node *object, const char *member, const char *text, Map *seen)
{
    Node node = node_member(object, member);
    if (!map_put(seen, key_of_name(text), 0))
        node_fail(&node, "'%.200s' is there twice", text);
}

/* Checks types, and writes them as a definition-id has them. */
typedef struct {
    Buffer out;
    int max_depth;
} Signature;

static void add_type(Signature *signature, const Node *type, int depth);

static void add_primitive(Signature *signature, const Node *node)
{
    Type type;
    if (strpbrk(node_text(node), " \"'"))
        node_fail(node, "'%.100s' must have no spaces or quotes", node_text(node));
    if (!task_ok(node->task) || !primitive_parse(node, &type))
        return;
    for (const char *letter = type.spelling; *letter; letter++) {
        if (*letter != ' ')
            buffer_append_char(&signature->out, *letter);
    }
}

static void add_member(Signature *signature, const Node *object, const char *name, int depth)
{
    Node type = node_member(object, name);
    add_type(signature, &type, depth);
}

static void add_fields(Signature *signature, const Node *type, int depth)
{
    Node fields = node_member(type, "fields");
    size_t count = node_length(&fields);
    for (size_t i = 0; i < count && task_ok(type->task); i++) {
        Node field = node_item(&fields, i);
        buffer_append_text(&signature->out, i > 0 ? "," : "");
        buffer_append_text(&signature->out, member_text(&field, "name"));
        buffer_append_char(&signature->out, ':');
        add_member(signature, &field, "type", depth);
    }
}

static void add_nested(Signature *signature, const Node *type, int depth)
{
    const char *kind = member_text(type, "type");
    buffer_append_text(&signature->out, kind);
    buffer_append_char(&signature->out, '<');
    if (text_equal(kind, "struct")) {
        add_fields(signature, type, depth);
    } else if (text_equal(kind, "list")) {
        add_member(signature, type, "element", depth);
    } else if (text_equal(kind, "map")) {
        add_member(signature, type, "key", depth);
        buffer_append_char(&signature->out, ',');
        add_member(signature, type, "value", depth);
    } else {
        node_fail(type, "a nested type must be struct, list or map, not '%.100s'", kind);
    }
    buffer_append_char(&signature->out, '>');
}

static void add_type(Signature *signature, const Node *type, int depth)
{
    if (!json_is_object(type->json))
        add_primitive(signature, type);
    else if (depth >= signature->max_depth)
        fail(type->task, ERR_BAD_REQUEST, "Types may nest at most %d levels (--max-type-depth)",
             signature->max_depth);
    else
        add_nested(signature, type, depth + 1);
}

/* Returns the definition-id that they make. */
static const char *check_parameters(const Node *definition, int max_type_depth)
{
    Task *task = definition->task;
    Signature signature = {buffer_new(&task->arena), max_type_depth};
    Map names = map_new(&task->arena);
    Node parameters = node_member(definition, "parameters");
    size_t count = node_length(&parameters);
    for (size_t i = 0; i < count && task_ok(task); i++) {
        Node parameter = node_item(&parameters, i);
        check_unique(&parameter, "name", member_text(&parameter, "name"), &names);
        check_optional_text(&parameter, "doc");
        buffer_append_text(&signature.out, i > 0 ? "," : "");
        add_member(&signature, &parameter, "type", 0);
    }
    return buffer_text(&signature.out);
}

static void check_result(const Node *definition, int max_type_depth)
{
    Signature signature = {buffer_new(&definition->task->arena), max_type_depth};
    Node type = node_member(definition, "return-type");
    add_type(&signature, &type, 0);
    check_optional_bool(definition, "return-nullable");
    if (text_equal(member_either(definition, "function-type", "udf", "udtf"), "udtf") &&
        !text_starts_with(buffer_text(&signature.out), "struct<"))
        node_fail(&type, "must be a struct, since the function-type is udtf");
}

static void check_representations(const Node *version)
{
    Task *task = version->task;
    Map dialects = map_new(&task->arena);
    Node representations = node_member(version, "representations");
    size_t count = node_length(&representations);
    for (size_t i = 0; i < count && task_ok(task); i++) {
        Node representation = node_item(&representations, i);
        Node type = node_member(&representation, "type");
        if (!text_equal(node_text(&type), "sql"))
            node_fail(&type, "must be sql, not '%.100s'", node_text(&type));
        const char *dialect = text_convert(task, member_text(&representation, "dialect"), tolower);
        check_unique(&representation, "dialect", dialect, &dialects);
        member_text(&representation, "sql");
    }
}

static void check_versions(const Node *definition)
{
    Map ids = map_new(&definition->task->arena);
    Node versions = node_member(definition, "versions");
    size_t count = node_length(&versions);
    for (size_t i = 0; i < count && task_ok(definition->task); i++) {
        Node version = node_item(&versions, i);
        Node id = node_member(&version, "version-id");
        if (!map_put(&ids, key_of_id(node_int(&id)), 0))
            node_fail(&id, "%d is there twice", node_int(&id));
        member_long(&version, "timestamp-ms");
        check_optional_bool(&version, "deterministic");
        if (has(&version, "on-null-input"))
            member_either(&version, "on-null-input", "return-null", "call");
        check_representations(&version);
    }

    Node current = node_member(definition, "current-version-id");
    if (!map_get(&ids, key_of_id(node_int(&current)), NULL))
        node_fail(&current, "%d is not among the versions", node_int(&current));
}

static void check_definitions(const Node *metadata, int max_type_depth)
{
    Map ids = map_new(&metadata->task->arena);
    Map names = map_new(&metadata->task->arena);
    Node definitions = node_member(metadata, "definitions");
    size_t count = node_length(&definitions);
    for (size_t i = 0; i < count && task_ok(metadata->task); i++) {
        Node definition = node_item(&definitions, i);
        Node id = node_member(&definition, "definition-id");
        const char *signature = check_parameters(&definition, max_type_depth);
        if (!text_equal(node_text(&id), signature))
            node_fail(&id, "must be '%.400s', from the types of its parameters, not '%.400s'",
                      signature, node_text(&id));
        check_unique(&definition, "definition-id", signature, &ids);
        if (has(&definition, "specific-name"))
            check_unique(&definition, "specific-name", member_text(&definition, "specific-name"),
                         &names);
        check_optional_text(&definition, "doc");
        check_result(&definition, max_type_depth);
        check_versions(&definition);
    }
}

/* A file keeps only recent versions, so the log may name some that are gone. */
static void check_log(const Node *metadata)
{
    Node log = node_member(metadata, "definition-log");
    size_t count = node_length(&log);
    for (size_t i = 0; i < count && task_ok(metadata->task); i++) {
        Node entry = node_item(&log, i);
        member_long(&entry, "timestamp-ms");
        Node versions = node_member(&entry, "definition-versions");
        for (size_t at = 0; at < node_length(&versions); at++) {
            Node version = node_item(&versions, at);
            member_text(&version, "definition-id");
            member_int(&version, "version-id");
        }
    }
}

bool function_metadata_check(const Node *metadata, int max_type_depth, Uuid *uuid)
{
    Node id = node_member(metadata, "function-uuid");
    if (!uuid_from_text(node_text(&id), uuid))
        node_fail(&id, "must be a UUID, not '%.100s'", node_text(&id));
    Node format = node_member(metadata, "format-version");
    if (node_long(&format) != FUNCTION_FORMAT)
        node_fail(&format, "must be %d, not %lld", FUNCTION_FORMAT, (long long)node_long(&format));

    check_optional_text(metadata, "location");
    check_optional_text(metadata, "doc");
    check_optional_bool(metadata, "secure");
    if (has(metadata, "properties"))
        member_text_map(metadata, "properties");
    check_definitions(metadata, max_type_depth);
    check_log(metadata);
    return task_ok(metadata->task);
}

bool function_blame_metadata(Task *task, const char *file)
{
    if (task->error.kind != ERR_BAD_REQUEST && task->error.kind != ERR_TOO_LARGE)
        return false;
    Error cause = task_take_error(task);
    return fail(task, cause.kind, "Cannot use the function's metadata%s%s%s: %s",
                file ? " file " : "", file ? file : "",
                cause.kind == ERR_TOO_LARGE ? " (--max-function-size)" : "", cause.message);
}
