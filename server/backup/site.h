/* A command's own way to the metastore and the warehouses, without a daemon. */
#pragma once

#include "backup/report.h"
#include "catalog/catalog.h"
#include "metastore/roster.h"

/* A NULL step clears the display. */
typedef void (*ShowProgress)(const char *step, double share, const char *detail);

typedef struct {
    const Options *options;
    Catalog *catalog;
    ShowProgress show_progress;
    Db db; /* of the command's task, on a pool of one connection */
    Buffer warehouses;
} Site;

/* It connects only if it `needs_database`. */
bool site_open(Task *task, const Options *options, ShowProgress show_progress, bool needs_database,
               Site *site);

/* Before a command writes. A dry run passes. */
bool site_check_standby(Site *site);

/* The site's connection, in whatever transaction it is, for another task. */
static inline Db site_db(const Site *site, Task *task)
{
    Db db = site->db;
    db.task = task;
    return db;
}

/* Reads the warehouses. The default one takes the command's storage options over its own. Call in
 * the command's task. */
bool site_learn_warehouses(Site *site);

size_t site_warehouse_count(const Site *site);
const Warehouse *site_warehouse_at(const Site *site, size_t index);

/* Its warehouse is NULL, with an error, if the site does not know it. */
Scope site_scope(const Site *site, Task *task, int64_t warehouse_id);

/* A relation's claims, and its places as they resolve today: a link may have changed since. */
Claims site_claims(Scope *scope, Claims claims, const Metadata *metadata);

void site_show_count(const Site *site, const char *step, int64_t done, int64_t total);

/* As the change log shows the commands. */
extern const Origin command_origin;

/* Says so in the report, with the purges that are queued. A dry run does only that. */
bool site_pause_jobs(Site *site, Report *report);
