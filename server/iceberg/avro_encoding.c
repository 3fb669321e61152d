#include "iceberg/avro_encoding.h"

#include "iceberg/avro_type.h"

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
        for (; count > 0 && (type->kind == AVRO_MAP || !avro_type_is_empty(item)); count--) {
            if ((type->kind == AVRO_MAP && !avro_take_bytes(input, &ignored)) ||
                !avro_take_value(input, item, AVRO_NO_SLOTS))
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

static bool take(Span *input, const AvroType *type, AvroSlots slots, AvroValue *own)
{
    int64_t branch;
    *own = (AvroValue){.in_schema = true, .present = !avro_type_is_empty(type)};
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
               take(input, type->members[branch].type, slots, own);
    case AVRO_RECORD:
        return avro_take_value(input, type, slots);
    case AVRO_ARRAY:
        return take_array(input, type, own);
    default:
        return skip_collection(input, type);
    }
}

/* NULL when the reader has no use for the field. */
static AvroValue *slot_of(const AvroMember *field, AvroSlots slots)
{
    bool is_wanted = field->slot != AVRO_NOT_WANTED && (size_t)field->slot < slots.count;
    return is_wanted ? &slots.values[field->slot] : NULL;
}

bool avro_take_value(Span *input, const AvroType *type, AvroSlots slots)
{
    AvroValue ignored;
    if (type->kind != AVRO_RECORD)
        return take(input, type, slots, &ignored);
    for (const AvroMember *field = type->members; field < type->members + type->member_count;
         field++) {
        AvroValue *slot = slot_of(field, slots);
        if (!take(input, field->type, slots, slot ? slot : &ignored))
            return false;
    }
    return true;
}

AvroItems avro_items(const AvroValue *array)
{
    bool has_items = array->item_type && !avro_type_is_empty(array->item_type);
    return has_items ? (AvroItems){array->bytes, array->item_type, 0} : (AvroItems){0};
}

bool avro_next_item(AvroItems *items, AvroValue *item, AvroSlots slots)
{
    int64_t *left = &items->left_in_block;
    int64_t size_of_block;
    if (*left == 0 && !avro_take_long(&items->rest, left))
        return false;
    if (*left < 0 && avro_take_long(&items->rest, &size_of_block))
        *left = -larger(*left, -INT64_MAX);
    return (*left)-- > 0 && take(&items->rest, items->type, slots, item);
}
