#include "catalog/catalog.h"

#include "base/clock.h"
#include "catalog/manifest_queue.h"
#include "catalog/set_up.h"
#include "catalog/warehouse.h"

#define SMALLEST_S3_PART (5 * MIB)

static void close_catalog(void *catalog)
{
    lru_clear(&((Catalog *)catalog)->cache);
    lru_clear(&((Catalog *)catalog)->manifests);
    warehouse_free_all(catalog);
}

Catalog *catalog_new(Task *task, const Options *options)
{
    Catalog *catalog = task_alloc(task, 1, sizeof *catalog);
    if (!catalog)
        return NULL;
    catalog->options = options;
    catalog->request_memory.limit = options->request_memory;
    cache_init(&catalog->cache, options->cache_size);
    manifest_cache_init(&catalog->manifests, options->manifest_cache_size);
    queues_init(&catalog->commit_queues, options->max_table_queue);
    queues_init(&catalog->load_queues, options->max_table_queue);
    pointers_init(&catalog->pointer_reads);
    proofs_init(&catalog->proofs);

    pthread_mutex_init(&catalog->warehouses_lock, NULL);
    if (options->s3_part_size < SMALLEST_S3_PART)
        fail(task, ERR_BAD_REQUEST, "--s3-part-size must be at least 5MiB");

    catalog->profiles = profiles_open(task, options);
    catalog->vendor = catalog->profiles ? vendor_new(task) : NULL;
    return catalog->vendor && arena_defer(&task->arena, close_catalog, catalog) ? catalog : NULL;
}

Catalog *catalog_open(Task *task, const Options *options)
{
    Catalog *catalog = catalog_new(task, options);
    WarehouseRow row = {.name = DEFAULT_WAREHOUSE,
                        .root = location_trim(task, options->warehouse),
                        .settings = json_render_text(task, settings_of_daemon(options))};
    if (!catalog || !warehouse_open(task, catalog, &row, &catalog->default_warehouse))
        return NULL;
    if (!catalog->default_warehouse.storage.profile) {
        fail(task, ERR_BAD_REQUEST, "--profile: the --config file has no section [profile %s]",
             options->profile);
        return NULL;
    }

    catalog->is_open = text_equal(options->auth, "none");
    catalog->gate = gate_open(task, options);
    if (!catalog->gate)
        return NULL;

    catalog->pool =
        pool_open_with(task, (PoolSettings){.url = options->database,
                                            .size = options->database_connections,
                                            .patience = options->request_timeout,
                                            .accepts_standby = options->read_only,
                                            .heeds_read_only = true,
                                            .requires_synchronous = options->require_synchronous});
    return catalog->pool && set_up_catalog(task, catalog, row.settings) ? catalog : NULL;
}

void scope_renew_deadline(const Scope *scope)
{
    scope->task->deadline = clock_ticks() + scope->catalog->options->request_timeout;
}

Scope scope_begin_step(Task *task, Task *outer, const Scope *like)
{
    task_begin_inner(task, outer);
    Scope scope = scope_new(task, like->catalog, like->warehouse);
    scope_renew_deadline(&scope);
    return scope;
}
