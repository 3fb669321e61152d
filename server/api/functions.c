/* The routes of functions. */
#include "api/handlers.h"
#include "catalog/access.h"
#include "catalog/function.h"
#include "catalog/namespace.h"

bool handle_function_list(Call *call)
{
    Scope *scope = &call->request.scope;
    const char *path = call->name.namespace_path;
    NamespaceRow namespace;
    Page page;
    if (!call_read_page(call, &page) || !namespace_find(scope, path, ROW_UNLOCKED, &namespace) ||
        !access_narrow(scope, (Identifier){path, NULL}, CHILD_FUNCTION, &page))
        return false;

    /* An identifier is one array: the namespace's levels, and then the name. */
    Span levels =
        json_render(call->task, json_from_texts(text_split(call->task, path, LEVEL_SEPARATOR)));
    if (!task_ok(call->task))
        return false;
    const char *before = task_format(call->task, "%.*s,", (int)levels.size - 1, levels.data);
    const Rows *names = functions_list(&scope->db, namespace.id, page);
    return call_answer_page(call, page, names, "identifiers", before, "]");
}

bool handle_function_load(Call *call)
{
    return function_load(&call->request, call->name);
}

bool handle_function_register(Call *call)
{
    const Node *body = &call->body;
    FunctionArrival arrival = {
        .name = {call->name.namespace_path, member_text(body, "name")},
        .location = member_text_or(body, "metadata-location", NULL),
        .metadata = node_root(call->task, node_member(body, "metadata").json, ""),
        .overwrite = member_bool_or(body, "overwrite", false),
        .dry_run = member_bool_or(body, "dry-run", false),
    };
    if (!arrival.location == !arrival.metadata.json)
        fail(call->task, ERR_BAD_REQUEST, "Give exactly one of metadata and metadata-location");
    return task_ok(call->task) && function_register(&call->request, &arrival);
}

bool handle_function_drop(Call *call)
{
    return function_drop(&call->request, call->name);
}
