#include "catalog/access.h"

#include <stdio.h>

#include "catalog/load.h"
#include "catalog/names.h"
#include "catalog/namespace.h"
#include "catalog/subject.h"
#include "catalog/warehouse.h"

Resource access_resource(const Scope *scope, Identifier name)
{
    return (Resource){scope->warehouse->id, name.namespace_path, name.name, false};
}

Identifier access_parent(Task *task, const char *path)
{
    const char *separator = strrchr(path, LEVEL_SEPARATOR);
    return (Identifier){separator ? task_copy_text(task, (Span){path, separator - path}) : NULL,
                        NULL};
}

const char *access_display(const Scope *scope, Resource resource, RelationKind kind)
{
    Task *task = scope->task;
    if (!resource.warehouse_id)
        return "the catalog";
    if (!resource.path)
        return task_format(task, "the warehouse %s", scope->warehouse->name);
    const char *name = name_as_typed(task, resource.path, resource.name);
    if (resource.is_function)
        return task_format(task, "the function %s", name);
    if (resource.name && kind == KIND_ANY)
        return name;
    return task_format(task, "the %s %s", resource.name ? kind_name(kind) : "namespace", name);
}

static Rights rights_on(const Scope *scope, Resource resource)
{
    if (!scope->caller)
        return (Rights){.held = privilege_implies(PRIVILEGE_MANAGE)};
    Rights rights = policy_rights(scope->task, scope->caller->holders, resource);
    /* Every catalog has this one, so it is no secret. */
    rights.sees_inside |=
        !resource.path && resource.warehouse_id == scope->catalog->default_warehouse.id;
    return rights;
}

bool access_holds_on(const Scope *scope, Privilege privilege, Resource resource)
{
    return rights_give(rights_on(scope, resource), privilege);
}

bool access_holds(const Scope *scope, Privilege privilege, Identifier name)
{
    return access_holds_on(scope, privilege, access_resource(scope, name));
}

bool access_holds_on_row(const Scope *scope, Privilege privilege, Identifier name, int64_t id)
{
    Rights rights = rights_on(scope, access_resource(scope, name));
    return rights_give(rights, privilege) && (!rights.object_id || rights.object_id == id);
}

bool access_sees_whole(const Scope *scope, Resource resource)
{
    return rights_on(scope, resource).held != 0;
}

static void note_denial(Scope *scope, Privilege privilege, const char *what)
{
    Caller *caller = scope->caller;
    if (caller)
        snprintf(caller->denial, sizeof caller->denial, "%s on %s", privilege_name(privilege),
                 what);
}

static bool forbid(Scope *scope, Privilege privilege, const char *what)
{
    note_denial(scope, privilege, what);
    return fail(scope->task, ERR_FORBIDDEN, "%s needs the privilege %s on %s",
                scope->caller ? scope->caller->name : "", privilege_name(privilege), what);
}

static bool hide(Scope *scope, Identifier name, RelationKind kind)
{
    if (name.name)
        return fail_no_relation(scope->task, name, kind);
    if (name.namespace_path)
        return fail_no_namespace(scope->task, name.namespace_path);
    return fail_no_warehouse(scope->task, scope->warehouse->name);
}

static bool check_exists(Scope *scope, Identifier name, RelationKind kind)
{
    Pointer pointer;
    NamespaceRow row;
    if (name.name)
        return load_pointer(scope, name, kind, ROW_UNLOCKED, &pointer);
    return !name.namespace_path || namespace_find(scope, name.namespace_path, ROW_UNLOCKED, &row);
}

bool access_require(Scope *scope, Privilege privilege, Identifier name, RelationKind kind)
{
    Resource resource = access_resource(scope, name);
    Rights rights = rights_on(scope, resource);
    if (name.name)
        scope->only_relation = rights.object_id;
    if (rights_give(rights, privilege))
        return task_ok(scope->task);

    const char *what = access_display(scope, resource, kind);
    note_denial(scope, privilege, what);
    /* Engines ask for a table before they create it, and must be told that it is not there. */
    if (rights_give(rights, PRIVILEGE_SEE))
        return check_exists(scope, name, kind) && forbid(scope, privilege, what);
    return hide(scope, name, kind);
}

bool access_require_function(Scope *scope, Privilege privilege, Identifier name, int64_t id)
{
    Resource resource = access_resource(scope, name);
    resource.is_function = true;
    Rights rights = rights_on(scope, resource);
    /* The grant may be for another that had the name a moment ago. */
    if (rights.object_id && rights.object_id != id)
        rights = (Rights){0};
    if (rights_give(rights, privilege))
        return id ? task_ok(scope->task) : fail_no_function(scope->task, name);

    const char *what = access_display(scope, resource, KIND_ANY);
    note_denial(scope, privilege, what);
    return id && rights_give(rights, PRIVILEGE_SEE) ? forbid(scope, privilege, what)
                                                    : fail_no_function(scope->task, name);
}

bool access_insist(Scope *scope, Privilege privilege, Resource resource)
{
    if (access_holds_on(scope, privilege, resource))
        return task_ok(scope->task);
    return forbid(scope, privilege, access_display(scope, resource, KIND_ANY));
}

bool access_insist_unnamed(Scope *scope, Privilege privilege, const char *path)
{
    Identifier name = {path, NULL};
    if (!access_holds(scope, PRIVILEGE_SEE, name))
        return forbid(scope, privilege, "another namespace that this would change");
    return access_insist(scope, privilege, access_resource(scope, name));
}

bool access_insist_on_subject(Scope *scope, Privilege privilege, Identifier *subject)
{
    Identifier whole = subject_as_namespace(scope->task, *subject);
    Identifier holder = subject->name ? access_parent(scope->task, whole.namespace_path) : whole;
    if (access_holds(scope, privilege, holder) || !access_holds(scope, privilege, whole))
        return access_insist(scope, privilege, access_resource(scope, holder));
    *subject = whole;
    return task_ok(scope->task);
}

bool access_check_pointer(Scope *scope, int64_t only_relation, Identifier name,
                          const Pointer *pointer)
{
    if (!only_relation || only_relation == pointer->id)
        return true;
    note_denial(scope, PRIVILEGE_SEE,
                access_display(scope, access_resource(scope, name), pointer->kind));
    return hide(scope, name, pointer->kind);
}

bool access_enter(Scope *scope, const Warehouse *warehouse, const char *as_named)
{
    if (!warehouse)
        return false;
    if (warehouse == &scope->catalog->default_warehouse ||
        access_holds_on(scope, PRIVILEGE_SEE, (Resource){.warehouse_id = warehouse->id})) {
        scope->warehouse = warehouse;
        return true;
    }
    note_denial(scope, PRIVILEGE_SEE,
                task_format(scope->task, "the warehouse %s", warehouse->name));
    return fail_no_warehouse(scope->task, as_named);
}

bool access_narrow(Scope *scope, Identifier name, ChildKind kind, Page *page)
{
    Resource resource = access_resource(scope, name);
    if (access_sees_whole(scope, resource))
        return true;
    if (!access_catch_up(scope))
        return false;
    if (!access_sees_whole(scope, resource))
        page->only = db_list(
            &scope->db, policy_names_inside(scope->task, scope->caller->holders, resource, kind));
    return task_ok(scope->task);
}

const Policy *access_catch_up(Scope *scope)
{
    Gate *gate = scope->catalog->gate;
    if (!scope->caller)
        return keeper_current(&gate->keeper, &scope->db);
    return gate_catch_up(gate, &scope->db, scope->caller) ? scope->caller->holders.policy : NULL;
}

const char *access_name_owner(const Scope *scope, const char *owner)
{
    return access_sees_whole(scope, WHOLE_CATALOG) ? task_format(scope->task, "the %s", owner)
                                                   : "something else in the catalog";
}

static bool lies_in_any(const char *prefix, Claims places)
{
    for (size_t i = 0; i < places.count; i++) {
        if (text_starts_with(prefix, places.items[i].prefix))
            return true;
    }
    return false;
}

static bool forbid_place(Scope *scope, const char *prefix, const char *fault)
{
    const char *warehouse =
        access_display(scope, access_resource(scope, WHOLE_WAREHOUSE), KIND_ANY);
    return forbid(
        scope, PRIVILEGE_MANAGE,
        task_format(scope->task, "%s for the location %s, which %s", warehouse, prefix, fault));
}

/* Each row has a warehouse's id, a namespace's path and a name. */
static bool may_write_all(const Scope *scope, const Rows *rows)
{
    for (size_t row = 0; row < rows_count(rows); row++) {
        Resource relation = {rows_int(rows, row, 0), rows_text(rows, row, 1),
                             rows_text(rows, row, 2), false};
        if (!access_holds_on(scope, PRIVILEGE_WRITE, relation))
            return false;
    }
    return true;
}

bool access_check_uuid(Scope *scope, Uuid uuid, const Rows *dropped)
{
    return may_write_all(scope, dropped) ||
           forbid(scope, PRIVILEGE_WRITE,
                  task_format(scope->task, "what was dropped with the UUID %s", uuid.text));
}

static bool check_neighbours(Scope *scope, const char *prefix, int64_t own_id)
{
    const Rows *rows = locations_list_neighbours(&scope->db, prefix, own_id);
    return rows && (may_write_all(scope, rows) || forbid_place(scope, prefix, "is or was in use"));
}

bool access_check_place(Scope *scope, const char *namespace_path, Claims claims, int64_t own_id)
{
    if (access_holds(scope, PRIVILEGE_MANAGE, WHOLE_WAREHOUSE))
        return true;
    NamespaceRow namespace;
    Claims own = {0};
    if (!namespace_find(scope, namespace_path, ROW_UNLOCKED, &namespace) ||
        (own_id && !locations_list(&scope->db, own_id, &own)))
        return false;

    for (const Claim *claim = claims.items; claim < claims.items + claims.count; claim++) {
        if (!text_starts_with(claim->prefix, namespace.location_prefix) &&
            !lies_in_any(claim->prefix, own))
            return forbid_place(scope, claim->prefix, "is outside that of the namespace");
        if (!check_neighbours(scope, claim->prefix, own_id))
            return false;
    }
    return true;
}

bool access_check_namespace_place(Scope *scope, const char *parent_location, const char *location)
{
    if (access_holds(scope, PRIVILEGE_MANAGE, WHOLE_WAREHOUSE))
        return true;
    const char *prefix = storage_resolve(scope->task, location);
    const char *parent_prefix = storage_resolve(scope->task, parent_location);
    return prefix && parent_prefix &&
           (text_starts_with(prefix, parent_prefix) ||
            forbid_place(scope, prefix, "is outside that of the namespace's parent"));
}
