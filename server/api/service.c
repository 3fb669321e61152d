/* The routes about the daemon itself. */
#include "api/handlers.h"
#include "api/routes.h"
#include "base/clock.h"
#include "catalog/access.h"
#include "catalog/mode.h"
#include "catalog/warehouse.h"
#include "metastore/migrations.h"

bool handle_liveness(Call *call)
{
    call->request.body = "{\"status\":\"ok\"}";
    return true;
}

/* Requests outwait a failover, so for that long it is no reason to send them elsewhere. */
bool handle_readiness(Call *call)
{
    Scope *scope = &call->request.scope;
    const Catalog *catalog = scope->catalog;
    int64_t failing_since = catalog->watch.failing_since;
    if (catalog->is_draining)
        return fail(call->task, ERR_UNAVAILABLE, "The server is shutting down");
    if (catalog->watch.is_outdated)
        return fail(call->task, ERR_UNAVAILABLE, OUTDATED_RELEASE);
    if (failing_since && clock_ticks() > failing_since + catalog->options->request_timeout)
        return fail(call->task, ERR_UNAVAILABLE, "The database is unreachable");

    call->request.body = "{\"status\":\"ready\"}";
    return storage_check_mounted(call->task, &scope->warehouse->storage);
}

bool handle_mode(Call *call)
{
    return mode_describe(&call->request);
}

bool handle_mode_change(Call *call)
{
    bool is_on = member_bool(&call->body, "read-only");
    return task_ok(call->task) && mode_set_read_only(&call->request, is_on);
}

bool handle_config(Call *call)
{
    Task *task = call->task;
    Catalog *catalog = call->request.scope.catalog;
    const char *wanted = call_read_text(call, "warehouse", NULL);
    const Warehouse *warehouse = &catalog->default_warehouse;
    json_t *overrides = json_object();
    if (wanted) {
        warehouse = warehouse_find_by_setting(&call->request.scope.db, catalog, wanted);
        if (!access_enter(&call->request.scope, warehouse, wanted))
            return false;
        json_object_set_new(overrides, "prefix", json_string(warehouse->name));
    }

    long long seconds = larger(catalog->options->idempotency_lifetime / SECOND, 1);
    call->request.body = json_render_text(
        task, json_pack("{s:o, s:o, s:o, s:s}", "defaults",
                        settings_for_clients(&warehouse->storage.settings), "overrides", overrides,
                        "endpoints", routes_list(task), "idempotency-key-lifetime",
                        task_format(task, "PT%lldS", seconds)));
    return task_ok(task);
}
