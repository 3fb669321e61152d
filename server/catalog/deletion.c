#include "catalog/deletion.h"

#include "catalog/behind.h"
#include "catalog/load.h"
#include "catalog/orphan_search.h"
#include "catalog/sweep.h"
#include "iceberg/metadata_file.h"
#include "iceberg/retention.h"

static bool skip(Deletion *deletion, const char *reason)
{
    deletion->skipped = true;
    deletion->note = reason;
    return true;
}

static TextList files_of(Task *task, const Job *job)
{
    Node array = node_root(task, json_parse(task, span_of(job->files), "A job's files"), "files");
    return node_texts(&array);
}

static bool purge(Sweep *sweep, const Relation *relation)
{
    Deletion *deletion = sweep->deletion;
    Scope *scope = &deletion->scope;
    Walk walk = deletion_walk(deletion, &scope->warehouse->storage, sweep_take, sweep);
    walk.places = sweep->sparing.places;
    if (!walk_relation(scope->task, &walk, relation) || !sweep_finish(sweep))
        return false;
    for (size_t i = 0; i < walk.places.count && !sweep->sparing.has_rivals && task_ok(scope->task);
         i++)
        storage_tidy(scope->task, walk.places.items[i]);
    return task_ok(scope->task);
}

/* Returns how many of the job's files are to go. */
static int64_t choose_metadata_files(Sweep *sweep, Job *job)
{
    Task *task = sweep->deletion->scope.task;
    TextList files = files_of(task, job);
    for (size_t i = 0; i < files.count; i++) {
        const char *resolved = walk_resolve(task, sweep->sparing.places, files.items[i]);
        /* A registered file's log can name anything at all. */
        if (metadata_file_has_suffix(files.items[i]) && sparing_allows(&sweep->sparing, resolved))
            sweep_add(sweep, FILE_OLD_METADATA, resolved);
        else
            job->spared++;
    }
    return (int64_t)files.count - job->spared;
}

static bool delete_old_metadata(Sweep *sweep, const Relation *relation)
{
    Deletion *deletion = sweep->deletion;
    Task *task = deletion->scope.task;
    const Lease *lease = deletion->lease;
    int64_t *chosen = task_alloc(task, lease->count, sizeof *chosen);
    if (!chosen || !sparing_add_own(&sweep->sparing, relation))
        return false;
    for (size_t i = 0; i < lease->count; i++)
        chosen[i] = choose_metadata_files(sweep, &lease->jobs[i]);
    sweep->job = NULL;
    if (!sweep_finish(sweep))
        return false;
    for (size_t i = 0; i < lease->count; i++)
        lease->jobs[i].deleted = chosen[i];
    return true;
}

/* `before`, with only the snapshots that `after` lacks, and no metadata log. */
static Metadata expired_part(Task *task, const Metadata *before, const Metadata *after)
{
    ListEditor kept = editor_new(task, after->lists[LIST_SNAPSHOTS], false);
    ListEditor expired = editor_new(task, (EntryList){0}, false);
    EntryList snapshots = before->lists[LIST_SNAPSHOTS];
    for (size_t i = 0; i < snapshots.count; i++) {
        if (!editor_find(&kept, key_of_id(snapshots.items[i].id)))
            editor_append(&expired, snapshots.items[i]);
    }
    Metadata part = *before;
    part.lists[LIST_SNAPSHOTS] = expired.list;
    part.lists[LIST_METADATA_LOG] = (EntryList){0};
    return part;
}

/* Returns false, without an error, if the versions that the job names are gone. */
static bool sweep_expiry(Scope *scope, const Sweep *sweep, const Walk *walk)
{
    Task *task = scope->task;
    TextList versions = files_of(task, sweep->job);
    Relation before;
    Relation after;
    if (!task_ok(task) || !load_foreign_file(scope, versions.items[0], KIND_TABLE, &before) ||
        !load_foreign_file(scope, versions.items[1], KIND_TABLE, &after)) {
        task_catch(task, ERR_NOT_FOUND);
        return false;
    }
    Metadata expired = expired_part(task, &before.document->metadata, &after.document->metadata);
    return task_ok(task) && walk_metadata(task, walk, &expired);
}

/* What the table reached after the last of these expiries, or before a later one, may come back by
 * a rewind or be in a backup. */
static bool delete_expired(Sweep *sweep, const Relation *relation)
{
    (void)relation;
    Deletion *deletion = sweep->deletion;
    Task *outer = deletion->scope.task;
    const Lease *lease = deletion->lease;
    TextList last = files_of(outer, &lease->jobs[lease->count - 1]);
    if (!task_ok(outer) || !sparing_add_version(&sweep->sparing, last.items[1]) ||
        !sparing_add_waiting_versions(&sweep->sparing))
        return false;

    Walk walk = deletion_walk(deletion, &deletion->scope.warehouse->storage, sweep_take, sweep);
    walk.places = sweep->sparing.places;
    walk.seen = text_set_new(outer);
    size_t swept = 0;
    for (sweep->job = lease->jobs; sweep->job < lease->jobs + lease->count; sweep->job++) {
        Task task;
        Scope scope = scope_begin_step(&task, outer, &deletion->scope);
        swept += sweep_expiry(&scope, sweep, &walk);
        if (!task_end_inner(&task) || !sweep_finish(sweep))
            return false;
    }
    if (swept < lease->count)
        deletion->note = "The metadata files of an expiry are gone, so its files are now orphans";
    deletion->skipped = swept == 0;
    return true;
}

static bool take_orphan(Task *task, const StoredFile *file, void *sweep)
{
    return sweep_take(task, &(ReachedFile){.role = FILE_DATA, .resolved = file->location}, sweep);
}

static bool delete_orphans(Sweep *sweep, const Relation *relation)
{
    (void)relation;
    const Lease *lease = sweep->deletion->lease;
    Task *task = sweep->deletion->scope.task;
    TextList versions = files_of(task, lease->jobs);
    return task_ok(task) && sparing_add_version(&sweep->sparing, versions.items[0]) &&
           orphans_search(&sweep->sparing, lease->orphans, &(Lister){take_orphan, sweep}) &&
           sweep_finish(sweep);
}

/* Gives no document if the file is gone. */
static bool load_current(Scope *scope, int64_t id, Relation *relation)
{
    const char *missing = NULL;
    for (Pointer pointer; relations_find_by_id(&scope->db, id, &pointer);) {
        /* Another commit may have replaced the file, and its client deleted it. */
        if (text_equal(pointer.location, missing)) {
            *relation = (Relation){0};
            return storage_check_mounted(scope->task, &scope->warehouse->storage);
        }
        if (load_uncached(scope, &pointer, relation) || !task_catch(scope->task, ERR_NOT_FOUND))
            break;
        missing = pointer.location;
    }
    return task_ok(scope->task);
}

typedef bool (*Work)(Sweep *sweep, const Relation *relation);

static const Work work_of_kind[] = {
    [JOB_PURGE] = purge,
    [JOB_DELETE_METADATA] = delete_old_metadata,
    [JOB_DELETE_EXPIRED] = delete_expired,
    [JOB_DELETE_ORPHANS] = delete_orphans,
};

bool deletion_run(Deletion *deletion)
{
    Scope *scope = &deletion->scope;
    const Lease *lease = deletion->lease;
    bool is_purge = lease->kind == JOB_PURGE;
    Relation relation = {0};
    if (!load_current(scope, lease->relation_id, &relation))
        return false;
    /* A purge deletes that file last. */
    if (!relation.document)
        return (is_purge && lease->has_begun) ||
               skip(deletion, "The table's current metadata file is gone");
    if (!retention_allows_deletion(scope->task, &relation.document->metadata))
        return skip(deletion, "gc.enabled is false");

    /* A roll-forward needs no old metadata file, and a purge that has begun was checked. */
    bool is_harmless = lease->kind == JOB_DELETE_METADATA || (is_purge && lease->has_begun);
    if (!is_harmless && !behind_check(scope, &relation))
        return false;

    Sweep sweep;
    scope_renew_deadline(scope);
    return sweep_begin(deletion, &sweep) && work_of_kind[lease->kind](&sweep, &relation);
}
