#include "catalog/grants.h"

#include "catalog/access.h"
#include "catalog/names.h"
#include "catalog/principals.h"
#include "catalog/subject.h"
#include "metastore/functions.h"
#include "metastore/idempotency.h"

const char *grant_kind_name(GrantKind kind)
{
    static const char *const names[] = {NULL,    "catalog", "warehouse", "namespace",
                                        "table", "view",    "function"};
    return names[kind];
}

static json_t *object_as_json(Task *task, const PermissionRow *on)
{
    json_t *levels = on->path ? json_from_texts(text_split(task, on->path, LEVEL_SEPARATOR)) : NULL;
    return json_pack("{s:s*, s:s*, s:o*, s:s*}", "kind", on->kind, "warehouse", on->warehouse,
                     "namespace", levels, "name", on->name);
}

json_t *grant_as_json(Task *task, const char *grantee, const PermissionRow *grant)
{
    return json_pack("{s:s, s:s, s:o, s:o*}", "grantee", grantee, "privilege", grant->privilege,
                     "on", object_as_json(task, grant), "dormant",
                     grant->is_dormant ? json_true() : NULL);
}

static Resource resource_of(const PermissionRow *on)
{
    return (Resource){on->warehouse_id, on->path, on->name, on->is_function};
}

/* What a request is about. */
typedef struct {
    PermissionRow on;
    PermissionTarget target;
    bool exists;
} Object;

static Object object_named(const Scope *scope, GrantKind kind, Identifier name)
{
    if (kind == ON_CATALOG)
        return (Object){.on.kind = grant_kind_name(kind), .exists = true};
    const Warehouse *warehouse = scope->warehouse;
    Object object = {.on = {NULL, grant_kind_name(kind), warehouse->id, warehouse->name,
                            name.namespace_path, name.name, kind == ON_FUNCTION, 0, false}};
    object.exists = kind == ON_WAREHOUSE;
    object.target.warehouse_id = object.exists ? warehouse->id : 0;
    return object;
}

static bool look_for_function(Scope *scope, Privilege privilege, Object *object)
{
    Identifier name = {object->on.path, object->on.name};
    FunctionRow row;
    if (!functions_find(&scope->db, scope->warehouse->id, name, ROW_SHARED, &row))
        return false;
    object->target.function_id = row.id;
    object->exists = row.id != 0;
    return !row.id || access_require_function(scope, privilege, name, row.id);
}

/* Only if the caller has the privilege on it, so that no answer shows what else exists. */
static bool look_for(Scope *scope, Privilege privilege, Object *object)
{
    PermissionRow *on = &object->on;
    if (!on->path || !access_holds_on(scope, privilege, resource_of(on)))
        return task_ok(scope->task);
    if (on->is_function)
        return look_for_function(scope, privilege, object);
    if (!on->name) {
        NamespaceRow row;
        namespaces_find(&scope->db, on->warehouse_id, on->path, ROW_SHARED, &row);
        object->target.namespace_id = row.id;
        object->exists = row.id != 0;
        return task_ok(scope->task);
    }

    Pointer pointer;
    Identifier name = {on->path, on->name};
    if (!relations_find(&scope->db, on->warehouse_id, name, ROW_SHARED, &pointer))
        return false;
    object->exists = pointer.id && (!on->kind || text_equal(on->kind, kind_name(pointer.kind)));
    if (!object->exists)
        return true;
    on->kind = kind_name(pointer.kind);
    object->target.relation_id = pointer.id;
    return access_require(scope, privilege, name, pointer.kind) &&
           access_check_pointer(scope, scope->only_relation, name, &pointer);
}

static bool resolve(Scope *scope, const GrantRequest *wish, Privilege privilege, Object *object)
{
    Task *task = scope->task;
    if (wish->kind == ON_CATALOG || wish->kind == ON_WAREHOUSE) {
        *object = object_named(scope, wish->kind, WHOLE_WAREHOUSE);
        return true;
    }

    Object relation = object_named(scope, wish->kind, wish->name);
    Object namespace = object_named(scope, ON_NAMESPACE, subject_as_namespace(task, wish->name));
    bool may_be_relation = wish->kind != ON_NAMESPACE && wish->name.name;
    bool may_be_namespace = !grant_kind_has_name(wish->kind);
    if ((may_be_relation && !look_for(scope, privilege, &relation)) ||
        (may_be_namespace && !look_for(scope, privilege, &namespace)))
        return false;
    if (relation.exists && namespace.exists)
        return fail(
            task, ERR_BAD_REQUEST, "%s is both a %s and a namespace; say which kind is meant",
            name_as_typed(task, wish->name.namespace_path, wish->name.name), relation.on.kind);
    *object = may_be_relation && !namespace.exists ? relation : namespace;
    return true;
}

static bool resolve_managed(Scope *scope, const GrantRequest *wish, Object *object)
{
    return resolve(scope, wish, PRIVILEGE_MANAGE, object) &&
           access_insist(scope, PRIVILEGE_MANAGE, resource_of(&object->on));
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
static bool change_one(Db *db, const Edit *edit, int64_t grantee_id, const Object *object)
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
static json_t *change_all(Db *db, const Edit *edit, const PrincipalRow *grantee, Object object)
{
    json_t *grants = json_array();
    for (unsigned privilege = PRIVILEGE_READ; privilege <= PRIVILEGE_MANAGE; privilege <<= 1) {
        object.on.privilege = privilege_name(privilege);
        if ((edit->wish.privileges & privilege) && change_one(db, edit, grantee->id, &object))
            json_array_append_new(grants, grant_as_json(db->task, grantee->name, &object.on));
    }
    return grants;
}

static bool check_grantable(Task *task, const GrantRequest *wish, const Object *object)
{
    if (!object->exists)
        return fail_no_object(task, wish);
    return !object->on.name || !(wish->privileges & PRIVILEGE_CREATE) ||
           fail(task, ERR_BAD_REQUEST, "Nothing is created in a %s; grant create on its namespace",
                object->on.kind);
}

static bool change_grants(Db *db, void *context)
{
    const Edit *edit = context;
    Request *request = edit->request;
    const GrantRequest *wish = &edit->wish;
    Object object;
    PrincipalRow grantee;
    if (!resolve_managed(&request->scope, wish, &object) ||
        !(edit->revokes || check_grantable(db->task, wish, &object)) ||
        !principal_lock(db, wish->grantee, &grantee))
        return false;

    json_t *grants = change_all(db, edit, &grantee, object);
    /* A name that nothing has now may have been a namespace's. */
    if (json_array_size(grants) == 0 && !object.exists && !object.on.kind) {
        Identifier whole = subject_as_namespace(db->task, wish->name);
        grants = change_all(db, edit, &grantee, object_named(&request->scope, ON_NAMESPACE, whole));
    }
    if (json_array_size(grants) == 0)
        return fail(db->task, ERR_NOT_FOUND,
                    "%s has no such grant on %s. It may have the privilege from a role or from "
                    "higher up; see icekeel explain",
                    grantee.name,
                    access_display(&request->scope, resource_of(&object.on), KIND_ANY));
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
    for (const Holder *holder = rows->holders; holder < rows->holders + rows->holder_count;
         holder++) {
        size_t count =
            !grantee || text_equal(grantee, holder->row.name) ? holder->permission_count : 0;
        for (const PermissionRow *grant = holder->permissions; grant < holder->permissions + count;
             grant++) {
            if (access_holds_on(scope, PRIVILEGE_MANAGE, resource_of(grant)))
                json_array_append_new(grants, grant_as_json(scope->task, holder->row.name, grant));
        }
    }
    return request_answer(request, json_pack("{s:o}", "grants", grants));
}

static bool covers(const PermissionRow *grant, const PermissionRow *on)
{
    if (!grant->warehouse_id)
        return true;
    if (grant->warehouse_id != on->warehouse_id || !grant->path)
        return grant->warehouse_id == on->warehouse_id;
    if (grant->name)
        return text_equal(grant->path, on->path) && text_equal(grant->name, on->name) &&
               grant->is_function == on->is_function;
    return on->path && text_starts_with(on->path, grant->path) &&
           (!on->path[strlen(grant->path)] || on->path[strlen(grant->path)] == LEVEL_SEPARATOR);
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
                     "privilege", privilege_name(privilege), "on", object_as_json(task, on),
                     "allowed",
                     rights_give(policy_rights(task, holders, resource_of(on)), privilege),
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

    Object object;
    const char *who = question.grantee ? question.grantee : caller->name;
    bool is_own = caller && text_equal(who, caller->name);
    if (!(is_own ? resolve(scope, &question, PRIVILEGE_SEE, &object)
                 : resolve_managed(scope, &question, &object)))
        return false;
    const Holder *holder = policy_find(policy, who);
    if (!is_own && !holder)
        return fail_no_grantee(scope->task, who);
    Holders holders = is_own ? caller->holders : policy_holders_for(scope->task, policy, holder);
    return request_answer(request,
                          explanation(scope->task, who, holders, question.privileges, &object.on));
}
