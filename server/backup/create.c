#include "backup/create.h"

#include <time.h>

#include "backup/copy.h"
#include "backup/index.h"
#include "base/clock.h"
#include "base/json.h"
#include "base/moment.h"
#include "metastore/dump.h"
#include "metastore/migrations.h"

typedef struct {
    Site *site;
    const Destination *destination;
    DestinationName name;
    const char *id;
    const char *spares_from;
    DumpMoment moment;
    json_t *row_counts;
    ManifestWriter writer;
    Copier *copier;
    bool may_exist; /* a write that fails can still have left the manifest */
} Backup;

/* Ids sort by time. */
static const char *new_id(Task *task)
{
    int64_t now_ms = clock_wall_ms();
    time_t now = now_ms / 1000;
    struct tm parts;
    char text[32] = "";
    strftime(text, sizeof text, "%Y%m%dT%H%M%S", gmtime_r(&now, &parts));
    Uuid unique = uuid_random();
    return task_format(task, "%s.%03dZ-%.4s", text, (int)(now_ms % 1000), unique.text);
}

/* Returns how many rows it took: 0 at the end, or after a failure. */
static size_t dump_some(Backup *backup, const char *table)
{
    Task task;
    task_begin_inner(&task, backup->site->db.task);
    Db db = site_db(backup->site, &task);
    const Rows *rows = dump_next_rows(&db);
    size_t count = rows ? rows_count(rows) : 0;
    for (size_t row = 0; row < count && task_ok(&task); row++)
        manifest_writer_add_line(&task, &backup->writer, table, span_of(rows_text(rows, row, 0)));
    return task_end_inner(&task) ? count : 0;
}

static bool dump_all(Db *db, void *context)
{
    Backup *backup = context;
    TextList tables = dump_tables(db->task);
    if (!dump_begin(db, backup->name.id, &backup->moment))
        return false;

    for (size_t i = 0; i < tables.count && dump_open_table(db, tables.items[i]); i++) {
        json_int_t total = 0;
        for (size_t count; (count = dump_some(backup, tables.items[i])) > 0;
             total += (json_int_t)count)
            backup->site->show_progress("saving rows", (double)i / (double)tables.count,
                                        tables.items[i]);
        manifest_writer_end_list(db->task, &backup->writer, tables.items[i]);
        json_object_set_new(backup->row_counts, tables.items[i], json_integer(total));
    }
    return site_learn_warehouses(backup->site) && roster_freeze(db);
}

static size_t copy_page(Backup *backup)
{
    Task task;
    task_begin_inner(&task, backup->site->db.task);
    Db db = site_db(backup->site, &task);
    Roster page = {0};
    if (backups_check_lock(&db) && roster_next_frozen(&db, &page))
        copier_copy(&task, backup->copier, page);
    return task_end_inner(&task) ? page.count : 0;
}

static bool copy_files(Backup *backup)
{
    Task *task = backup->site->db.task;
    for (size_t count, done = 0; (count = copy_page(backup)) > 0;) {
        done += count;
        site_show_count(backup->site, "copying tables", (int64_t)done, backup->moment.relations);
    }
    return manifest_writer_end_list(task, &backup->writer, LIST_OF_FILES);
}

static json_t *summarise(Task *task, const Backup *backup, int64_t bytes_written)
{
    const Copier *copier = backup->copier;
    const DumpMoment *moment = &backup->moment;
    json_t *summary =
        json_pack("{s:s, s:s, s:s, s:b, s:I}", "id", backup->id, "taken-at",
                  moment_as_text(task, moment->taken_at), "finished-at",
                  moment_as_text(task, clock_wall_ms() * MILLISECOND), "with-data",
                  backup->site->options->with_data, "tables", (json_int_t)moment->relations);
    json_set_int(summary, "files", copier->files);
    json_set_int(summary, "bytes", copier->bytes);
    json_set_int(summary, "files-copied", copier->files_copied);
    json_set_int(summary, "bytes-written", bytes_written);
    json_set_int(summary, "files-missing", copier->missing.count);
    json_object_set_new(summary, "missing", tally_to_json(&copier->missing));
    json_set_int(summary, "files-outside", copier->outside.count);
    json_object_set_new(summary, "outside", tally_to_json(&copier->outside));
    json_object_set_new(summary, "rows", backup->row_counts);
    json_object_set_new(summary, "transient", json_from_texts(dump_transient_tables()));

    json_set_text(summary, "release", ICEKEEL_VERSION);
    json_set_int(summary, "schema-version", migrations_latest());
    json_set_text(summary, "catalog-id", moment->catalog_id);
    json_set_text(summary, "destination-id", backup->name.id);
    json_set_text(summary, "spares-from", backup->spares_from);
    json_set_int(summary, "last-log-id", moment->last_log_id);
    json_set_text(summary, "journal-segment", moment->journal_segment);
    bool with_journal =
        moment->journal_segment && destination_has_files(task, backup->destination, JOURNAL);
    json_object_set_new(summary, "with-journal", json_boolean(with_journal));
    return summary;
}

/* Only a prune through another database, or a person, could have deleted one. */
static bool check_packs(Task *task, const Destination *destination, TextList packs)
{
    HeldFiles held;
    destination_list(task, destination, PACKS, PACK_SUFFIX, &held);
    for (size_t i = 0; i < packs.count && task_ok(task); i++) {
        if (!held_files_find(held, packs.items[i]))
            fail(task, ERR_UNAVAILABLE, "%s was deleted meanwhile; run the backup again",
                 destination_file(task, destination, packs.items[i]));
    }
    return task_ok(task);
}

static json_t *write_backup(Backup *backup)
{
    Db *db = &backup->site->db;
    Task *task = db->task;
    backup->writer = (ManifestWriter){stock_open(task, backup->destination),
                                      buffer_new(&task->arena), buffer_new(&task->arena)};
    backup->copier = copier_new(backup->site, &backup->writer);
    if (task_ok(task) && !db_transact(db, dump_all, backup) && task_catch(task, ERR_LOST_RACE))
        fail(task, ERR_UNAVAILABLE, "The connection to the database broke; run the command again");

    TextList packs;
    int64_t bytes_written;
    if (!task_ok(task) || !copy_files(backup) ||
        !stock_finish(task, backup->writer.stock, &packs, &bytes_written) ||
        !backups_check_lock(db) || !check_packs(task, backup->destination, packs))
        return NULL;
    json_t *summary = summarise(task, backup, bytes_written);
    backup->may_exist = task_ok(task);
    if (backup->may_exist)
        manifest_writer_finish(task, backup->destination, &backup->writer, summary, packs);
    return task_ok(task) ? summary : NULL;
}

/* If this fails too, the next backup or prune does it. */
static void forget(const Backup *backup)
{
    Task task;
    task_begin(&task, NULL, clock_ticks() + 5 * SECOND);
    Db db = site_db(backup->site, &task);
    backups_forget(&db, backup->name, backup->id);
    task_end(&task);
}

/* Without the lock, a prune may have deleted packs before the manifest was there to name them. */
static bool check_was_guarded(const Backup *backup)
{
    Db *db = &backup->site->db;
    if (backups_check_lock(db))
        return true;
    task_take_error(db->task);
    return fail(db->task, ERR_UNAVAILABLE,
                "The backup %s is written, but the connection to the database broke meanwhile. Run "
                "icekeel backup verify before you rely on it, or make another",
                backup->id);
}

static bool record(const Backup *backup)
{
    Db *db = &backup->site->db;
    bool is_alone;
    if (backups_try_lock(db, backup->name, &is_alone) &&
        index_extend(db, backup->destination, backup->name, is_alone))
        return true;
    Error cause = task_take_error(db->task);
    return fail(db->task, ERR_UNAVAILABLE,
                "The backup %s is made, but only the next backup or prune records it: %s",
                backup->id, cause.message);
}

const char *backup_describe_missing(Task *task, TextList ids)
{
    return task_format(task,
                       "Backups that were made here are missing: %zu. Is the destination mounted? "
                       "If they are gone for good, run backup prune --forget-missing, since jobs "
                       "still spare their files.",
                       ids.count);
}

static bool add_warnings(const Backup *backup, json_t *summary)
{
    Site *site = backup->site;
    Task *task = site->db.task;
    json_t *warnings = json_array();
    TextList missing;
    if (backups_list_missing(&site->db, backup->name, &missing) && missing.count > 0)
        json_array_append_new(warnings, json_text(backup_describe_missing(task, missing)));
    for (size_t i = 0; i < site_warehouse_count(site); i++) {
        const Warehouse *warehouse = site_warehouse_at(site, i);
        if (text_starts_with(backup->destination->prefix, warehouse->storage.allowed.items[0]))
            json_array_append_new(
                warnings,
                json_text(task_format(
                    task, "The destination lies in the warehouse %s, and would be lost with it.",
                    warehouse->name)));
    }
    json_object_set_new(summary, "warnings", warnings);
    return task_ok(task);
}

json_t *backup_create(Site *site, const Destination *destination)
{
    Db *db = &site->db;
    Backup backup = {.site = site, .destination = destination, .row_counts = json_object()};
    if (!migrations_check_latest(db) || !index_claim(db, destination, &backup.name) ||
        !backups_share_lock(db, backup.name))
        return NULL;

    backup.id = new_id(db->task);
    backup.spares_from = backups_begin(db, backup.name, backup.id, site->options->with_data);
    json_t *summary = backup.spares_from ? write_backup(&backup) : NULL;
    site->show_progress(NULL, 1, NULL);
    if (!summary && !backup.may_exist)
        forget(&backup);
    bool ok =
        summary && check_was_guarded(&backup) && record(&backup) && add_warnings(&backup, summary);
    return ok ? summary : NULL;
}
