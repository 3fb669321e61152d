#include "iceberg/avro_type.h"

#include "base/json.h"
#include "base/map.h"

enum {
    DEEPEST_TYPE = 64,
    NOT_WANTED = -1
};

typedef enum {
    AVRO_FIXED,
    AVRO_FIXED_WITH_LENGTH,
    AVRO_NUMBER,
    AVRO_BYTES,
    AVRO_RECORD,
    AVRO_UNION,
    AVRO_ARRAY,
    AVRO_MAP
} AvroKind;

typedef struct {
    const AvroType *type;
    int slot; /* among the query's fields, or NOT_WANTED */
} Member;

/* Whatever takes no bytes is a fixed of size 0, and is left out of a record. So decoding cannot
 * spend time without using up input. */
struct AvroType {
    AvroKind kind;
    size_t size;     /* of a fixed, or of the widest number */
    Member *members; /* fields, branches, or the one type of the items */
    size_t member_count;
    int height;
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
    bool expects_lengths;
    bool has_bare_fixed; /* which is neither a decimal nor a UUID */
} Parser;

static const AvroType *parse_type(Parser *parser, const json_t *json, int depth);

static bool is_empty(const AvroType *type)
{
    return type->kind == AVRO_FIXED && type->size == 0;
}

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
        return ((const AvroType *const *)(const void *)parser->named.data)[place];
    return refuse(parser, "has an unknown or a recursive type: ", name);
}

/* Only once the type is complete, so that none can hold itself. A name may be defined again. */
static void define(Parser *parser, const json_t *json, const AvroType *type)
{
    const char *name = json_string_value(json_object_get(json, "name"));
    size_t place = parser->named.size / sizeof(AvroType *);
    buffer_append(&parser->named, (Span){(const char *)&type, sizeof(AvroType *)});
    if (name && task_ok(parser->task))
        map_put(&parser->names, key_of_type(name), place);
}

static int slot_of(const Parser *parser, const json_t *field)
{
    const json_t *id = json_object_get(field, "field-id");
    for (size_t i = 0; json_is_integer(id) && i < parser->query->field_count; i++) {
        if (parser->query->field_ids[i] == json_integer_value(id))
            return (int)i;
    }
    return NOT_WANTED;
}

static bool add_member(Parser *parser, AvroType *type, const json_t *json, int slot, int depth)
{
    const AvroType *member = parse_type(parser, json, depth + 1);
    if (!member)
        return false;
    if (type->kind != AVRO_RECORD || !is_empty(member))
        type->members[type->member_count++] = (Member){member, slot};
    type->height = (int)larger(type->height, member->height + 1);
    return type->height <= DEEPEST_TYPE || refuse(parser, "is nested too deeply", "");
}

static AvroType *new_type(Parser *parser, AvroKind kind, size_t most_members)
{
    AvroType *type = task_alloc(parser->task, 1, sizeof *type);
    Member *members = task_alloc(parser->task, most_members, sizeof *members);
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
        bool is_field = kind == AVRO_RECORD;
        if (!add_member(parser, type, is_field ? json_object_get(item, "type") : item,
                        is_field ? slot_of(parser, item) : NOT_WANTED, depth))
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
    return type && add_member(parser, type, items, NOT_WANTED, depth) ? type : NULL;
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
    return (Parser){task, query, map_new(&task->arena), buffer_new(&task->arena), expects_lengths,
                    false};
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

static bool take_fixed(Span *input, uint64_t size, Span *bytes)
{
    if (size > input->size)
        return false;
    *bytes = (Span){input->data, size};
    *input = (Span){input->data + size, input->size - size};
    return true;
}

bool avro_take_long(Span *input, int64_t *number)
{
    uint64_t zigzag = 0;
    Span byte;
    for (int shift = 0; shift < 64 && take_fixed(input, 1, &byte); shift += 7) {
        zigzag |= (uint64_t)(*byte.data & 0x7F) << shift;
        if (!(*byte.data & 0x80)) {
            *number = (int64_t)(zigzag >> 1) ^ -(int64_t)(zigzag & 1);
            return true;
        }
    }
    return false;
}

void avro_append_long(Buffer *out, int64_t number)
{
    uint64_t zigzag = (uint64_t)number << 1 ^ (uint64_t)(number >> 63);
    for (; zigzag > 0x7F; zigzag >>= 7)
        buffer_append_char(out, (char)(zigzag | 0x80));
    buffer_append_char(out, (char)zigzag);
}

bool avro_take_bytes(Span *input, Span *bytes)
{
    int64_t size;
    return avro_take_long(input, &size) && take_fixed(input, size, bytes);
}

static bool skip_collection(Span *input, const AvroType *type)
{
    const AvroType *item = type->members->type;
    Span ignored;
    for (int64_t count; avro_take_long(input, &count);) {
        if (count == 0)
            return true;
        /* A negative count is followed by the size of its items. */
        if (count < 0 && !avro_take_bytes(input, &ignored))
            return false;
        for (; count > 0 && (type->kind == AVRO_MAP || !is_empty(item)); count--) {
            if ((type->kind == AVRO_MAP && !avro_take_bytes(input, &ignored)) ||
                !avro_take_value(input, item, NULL))
                return false;
        }
    }
    return false;
}

static bool take_array(Span *input, const AvroType *type, AvroValue *own)
{
    own->item_type = type->members->type;
    own->bytes = *input;
    bool is_whole = skip_collection(input, type);
    own->bytes.size -= input->size;
    return is_whole;
}

/* `values` is NULL inside a collection. */
static bool take(Span *input, const AvroType *type, AvroValue *values, AvroValue *own)
{
    int64_t branch;
    *own = (AvroValue){.in_schema = true, .present = !is_empty(type)};
    switch (type->kind) {
    case AVRO_FIXED:
        own->number = type->size == 1 && input->size > 0 ? *input->data != 0 : 0;
        return !own->present || take_fixed(input, type->size, &own->bytes);
    case AVRO_FIXED_WITH_LENGTH:
        return avro_take_bytes(input, &own->bytes) && own->bytes.size == type->size;
    case AVRO_NUMBER:
        own->is_int = type->size == sizeof(int32_t);
        return avro_take_long(input, &own->number);
    case AVRO_BYTES:
        return avro_take_bytes(input, &own->bytes);
    case AVRO_UNION:
        return avro_take_long(input, &branch) && (uint64_t)branch < type->member_count &&
               take(input, type->members[branch].type, values, own);
    case AVRO_RECORD:
        return avro_take_value(input, type, values);
    case AVRO_ARRAY:
        return take_array(input, type, own);
    default:
        return skip_collection(input, type);
    }
}

bool avro_take_value(Span *input, const AvroType *type, AvroValue *values)
{
    AvroValue ignored;
    if (type->kind != AVRO_RECORD)
        return take(input, type, values, &ignored);
    for (const Member *field = type->members; field < type->members + type->member_count; field++) {
        if (!take(input, field->type, values,
                  values && field->slot != NOT_WANTED ? &values[field->slot] : &ignored))
            return false;
    }
    return true;
}

AvroItems avro_items(const AvroValue *array)
{
    bool has_items = array->item_type && !is_empty(array->item_type);
    return has_items ? (AvroItems){array->bytes, array->item_type, 0} : (AvroItems){0};
}

bool avro_next_item(AvroItems *items, AvroValue *item, AvroValue *values)
{
    int64_t *left = &items->left_in_block;
    int64_t size_of_block;
    if (*left == 0 && !avro_take_long(&items->rest, left))
        return false;
    if (*left < 0 && avro_take_long(&items->rest, &size_of_block))
        *left = -larger(*left, -INT64_MAX);
    return (*left)-- > 0 && take(&items->rest, items->type, values, item);
}
