#include "backup/restore.h"

#include "backup/index.h"
#include "backup/inspector.h"
#include "backup/source.h"
#include "base/clock.h"
#include "catalog/marker.h"
#include "metastore/dump.h"
#include "metastore/given_up.h"
#include "metastore/migrations.h"

typedef struct {
    Source source;
    PutBack put_back;
    bool was_rehearsed;
} Restore;

static bool is_list_of_rows(const char *list)
{
    return !text_equal(list, LIST_OF_FILES);
}

static bool load_some(Task *task, const char *table, Span lines, void *context)
{
    const Site *site = context;
    Db db = site_db(site, task);
    site->show_progress("loading rows", 0, table);
    return dump_load(&db, table, lines_as_array(task, lines));
}

static bool load_rows(Source *source)
{
    Db *db = &source->site->db;
    int version = source->manifest.summary.schema_version;
    ListReader reader = {is_list_of_rows, load_some, source->site};
    return dump_begin_loading(db, version) &&
           backup_manifest_read_lists(db->task, source->destination, &source->manifest, &reader) &&
           migrations_apply(db, version);
}

static bool replay_journal(Source *source)
{
    Db *db = &source->site->db;
    Replayed replayed;
    if (!replay_begin(db) || !source_stage_journal(source) ||
        !replay_apply(db, source->until, &replayed))
        return false;
    source_note_replay(source, replayed);
    return true;
}

static bool mark_warehouse(const Source *source, const Warehouse *warehouse)
{
    Task *task = source->site->db.task;
    const char *catalog_id = source->manifest.summary.catalog_id;
    const char *marked_id;
    if (!marker_read(task, warehouse, &marked_id) || text_equal(marked_id, catalog_id))
        return task_ok(task);

    const Options *options = source->site->options;
    if (!marked_id || text_equal(marked_id, UNKNOWN_CATALOG))
        report_warn(
            source->report,
            task_format(task,
                        "The warehouse %s had no marker, and is taken for lost. If it is only "
                        "not mounted, mount it and restore into another empty database.",
                        warehouse->root));
    else if (!options->adopt_warehouse)
        return fail(task, ERR_ALREADY_EXISTS,
                    "The warehouse %s now belongs to another catalog (%s). Stop that "
                    "catalog's daemons, and pass --adopt-warehouse",
                    warehouse->root, marked_id);
    return options->dry_run || marker_write(task, warehouse, catalog_id);
}

static bool mark_warehouses(const Source *source)
{
    for (size_t i = 0; i < site_warehouse_count(source->site); i++) {
        if (!mark_warehouse(source, site_warehouse_at(source->site, i)))
            return false;
    }
    return true;
}

/* Only the tables that lack files get any back, so that what has expired since stays gone. */
static bool inspect(Restore *restore)
{
    Source *source = &restore->source;
    Site *site = source->site;
    restore->put_back = put_back_new(site, source->destination, &source->manifest, source->report);
    Inspector inspector = {.site = site,
                           .report = source->report,
                           .is_deep = true,
                           .searches_warehouses = site->options->roll_forward,
                           .put_back = &restore->put_back};
    Buffer troubled = buffer_new(&site->db.task->arena);
    if (!inspector_begin(&inspector) || !inspector_inspect_all(&inspector, &troubled))
        return false;

    IdList ids = {task_alloc(site->db.task, BUFFER_COUNT(&troubled, Troubled), sizeof(int64_t)), 0};
    for (; ids.items && ids.count < BUFFER_COUNT(&troubled, Troubled); ids.count++) {
        Troubled relation = BUFFER_ITEMS(&troubled, Troubled)[ids.count];
        ids.items[ids.count] = relation.id;
        map_put(&restore->put_back.owners, key_of_id(relation.id), relation.warehouse_id);
    }
    inspector.goes_back_to = source->manifest.summary.taken_at;
    if (!put_back_run(&restore->put_back) || !inspector_inspect_some(&inspector, ids))
        return false;
    inspector_end(&inspector);
    return true;
}

/* Or a later --roll-forward would bring back what --to was meant to leave out. */
static bool give_up_the_rest(const Source *source)
{
    Period period = {source->until, clock_wall_ms() * MILLISECOND};
    return period.after >= period.until ||
           given_up_add(&source->site->db, period, CHANGE_BY(&command_origin, "give-up"));
}

static bool restore_all(Db *db, void *context)
{
    Restore *restore = context;
    Source *source = &restore->source;
    Site *site = source->site;
    DestinationName name = {source->manifest.summary.destination_id, source->destination->prefix};
    if (!load_rows(source) || !replay_journal(source) || !dump_finish_loading(db) ||
        !index_record(db, name, &source->all, true) || !site_learn_warehouses(site) ||
        !mark_warehouses(source) || !inspect(restore) || !give_up_the_rest(source) ||
        !site_pause_jobs(site, source->report))
        return false;
    restore->was_rehearsed = site->options->dry_run;
    return !restore->was_rehearsed || fail(db->task, ERR_REPEATED, "A dry run is rolled back");
}

bool restore_whole(Site *site, const Destination *destination, Report *report)
{
    Task *task = site->db.task;
    Restore restore = {.source = {.site = site, .destination = destination, .report = report}};
    if (!source_open(&restore.source))
        return false;

    db_transact(&site->db, restore_all, &restore);
    if (restore.was_rehearsed)
        task_catch(task, ERR_REPEATED);
    if (task_catch(task, ERR_LOST_RACE))
        fail(task, ERR_UNAVAILABLE, "%s. The database is still empty; run the command again",
             task_copy_text(task, span_of(task->error.message)));
    source_suggest_data(&restore.source);
    return task_ok(task);
}
