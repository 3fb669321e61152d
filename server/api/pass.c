#include "api/pass.h"

#include "http/url.h"

/* A location, a metadata path, and three names for a data path. */
enum {
    MOST_STAGED_PLACES = 5
};

/* In hexadecimal, which no client encodes a second time. */
const char *pass_staged_text(Task *task, const Pass *pass)
{
    return hex_of(task, json_render(task, json_from_texts(pass->staged)));
}

bool pass_read(Call *call, const char *property, Pass *pass)
{
    Task *task = call->task;
    const char *text = exchange_query(call->exchange, STAGED);
    text = text ? text : property;
    *pass = (Pass){.name = call->name};
    if (!text || !task_ok(task))
        return task_ok(task);

    const char *json = hex_decode_text(task, text);
    Node places = node_root(task, json ? json_parse(task, span_of(json), STAGED) : NULL, STAGED);
    pass->staged = node_texts(&places);
    if (task_catch(task, ERR_BAD_REQUEST) || pass->staged.count > MOST_STAGED_PLACES)
        return fail(task, ERR_BAD_REQUEST, STAGED " is not a value that this catalog gave out");
    return task_ok(task);
}

const char *pass_route(Call *call, const Pass *pass, const char *action)
{
    Task *task = call->task;
    const char *query =
        pass->staged.count ? task_format(task, "?" STAGED "=%s", pass_staged_text(task, pass)) : "";
    return task_format(task, "v1/%s/namespaces/%s/tables/%s/%s%s",
                       call->request.scope.warehouse->name,
                       url_encode(task, pass->name.namespace_path),
                       url_encode(task, pass->name.name), action, query);
}
