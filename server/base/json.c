#include "base/json.h"

#include <assert.h>
#include <setjmp.h>

#include "base/text_input.h"

enum {
    PARSE_FLAGS = JSON_DECODE_ANY | JSON_ALLOW_NUL | JSON_REJECT_DUPLICATES
};

/* jansson's lexer overruns its buffer if it fails to grow it. So a parse without memory is
 * abandoned from inside the allocator, which leaks nothing, since the arena owns it all. */
static _Thread_local jmp_buf *parse_exit;

static void *allocate(size_t size)
{
    assert(task_current());
    void *memory = arena_alloc(&task_current()->arena, size);
    if (!memory && parse_exit)
        longjmp(*parse_exit, 1);
    return memory;
}

static void leave_to_arena(void *memory)
{
    (void)memory;
}

void json_use_tasks(void)
{
    json_set_alloc_funcs(allocate, leave_to_arena);
    json_object_seed(0);
}

static json_t *load(Span text, size_t flags, json_error_t *error)
{
    jmp_buf way_out;
    if (setjmp(way_out) != 0) {
        parse_exit = NULL;
        return NULL;
    }
    parse_exit = &way_out;
    json_t *value = json_loadb(text.data, text.size, flags, error);
    parse_exit = NULL;
    return value;
}

static void fail_to_parse(Task *task, Span before, Span text, const char *what,
                          const json_error_t *error)
{
    long long line = 1;
    long long column = 0;
    for (size_t i = 0; i < before.size; i++) {
        line += before.data[i] == '\n';
        column = before.data[i] == '\n' ? 0 : column + 1;
    }
    if (json_error_code(error) == json_error_stack_overflow)
        fail(task, ERR_BAD_REQUEST, "%s nests JSON more than %d levels deep", what,
             JSON_PARSER_MAX_DEPTH);
    else if (text_check_encoding(task, ERR_BAD_REQUEST, text, what))
        fail(task, ERR_BAD_REQUEST, "%s is not valid JSON: %s (line %lld, column %lld)", what,
             error->text, line + error->line - 1, error->column + (error->line > 1 ? 0 : column));
}

static json_t *parse(Task *task, Span before, Span text, size_t flags, const char *what,
                     size_t *size)
{
    json_error_t error = {0};
    json_t *value = load(text, PARSE_FLAGS | flags, &error);
    if (!value)
        fail_to_parse(task, before, text, what, &error);
    *size = flags & JSON_DISABLE_EOF_CHECK ? (size_t)error.position : text.size;
    /* jansson passes over one after a number or a word. */
    if (value && memchr(text.data, '\0', *size))
        fail(task, ERR_BAD_REQUEST, "%s is not valid JSON: it has a NUL byte", what);
    return task_ok(task) ? value : NULL;
}

json_t *json_parse(Task *task, Span text, const char *what)
{
    size_t size;
    return parse(task, (Span){0}, text_without_bom(text), 0, what, &size);
}

json_t *json_parse_with_reals(Task *task, Span text, const char *what)
{
    size_t size;
    return parse(task, (Span){0}, text_without_bom(text), JSON_DECODE_INT_AS_REAL, what, &size);
}

json_t *json_parse_start(Task *task, Span before, Span text, const char *what, size_t *size)
{
    return parse(task, before, text, JSON_DISABLE_EOF_CHECK, what, size);
}

static int append_piece(const char *piece, size_t size, void *buffer)
{
    buffer_append(buffer, (Span){piece, size});
    return 0;
}

void json_append(Buffer *buffer, const json_t *value)
{
    if (value)
        json_dump_callback(value, append_piece, buffer, JSON_COMPACT | JSON_ENCODE_ANY);
}

Span json_render(Task *task, const json_t *value)
{
    return span_of(json_render_text(task, value));
}

const char *json_render_text(Task *task, const json_t *value)
{
    Buffer text = buffer_new(&task->arena);
    json_append(&text, value);
    return buffer_text(&text);
}

void json_drop_nulls(json_t *value)
{
    for (size_t i = 0; i < json_array_size(value); i++)
        json_drop_nulls(json_array_get(value, i));

    void *next = json_object_iter(value);
    while (next) {
        void *member = next;
        next = json_object_iter_next(value, member);
        if (json_is_null(json_object_iter_value(member)))
            json_object_del(value, json_object_iter_key(member));
        else
            json_drop_nulls(json_object_iter_value(member));
    }
}

json_t *json_from_texts(TextList texts)
{
    json_t *array = json_array();
    for (size_t i = 0; i < texts.count; i++)
        json_array_append_new(array, json_string(texts.items[i]));
    return array;
}

json_t *json_from_ids(IdList ids)
{
    json_t *array = json_array();
    for (size_t i = 0; i < ids.count; i++)
        json_array_append_new(array, json_integer(ids.items[i]));
    return array;
}

json_t *json_text(const char *text)
{
    if (text_is_utf8(text))
        return json_string(text);
    Task *task = task_current();
    Buffer quoted = buffer_new(&task->arena);
    buffer_append_json_string(&quoted, text);
    return json_parse(task, buffer_span(&quoted), "A text");
}

const char *json_whole_text(const json_t *value)
{
    const char *text = json_string_value(value);
    return text && strlen(text) == json_string_length(value) ? text : NULL;
}

const char *json_get_text(const json_t *object, const char *name)
{
    return json_string_value(json_object_get(object, name));
}

long long json_get_int(const json_t *object, const char *name)
{
    return json_integer_value(json_object_get(object, name));
}

bool json_get_bool(const json_t *object, const char *name)
{
    return json_is_true(json_object_get(object, name));
}

void json_set_text(json_t *object, const char *name, const char *text)
{
    if (text)
        json_object_set_new(object, name, json_text(text));
}

void json_set_int(json_t *object, const char *name, int64_t value)
{
    json_object_set_new(object, name, json_integer(value));
}
