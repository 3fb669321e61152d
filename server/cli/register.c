#include "catalog/names.h"
#include "cli/commands.h"
#include "cli/management.h"
#include "cli/subject.h"
#include "cli/terminal.h"
#include "client/call.h"
#include "http/url.h"

static bool make_namespace(Task *task, RestClient *client, const char *path)
{
    if (rest_call(task, client, "POST", "/namespaces",
                  subject_as_json(task, (Identifier){path, NULL})))
        return true;
    return client->status == 409 && task_catch(task, task->error.kind);
}

bool command_register(Task *task, Options *options)
{
    TextList operands = options->operands;
    if (operands.count != 2 || !text_is_utf8(operands.items[1]))
        return fail(task, ERR_BAD_REQUEST, "expected: NS.TABLE FILE");

    Identifier name;

    RestClient client;
    if (!identifier_from_text(task, operands.items[0], &name) ||
        !management_open_catalog(task, options, &client) ||
        !make_namespace(task, &client, name.namespace_path))
        return false;

    const char *path = task_format(task, "/namespaces/%s/%s", url_encode(task, name.namespace_path),
                                   options->view ? "register-view" : "register");
    json_t *body =
        json_pack("{s:s, s:s}", "name", name.name, "metadata-location", operands.items[1]);
    if (!rest_call(task, &client, "POST", path, body))
        return false;

    json_object_update(body, subject_as_json(task, name));
    if (options->json)
        terminal_print_json(task, body);
    else
        printf("Registered %s.\n", subject_display(task, body));
    return true;
}
