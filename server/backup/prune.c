#include "backup/prune.h"

#include "backup/segment.h"
#include "base/clock.h"
#include "base/text_set.h"
#include "metastore/migrations.h"

/* A writer that is killed leaves a draft, whose name goes on with a UUID. */
#define DRAFT "([0-9a-f-]{36})"

enum {
    FILES_AT_ONCE = 200
};

/* Backups of a lost warehouse must not push out the last one that could bring it back. */
static bool is_last_of_its_kind(const Summaries *summaries, size_t place)
{
    const Summary *backup = &summaries->items[place];
    for (const Summary *later = backup + 1; later < summaries->items + summaries->count; later++) {
        bool is_as_good = (later->is_complete || !backup->is_complete) &&
                          (later->with_data || !backup->with_data);
        if (is_as_good)
            return false;
    }
    return true;
}

bool prune_has_rule(const Options *options)
{
    return options->keep_last > 0 || options_source(options, &options->older_than) != FROM_NOWHERE;
}

static bool is_too_old(const Options *options, const Summaries *summaries, size_t place)
{
    int64_t age = clock_wall_ms() * MILLISECOND - summaries->items[place].taken_at;
    return (int64_t)(summaries->count - place) > options->keep_last && age >= options->older_than;
}

/* The place of the one that a restore takes, or the count if there is none. After a restore from an
 * earlier backup, that is not the newest. */
static size_t find_continued(Task *task, const Destination *destination, const Summaries *summaries)
{
    Segments segments;
    segment_list(task, destination, &segments);
    for (size_t i = summaries->count; task_ok(task) && i-- > 0;) {
        if (segments_continue(task, destination, segments, &summaries->items[i]))
            return i;
    }
    return summaries->count;
}

static void choose_by_rules(const Options *options, size_t continued, Pruning *pruning)
{
    const Summaries *summaries = &pruning->summaries;
    for (size_t i = 0; i < summaries->count; i++) {
        bool is_needed = i == continued || is_last_of_its_kind(summaries, i);
        TextList *list = is_needed ? &pruning->spared : &pruning->leaving;
        if (is_too_old(options, summaries, i))
            list->items[list->count++] = summaries->items[i].id;
    }
}

static bool check_none_damaged(Task *task, const Summaries *summaries)
{
    return summaries->damaged.count == 0 ||
           fail(task, ERR_UNPROCESSABLE,
                "The manifest of the backup %s is damaged, so what it needs is unknown. Delete it "
                "with --backup %s",
                summaries->damaged.items[0], summaries->damaged.items[0]);
}

static bool find_missing(Site *site, const Destination *destination, const Index *index,
                         Pruning *pruning)
{
    const Summaries *summaries = &pruning->summaries;
    DestinationName name = {index->id, destination->prefix};
    if (!name.id && summaries->count > 0)
        name.id = summaries->items[summaries->count - 1].destination_id;
    if (!backups_list_missing(&site->db, name, &pruning->missing))
        return false;
    return name.id || summaries->damaged.count + pruning->missing.count > 0 ||
           fail(site->db.task, ERR_NOT_FOUND, "There is no backup in %s", destination->prefix);
}

bool prune_plan(Site *site, const Destination *destination, Pruning *pruning)
{
    Task *task = site->db.task;
    *pruning = (Pruning){0};
    Index index;
    if (!migrations_check_latest(&site->db) || !index_read_if_sound(task, destination, &index) ||
        !summaries_read(task, destination, &pruning->summaries) ||
        !find_missing(site, destination, &index, pruning) ||
        !index_check_owner(&site->db, destination, &pruning->summaries))
        return false;

    pruning->leaving.items = task_alloc(task, pruning->summaries.count + 1, sizeof(char *));
    pruning->spared.items = task_alloc(task, pruning->summaries.count, sizeof(char *));
    if (!task_ok(task))
        return false;
    if (site->options->backup) {
        pruning->leaving.items[pruning->leaving.count++] = site->options->backup;
        return index_check_backup(task, destination, site->options->backup);
    }
    if (prune_has_rule(site->options))
        choose_by_rules(site->options, find_continued(task, destination, &pruning->summaries),
                        pruning);
    return task_ok(task) && check_none_damaged(task, &pruning->summaries);
}

static bool mark_packs(Task *outer, const Destination *destination, const char *id, TextSet *needed)
{
    Task task;
    task_begin_inner(&task, outer);
    BackupManifest manifest;
    TextList packs = backup_manifest_read(&task, destination, id, &manifest)
                         ? backup_manifest_packs(&task, &manifest)
                         : (TextList){0};
    for (size_t i = 0; i < packs.count; i++)
        text_set_add(&task, needed, packs.items[i]);
    return task_end_inner(&task);
}

static bool delete_files(Site *site, const Destination *destination, HeldFiles files,
                         Pruning *pruning)
{
    const char *names[FILES_AT_ONCE];
    for (size_t next = 0; next < files.count;) {
        size_t count = 0;
        for (; count < FILES_AT_ONCE && next < files.count; next++) {
            names[count++] = files.items[next].name;
            pruning->bytes_freed += files.items[next].size;
        }
        if (!backups_check_lock(&site->db) ||
            !destination_remove(site->db.task, destination, (TextList){names, count}))
            return false;
        pruning->files_deleted += (int64_t)count;
    }
    return true;
}

/* By name. Anything else in the folder is somebody else's. */
static HeldFiles list_matching(Task *task, const Destination *destination, const char *folder,
                               Pattern *ours)
{
    HeldFiles all;
    destination_list(task, destination, folder, "", &all);
    HeldFiles matching = {all.items, 0};
    for (size_t i = 0; i < all.count; i++) {
        if (text_match(task, ours, all.items[i].name, NULL, 0))
            matching.items[matching.count++] = all.items[i];
    }
    return matching;
}

static bool sweep_packs(Site *site, const Destination *destination, const Summaries *kept,
                        Pruning *pruning)
{
    static Pattern packs = {.source = "^" PACKS "[0-9a-f]{16}\\" PACK_SUFFIX DRAFT "?$"};
    Task *task = site->db.task;
    TextSet *needed = text_set_new(task);
    for (size_t i = 0; i < kept->count && task_ok(task); i++)
        mark_packs(task, destination, kept->items[i].id, needed);

    HeldFiles all = list_matching(task, destination, PACKS, &packs);
    HeldFiles unneeded = {all.items, 0};
    for (size_t i = 0; i < all.count && task_ok(task); i++) {
        if (!text_set_has(needed, all.items[i].name))
            unneeded.items[unneeded.count++] = all.items[i];
    }
    return task_ok(task) && delete_files(site, destination, unneeded, pruning);
}

/* Everything up to a backup's own segment is in that backup. That one stays, so that a journal
 * without any segment is known to be lost. */
static bool sweep_journal(Site *site, const Destination *destination, const Summaries *kept,
                          Pruning *pruning)
{
    static Pattern segments = {.source = "^" JOURNAL "[0-9]{16}-[^/]+\\" SEGMENT_SUFFIX DRAFT "?$"};
    Task *task = site->db.task;
    const char *oldest = kept->count > 0 ? kept->items[0].journal_segment : NULL;
    for (size_t i = 1; oldest && i < kept->count; i++) {
        const char *segment = kept->items[i].journal_segment;
        oldest = !segment || strcmp(segment, oldest) < 0 ? segment : oldest;
    }
    if (!oldest)
        return true;

    HeldFiles files = list_matching(task, destination, JOURNAL, &segments);
    const char *limit = task_format(task, JOURNAL "%s", oldest);
    while (files.count > 0 && strcmp(files.items[files.count - 1].name, limit) > 0)
        files.count--;
    return task_ok(task) && delete_files(site, destination, files, pruning);
}

/* No backup may be running. */
static bool sweep(Site *site, const Destination *destination, Pruning *pruning)
{
    static Pattern drafts = {.source = "^" MANIFESTS "[^/]+\\" MANIFEST_SUFFIX DRAFT "$"};
    Task *task = site->db.task;
    Summaries kept;
    return summaries_read(task, destination, &kept) && check_none_damaged(task, &kept) &&
           sweep_packs(site, destination, &kept, pruning) &&
           sweep_journal(site, destination, &kept, pruning) &&
           delete_files(site, destination, list_matching(task, destination, MANIFESTS, &drafts),
                        pruning);
}

static bool delete_manifests(Task *task, const Destination *destination, TextList ids)
{
    TextList names = {task_alloc(task, ids.count, sizeof(char *)), 0};
    for (; names.items && names.count < ids.count; names.count++)
        names.items[names.count] = backup_manifest_name(task, ids.items[names.count]);
    return destination_remove(task, destination, names);
}

bool prune_run(Site *site, const Destination *destination, Pruning *pruning)
{
    Db *db = &site->db;
    bool is_alone;
    if (!index_claim(db, destination, &pruning->name) ||
        !backups_try_lock(db, pruning->name, &is_alone))
        return false;
    pruning->was_held_up = !is_alone;

    /* First, unless the disk is full, so that a crash leaves no index that names what is gone. */
    index_prune(db, destination, pruning->name, pruning->leaving, is_alone);
    task_catch(db->task, ERR_UNAVAILABLE);
    return delete_manifests(db->task, destination, pruning->leaving) &&
           (!site->options->forget_missing || backups_forget_missing(db, pruning->name)) &&
           (!is_alone || sweep(site, destination, pruning)) &&
           index_prune(db, destination, pruning->name, (TextList){0}, is_alone);
}
