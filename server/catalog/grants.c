#include "catalog/grants.h"

#include "catalog/access.h"
#include "catalog/grant_object.h"
#include "catalog/names.h"
#include "catalog/principals.h"
#include "catalog/subject.h"
#include "metastore/idempotency.h"

const char *grant_kind_name(GrantKind kind)
{
    static const char *const names[] = {NULL,    "catalog", "warehouse", "namespace",
                                        "table", "view",    "function"};
    return names[kind];
}

json_t *grant_as_json(Task *task, const char *grantee, const PermissionRow *grant)
{
    return json_pack("{s:s, s:s, s:o, s:o*}", "grantee", grantee, "privilege", grant->privilege,
                     "on", grant_object_as_json(task, grant), "dormant",
                     grant->is_dormant ? json_true() : NULL);
}

static bool fail_no_object(Task *task, const GrantRequest *wish)
{
    if (wish->kind == ON_FUNCTION)
        return fail_no_function(task, wish->name);
    if (wish->kind == ON_TABLE || wish->kind == ON_VIEW)
        return fail_no_relation(task, wish->name, wish->kind == ON_VIEW ? KIND_VIEW : KIND_TABLE);
    return fail_no_subject(task, wish->kind == ON_NAMESPACE ? subject_as_namespace(task, wish->name)
                                                            : wish->name);
}

typedef struct {
    Request *request;
    GrantRequest wish;
    bool revokes;
} Edit;

/* Says whether the grant belongs in the answer. */
static bool change_one(Db *db, const Edit *edit, int64_t grantee_id, const GrantObject *object)
{
    const Origin *origin = &edit->request->origin;
    if (!edit->revokes)
        return permissions_insert(db, grantee_id, object->on.privilege, object->target,
                                  CHANGE_BY(origin, "grant"));
    bool was_there;
    return permissions_revoke(db, grantee_id, &object->on, CHANGE_BY(origin, "revoke"),
                              &was_there) &&
           was_there;
}

/* Returns the grants for the answer. */
static json_t *change_all(Db *db, const Edit *edit, const PrincipalRow *grantee, GrantObject object)
{
    json_t *grants = json_array();
    for (unsigned privilege = PRIVILEGE_READ; privilege <= PRIVILEGE_MANAGE; privilege <<= 1) {
        object.on.privilege = privilege_name(privilege);
        if ((edit->wish.privileges & privilege) && change_one(db, edit, grantee->id, &object))
            json_array_append_new(grants, grant_as_json(db->task, grantee->name, &object.on));
    }
    return grants;
}

static bool check_grantable(Scope *scope, const GrantRequest *wish, const GrantObject *object)
{
    Task *task = scope->task;
    if (!object->exists)
        return grant_object_rule_out_function(scope, object) && fail_no_object(task, wish);
    return !object->on.name || !(wish->privileges & PRIVILEGE_CREATE) ||
           fail(task, ERR_BAD_REQUEST, "Nothing is created in a %s; grant create on its namespace",
                object->on.kind);
}

static bool change_grants(Db *db, void *context)
{
    const Edit *edit = context;
    Request *request = edit->request;
    const GrantRequest *wish = &edit->wish;
    GrantObject object;
    PrincipalRow grantee;
    if (!grant_object_find_managed(&request->scope, wish, &object) ||
        !(edit->revokes || check_grantable(&request->scope, wish, &object)) ||
        !principal_lock(db, wish->grantee, &grantee))
        return false;

    json_t *grants = change_all(db, edit, &grantee, object);
    /* A name that nothing has now may have been a namespace's. */
    if (json_array_size(grants) == 0 && !object.exists && !object.on.kind) {
        Identifier whole = subject_as_namespace(db->task, wish->name);
        grants = change_all(db, edit, &grantee,
                            grant_object_named(&request->scope, ON_NAMESPACE, whole));
    }
    if (json_array_size(grants) == 0)
        return grant_object_rule_out_function(&request->scope, &object) &&
               fail(db->task, ERR_NOT_FOUND,
                    "%s has no such grant on %s. It may have the privilege from a role or from "
                    "higher up; see icekeel explain",
                    grantee.name,
                    access_display(&request->scope, grant_resource(&object.on), KIND_ANY));
    if (edit->revokes && wish->kind == ON_CATALOG && !principal_check_admin_left(&request->scope))
        return false;
    return request_answer(request, json_pack("{s:o}", "grants", grants)) &&
           (db->log_rows == 0 || idempotency_store(db, &request->origin, 0, request->body));
}

bool grant_add(Request *request, GrantRequest wish)
{
    return principal_transact(request, change_grants, &(Edit){request, wish, false});
}

bool grant_revoke(Request *request, GrantRequest wish)
{
    return principal_transact(request, change_grants, &(Edit){request, wish, true});
}

static void append_managed(const Scope *scope, json_t *grants, const Holder *holder)
{
    for (size_t i = 0; i < holder->permission_count; i++) {
        const PermissionRow *grant = &holder->permissions[i];
        if (access_holds_on(scope, PRIVILEGE_MANAGE, grant_resource(grant)))
            json_array_append_new(grants, grant_as_json(scope->task, holder->row.name, grant));
    }
}

bool grant_describe_all(Request *request, const char *grantee)
{
    Scope *scope = &request->scope;
    const Policy *policy = access_catch_up(scope);
    if (!policy)
        return false;
    if (grantee && !policy_find(policy, grantee) &&
        access_holds_on(scope, PRIVILEGE_MANAGE, WHOLE_CATALOG))
        return fail_no_grantee(scope->task, grantee);
    const PolicyRows *rows = policy_rows(policy);
    json_t *grants = json_array();
    for (size_t i = 0; i < rows->holder_count; i++) {
        if (!grantee || text_equal(grantee, rows->holders[i].row.name))
            append_managed(scope, grants, &rows->holders[i]);
    }
    return request_answer(request, json_pack("{s:o}", "grants", grants));
}
