#include "backup/check.h"

#include "backup/inspector.h"
#include "catalog/marker.h"
#include "metastore/migrations.h"
#include "metastore/warehouses.h"

/* On storage that is away every file would seem lost, and on another catalog's every table behind.
 */
static bool check_markers(Site *site, Report *report)
{
    Task *task = site->db.task;
    const char *catalog_id = warehouses_catalog_id(&site->db);
    for (size_t i = 0; i < site_warehouse_count(site) && task_ok(task); i++) {
        const Warehouse *warehouse = site_warehouse_at(site, i);
        const char *marked_id;
        if (!marker_read(task, warehouse, &marked_id) || text_equal(marked_id, catalog_id))
            continue;
        report->has_other_faults = true;
        report_warn(report,
                    marked_id
                        ? task_format(task, "The warehouse %s belongs to another catalog (%s).",
                                      warehouse->root, marked_id)
                        : task_format(task, "The warehouse %s has no marker: is it mounted?",
                                      warehouse->root));
    }
    return task_ok(task);
}

bool check_catalog(Site *site, Report *report)
{
    Inspector inspector = {.site = site,
                           .report = report,
                           .is_deep = site->options->deep,
                           .finds_overlaps = true,
                           .searches_warehouses = site->options->roll_forward};
    if (!migrations_check_latest(&site->db) || !site_learn_warehouses(site) ||
        !check_markers(site, report) || !inspector_begin(&inspector) ||
        !inspector_inspect_all(&inspector, NULL))
        return false;
    inspector_end(&inspector);
    return !inspector.has_lagging_table || site_pause_jobs(site, report);
}
