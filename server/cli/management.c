#include "cli/management.h"

#include "base/clock.h"
#include "catalog/catalog.h"
#include "client/call.h"
#include "client/discover.h"
#include "client/target.h"

#define MANAGEMENT_BASE "/management/v1"

/* Made once, so that all calls of the command share one login. */
static const RestCatalog *daemons_of(Task *task, const Options *options)
{
    static RestCatalog daemons;

    if (!daemons.base && rest_target_from_options(task, options, &daemons)) {
        daemons.base = MANAGEMENT_BASE;
        daemons.takes_keys = true;
    }
    return daemons.base ? &daemons : NULL;
}

json_t *management_call(Task *task, const Options *options, const char *method, const char *path,
                        const json_t *body)
{
    const RestCatalog *daemons = daemons_of(task, options);
    RestClient client;
    return daemons && rest_open(task, daemons, &client)
               ? rest_call(task, &client, method, path, body)
               : NULL;
}

/* The catalog is asked, since a --config file that serve shares names the warehouse by its root. */
bool management_find_warehouse(Task *task, const Options *options, RestCatalog *catalog,
                               RestCatalog *management)
{
    const RestCatalog *daemons = daemons_of(task, options);
    if (!daemons)
        return false;
    *catalog = *management = *daemons;
    if (!rest_discover(task, catalog, options->warehouse, NULL))
        return false;
    management->base = task_format(task, MANAGEMENT_BASE "/warehouses/%s",
                                   catalog->prefix ? catalog->prefix : DEFAULT_WAREHOUSE);
    return task_ok(task);
}

json_t *management_call_warehouse(Task *task, const Options *options, const char *method,
                                  const char *path, const json_t *body)
{
    RestCatalog catalog;
    RestCatalog management;
    RestClient client;
    if (!management_find_warehouse(task, options, &catalog, &management) ||
        !rest_open(task, &management, &client))
        return NULL;
    return rest_call(task, &client, method, path, body);
}

bool management_open_catalog(Task *task, const Options *options, RestClient *client)
{
    RestCatalog *catalog = task_alloc(task, 1, sizeof *catalog);
    RestCatalog management;
    return catalog && management_find_warehouse(task, options, catalog, &management) &&
           rest_open(task, catalog, client);
}

json_int_t management_seconds(int64_t ticks)
{
    return (ticks + SECOND - 1) / SECOND;
}
