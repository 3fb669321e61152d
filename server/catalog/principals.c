#include "catalog/principals.h"

#include "auth/secret.h"
#include "base/clock.h"
#include "base/moment.h"
#include "catalog/access.h"
#include "catalog/grants.h"
#include "metastore/idempotency.h"

enum {
    LONGEST_ROLE_NAME = 256
};

static bool fail_missing(Task *task, PrincipalName who)
{
    return fail(task, ERR_NOT_FOUND, "%s does not exist: %.300s",
                who.is_role ? "Role" : "Principal", who.name);
}

bool fail_no_grantee(Task *task, const char *name)
{
    return fail(task, ERR_NOT_FOUND, "No principal or role is named %.300s", name);
}

bool principal_lock(Db *db, const char *name, PrincipalRow *row)
{
    return principals_find(db, name, row) && (row->id || fail_no_grantee(db->task, name));
}

static bool lock_kind(Db *db, PrincipalName who, PrincipalRow *row)
{
    return principals_find(db, who.name, row) &&
           ((row->id && row->is_role == who.is_role) || fail_missing(db->task, who));
}

static bool has_role(const PrincipalRow *principal, int64_t role_id)
{
    for (size_t i = 0; i < principal->roles.count; i++) {
        if (principal->roles.items[i] == role_id)
            return true;
    }
    return false;
}

static json_t *roles_of(Task *task, const Policy *policy, const Holder *principal)
{
    json_t *names = json_array();
    Holders holders = policy_holders_for(task, policy, principal);
    for (size_t i = 1; i < holders.count; i++)
        json_array_append_new(names, json_string(holders.items[i]->row.name));
    return names;
}

static json_t *members_of(const Policy *policy, const Holder *role)
{
    json_t *names = json_array();
    const PolicyRows *rows = policy_rows(policy);
    for (size_t i = 0; i < rows->holder_count; i++) {
        if (has_role(&rows->holders[i].row, role->row.id))
            json_array_append_new(names, json_string(rows->holders[i].row.name));
    }
    return names;
}

static void show_overlap(Task *task, json_t *description, const Secrets *secrets)
{
    if (secrets_overlap(secrets))
        json_set_text(description, "old-secret-until",
                      moment_as_text(task, secrets->old_until_ms * MILLISECOND));
}

static json_t *summary_of(Task *task, const Policy *policy, const Holder *holder)
{
    json_t *summary = json_pack("{s:s}", "name", holder->row.name);
    if (!holder->row.is_role) {
        json_object_set_new(summary, "roles", roles_of(task, policy, holder));
        show_overlap(task, summary, &holder->row.secrets);
    }
    return summary;
}

bool principal_describe_all(Request *request, bool roles)
{
    const Policy *policy = access_catch_up(&request->scope);
    if (!policy)
        return false;
    const PolicyRows *rows = policy_rows(policy);
    json_t *list = json_array();
    for (size_t i = 0; i < rows->holder_count; i++) {
        if (rows->holders[i].row.is_role == roles)
            json_array_append_new(list, summary_of(request->scope.task, policy, &rows->holders[i]));
    }
    return request_answer(request, json_pack("{s:o}", roles ? "roles" : "principals", list));
}

bool principal_describe(Request *request, PrincipalName who)
{
    Task *task = request->scope.task;
    const Policy *policy = access_catch_up(&request->scope);
    const Holder *holder = policy ? policy_find(policy, who.name) : NULL;
    if (!holder || holder->row.is_role != who.is_role)
        return fail_missing(task, who);

    json_t *description = summary_of(task, policy, holder);
    if (who.is_role)
        json_object_set_new(description, "members", members_of(policy, holder));
    json_t *grants = json_array();
    for (size_t i = 0; i < holder->permission_count; i++)
        json_array_append_new(grants, grant_as_json(task, who.name, &holder->permissions[i]));
    json_object_set_new(description, "grants", grants);
    return request_answer(request, description);
}

/* A role may have to match a group of an identity provider, so nearly any name will do. */
static bool check_new_name(Task *task, PrincipalName who)
{
    static Pattern principal_form = {.source = "^[a-z0-9][a-z0-9_.@-]{0,127}$"};
    static Pattern role_form = {.source = "^[^[:cntrl:] ]([^[:cntrl:]]*[^[:cntrl:] ])?$"};

    if (!who.is_role)
        return text_match(task, &principal_form, who.name, NULL, 0) ||
               fail(task, ERR_BAD_REQUEST,
                    "name: must be up to 128 letters, digits and _.@-, and start with a letter or "
                    "a digit");
    return (strlen(who.name) <= LONGEST_ROLE_NAME &&
            text_match(task, &role_form, who.name, NULL, 0)) ||
           fail(task, ERR_BAD_REQUEST,
                "name: must be 1 to %d bytes, without control characters or a space at either end",
                LONGEST_ROLE_NAME);
}

/* The change holds the row of the policy's stamp, so two admins cannot remove each other. */
bool principal_check_admin_left(Scope *scope)
{
    /* An identity provider may give a role to callers that have no row here. */
    bool counts_empty_roles = scope->catalog->options->oidc_issuer != NULL;
    bool has_admin = true;
    if (scope->caller && !permissions_find_admin(&scope->db, counts_empty_roles, &has_admin))
        return false;
    return has_admin || fail(scope->task, ERR_BAD_REQUEST,
                             "No one would be left to manage the catalog; first grant someone "
                             "else manage on it");
}

bool principal_transact(Request *request, DbWork work, void *context)
{
    bool ok = request_transact(request, work, context);
    keeper_doubt(&request->scope.catalog->gate->keeper);
    return ok;
}

typedef struct {
    Request *request;
    PrincipalName who;
    int64_t overlap;
    const char *role;
    bool has_role;
} Edit;

static json_t *login_of(PrincipalName who)
{
    return json_pack("{s:s, s:s*}", "name", who.name, "client-id", who.is_role ? NULL : who.name);
}

static bool answer_once(Db *db, Request *request, json_t *answer, const char *secret)
{
    const char *for_resends = json_render_text(db->task, answer);
    json_set_text(answer, "client-secret", secret);
    return idempotency_store(db, &request->origin, 0, for_resends) &&
           request_answer(request, answer);
}

static bool create_row(Db *db, void *context)
{
    const Edit *edit = context;
    PrincipalRow row;
    if (!principals_find(db, edit->who.name, &row))
        return false;
    if (row.id)
        return fail(db->task, ERR_ALREADY_EXISTS, "A %s of that name already exists: %s",
                    row.is_role ? "role" : "principal", row.name);

    const char *secret = edit->who.is_role ? NULL : secret_new(db->task, SECRET_START);
    row = (PrincipalRow){.name = edit->who.name,
                         .is_role = edit->who.is_role,
                         .secrets.hash = secret ? secret_hash(db->task, secret) : NULL};
    return principals_insert(db, &row, CHANGE_BY(&edit->request->origin, "create")) &&
           answer_once(db, edit->request, login_of(edit->who), secret);
}

bool principal_create(Request *request, PrincipalName who)
{
    return check_new_name(request->scope.task, who) &&
           principal_transact(request, create_row, &(Edit){.request = request, .who = who});
}

static bool rotate_secret(Db *db, void *context)
{
    const Edit *edit = context;
    PrincipalRow row;
    if (!lock_kind(db, edit->who, &row))
        return false;
    const char *secret = secret_new(db->task, SECRET_START);
    Secrets next = secrets_rotate(&row.secrets, secret_hash(db->task, secret), edit->overlap);
    json_t *answer = login_of(edit->who);
    show_overlap(db->task, answer, &next);
    return principals_set_secrets(db, row.id, next, CHANGE_BY(&edit->request->origin, "rotate")) &&
           answer_once(db, edit->request, answer, secret);
}

bool principal_rotate(Request *request, const char *name, int64_t overlap)
{
    Edit edit = {.request = request, .who.name = name, .overlap = overlap};
    return principal_transact(request, rotate_secret, &edit);
}

static bool drop_row(Db *db, void *context)
{
    const Edit *edit = context;
    const Origin *origin = &edit->request->origin;
    PrincipalRow row;
    return lock_kind(db, edit->who, &row) &&
           principals_drop(db, row.id, CHANGE_BY(origin, "drop")) &&
           principal_check_admin_left(&edit->request->scope) &&
           idempotency_store(db, origin, 0, NULL);
}

bool principal_drop(Request *request, PrincipalName who)
{
    return principal_transact(request, drop_row, &(Edit){.request = request, .who = who});
}

static bool change_role(Db *db, void *context)
{
    const Edit *edit = context;
    const Origin *origin = &edit->request->origin;
    PrincipalRow role;
    PrincipalRow principal;
    if (!lock_kind(db, (PrincipalName){edit->role, true}, &role) ||
        !lock_kind(db, edit->who, &principal))
        return false;
    if (has_role(&principal, role.id) == edit->has_role)
        return edit->has_role || fail(db->task, ERR_NOT_FOUND, "%s does not have the role %s",
                                      principal.name, role.name);
    return principals_set_role(db, principal.id, role.id, edit->has_role,
                               CHANGE_BY(origin, edit->has_role ? "add-role" : "remove-role")) &&
           (edit->has_role || principal_check_admin_left(&edit->request->scope)) &&
           idempotency_store(db, origin, 0, NULL);
}

bool principal_set_role(Request *request, const char *name, const char *role, bool has_it)
{
    Edit edit = {.request = request, .who.name = name, .role = role, .has_role = has_it};
    return principal_transact(request, change_role, &edit);
}
