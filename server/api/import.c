#include "api/handlers.h"
#include "import/pointer.h"

static RelationKind read_kind(const Node *body)
{
    Node kind = node_member(body, "kind");
    if (text_equal(node_text(&kind), kind_name(KIND_VIEW)))
        return KIND_VIEW;
    if (!text_equal(node_text(&kind), kind_name(KIND_TABLE)))
        node_fail(&kind, "must be table or view");
    return KIND_TABLE;
}

bool handle_import(Call *call)
{
    Node levels = node_member(&call->body, "namespace");
    Arrival arrival = {
        .kind = read_kind(&call->body),
        .name = {call_read_namespace(&levels), member_text(&call->body, "name")},
        .location = member_text(&call->body, "metadata-location"),
        .dry_run = member_bool_or(&call->body, "dry-run", false),
    };
    return task_ok(call->task) && import_pointer(&call->request, arrival);
}
