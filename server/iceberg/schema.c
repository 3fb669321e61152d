#include "iceberg/schema.h"

typedef struct {
    Task *task;
    int max_depth;
    size_t field_count;
} Parser;

static bool parse_type(Parser *parser, const Node *node, int depth, Type *type);

static bool add_fields(Parser *parser, Type *type, TypeKind kind, const char *name, size_t count)
{
    *type = (Type){.kind = kind, .name = name, .spelling = name};
    type->fields = task_alloc(parser->task, count, sizeof *type->fields);
    type->field_count = type->fields ? count : 0;
    parser->field_count += type->field_count;
    return type->fields != NULL;
}

static bool parse_field_type(Parser *parser, const Node *node, int depth, Field *field)
{
    if (!parse_type(parser, node, depth + 1, &field->type))
        return false;
    if (field->required && field->type.kind == TYPE_UNKNOWN)
        return node_fail(node, "a field of the type unknown cannot be required");
    return true;
}

static bool parse_struct_field(Parser *parser, const Node *node, int depth, Field *field)
{
    field->id = member_int(node, "id");
    field->name = member_text(node, "name");
    field->required = member_bool(node, "required");
    field->doc = member_text_or(node, "doc", NULL);

    Node type = node_member(node, "type");
    if (!parse_field_type(parser, &type, depth, field))
        return false;

    Node initial_default = node_member(node, "initial-default");
    Node write_default = node_member(node, "write-default");
    field->initial_default = default_value_parse(&initial_default, &field->type);
    field->write_default = default_value_parse(&write_default, &field->type);
    return task_ok(parser->task);
}

static bool parse_struct(Parser *parser, const Node *node, int depth, Type *type)
{
    Node fields = node_member(node, "fields");
    if (!add_fields(parser, type, TYPE_STRUCT, "struct", node_length(&fields)))
        return false;
    for (size_t i = 0; i < type->field_count; i++) {
        Node field = node_item(&fields, i);
        if (!parse_struct_field(parser, &field, depth, &type->fields[i]))
            return false;
    }
    return task_ok(parser->task);
}

/* A list's element, or a map's key or value. */
static bool parse_part(Parser *parser, const Node *node, const char *name, int depth, Field *field)
{
    field->name = name;
    field->id = member_int(node, task_format(parser->task, "%s-id", name));
    field->required = text_equal(name, "key") ||
                      member_bool(node, task_format(parser->task, "%s-required", name));
    Node type = node_member(node, name);
    return parse_field_type(parser, &type, depth, field);
}

static bool parse_type(Parser *parser, const Node *node, int depth, Type *type)
{
    if (!json_is_object(node->json))
        return primitive_parse(node, type);
    if (depth > parser->max_depth)
        return fail(parser->task, ERR_BAD_REQUEST,
                    "The schema nests types more than %d levels deep (--max-type-depth)",
                    parser->max_depth);

    const char *kind = member_text(node, "type");
    if (text_equal(kind, "struct"))
        return parse_struct(parser, node, depth, type);
    if (text_equal(kind, "list"))
        return add_fields(parser, type, TYPE_LIST, "list", 1) &&
               parse_part(parser, node, "element", depth, &type->fields[0]);
    if (text_equal(kind, "map"))
        return add_fields(parser, type, TYPE_MAP, "map", 2) &&
               parse_part(parser, node, "key", depth, &type->fields[0]) &&
               parse_part(parser, node, "value", depth, &type->fields[1]);
    return node_fail(node, "a nested type is a struct, a list or a map, not '%.100s'", kind);
}

static const char *qualify(Task *task, const char *prefix, const char *name)
{
    return prefix ? task_format(task, "%s.%s", prefix, name) : name;
}

static bool index_fields(const Node *node, Schema *schema, const Type *type, const Field *parent)
{
    for (size_t i = 0; i < type->field_count; i++) {
        Field *field = &type->fields[i];
        size_t place = schema->all_field_count++;
        schema->all_fields[place] = field;
        schema->highest_field_id = (int)larger(schema->highest_field_id, field->id);
        field->parent = parent;
        field->full_name = qualify(node->task, parent ? parent->full_name : NULL, field->name);

        if (!map_put(&schema->index, key_of_id(field->id), place))
            return node_fail(node, "the field id %d is used twice", field->id);
        if (!map_put(&schema->index, key_of_name(field->full_name), place))
            return node_fail(node, "the field name '%.200s' is used twice", field->full_name);
        if (!index_fields(node, schema, &field->type, field))
            return false;
    }
    return true;
}

/* Java also finds points.element.x as points.x, and likewise through a map's value. */
static void index_short_names(Task *task, Schema *schema, const Type *type, const char *prefix)
{
    for (size_t i = 0; i < type->field_count; i++) {
        const Field *field = &type->fields[i];
        const char *name = qualify(task, prefix, field->name);
        size_t place = 0;
        map_get(&schema->index, key_of_id(field->id), &place);
        if (!map_get(&schema->index, key_of_name(name), NULL))
            map_put(&schema->index, key_of_name(name), place);

        bool left_out = type->kind != TYPE_STRUCT && i == type->field_count - 1 &&
                        field->type.kind == TYPE_STRUCT;
        index_short_names(task, schema, &field->type, left_out ? prefix : name);
    }
}

static bool check_identifier(const Node *node, const Schema *schema, int id)
{
    const Field *field = schema_field(schema, id);
    if (!field)
        return node_fail(node, "there is no field %d", id);

    TypeKind kind = field->type.kind;
    if (!type_is_primitive(&field->type) || kind == TYPE_FLOAT || kind == TYPE_DOUBLE)
        return node_fail(node, "field %d has the type %s, which cannot identify a row", id,
                         field->type.name);
    if (!field_is_under_structs(field))
        return node_fail(node, "field %d is inside a list or a map", id);
    for (const Field *at = field; at; at = at->parent) {
        if (!at->required)
            return node_fail(node, "field %d cannot identify a row, as '%.200s' is optional", id,
                             at->full_name);
    }
    return true;
}

static bool parse_identifiers(const Node *node, Schema *schema)
{
    Node identifiers = node_member(node, "identifier-field-ids");
    if (identifiers.json)
        schema->identifier_ids = member_ints(node, identifiers.name);
    ids_sort_as_set(&schema->identifier_ids);
    for (size_t i = 0; i < schema->identifier_ids.count; i++)
        check_identifier(&identifiers, schema, (int)schema->identifier_ids.items[i]);
    return task_ok(node->task);
}

Schema *schema_parse(const Node *node, int max_depth)
{
    Task *task = node->task;
    Parser parser = {.task = task, .max_depth = max_depth};
    Schema *schema = task_alloc(task, 1, sizeof *schema);
    if (!schema)
        return NULL;

    schema->id = member_int_or(node, "schema-id", 0);
    if (!text_equal(member_text(node, "type"), "struct"))
        node_fail(node, "a schema's type must be struct");
    if (!parse_struct(&parser, node, 0, &schema->root))
        return NULL;

    schema->index = map_new(&task->arena);
    schema->all_fields = task_alloc(task, parser.field_count, sizeof(Field *));
    if (!schema->all_fields || !index_fields(node, schema, &schema->root, NULL))
        return NULL;
    index_short_names(task, schema, &schema->root, NULL);
    return parse_identifiers(node, schema) ? schema : NULL;
}

static const Field *find_field(const Schema *schema, Key key)
{
    size_t place;
    return map_get(&schema->index, key, &place) ? schema->all_fields[place] : NULL;
}

const Field *schema_field(const Schema *schema, int id)
{
    return find_field(schema, key_of_id(id));
}

const Field *schema_field_named(const Schema *schema, const char *name)
{
    return find_field(schema, key_of_name(name));
}

bool field_is_under_structs(const Field *field)
{
    for (const Field *parent = field->parent; parent; parent = parent->parent) {
        if (parent->type.kind != TYPE_STRUCT)
            return false;
    }
    return true;
}

bool field_can_be_null(const Field *field)
{
    for (; field; field = field->parent) {
        if (!field->required)
            return true;
    }
    return false;
}

bool schema_check_format_version(Task *task, const Schema *schema, int format_version)
{
    for (size_t i = 0; i < schema->all_field_count; i++) {
        const Field *field = schema->all_fields[i];
        if (type_format_version(&field->type) > format_version)
            return fail(
                task, ERR_BAD_REQUEST,
                "Invalid schema for v%d: invalid type for %s: %s is not supported until v%d",
                format_version, field->full_name, field->type.spelling,
                type_format_version(&field->type));
        if (field->initial_default.size > 0 && format_version < 3)
            return fail(
                task, ERR_BAD_REQUEST,
                "Invalid schema for v%d: the initial-default of %s is not supported until v3",
                format_version, field->full_name);
    }
    return true;
}

static void number_fields(Type *type, int *last_id)
{
    for (size_t i = 0; i < type->field_count; i++)
        type->fields[i].id = ++*last_id;
    for (size_t i = 0; i < type->field_count; i++)
        number_fields(&type->fields[i].type, last_id);
}

void schema_renumber(Schema *schema)
{
    schema->highest_field_id = 0;
    number_fields(&schema->root, &schema->highest_field_id);

    IdList *identifiers = &schema->identifier_ids;
    for (size_t i = 0; i < identifiers->count; i++)
        identifiers->items[i] = schema_field(schema, (int)identifiers->items[i])->id;
    ids_sort_as_set(identifiers);
}
