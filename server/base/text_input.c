#include "base/text_input.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

static bool starts_with(Span text, const char *start)
{
    return text.size >= strlen(start) && memcmp(text.data, start, strlen(start)) == 0;
}

Span text_without_bom(Span text)
{
    return starts_with(text, "\xEF\xBB\xBF") ? (Span){text.data + 3, text.size - 3} : text;
}

const char *text_trim(Task *task, Span text)
{
    text = text_without_bom(text);
    while (text.size > 0 && isspace((unsigned char)text.data[0]))
        text = (Span){text.data + 1, text.size - 1};
    while (text.size > 0 && isspace((unsigned char)text.data[text.size - 1]))
        text.size--;
    return task_copy_text(task, text);
}

bool text_check_encoding(Task *task, ErrorKind kind, Span text, const char *what)
{
    bool has_mark = starts_with(text, "\xFF\xFE") || starts_with(text, "\xFE\xFF");
    bool starts_wide = text.size >= 2 && !text.data[0] != !text.data[1];
    return !(has_mark || starts_wide) ||
           fail(task, kind, "%s looks like UTF-16; it must be UTF-8", what);
}

const char *text_from_file(Task *task, ErrorKind kind, const char *path, size_t limit)
{
    char *bytes = arena_alloc(&task->arena, limit + 1);
    FILE *file = bytes ? fopen(path, "re") : NULL;
    Span text = {bytes, file ? fread(bytes, 1, limit + 1, file) : 0};
    if (!file || ferror(file))
        fail(task, kind, "cannot read %s: %s", path, strerror(errno));
    else if (text.size > limit)
        fail(task, kind, "%s is over %zu bytes", path, limit);
    else if (text_check_encoding(task, kind, text, path) && memchr(bytes, '\0', text.size))
        fail(task, kind, "%s is not text: it has a NUL byte", path);
    if (file)
        fclose(file);
    if (!file || !task_ok(task))
        return NULL;
    bytes[text.size] = '\0';
    return text_without_bom(text).data;
}

const char *text_from_variable(Task *task, const char *name)
{
    const char *value = getenv(name);
    const char *trimmed = value ? text_trim(task, span_of(value)) : "";
    return *trimmed ? trimmed : NULL;
}
