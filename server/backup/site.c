#include "backup/site.h"

#include <stdio.h>

#include "base/json.h"
#include "catalog/claims.h"
#include "catalog/warehouse.h"
#include "metastore/jobs.h"
#include "metastore/proof.h"

enum {
    MOST_NAMED_PURGES = 20
};

const Origin command_origin = {.client = "icekeel/" ICEKEEL_VERSION};

bool site_open(Task *task, const Options *options, ShowProgress show_progress, bool needs_database,
               Site *site)
{
    *site = (Site){options, catalog_new(task, options), show_progress, db_new(task, NULL),
                   buffer_new(&task->arena)};
    if (!site->catalog || !needs_database)
        return task_ok(task);
    if (require_option(task, options->database, "database"))
        site->db.pool = site->catalog->pool =
            pool_open(task, options->database, 1, options->request_timeout);
    return task_ok(task);
}

bool site_check_standby(Site *site)
{
    return site->options->dry_run ||
           proofs_check_standby(&site->db, site->options->request_timeout);
}

static const char *settings_for(Task *task, const Options *options, const WarehouseRow *row)
{
    json_t *settings = json_parse(task, span_of(row->settings), "settings");
    json_t *allowed = json_from_texts(options->allow_location);
    json_array_extend(allowed, json_object_get(settings, "allow-location"));
    if (text_equal(row->name, DEFAULT_WAREHOUSE))
        json_object_update(settings, settings_of_options(options, false));
    json_object_set_new(settings, "allow-location", allowed);
    json_drop_nulls(settings);
    return json_render_text(task, settings);
}

bool site_learn_warehouses(Site *site)
{
    Task *task = site->db.task;
    WarehouseRows rows = {0};
    warehouses_list(&site->db, &rows);
    site->warehouses.size = 0;
    for (size_t i = 0; i < rows.count; i++) {
        Warehouse warehouse;
        rows.items[i].settings = settings_for(task, site->options, &rows.items[i]);
        if (warehouse_open(task, site->catalog, &rows.items[i], &warehouse))
            buffer_append_item(&site->warehouses, &warehouse);
    }
    return task_ok(task);
}

size_t site_warehouse_count(const Site *site)
{
    return BUFFER_COUNT(&site->warehouses, Warehouse);
}

const Warehouse *site_warehouse_at(const Site *site, size_t index)
{
    return &BUFFER_ITEMS(&site->warehouses, Warehouse)[index];
}

Scope site_scope(const Site *site, Task *task, int64_t warehouse_id)
{
    Scope scope = scope_new(task, site->catalog, NULL);
    for (size_t i = 0; i < site_warehouse_count(site); i++) {
        if (site_warehouse_at(site, i)->id == warehouse_id)
            scope.warehouse = site_warehouse_at(site, i);
    }
    if (!scope.warehouse)
        fail(task, ERR_UNAVAILABLE,
             "A warehouse was created or dropped meanwhile; run the command again");
    return scope;
}

Claims site_claims(Scope *scope, Claims claims, const Metadata *metadata)
{
    claims_add_metadata(scope, &claims, metadata, NULL);
    task_catch(scope->task, ERR_BAD_REQUEST);
    return claims;
}

void site_show_count(const Site *site, const char *step, int64_t done, int64_t total)
{
    char detail[64];
    snprintf(detail, sizeof detail, "%lld of %lld", (long long)done, (long long)total);
    site->show_progress(step, (double)done / (double)larger(total, 1), detail);
}

static bool set_paused(Db *db, void *context)
{
    (void)context;
    return jobs_set_paused(db, true, CHANGE_BY(&command_origin, "pause-jobs"));
}

/* An undrop that the database has forgotten has left no trace in the warehouse, so only the admin
 * can know if a purge is still wanted. */
bool site_pause_jobs(Site *site, Report *report)
{
    const char *purges = jobs_list_unfinished_purges(&site->db, MOST_NAMED_PURGES);
    if (!purges)
        return false;
    json_object_set_new(report->head, "queued-purges",
                        json_parse(site->db.task, span_of(purges), "The purges"));
    json_object_set_new(report->head, "jobs-paused", json_true());
    return site->options->dry_run || db_transact_retrying(&site->db, set_paused, NULL);
}
