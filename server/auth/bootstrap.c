#include "auth/bootstrap.h"

#include "auth/privilege.h"
#include "auth/secret.h"
#include "metastore/migrations.h"
#include "metastore/permissions.h"

typedef struct {
    bool resets;
    const char *secret;
} Bootstrap;

static bool check_unclaimed(Db *db, const PrincipalRow *namesake)
{
    bool has_admin;
    if (!permissions_find_admin(db, true, &has_admin))
        return false;
    if (has_admin)
        return fail(db->task, ERR_ALREADY_EXISTS,
                    "The catalog has its admin already. If the secret is lost, pass --reset");
    return !namesake->id ||
           fail(db->task, ERR_ALREADY_EXISTS,
                "No one manages the catalog, but the name " FIRST_ADMIN
                " is taken. Pass --reset to give it the privilege and a new secret");
}

static bool make_admin(Db *db, void *context)
{
    const Bootstrap *bootstrap = context;
    const Change *change = CHANGE_BY(&(Origin){.client = "icekeel bootstrap"}, "bootstrap");
    int version;
    PrincipalRow row;
    if (!migrations_lock(db, &version) ||
        !(version == 0 ? migrations_apply(db, 0) : migrations_check_latest(db)) ||
        !principals_find(db, FIRST_ADMIN, &row) ||
        !(bootstrap->resets || check_unclaimed(db, &row)))
        return false;
    if (row.is_role && !principals_drop(db, row.id, change))
        return false;

    const char *hash = secret_hash(db->task, bootstrap->secret);
    bool exists = row.id && !row.is_role;
    if (!exists)
        row = (PrincipalRow){.name = FIRST_ADMIN, .secrets.hash = hash};
    return (exists
                ? principals_set_secrets(db, row.id, secrets_rotate(&row.secrets, hash, 0), change)
                : principals_insert(db, &row, change)) &&
           permissions_insert(db, row.id, privilege_name(PRIVILEGE_MANAGE), (PermissionTarget){0},
                              change);
}

const char *bootstrap_admin(Db *db, bool resets)
{
    Bootstrap bootstrap = {resets, secret_new(db->task, SECRET_START)};
    return db_transact_retrying(db, make_admin, &bootstrap) ? bootstrap.secret : NULL;
}
