/* The routes of functions. */
#include "api/handlers.h"
#include "catalog/function.h"

bool handle_function_list(Call *call)
{
    Contents contents;
    if (!call_open_contents(call, CHILD_FUNCTION, &contents))
        return false;

    /* An identifier is one array: the namespace's levels, and then the name. */
    const char *before =
        task_format(call->task, "%.*s,", (int)strlen(contents.levels) - 1, contents.levels);
    const Rows *names =
        functions_list(&call->request.scope.db, contents.namespace_id, contents.page);
    return call_answer_page(call, contents.page, names, "identifiers", before, "]");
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
