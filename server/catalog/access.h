/* Whether a scope's caller may do something. A scope without a caller may do anything.
 *
 * An identifier without a name stands for its namespace, and one without a path for the warehouse.
 */
#pragma once

#include "catalog/catalog.h"

#define WHOLE_CATALOG ((Resource){0})
#define WHOLE_WAREHOUSE ((Identifier){0})

Resource access_resource(const Scope *scope, Identifier name);

/* The namespace that holds a namespace, or else the warehouse. */
Identifier access_parent(Task *task, const char *path);

/* Such as "the table sales.orders"; KIND_ANY leaves the kind out. */
const char *access_display(const Scope *scope, Resource resource, RelationKind kind);

/* These do not fail. The last is false if the grant is for another row that had the name. */
bool access_holds(const Scope *scope, Privilege privilege, Identifier name);
bool access_holds_on(const Scope *scope, Privilege privilege, Resource resource);
bool access_holds_on_row(const Scope *scope, Privilege privilege, Identifier name, int64_t id);

/* False for a caller that sees only some of what is in it. */
bool access_sees_whole(const Scope *scope, Resource resource);

/* What the caller may not see is refused in the very words for what does not exist, and the rest
 * with ERR_FORBIDDEN. For a relation, it sets the scope's `only_relation`. */
bool access_require(Scope *scope, Privilege privilege, Identifier name, RelationKind kind);

/* The same for a function. `id` is that of the one that has the name now, or 0 if none has. */
bool access_require_function(Scope *scope, Privilege privilege, Identifier name, int64_t id);

/* For what the caller may know of anyway: refuses with ERR_FORBIDDEN, whether it exists or not. */
bool access_insist(Scope *scope, Privilege privilege, Resource resource);

/* The same for a namespace that the caller has not named, and so may not know of. */
bool access_insist_unnamed(Scope *scope, Privilege privilege, const char *path);

/* For what goes by a name that several relations may have had, and so needs the privilege on their
 * namespace. If the caller has it only on the namespace of that whole name, `subject` becomes it.
 */
bool access_insist_on_subject(Scope *scope, Privilege privilege, Identifier *subject);

/* Fails as for a missing relation if the grant was for another that had the name a moment ago. */
bool access_check_pointer(Scope *scope, int64_t only_relation, Identifier name,
                          const Pointer *pointer);

/* Makes it the scope's, unless the caller may not see it. `as_named` is for the error. */
bool access_enter(Scope *scope, const Warehouse *warehouse, const char *as_named);

/* Narrows a listing of a warehouse or a namespace to what the caller may see. */
bool access_narrow(Scope *scope, Identifier name, ChildKind kind, Page *page);

/* Gives the caller the grants of this very moment, and returns them all, or NULL. */
const Policy *access_catch_up(Scope *scope);

/* For an error: "the" and `owner`, such as "table a.b", or vague words unless the caller sees the
 * whole catalog. */
const char *access_name_owner(const Scope *scope, const char *owner);

/* An undrop, a rewind and a restore go by UUID, and bring back the grants of the row that they
 * find. So only who may write the dropped relations, from relations_list_by_uuid(), may take their
 * UUID. */
bool access_check_uuid(Scope *scope, Uuid uuid, const Rows *dropped);

/* A table's places are what its engines get keys for. So unless the caller manages the warehouse,
 * new ones must lie in its namespace's location or its own, and touch only relations, live or
 * dropped, that the caller may write. */
bool access_check_place(Scope *scope, const char *namespace_path, Claims claims, int64_t own_id);

/* Likewise a namespace's location, which must lie in its parent's. */
bool access_check_namespace_place(Scope *scope, const char *parent_location, const char *location);
