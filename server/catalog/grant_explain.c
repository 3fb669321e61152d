/* Why someone may or may not do something. */
#include "catalog/access.h"
#include "catalog/grant_object.h"
#include "catalog/names.h"
#include "catalog/principals.h"

static bool covers(const PermissionRow *grant, const PermissionRow *on)
{
    if (!grant->warehouse_id)
        return true;
    if (grant->warehouse_id != on->warehouse_id)
        return false;
    if (!grant->path)
        return true;
    if (grant->name)
        return text_equal(grant->path, on->path) && text_equal(grant->name, on->name) &&
               grant->is_function == on->is_function;
    return on->path && namespace_lies_in(on->path, grant->path);
}

static json_t *explanation(Task *task, const char *who, Holders holders, Privilege privilege,
                           const PermissionRow *on)
{
    json_t *roles = json_array();
    json_t *giving = json_array();
    json_t *others = json_array();
    for (size_t i = 0; i < holders.count; i++) {
        const Holder *holder = holders.items[i];
        if (holder->row.is_role)
            json_array_append_new(roles, json_string(holder->row.name));
        for (size_t at = 0; at < holder->permission_count; at++) {
            const PermissionRow *grant = &holder->permissions[at];
            bool gives = privilege_implies(privilege_from_name(grant->privilege)) & privilege;
            if (!grant->is_dormant && covers(grant, on))
                json_array_append_new(gives ? giving : others,
                                      grant_as_json(task, holder->row.name, grant));
        }
    }
    return json_pack("{s:s, s:o, s:s, s:o, s:b, s:o, s:o}", "grantee", who, "roles", roles,
                     "privilege", privilege_name(privilege), "on", grant_object_as_json(task, on),
                     "allowed",
                     rights_give(policy_rights(task, holders, grant_resource(on)), privilege),
                     "because", giving, "other-grants", others);
}

bool grant_explain(Request *request, GrantRequest question)
{
    Scope *scope = &request->scope;
    const Caller *caller = scope->caller;
    const Policy *policy = access_catch_up(scope);
    if (!policy)
        return false;
    if (!question.grantee && !caller)
        return fail(scope->task, ERR_BAD_REQUEST,
                    "This catalog lets every caller do anything; name a principal or a role");

    GrantObject object;
    const char *who = question.grantee ? question.grantee : caller->name;
    bool is_own = caller && text_equal(who, caller->name);
    if (!(is_own ? grant_object_find(scope, &question, PRIVILEGE_SEE, &object)
                 : grant_object_find_managed(scope, &question, &object)) ||
        !grant_object_rule_out_function(scope, &object))
        return false;
    const Holder *holder = policy_find(policy, who);
    if (!is_own && !holder)
        return fail_no_grantee(scope->task, who);
    Holders holders = is_own ? caller->holders : policy_holders_for(scope->task, policy, holder);
    return request_answer(request,
                          explanation(scope->task, who, holders, question.privileges, &object.on));
}
