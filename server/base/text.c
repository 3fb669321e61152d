#include "base/text.h"

#include <assert.h>
#include <ctype.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <strings.h>

#include "base/buffer.h"

size_t utf8_decode(const char *text, uint32_t *code)
{
    static const uint32_t lowest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;

    if (bytes[0] < 0x80) {
        *code = bytes[0];
        return 1;
    }
    if (bytes[0] < 0xC0 || bytes[0] > 0xF4)
        return 0;

    size_t length = bytes[0] < 0xE0 ? 2 : bytes[0] < 0xF0 ? 3 : 4;
    uint32_t value = bytes[0] & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
        value = value << 6 | (bytes[i] & 0x3FU);
    }
    bool surrogate = value >= 0xD800 && value <= 0xDFFF;
    if (value < lowest[length] || value > 0x10FFFF || surrogate)
        return 0;
    *code = value;
    return length;
}

bool text_is_utf8(const char *text)
{
    while (*text) {
        uint32_t code;
        size_t length = utf8_decode(text, &code);
        if (length == 0)
            return false;
        text += length;
    }
    return true;
}

bool text_to_int(const char *text, int64_t *value)
{
    char *end;
    errno = 0;
    *value = strtoll(text, &end, 10);
    return errno == 0 && end != text && *end == '\0' && !isspace((unsigned char)text[0]);
}

bool text_to_bool(const char *text, bool *value)
{
    *value = strcasecmp(text, "true") == 0;
    return *value || strcasecmp(text, "false") == 0;
}

void hex_encode(const void *bytes, size_t size, char *hex)
{
    static const char digits[] = "0123456789abcdef";
    for (size_t i = 0; i < size; i++) {
        unsigned byte = ((const unsigned char *)bytes)[i];
        hex[2 * i] = digits[byte >> 4];
        hex[2 * i + 1] = digits[byte & 15];
    }
    hex[2 * size] = '\0';
}

const char *hex_of(Task *task, Span bytes)
{
    char *hex = task_alloc(task, 2 * bytes.size + 1, 1);
    if (!hex)
        return "";
    hex_encode(bytes.data, bytes.size, hex);
    return hex;
}

bool hex_decode(Task *task, const char *hex, Span *bytes)
{
    Buffer out = buffer_new(&task->arena);
    for (; *hex; hex += 2) {
        if (!isxdigit((unsigned char)hex[0]) || !isxdigit((unsigned char)hex[1]))
            return false;
        buffer_append_char(&out, (char)strtol((char[]){hex[0], hex[1], '\0'}, NULL, 16));
    }
    *bytes = (Span){buffer_text(&out), out.size};
    return task_ok(task);
}

const char *hex_decode_text(Task *task, const char *hex)
{
    Span bytes;
    return hex_decode(task, hex, &bytes) && strlen(bytes.data) == bytes.size ? bytes.data : NULL;
}

const char *text_convert(Task *task, const char *text, int (*convert)(int))
{
    char *copy = arena_copy_text(&task->arena, span_of(text));
    if (!copy)
        return "";
    for (char *byte = copy; *byte; byte++)
        *byte = (char)convert((unsigned char)*byte);
    return copy;
}

TextList text_split(Task *task, const char *text, char separator)
{
    size_t count = 1;
    for (const char *at = strchr(text, separator); at; at = strchr(at + 1, separator))
        count++;

    char *rest = arena_copy_text(&task->arena, span_of(text));
    const char **items = task_alloc(task, count, sizeof *items);
    if (!rest || !items)
        return (TextList){0};
    for (size_t i = 0; i < count; i++)
        items[i] = strsep(&rest, (char[]){separator, '\0'});
    return (TextList){items, count};
}

bool text_list_has(TextList list, const char *text)
{
    for (size_t i = 0; i < list.count; i++) {
        if (text_equal(list.items[i], text))
            return true;
    }
    return false;
}

Span text_last_line(Span lines)
{
    const char *before = lines.size > 1 ? memrchr(lines.data, '\n', lines.size - 1) : NULL;
    return before ? (Span){before + 1, lines.size - (before + 1 - lines.data)} : lines;
}

bool text_next_line(Span *rest, Span *line)
{
    if (rest->size == 0)
        return false;
    const char *end = memchr(rest->data, '\n', rest->size);
    *line = (Span){rest->data, end ? (size_t)(end - rest->data) : rest->size};
    size_t taken = line->size + (end != NULL);
    *rest = (Span){rest->data + taken, rest->size - taken};
    return true;
}

const char *text_join(Task *task, TextList pieces, char separator)
{
    Buffer text = buffer_new(&task->arena);
    for (size_t i = 0; i < pieces.count; i++) {
        if (i > 0)
            buffer_append_char(&text, separator);
        buffer_append_text(&text, pieces.items[i]);
    }
    return buffer_text(&text);
}

static bool compile(Pattern *pattern)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

    pthread_mutex_lock(&lock);
    if (!pattern->ready)
        pattern->ready =
            regcomp(&pattern->compiled, pattern->source, REG_EXTENDED | REG_ICASE) == 0;
    pthread_mutex_unlock(&lock);
    return pattern->ready;
}

bool text_match(Task *task, Pattern *pattern, const char *text, const char **groups, size_t count)
{
    regmatch_t matches[16];
    assert(count < COUNT_OF(matches));

    if (!pattern->ready && !compile(pattern))
        return fail_without_memory(task);
    /* glibc reports a lack of memory as a mismatch. */
    errno = 0;
    bool matched = regexec(&pattern->compiled, text, count + 1, matches, 0) == 0;
    if (!matched && errno == ENOMEM)
        return fail_without_memory(task);

    for (size_t i = 0; matched && i < count; i++) {
        regmatch_t group = matches[i + 1];
        groups[i] = NULL;
        if (group.rm_so >= 0)
            groups[i] = task_copy_text(task, (Span){text + group.rm_so, group.rm_eo - group.rm_so});
    }
    return matched;
}
