#include "client/discover.h"

#include "client/call.h"
#include "http/url.h"

/* The catalog's overrides beat the user's value, which beats its defaults. */
static const char *setting(const json_t *config, const char *name, const char *given)
{
    const char *value = json_get_text(json_object_get(config, "overrides"), name);
    if (value || given)
        return value ? value : given;
    return json_get_text(json_object_get(config, "defaults"), name);
}

/* A catalog from before the list of endpoints may have views all the same. */
static bool lacks_views(const json_t *endpoints)
{
    for (size_t i = 0; i < json_array_size(endpoints); i++) {
        const char *endpoint = json_string_value(json_array_get(endpoints, i));
        if (endpoint && text_starts_with(endpoint, "GET ") && text_ends_with(endpoint, "/views"))
            return false;
    }
    return json_array_size(endpoints) > 0;
}

static void read_config(Task *task, RestCatalog *catalog, const json_t *config, const char *prefix)
{
    const char *separator = setting(config, "namespace-separator", NULL);
    prefix = setting(config, "prefix", prefix);
    catalog->prefix = prefix && *prefix ? prefix : NULL;
    catalog->base = catalog->prefix ? task_format(task, "/v1/%s", prefix) : "/v1";
    catalog->separator = separator && *separator ? separator : "%1F";
    catalog->takes_keys = json_is_string(json_object_get(config, "idempotency-key-lifetime"));
    catalog->lacks_views = lacks_views(json_object_get(config, "endpoints"));
}

bool rest_discover(Task *task, RestCatalog *catalog, const char *warehouse, const char *prefix)
{
    const char *path = "/v1/config";
    if (warehouse)
        path = task_format(task, "%s?warehouse=%s", path, url_encode(task, warehouse));
    catalog->base = "";
    RestClient client;
    if (!rest_open(task, catalog, &client))
        return false;

    /* Each daemon is asked, so that a wrong address is reported now. */
    json_t *config = NULL;
    for (size_t i = 0; i < catalog->uris.count && task_ok(task); i++) {
        client.turn = i;
        config = rest_call(task, &client, "GET", path, NULL);
    }
    read_config(task, catalog, config, prefix);
    return task_ok(task);
}
