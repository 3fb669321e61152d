#pragma once

#include <regex.h>

#include "base/task.h"

/* The length of the character at `text`, or 0, leaving `code` alone, if it is not UTF-8. */
size_t utf8_decode(const char *text, uint32_t *code);
bool text_is_utf8(const char *text);

/* Also the separators of lines and paragraphs, and what reorders the text that follows it. */
static inline bool unicode_is_control(uint32_t code)
{
    return code < ' ' || (code >= 0x7F && code < 0xA0) || (code >= 0x2028 && code <= 0x202E) ||
           (code >= 0x2066 && code <= 0x2069);
}

/* The whole text must be one decimal integer. */
bool text_to_int(const char *text, int64_t *value);

/* "true" or "false", in any letter case. */
bool text_to_bool(const char *text, bool *value);

/* `hex` must hold 2 * size + 1 characters. */
void hex_encode(const void *bytes, size_t size, char *hex);

/* The same in the task's memory, and never NULL. */
const char *hex_of(Task *task, Span bytes);

/* False if it is not hexadecimal. */
bool hex_decode(Task *task, const char *hex, Span *bytes);

/* Returns NULL unless `hex` encodes text without a NUL. */
const char *hex_decode_text(Task *task, const char *hex);

/* A copy with every byte passed through `convert`, such as tolower. */
const char *text_convert(Task *task, const char *text, int (*convert)(int));

typedef struct {
    const char **items;
    size_t count;
} TextList;

bool text_list_has(TextList list, const char *text);

/* Empty pieces are kept, so there is always at least one; none without memory. */
TextList text_split(Task *task, const char *text, char separator);
const char *text_join(Task *task, TextList pieces, char separator);

/* Takes the next line, without its end, off the front. False when none is left. */
bool text_next_line(Span *rest, Span *line);

/* With its end. */
Span text_last_line(Span lines);

/* A POSIX extended expression that ignores letter case. Declare it static: it is compiled on
 * first use, and kept. */
typedef struct {
    const char *source;
    _Atomic bool ready;
    regex_t compiled;
} Pattern;

/* Copies out the first `count` groups of a match; one that did not take part is NULL. */
bool text_match(Task *task, Pattern *pattern, const char *text, const char **groups, size_t count);
