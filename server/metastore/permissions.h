/* The rows of grants. */
#pragma once

#include "metastore/principals.h"

/* A grant with the present names of what it is on. Those that do not apply are 0 or NULL. */
typedef struct {
    const char *privilege;
    const char *kind; /* "catalog", "warehouse", "namespace", "table", "view" or "function" */
    int64_t warehouse_id;
    const char *warehouse;
    const char *path;
    const char *name;
    bool is_function;
    int64_t object_id; /* of the row that has the name */
    bool is_dormant;   /* what it is on is dropped, and would come back with it */
} PermissionRow;

typedef struct {
    PrincipalRow row;
    PermissionRow *permissions;
    size_t permission_count;
} Holder;

/* All that has not been dropped or revoked, as of one moment. */
typedef struct {
    const char *stamp; /* changes whenever any of the rest does */
    Holder *holders;   /* by name */
    size_t holder_count;
} PolicyRows;

bool permissions_read_all(Db *db, PolicyRows *policy);

/* NULL on failure. */
const char *permissions_stamp(Db *db);

/* At most one is set; none for the whole catalog. */
typedef struct {
    int64_t warehouse_id, namespace_id, relation_id, function_id;
} PermissionTarget;

/* Does nothing if it is there already. The target's row must be locked. */
bool permissions_insert(Db *db, int64_t principal_id, const char *privilege,
                        PermissionTarget target, const Change *change);

/* Revokes by the names of `wanted`, and so also on what was dropped and could come back. The
 * principal must be locked. */
bool permissions_revoke(Db *db, int64_t principal_id, const PermissionRow *wanted,
                        const Change *change, bool *any);

/* Whether anyone has been granted the management of the whole catalog. */
bool permissions_find_admin(Db *db, bool counts_empty_roles, bool *found);
