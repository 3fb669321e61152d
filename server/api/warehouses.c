/* The management routes of warehouses. */
#include "api/handlers.h"
#include "catalog/warehouse_admin.h"

bool handle_warehouse_list(Call *call)
{
    return warehouse_describe_all(&call->request);
}

bool handle_warehouse_show(Call *call)
{
    return warehouse_describe(&call->request, call->name.name);
}

static json_t *read_settings(const Node *body, const char *member)
{
    Node node = node_member(body, member);
    if (!node.json || !node_is_object(&node))
        return json_object();
    for (void *at = json_object_iter(node.json); at; at = json_object_iter_next(node.json, at))
        settings_check_name(&node, json_object_iter_key(at));
    return node.json;
}

bool handle_warehouse_create(Call *call)
{
    const char *name = member_text(&call->body, "name");
    const char *root = member_text(&call->body, "root");
    json_t *settings = read_settings(&call->body, "settings");
    return task_ok(call->task) && warehouse_create(&call->request, name, root, settings);
}

bool handle_warehouse_change(Call *call)
{
    json_t *updates = read_settings(&call->body, "updates");
    Node array = node_member(&call->body, "removals");
    TextList removals = node_texts_or_none(&array);
    for (size_t i = 0; i < removals.count; i++) {
        if (settings_check_name(&array, removals.items[i]) &&
            json_object_get(updates, removals.items[i]))
            node_fail(&array, "%s is among the updates too", removals.items[i]);
    }
    return task_ok(call->task) &&
           warehouse_change(&call->request, call->name.name, updates, removals);
}

bool handle_warehouse_drop(Call *call)
{
    return warehouse_drop(&call->request, call->name.name);
}
