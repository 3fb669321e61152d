#include "iceberg/avro_type.h"

#include "base/json.h"
#include "base/map.h"

enum {
    DEEPEST_TYPE = 64
};

static const struct {
    const char *name;
    AvroType type;
} primitives[] = {
    {"null", {.kind = AVRO_FIXED}},
    {"boolean", {.kind = AVRO_FIXED, .size = 1}},
    {"int", {.kind = AVRO_NUMBER, .size = 4}},
    {"long", {.kind = AVRO_NUMBER, .size = 8}},
    {"float", {.kind = AVRO_FIXED, .size = 4}},
    {"double", {.kind = AVRO_FIXED, .size = 8}},
    {"bytes", {.kind = AVRO_BYTES}},
    {"string", {.kind = AVRO_BYTES}},
};

typedef struct {
    Task *task;
    const AvroQuery *query;
    Map names; /* to places in `named` */
    Buffer named;
    bool is_in_scope;
    bool expects_lengths;
    bool has_bare_fixed; /* which is neither a decimal nor a UUID */
} Parser;

static const AvroType *parse_type(Parser *parser, const json_t *json, int depth);

static const AvroType *refuse(Parser *parser, const char *fault, const char *name)
{
    fail(parser->task, ERR_BAD_REQUEST, "its schema %s%.100s", fault, name);
    return NULL;
}

/* Iceberg's writers use one namespace at most, so the last part of a name is enough. */
static Key key_of_type(const char *name)
{
    return key_of_name(strrchr(name, '.') ? strrchr(name, '.') + 1 : name);
}

static const AvroType *find_type(Parser *parser, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(primitives); i++) {
        if (text_equal(primitives[i].name, name))
            return &primitives[i].type;
    }
    size_t place;
    if (map_get(&parser->names, key_of_type(name), &place))
        return BUFFER_ITEMS(&parser->named, const AvroType *)[place];
    return refuse(parser, "has an unknown or a recursive type: ", name);
}

/* Only once the type is complete, so that none can hold itself. A name may be defined again. */
static void define(Parser *parser, const json_t *json, const AvroType *type)
{
    const char *name = json_get_text(json, "name");
    size_t place = BUFFER_COUNT(&parser->named, const AvroType *);
    buffer_append_pointer(&parser->named, type);
    if (name && task_ok(parser->task))
        map_put(&parser->names, key_of_type(name), place);
}

static int slot_of(const Parser *parser, const json_t *field)
{
    const json_t *id = json_object_get(field, "field-id");
    const AvroQuery *query = parser->query;
    size_t border = query->scope ? query->scope->first_slot : query->field_count;
    size_t end = parser->is_in_scope ? query->field_count : border;
    for (size_t i = parser->is_in_scope ? border : 0; json_is_integer(id) && i < end; i++) {
        if (query->field_ids[i] == json_integer_value(id))
            return (int)i;
    }
    return AVRO_NOT_WANTED;
}

static bool add_member(Parser *parser, AvroType *type, const json_t *json, int slot, int depth)
{
    const AvroType *member = parse_type(parser, json, depth + 1);
    if (!member)
        return false;
    if (type->kind != AVRO_RECORD || !avro_type_is_empty(member))
        type->members[type->member_count++] = (AvroMember){member, slot};
    type->height = (int)larger(type->height, member->height + 1);
    return type->height <= DEEPEST_TYPE || refuse(parser, "is nested too deeply", "");
}

static bool add_field(Parser *parser, AvroType *record, const json_t *field, int depth)
{
    const AvroScope *scope = parser->query->scope;
    int slot = slot_of(parser, field);
    bool was_in_scope = parser->is_in_scope;
    if (scope && json_get_int(field, "field-id") == scope->field_id)
        parser->is_in_scope = true;
    bool is_added = add_member(parser, record, json_object_get(field, "type"), slot, depth);
    parser->is_in_scope = was_in_scope;
    return is_added;
}

static AvroType *new_type(Parser *parser, AvroKind kind, size_t most_members)
{
    AvroType *type = task_alloc(parser->task, 1, sizeof *type);
    AvroMember *members = task_alloc(parser->task, most_members, sizeof *members);
    if (!type || !members)
        return NULL;
    *type = (AvroType){.kind = kind, .members = members};
    return type;
}

static const AvroType *parse_members(Parser *parser, AvroKind kind, const json_t *array, int depth)
{
    if (!json_is_array(array))
        return refuse(parser, "has a record without fields", "");
    AvroType *type = new_type(parser, kind, json_array_size(array));
    for (size_t i = 0; type && i < json_array_size(array); i++) {
        const json_t *item = json_array_get(array, i);
        bool is_added = kind == AVRO_RECORD
                            ? add_field(parser, type, item, depth)
                            : add_member(parser, type, item, AVRO_NOT_WANTED, depth);
        if (!is_added)
            return NULL;
    }
    if (type && kind == AVRO_RECORD && type->member_count == 0)
        type->kind = AVRO_FIXED;
    return type;
}

static const AvroType *parse_collection(Parser *parser, AvroKind kind, const json_t *items,
                                        int depth)
{
    AvroType *type = new_type(parser, kind, 1);
    return type && add_member(parser, type, items, AVRO_NOT_WANTED, depth) ? type : NULL;
}

static const AvroType *parse_fixed(Parser *parser, const json_t *json)
{
    const json_t *size = json_object_get(json, "size");
    if (!json_is_integer(size) || json_integer_value(size) < 0)
        return refuse(parser, "has a fixed without a size", "");
    bool is_bare = !json_object_get(json, "logicalType");
    parser->has_bare_fixed |= is_bare;
    AvroType *type = new_type(
        parser, is_bare && parser->expects_lengths ? AVRO_FIXED_WITH_LENGTH : AVRO_FIXED, 0);
    if (type)
        type->size = json_integer_value(size);
    return type;
}

static const AvroType *parse_object(Parser *parser, const json_t *json, int depth)
{
    const json_t *inner = json_object_get(json, "type");
    const char *kind = json_string_value(inner);
    if (text_equal(kind, "array"))
        return parse_collection(parser, AVRO_ARRAY, json_object_get(json, "items"), depth);
    if (text_equal(kind, "map"))
        return parse_collection(parser, AVRO_MAP, json_object_get(json, "values"), depth);

    const AvroType *type;
    if (text_equal(kind, "record"))
        type = parse_members(parser, AVRO_RECORD, json_object_get(json, "fields"), depth);
    else if (text_equal(kind, "fixed"))
        type = parse_fixed(parser, json);
    else if (text_equal(kind, "enum"))
        type = find_type(parser, "int");
    else
        return parse_type(parser, inner, depth + 1);
    if (type)
        define(parser, json, type);
    return type;
}

static const AvroType *parse_type(Parser *parser, const json_t *json, int depth)
{
    if (!task_ok(parser->task) || depth > DEEPEST_TYPE)
        return refuse(parser, "is nested too deeply", "");
    if (json_is_string(json))
        return find_type(parser, json_string_value(json));
    if (json_is_array(json))
        return parse_members(parser, AVRO_UNION, json, depth);
    return json_is_object(json) ? parse_object(parser, json, depth)
                                : refuse(parser, "lacks a type", "");
}

static Parser parser_new(Task *task, const AvroQuery *query, bool expects_lengths)
{
    return (Parser){
        .task = task,
        .query = query,
        .names = map_new(&task->arena),
        .named = buffer_new(&task->arena),
        .expects_lengths = expects_lengths,
    };
}

bool avro_schema_parse(Task *task, Span text, const AvroQuery *query, AvroSchema *schema)
{
    const json_t *json = json_parse(task, text, "its schema");
    Parser parser = parser_new(task, query, false);
    *schema = (AvroSchema){parse_type(&parser, json, 0), NULL};
    if (schema->plain && schema->plain->kind != AVRO_RECORD)
        refuse(&parser, "is not a record with fields", "");
    if (parser.has_bare_fixed) {
        parser = parser_new(task, query, true);
        schema->with_lengths = parse_type(&parser, json, 0);
    }
    return task_ok(task);
}
