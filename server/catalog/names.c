#include "catalog/names.h"

#include <ctype.h>

/* Percent-encoded, the longest path and name must still fit in a request's head. */
enum {
    LONGEST_NAMESPACE_PATH = 4096,
    LONGEST_FOLDER_NAME = 32
};

static int separator_as_dot(int byte)
{
    return byte == LEVEL_SEPARATOR ? '.' : byte;
}

const char *namespace_display(Task *task, const char *path)
{
    return text_convert(task, path, separator_as_dot);
}

const char *identifier_display(Task *task, Identifier name)
{
    return task_format(task, "%s%s%s", namespace_display(task, name.namespace_path),
                       *name.namespace_path ? "." : "", name.name);
}

/* Other quotes, or a space at an end, are more likely a slip than a part of the name. */
static bool needs_backticks(Span level)
{
    return level.size > 0 &&
           (strchr("\"'", level.data[0]) || isspace((unsigned char)level.data[0]) ||
            isspace((unsigned char)level.data[level.size - 1]));
}

/* Returns what follows the level, or NULL if its backticks are missing or not closed. */
static const char *read_level(const char *text, Buffer *path)
{
    if (*text != '`') {
        Span level = {text, strcspn(text, ".")};
        buffer_append(path, level);
        return needs_backticks(level) ? NULL : text + level.size;
    }
    for (text++; *text; text++) {
        if (*text == '`' && *++text != '`')
            return text;
        buffer_append_char(path, *text);
    }
    return NULL;
}

const char *namespace_from_text(Task *task, const char *text)
{
    Buffer path = buffer_new(&task->arena);
    const char *rest = text_is_utf8(text) && !strchr(text, LEVEL_SEPARATOR) ? text : NULL;
    while (rest) {
        size_t start = path.size;
        rest = read_level(rest, &path);
        if (!rest || path.size == start || (*rest && *rest != '.'))
            break;
        if (!*rest++)
            return buffer_text(&path);
        buffer_append_char(&path, LEVEL_SEPARATOR);
    }
    fail(task, ERR_BAD_REQUEST,
         "'%.200s' is not a name: put dots between its levels, and backticks around a level that "
         "has a dot, starts with a quote or has a space at an end",
         text);
    return NULL;
}

bool identifier_from_text(Task *task, const char *text, Identifier *name)
{
    const char *path = namespace_from_text(task, text);
    const char *last = path ? strrchr(path, LEVEL_SEPARATOR) : NULL;
    if (!last)
        return fail(task, ERR_BAD_REQUEST, "'%.200s' needs its namespace, as in sales.orders",
                    text);
    *name = (Identifier){task_copy_text(task, (Span){path, last - path}), last + 1};
    return task_ok(task);
}

static void append_level(Buffer *out, const char *level)
{
    bool is_quoted = strpbrk(level, ".`") || needs_backticks(span_of(level));
    buffer_append_text(out, out->size > 0 ? "." : "");
    buffer_append_text(out, is_quoted ? "`" : "");
    for (; *level; level++) {
        buffer_append_char(out, *level);
        buffer_append_text(out, *level == '`' ? "`" : "");
    }
    buffer_append_text(out, is_quoted ? "`" : "");
}

const char *name_as_typed(Task *task, const char *path, const char *name)
{
    Buffer out = buffer_new(&task->arena);
    TextList levels = text_split(task, path, LEVEL_SEPARATOR);
    for (size_t i = 0; i < levels.count; i++)
        append_level(&out, levels.items[i]);
    if (name)
        append_level(&out, name);
    return buffer_text(&out);
}

bool namespace_lies_in(const char *path, const char *outer)
{
    if (!text_starts_with(path, outer))
        return false;
    char next = path[strlen(outer)];
    return !next || next == LEVEL_SEPARATOR;
}

json_t *namespace_as_json(Task *task, const char *path)
{
    return json_from_texts(text_split(task, path, LEVEL_SEPARATOR));
}

void identifier_append_json(Task *task, Buffer *out, Identifier name)
{
    buffer_append_json_key(out, "namespace");
    json_append(out, namespace_as_json(task, name.namespace_path));
    buffer_append_json_text(out, "name", name.name);
}

const char *identifier_key(Scope *scope, Identifier name)
{
    return task_format(scope->task, "%lld:%zu:%s%s", (long long)scope->warehouse->id,
                       strlen(name.name), name.name, name.namespace_path);
}

void identifier_forget(Scope *scope, Identifier name)
{
    lru_forget(&scope->catalog->cache, identifier_key(scope, name));
}

static bool check_name(Scope *scope, const char *name, const char *what)
{
    long long longest = scope->catalog->options->max_name_length;
    if (!*name)
        return fail(scope->task, ERR_BAD_REQUEST, "The name of a %s must not be empty", what);
    if ((long long)strlen(name) > longest)
        return fail(scope->task, ERR_BAD_REQUEST,
                    "The name of a %s may have at most %lld bytes (--max-name-length)", what,
                    longest);
    return true;
}

bool namespace_check_new(Scope *scope, const char *path)
{
    long long deepest = scope->catalog->options->max_namespace_depth;
    TextList levels = text_split(scope->task, path, LEVEL_SEPARATOR);
    if ((long long)levels.count > deepest)
        return fail(scope->task, ERR_BAD_REQUEST,
                    "A namespace may have at most %lld levels (--max-namespace-depth)", deepest);
    for (size_t i = 0; i < levels.count; i++)
        check_name(scope, levels.items[i], "namespace level");
    if (strlen(path) > LONGEST_NAMESPACE_PATH)
        return fail(scope->task, ERR_BAD_REQUEST,
                    "A namespace's levels may have at most %d bytes in all",
                    LONGEST_NAMESPACE_PATH);
    return task_ok(scope->task);
}

bool identifier_check_new(Scope *scope, Identifier name, RelationKind kind)
{
    return check_name(scope, name.name, kind_name(kind));
}

bool function_name_check_new(Scope *scope, Identifier name)
{
    return check_name(scope, name.name, "function");
}

static int as_safe_letter(int byte)
{
    return isalnum(byte) || byte == '-' ? byte : '_';
}

const char *name_as_folder(Task *task, const char *name)
{
    const char *start = task_copy_text(task, (Span){name, strnlen(name, LONGEST_FOLDER_NAME)});
    const char *safe = text_convert(task, start, as_safe_letter);
    /* Hadoop hides a folder that starts with an underscore, and a dash looks like a flag. */
    return isalnum((unsigned char)*safe) ? safe : task_format(task, "x%s", safe);
}

bool fail_no_namespace(Task *task, const char *path)
{
    return fail(task, ERR_NO_SUCH_NAMESPACE, "Namespace does not exist: %s",
                namespace_display(task, path));
}

bool fail_no_relation(Task *task, Identifier name, RelationKind kind)
{
    return fail(task, kind == KIND_VIEW ? ERR_NO_SUCH_VIEW : ERR_NO_SUCH_TABLE,
                "%s does not exist: %s", kind_title(kind), identifier_display(task, name));
}

bool fail_name_taken(Task *task, Identifier name, RelationKind wanted, RelationKind found)
{
    return fail(task, ERR_ALREADY_EXISTS, "%s%s already exists: %s", kind_title(found),
                found == wanted ? "" : " with same name", identifier_display(task, name));
}

bool fail_no_function(Task *task, Identifier name)
{
    return fail(task, ERR_NO_SUCH_FUNCTION, "Function does not exist: %s",
                identifier_display(task, name));
}

bool fail_function_exists(Task *task, Identifier name)
{
    return fail(task, ERR_ALREADY_EXISTS, "Function already exists: %s",
                identifier_display(task, name));
}
