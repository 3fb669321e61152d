#include "catalog/mode.h"

#include "base/json.h"
#include "metastore/migrations.h"
#include "metastore/read_only.h"

/* Only a daemon that changes nothing may use a standby. */
static _Atomic bool *daemon_is_read_only(Catalog *catalog)
{
    return pool_accepts_standby(catalog->pool);
}

bool mode_allows_upkeep(Catalog *catalog)
{
    return !*daemon_is_read_only(catalog) && !catalog->watch.is_read_only &&
           !catalog->watch.is_outdated && !catalog->watch.failing_since;
}

bool mode_check_writable(Scope *scope)
{
    Catalog *catalog = scope->catalog;
    if (catalog->watch.is_outdated)
        return fail(scope->task, ERR_UNAVAILABLE, OUTDATED_RELEASE);
    if (*daemon_is_read_only(catalog))
        return fail(scope->task, ERR_UNAVAILABLE, "This daemon is read-only (--read-only)");

    bool is_on = catalog->watch.is_read_only && !scope->db.ignores_guards;
    return (!is_on || read_only_get(&scope->db, &is_on)) &&
           (!is_on || fail(scope->task, ERR_UNAVAILABLE, READ_ONLY_REFUSAL));
}

bool mode_describe(Request *request)
{
    Scope *scope = &request->scope;
    bool is_on;
    bool is_own = *daemon_is_read_only(scope->catalog);
    if (!read_only_get(&scope->db, &is_on))
        return false;
    request->body =
        json_render_text(scope->task, json_pack("{s:b, s:b, s:b}", "read-only", is_on || is_own,
                                                "catalog", is_on, "daemon", is_own));
    return task_ok(scope->task);
}

typedef struct {
    Request *request;
    bool is_on;
} Switch;

static bool turn(Db *db, void *context)
{
    const Switch *wish = context;
    return read_only_set(
        db, wish->is_on,
        CHANGE_BY(&wish->request->origin, wish->is_on ? "read-only" : "read-write"));
}

/* A daemon that serves from a standby must have a primary to go to. */
static bool check_primary(Scope *scope)
{
    Task task;
    task_begin_inner(&task, scope->task);
    if (!pool_open(&task, scope->catalog->options->database, 1,
                   scope->catalog->options->request_timeout)) {
        Error cause = task_take_error(&task);
        fail(&task, ERR_UNAVAILABLE, "This daemon finds no primary; promote its standby first. %s",
             cause.message);
    }
    return task_end_inner(&task);
}

bool mode_set_read_only(Request *request, bool is_on)
{
    Scope *scope = &request->scope;
    Catalog *catalog = scope->catalog;
    bool was_own = *daemon_is_read_only(catalog);
    /* A read-only daemon may end the mode, but refuses to begin it like any other change. */
    if (was_own && (is_on ? !mode_check_writable(scope) : !check_primary(scope)))
        return false;
    *daemon_is_read_only(catalog) = false;

    if (!db_transact_retrying(&scope->db, turn, &(Switch){request, is_on})) {
        if (was_own)
            *daemon_is_read_only(catalog) = true;
        return false;
    }
    catalog->watch.is_read_only = is_on;
    if ((!is_on || db_transact_retrying(&scope->db, read_only_await_changes, NULL)) &&
        mode_describe(request))
        return true;
    /* The switch is thrown, so the failure must not say that nothing has changed. */
    request->landed = true;
    return false;
}
