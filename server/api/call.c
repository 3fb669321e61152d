#include "api/call.h"

#include "catalog/access.h"
#include "catalog/names.h"
#include "catalog/namespace.h"

enum {
    DEFAULT_PAGE_SIZE = 1000
};

const char *call_read_namespace(const Node *levels)
{
    TextList texts = node_texts(levels);
    for (size_t i = 0; i < texts.count; i++) {
        Node level = node_item(levels, i);
        if (strchr(texts.items[i], LEVEL_SEPARATOR))
            node_fail(&level, "must not contain U+001F, which separates levels in a URL");
    }
    return text_join(levels->task, texts, LEVEL_SEPARATOR);
}

Identifier call_read_identifier(const Node *object, const char *member)
{
    Node identifier = node_member(object, member);
    node_is_object(&identifier);
    Node levels = node_member(&identifier, "namespace");
    const char *path = call_read_namespace(&levels);
    return (Identifier){path, member_text(&identifier, "name")};
}

Identifier call_read_subject(const Node *object)
{
    Node levels = node_member(object, "namespace");
    const char *path = call_read_namespace(&levels);
    return (Identifier){path, member_text_or(object, "name", NULL)};
}

const char *call_read_text(Call *call, const char *name, const char *fallback)
{
    const char *text = exchange_query(call->exchange, name);
    return text && *text ? text : fallback;
}

bool call_read_flag(Call *call, const char *name, bool fallback)
{
    const char *text = call_read_text(call, name, NULL);
    bool flag = fallback;
    if (text && !text_to_bool(text, &flag))
        fail(call->task, ERR_BAD_REQUEST, "%s must be true or false, not '%.100s'", name, text);
    return flag;
}

int64_t call_read_number(Call *call, const char *name, int64_t fallback)
{
    const char *text = call_read_text(call, name, NULL);
    int64_t number = fallback;
    if (text && (!text_to_int(text, &number) || number < 1))
        fail(call->task, ERR_BAD_REQUEST, "%s must be a whole number above 0, not '%.100s'", name,
             text);
    return number;
}

bool call_read_page(Call *call, Page *page)
{
    const char *token = exchange_query(call->exchange, "pageToken");
    const char *size_text = exchange_query(call->exchange, "pageSize");
    int64_t size = DEFAULT_PAGE_SIZE;
    if (size_text && (!text_to_int(size_text, &size) || size < 1 || size > INT32_MAX))
        return fail(call->task, ERR_BAD_REQUEST,
                    "pageSize must be a whole number above 0, not '%.100s'", size_text);

    /* A client that sends no token would not follow one. One more name shows if there are more. */
    *page =
        token ? (Page){hex_decode_text(call->task, token), size + 1, NULL} : (Page){.after = ""};
    if (!page->after || !text_is_utf8(page->after))
        return fail(call->task, ERR_BAD_REQUEST, "pageToken is not one that this catalog gave out");
    return task_ok(call->task);
}

bool call_end_page(Call *call, Buffer *out, const char *token)
{
    buffer_append_text(out, "],\"next-page-token\":");
    if (token)
        buffer_append_json_string(out, token);
    else
        buffer_append_text(out, "null");
    buffer_append_char(out, '}');
    call->request.body = buffer_text(out);
    return task_ok(call->task);
}

bool call_open_contents(Call *call, ChildKind kind, Contents *contents)
{
    Scope *scope = &call->request.scope;
    const char *path = call->name.namespace_path;
    NamespaceRow namespace;
    if (!call_read_page(call, &contents->page) ||
        !namespace_find(scope, path, ROW_UNLOCKED, &namespace) ||
        !access_narrow(scope, (Identifier){path, NULL}, kind, &contents->page))
        return false;
    contents->namespace_id = namespace.id;
    contents->levels = json_render_text(call->task, namespace_as_json(call->task, path));
    return task_ok(call->task);
}

bool call_answer_page(Call *call, Page page, const Rows *names, const char *member,
                      const char *before, const char *after)
{
    if (!names)
        return false;
    bool has_more = page.size > 0 && (int64_t)rows_count(names) == page.size;
    size_t count = rows_count(names) - has_more;

    Buffer out = buffer_new(&call->task->arena);
    buffer_append_char(&out, '{');
    buffer_append_json_key(&out, member);
    buffer_append_char(&out, '[');
    for (size_t row = 0; row < count; row++) {
        buffer_append_json_comma(&out);
        buffer_append_text(&out, before);
        buffer_append_json_string(&out, rows_text(names, row, 0));
        buffer_append_text(&out, after);
    }

    const char *token =
        has_more ? hex_of(call->task, span_of(rows_text(names, count - 1, 0))) : NULL;
    return call_end_page(call, &out, token);
}

bool call_answer_by_id(Call *call, Buffer *out, const char *member, const Rows *rows, size_t size)
{
    buffer_append_json_key(out, member);
    buffer_append_char(out, '[');
    for (size_t row = 0; row < rows_count(rows) && row < size; row++) {
        buffer_append_json_comma(out);
        buffer_append_text(out, rows_text(rows, row, 1));
    }
    return call_end_page(call, out, rows_count(rows) > size ? rows_text(rows, size - 1, 0) : NULL);
}
