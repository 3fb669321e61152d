#include "api/handlers.h"
#include "catalog/access.h"
#include "catalog/namespace.h"
#include "http/url.h"

static bool find_visible(Scope *scope, const char *path, NamespaceRow *row)
{
    return access_require(scope, PRIVILEGE_SEE, (Identifier){path, NULL}, KIND_ANY) &&
           namespace_find(scope, path, ROW_UNLOCKED, row);
}

/* Java 1.7.0 and PyIceberg 0.12 encode the parent twice. */
static bool find_parent(Scope *scope, const char **path, NamespaceRow *row)
{
    if (find_visible(scope, *path, row))
        return true;
    if (!strchr(*path, '%') || scope->task->error.kind != ERR_NO_SUCH_NAMESPACE)
        return false;

    Error missing = task_take_error(scope->task);
    *path = url_decode(scope->task, *path);
    if (*path)
        return find_visible(scope, *path, row);
    task_catch(scope->task, ERR_BAD_REQUEST);
    return task_adopt_error(scope->task, &missing);
}

bool handle_namespace_list(Call *call)
{
    Scope *scope = &call->request.scope;
    const char *path = call_read_text(call, "parent", NULL);
    NamespaceRow parent = {0};
    Page page;
    if (!call_read_page(call, &page) || (path && !find_parent(scope, &path, &parent)) ||
        !access_narrow(scope, (Identifier){parent.id ? path : NULL, NULL}, CHILD_SPACE, &page))
        return false;

    Buffer before = buffer_new(&call->task->arena);
    buffer_append_char(&before, '[');
    TextList levels = parent.id ? text_split(call->task, path, LEVEL_SEPARATOR) : (TextList){0};
    for (size_t i = 0; i < levels.count; i++) {
        buffer_append_json_string(&before, levels.items[i]);
        buffer_append_char(&before, ',');
    }
    const Rows *names = namespaces_list(&scope->db, scope->warehouse->id, parent.id, page);
    return call_answer_page(call, page, names, "namespaces", buffer_text(&before), "]");
}

/* PostgreSQL cannot store a NUL, which node_text() refuses. */
static json_t *read_properties(const Node *body, const char *member)
{
    json_t *properties = member_text_map(body, member);
    Node map = node_member(body, member);
    for (void *at = json_object_iter(properties); at; at = json_object_iter_next(properties, at))
        member_text(&map, json_object_iter_key(at));
    return properties;
}

bool handle_namespace_create(Call *call)
{
    Node levels = node_member(&call->body, "namespace");
    const char *path = call_read_namespace(&levels);
    json_t *properties = read_properties(&call->body, "properties");
    return task_ok(call->task) && namespace_create(&call->request, path, properties);
}

bool handle_namespace_load(Call *call)
{
    return namespace_load(&call->request, call->name.namespace_path);
}

bool handle_namespace_change(Call *call)
{
    json_t *updates = read_properties(&call->body, "updates");
    Node array = node_member(&call->body, "removals");
    TextList removals = node_texts_or_none(&array);
    return task_ok(call->task) &&
           namespace_change(&call->request, call->name.namespace_path, updates, removals);
}

bool handle_namespace_drop(Call *call)
{
    return namespace_drop(&call->request, call->name.namespace_path);
}
