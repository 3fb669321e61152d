#include "base/buffer.h"

#include <stdio.h>

#include "base/text.h"

bool buffer_reserve(Buffer *buffer, size_t more)
{
    /* One byte is always kept for buffer_text(). */
    size_t needed = buffer->size + more + 1;
    if (needed <= buffer->capacity)
        return true;

    size_t capacity = larger((int64_t)needed, larger((int64_t)buffer->capacity * 2, 128));
    char *data = arena_grow(buffer->arena, buffer->data, buffer->capacity, capacity);
    if (!data)
        return false;
    buffer->data = data;
    buffer->capacity = capacity;
    return true;
}

void buffer_append(Buffer *buffer, Span bytes)
{
    if (bytes.size == 0 || !buffer_reserve(buffer, bytes.size))
        return;
    memcpy(buffer->data + buffer->size, bytes.data, bytes.size);
    buffer->size += bytes.size;
}

void buffer_append_text(Buffer *buffer, const char *text)
{
    buffer_append(buffer, span_of(text));
}

void buffer_append_char(Buffer *buffer, char byte)
{
    if (buffer_reserve(buffer, 1))
        buffer->data[buffer->size++] = byte;
}

void buffer_append_int(Buffer *buffer, int64_t value)
{
    char digits[24];
    snprintf(digits, sizeof digits, "%lld", (long long)value);
    buffer_append_text(buffer, digits);
}

void buffer_append_pointer(Buffer *buffer, const void *pointer)
{
    buffer_append(buffer, (Span){(const char *)&pointer, sizeof pointer});
}

static size_t plain_ascii_length(const char *text)
{
    size_t length = 0;
    while (text[length] >= ' ' && text[length] <= '~' && text[length] != '"' &&
           text[length] != '\\')
        length++;
    return length;
}

/* Returns how many bytes of `text` the character took. */
static size_t append_special_character(Buffer *buffer, const char *text)
{
    uint32_t code = 0xFFFD;
    size_t length = utf8_decode(text, &code);

    if (code == '"' || code == '\\') {
        buffer_append_char(buffer, '\\');
        buffer_append_char(buffer, text[0]);
    } else if (length == 0 || unicode_is_control(code)) {
        char escape[16];
        snprintf(escape, sizeof escape, "\\u%04x", code);
        buffer_append_text(buffer, escape);
    } else {
        buffer_append(buffer, (Span){text, length});
    }
    return length > 0 ? length : 1;
}

size_t json_string_size_bound(const char *text)
{
    size_t plain = plain_ascii_length(text);
    return plain + strlen("\\u0000") * strlen(text + plain) + 2;
}

void buffer_append_json_string(Buffer *buffer, const char *text)
{
    buffer_append_char(buffer, '"');
    while (*text) {
        size_t plain = plain_ascii_length(text);
        buffer_append(buffer, (Span){text, plain});
        text += plain;
        if (*text)
            text += append_special_character(buffer, text);
    }
    buffer_append_char(buffer, '"');
}

void buffer_append_json_comma(Buffer *buffer)
{
    if (buffer->size == 0)
        return;
    char last = buffer->data[buffer->size - 1];
    if (last != '{' && last != '[')
        buffer_append_char(buffer, ',');
}

void buffer_append_json_key(Buffer *buffer, const char *name)
{
    buffer_append_json_comma(buffer);
    buffer_append_json_string(buffer, name);
    buffer_append_char(buffer, ':');
}

void buffer_append_json_text(Buffer *buffer, const char *name, const char *value)
{
    if (!value)
        return;
    buffer_append_json_key(buffer, name);
    buffer_append_json_string(buffer, value);
}

void buffer_append_json_int(Buffer *buffer, const char *name, int64_t value)
{
    buffer_append_json_key(buffer, name);
    buffer_append_int(buffer, value);
}

void buffer_append_json_bool(Buffer *buffer, const char *name, bool value)
{
    buffer_append_json_key(buffer, name);
    buffer_append_text(buffer, value ? "true" : "false");
}

Span buffer_span(const Buffer *buffer)
{
    return (Span){buffer->data ? buffer->data : "", buffer->size};
}

const char *buffer_text(Buffer *buffer)
{
    if (!buffer->data)
        return "";
    buffer->data[buffer->size] = '\0';
    return buffer->data;
}

void buffer_append_line(Buffer *buffer, Span line)
{
    buffer_append(buffer, line);
    buffer_append_char(buffer, '\n');
}
