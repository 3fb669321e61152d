/* The management routes of principals, roles and grants. */
#include "catalog/access.h"

#include "api/handlers.h"
#include "api/routes.h"
#include "base/clock.h"
#include "catalog/grants.h"
#include "catalog/principals.h"
#include "catalog/warehouse.h"

enum {
    DEFAULT_OVERLAP_SECONDS = 3600,
    LONGEST_OVERLAP_SECONDS = 365 * 24 * 3600
};

static bool is_about_roles(const Call *call)
{
    return strstr(call->route->path, "/roles") != NULL;
}

static PrincipalName named(const Call *call, const char *name)
{
    return (PrincipalName){name, is_about_roles(call)};
}

bool handle_principal_list(Call *call)
{
    return principal_describe_all(&call->request, is_about_roles(call));
}

bool handle_principal_show(Call *call)
{
    return principal_describe(&call->request, named(call, call->name.name));
}

bool handle_principal_create(Call *call)
{
    const char *name = member_text(&call->body, "name");
    return task_ok(call->task) && principal_create(&call->request, named(call, name));
}

bool handle_principal_drop(Call *call)
{
    return principal_drop(&call->request, named(call, call->name.name));
}

bool handle_rotation(Call *call)
{
    int64_t seconds = member_long_or(&call->body, "overlap-seconds", DEFAULT_OVERLAP_SECONDS);
    if (seconds < 0 || seconds > LONGEST_OVERLAP_SECONDS)
        fail(call->task, ERR_BAD_REQUEST, "overlap-seconds: must be from 0 to %d",
             LONGEST_OVERLAP_SECONDS);
    return task_ok(call->task) &&
           principal_rotate(&call->request, call->name.name, seconds * SECOND);
}

static bool set_role(Call *call, bool has_it)
{
    const char *principal = member_text(&call->body, "principal");
    return task_ok(call->task) &&
           principal_set_role(&call->request, principal, call->name.name, has_it);
}

bool handle_member_add(Call *call)
{
    return set_role(call, true);
}

bool handle_member_remove(Call *call)
{
    return set_role(call, false);
}

static GrantKind read_kind(const Node *on)
{
    Node node = node_member(on, "kind");
    const char *name = node.json ? node_text(&node) : NULL;
    for (GrantKind kind = 0; kind < GRANT_KIND_COUNT; kind++) {
        if (text_equal(grant_kind_name(kind), name))
            return kind;
    }
    node_fail(&node, "must be catalog, warehouse, namespace, table, view or function");
    return ON_CATALOG;
}

/* A member that does not fit the kind is refused, lest a grant be wider than was meant. */
static bool read_object(Call *call, GrantRequest *wish)
{
    Node on = node_member(&call->body, "on");
    node_is_object(&on);
    wish->kind = read_kind(&on);
    const char *warehouse = member_text_or(&on, "warehouse", NULL);
    Node levels = node_member(&on, "namespace");
    bool is_named = wish->kind != ON_CATALOG && wish->kind != ON_WAREHOUSE;
    wish->name = (Identifier){is_named ? call_read_namespace(&levels) : NULL,
                              member_text_or(&on, "name", NULL)};
    if (!is_named && (levels.json || wish->name.name || (warehouse && wish->kind == ON_CATALOG)))
        node_fail(&on, "names more than a %s", grant_kind_name(wish->kind));
    if (grant_kind_has_name(wish->kind) && !wish->name.name)
        node_fail(&on, "must have the name of a %s beside its namespace",
                  grant_kind_name(wish->kind));

    Scope *scope = &call->request.scope;
    return task_ok(call->task) &&
           access_enter(scope, warehouse_find(&scope->db, scope->catalog, warehouse), warehouse);
}

static Privilege read_privilege(const Node *node)
{
    Privilege privilege = privilege_from_name(node_text(node));
    if (!privilege)
        node_fail(node, "must be read, write, create or manage");
    return privilege;
}

static bool read_grants(Call *call, GrantRequest *wish)
{
    *wish = (GrantRequest){.grantee = member_text(&call->body, "grantee")};
    Node privileges = node_member(&call->body, "privileges");
    size_t count = node_length(&privileges);
    for (size_t i = 0; i < count; i++) {
        Node item = node_item(&privileges, i);
        wish->privileges |= read_privilege(&item);
    }
    return (count > 0 || node_fail(&privileges, "must not be empty")) && read_object(call, wish);
}

bool handle_grant(Call *call)
{
    GrantRequest wish;
    return read_grants(call, &wish) && grant_add(&call->request, wish);
}

bool handle_revoke(Call *call)
{
    GrantRequest wish;
    return read_grants(call, &wish) && grant_revoke(&call->request, wish);
}

bool handle_grant_list(Call *call)
{
    return grant_describe_all(&call->request, exchange_query(call->exchange, "grantee"));
}

bool handle_explanation(Call *call)
{
    Node privilege = node_member(&call->body, "privilege");
    GrantRequest question = {.grantee = member_text_or(&call->body, "grantee", NULL),
                             .privileges = read_privilege(&privilege)};
    return read_object(call, &question) && grant_explain(&call->request, question);
}

bool handle_route_list(Call *call)
{
    return request_answer(&call->request, json_pack("{s:o}", "routes", routes_describe()));
}
