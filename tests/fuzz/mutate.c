#include "mutate.h"

#include <stdlib.h>

#include "base/json.h"

/* libFuzzer's own mutations, which use the dictionary and the comparisons that it has seen. */
size_t LLVMFuzzerMutate(char *data, size_t size, size_t capacity);

enum {
    ROOM_TO_GROW = 64
};

/* A value with the object or array that holds it. */
typedef struct {
    json_t *parent;
    const char *key; /* NULL in an array */
    size_t index;
    json_t *value;
} Place;

static size_t below(size_t limit)
{
    return (size_t)lrand48() % limit;
}

static Span mutate_bytes(Task *task, Span bytes)
{
    char *copy = task_alloc(task, bytes.size + ROOM_TO_GROW, 1);
    memcpy(copy, bytes.data, bytes.size);
    return (Span){copy, LLVMFuzzerMutate(copy, bytes.size, bytes.size + ROOM_TO_GROW)};
}

static Span random_line(Task *task, Span text)
{
    Buffer lines = buffer_new(&task->arena);
    for (Span line; text_next_line(&text, &line);)
        buffer_append_item(&lines, &line);
    return lines.size ? BUFFER_ITEMS(&lines, Span)[below(BUFFER_COUNT(&lines, Span))] : text;
}

static void find_places(json_t *parent, const char *only_key, Buffer *places)
{
    for (size_t i = 0; i < json_array_size(parent); i++) {
        Place place = {parent, NULL, i, json_array_get(parent, i)};
        if (!only_key)
            buffer_append_item(places, &place);
        find_places(place.value, only_key, places);
    }
    for (void *at = json_object_iter(parent); at; at = json_object_iter_next(parent, at)) {
        Place place = {parent, json_object_iter_key(at), 0, json_object_iter_value(at)};
        if (!only_key || text_equal(only_key, place.key))
            buffer_append_item(places, &place);
        find_places(place.value, only_key, places);
    }
}

/* It has no value if the line holds no such place. */
static Place random_place(Task *task, json_t *root, const char *only_key)
{
    Buffer places = buffer_new(&task->arena);
    find_places(root, only_key, &places);
    size_t count = BUFFER_COUNT(&places, Place);
    return count ? BUFFER_ITEMS(&places, Place)[below(count)] : (Place){0};
}

static json_t *parse_line(Span line)
{
    return json_loadb(line.data, line.size, JSON_ALLOW_NUL, NULL);
}

static json_t *edge_value(void)
{
    static const char *const values[] = {
        "null",
        "true",
        "false",
        "[]",
        "{}",
        "\"\"",
        "\"\\u0000\"",
        "\"\\u00e9\\ud83d\\ude00\"",
        "0",
        "1",
        "2",
        "3",
        "-1",
        "1000",
        "0.5",
        "-0.0",
        "1e300",
        "2147483647",
        "2147483648",
        "-2147483648",
        "9223372036854775807",
        "-9223372036854775808",
    };
    return json_loads(values[below(COUNT_OF(values))], JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
}

/* NULL if the result is not UTF-8. */
static json_t *similar_value(Task *task, const json_t *value)
{
    if (json_is_boolean(value))
        return json_boolean(json_is_false(value));
    if (json_is_integer(value))
        return json_integer((json_int_t)((uint64_t)json_integer_value(value) + below(5) - 2));
    if (!json_is_string(value))
        return edge_value();
    Span text = mutate_bytes(task, (Span){json_string_value(value), json_string_length(value)});
    return json_stringn(text.data, text.size);
}

static void put(Place place, json_t *value)
{
    if (place.key)
        json_object_set_new(place.parent, place.key, value);
    else
        json_array_set_new(place.parent, place.index, value);
}

static void take_out(Place place)
{
    if (place.key)
        json_object_del(place.parent, place.key);
    else
        json_array_remove(place.parent, place.index);
}

/* Adds to the place what the donor has under the same name. */
static void merge(Place place, Place borrowed)
{
    if (json_is_array(place.value))
        json_array_extend(place.value, borrowed.value);
    else if (json_is_object(place.value))
        json_object_update(place.value, borrowed.value);
    else
        json_object_update_missing(place.parent, borrowed.parent);
}

static void mutate_place(Task *task, Place place, json_t *donor)
{
    switch (below(10)) {
    case 0:
        take_out(place);
        break;
    case 1:
        put(place, edge_value());
        break;
    case 2:
        put(place, random_place(task, donor, NULL).value);
        break;
    case 3:
    case 4:
        put(place, random_place(task, donor, place.key).value);
        break;
    case 5:
    case 6:
        merge(place, random_place(task, donor, place.key));
        break;
    default:
        put(place, similar_value(task, place.value));
    }
}

static Span mutate_line(Task *task, Span line, Span borrowed)
{
    if (below(30) == 0)
        return span_of(task_format(task, "%s\n%s", task_copy_text(task, line),
                                   task_copy_text(task, borrowed)));
    json_t *root = parse_line(line);
    Place place = random_place(task, root, NULL);
    if (!place.value)
        return mutate_bytes(task, line);
    mutate_place(task, place, parse_line(borrowed));
    return json_render(task, root);
}

Span mutate(Task *task, Span input, Span donor)
{
    Span rest = input;
    Span first;
    text_next_line(&rest, &first);
    text_next_line(&donor, &first);

    bool is_whole = below(8) == 0;
    Span old = is_whole ? rest : random_line(task, rest);
    size_t start = old.data - input.data;
    Buffer mutant = buffer_new(&task->arena);
    buffer_append(&mutant, (Span){input.data, start});
    buffer_append(&mutant, is_whole ? mutate_bytes(task, old)
                                    : mutate_line(task, old, random_line(task, donor)));
    buffer_append(&mutant, (Span){old.data + old.size, input.size - start - old.size});
    return buffer_span(&mutant);
}
