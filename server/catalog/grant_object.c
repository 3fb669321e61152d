#include "catalog/grant_object.h"

#include "catalog/access.h"
#include "catalog/names.h"
#include "catalog/subject.h"
#include "metastore/functions.h"

json_t *grant_object_as_json(Task *task, const PermissionRow *on)
{
    json_t *levels = on->path ? namespace_as_json(task, on->path) : NULL;
    return json_pack("{s:s*, s:s*, s:o*, s:s*}", "kind", on->kind, "warehouse", on->warehouse,
                     "namespace", levels, "name", on->name);
}

Resource grant_resource(const PermissionRow *on)
{
    return (Resource){on->warehouse_id, on->path, on->name, on->is_function};
}

GrantObject grant_object_named(const Scope *scope, GrantKind kind, Identifier name)
{
    if (kind == ON_CATALOG)
        return (GrantObject){.on.kind = grant_kind_name(kind), .exists = true};
    const Warehouse *warehouse = scope->warehouse;
    GrantObject object = {.on = {.kind = grant_kind_name(kind),
                                 .warehouse_id = warehouse->id,
                                 .warehouse = warehouse->name,
                                 .path = name.namespace_path,
                                 .name = name.name,
                                 .is_function = kind == ON_FUNCTION}};
    object.exists = kind == ON_WAREHOUSE;
    object.target.warehouse_id = object.exists ? warehouse->id : 0;
    return object;
}

static bool look_for_function(Scope *scope, Privilege privilege, GrantObject *object)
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
static bool look_for(Scope *scope, Privilege privilege, GrantObject *object)
{
    PermissionRow *on = &object->on;
    if (!on->path || !access_holds_on(scope, privilege, grant_resource(on)))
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

bool grant_object_find(Scope *scope, const GrantRequest *wish, Privilege privilege,
                       GrantObject *object)
{
    Task *task = scope->task;
    if (wish->kind == ON_CATALOG || wish->kind == ON_WAREHOUSE) {
        *object = grant_object_named(scope, wish->kind, WHOLE_WAREHOUSE);
        return true;
    }

    GrantObject relation = grant_object_named(scope, wish->kind, wish->name);
    GrantObject namespace =
        grant_object_named(scope, ON_NAMESPACE, subject_as_namespace(task, wish->name));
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

bool grant_object_rule_out_function(Scope *scope, const GrantObject *object)
{
    Identifier name = {object->on.path, object->on.name};
    return object->on.kind || subject_rule_out_function(scope, name, "add --on function");
}

bool grant_object_find_managed(Scope *scope, const GrantRequest *wish, GrantObject *object)
{
    return grant_object_find(scope, wish, PRIVILEGE_MANAGE, object) &&
           access_insist(scope, PRIVILEGE_MANAGE, grant_resource(&object->on));
}
