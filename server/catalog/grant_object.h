/* What a grant, a revoke or a question about one is on. Private to catalog/. */
#pragma once

#include "catalog/grants.h"

typedef struct {
    PermissionRow on;        /* its names */
    PermissionTarget target; /* its id, if it exists */
    bool exists;
} GrantObject;

/* Without a look at the database, so only the catalog and a warehouse exist. */
GrantObject grant_object_named(const Scope *scope, GrantKind kind, Identifier name);

/* Finds and locks what the request names. What the caller lacks the privilege on seems not to
 * exist, which is no failure. */
bool grant_object_find(Scope *scope, const GrantRequest *wish, Privilege privilege,
                       GrantObject *object);

/* The same, but fails unless the caller manages it. */
bool grant_object_find_managed(Scope *scope, const GrantRequest *wish, GrantObject *object);

Resource grant_resource(const PermissionRow *on);
json_t *grant_object_as_json(Task *task, const PermissionRow *on);

/* Fails if the request gave no kind, and only a function has the name. */
bool grant_object_rule_out_function(Scope *scope, const GrantObject *object);
