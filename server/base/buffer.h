/* Growing bytes in an arena. Without memory, appends are dropped and the arena says so. */
#pragma once

#include "base/arena.h"

typedef struct {
    Arena *arena;
    char *data;
    size_t size;
    size_t capacity;
} Buffer;

static inline Buffer buffer_new(Arena *arena)
{
    return (Buffer){.arena = arena};
}

/* Makes room for `more` bytes, which can then be appended without moving the contents. */
bool buffer_reserve(Buffer *buffer, size_t more);

void buffer_append(Buffer *buffer, Span bytes);
void buffer_append_text(Buffer *buffer, const char *text);
void buffer_append_char(Buffer *buffer, char byte);
void buffer_append_int(Buffer *buffer, int64_t value);

/* Quoted and escaped. Bytes that are not UTF-8 become U+FFFD, and control characters are
 * escaped, so the result is also safe on a terminal. */
void buffer_append_json_string(Buffer *buffer, const char *text);

/* The most that buffer_append_json_string() appends. */
size_t json_string_size_bound(const char *text);

/* Appends a comma, unless an object or an array has just been opened. */
void buffer_append_json_comma(Buffer *buffer);

/* Members of an object, each with its comma. A NULL text leaves the member out. */
void buffer_append_json_key(Buffer *buffer, const char *name);
void buffer_append_json_text(Buffer *buffer, const char *name, const char *value);
void buffer_append_json_int(Buffer *buffer, const char *name, int64_t value);
void buffer_append_json_bool(Buffer *buffer, const char *name, bool value);

/* The bytes and a newline. */
void buffer_append_line(Buffer *buffer, Span line);

/* A buffer may hold an array of structs. */
#define buffer_append_item(buffer, item) \
    buffer_append(buffer, (Span){(const char *)(item), sizeof *(item)})
#define BUFFER_ITEMS(buffer, Type) ((Type *)(void *)(buffer)->data)
#define BUFFER_COUNT(buffer, Type) ((buffer)->size / sizeof(Type))

/* For an array of pointers. */
void buffer_append_pointer(Buffer *buffer, const void *pointer);

/* The contents, valid until the next append. */
Span buffer_span(const Buffer *buffer);
const char *buffer_text(Buffer *buffer);
