/* The part of a revival that reads and writes storage. Each relation's documents are in memory only
 * while it is worked on. */
#include "base/clock.h"
#include "base/parallel.h"
#include "catalog/load.h"
#include "catalog/revival_run.h"
#include "catalog/snapshot_files.h"
#include "catalog/target.h"
#include "iceberg/rewind.h"

typedef struct {
    Scope scope;
    const Revival *revival;
    const Step *step;
    bool was_checked;       /* the wanted file, on top of an earlier version of the row */
    Relation past, current; /* without a document if the file is gone or damaged */
    Claims places;          /* of both, in which files are looked for */
    Groundwork result;
} Preparation;

static bool load_if_sound(Scope *scope, Pointer pointer, Relation *relation, Error *fault)
{
    /* Any id makes the load compare the checksum. */
    pointer.id = 1;
    if (load_uncached(scope, &pointer, relation))
        return true;
    relation->document = NULL;
    if (scope->task->error.kind != ERR_NOT_FOUND && scope->task->error.kind != ERR_UNPROCESSABLE)
        return false;
    *fault = task_take_error(scope->task);
    return storage_check_mounted(scope->task, &scope->warehouse->storage);
}

static bool load_files(Preparation *work)
{
    Scope *scope = &work->scope;
    const Pointer *wanted = &work->step->wanted->pointer;
    const Pointer *row = &work->step->row->pointer;
    Error fault = {0};
    Error ignored;
    if (!load_if_sound(scope, *wanted, &work->past, &fault) ||
        (row->id && !pointers_have_same_file(row, wanted) &&
         !load_if_sound(scope, *row, &work->current, &ignored)))
        return false;
    if (work->past.document)
        return text_equal(work->past.pointer.uuid.text, wanted->uuid.text) ||
               fail(scope->task, ERR_UNPROCESSABLE, "%s has another UUID", wanted->location);

    /* A sound file is never given up for a lost one. A dry run may not have put that back. */
    return (work->revival->accepts_missing_files &&
            (!work->current.document || work->revival->dry_run)) ||
           task_adopt_error(scope->task, &fault);
}

static bool find_claims(Preparation *work)
{
    Scope *scope = &work->scope;
    const Step *step = work->step;
    const Document *past = work->past.document;
    const Document *current = work->current.document;
    Claims *claims = &work->result.claims;
    *claims = claims_still_allowed(scope, step->wanted->claims);
    if ((past && !claims_add_metadata(scope, claims, &past->metadata,
                                      current ? &current->metadata : NULL)) ||
        (!current && !claims_add(scope, claims, step->wanted->pointer.location, true)))
        return false;
    work->places = claims_join(scope, step->row->claims, *claims);
    return task_ok(scope->task);
}

/* The snapshots that refs name must be whole. Other expired ones may stay away. */
static bool check_snapshots(Preparation *work, IdList *lost)
{
    Task *task = work->scope.task;
    const Metadata *past = &work->past.document->metadata;
    const Document *current = work->current.document;
    ListEditor kept =
        editor_new(task, (current ? &current->metadata : past)->lists[LIST_SNAPSHOTS], false);
    Map named = map_new(&task->arena);
    for (size_t i = 0; i < past->lists[LIST_REFS].count; i++)
        map_put(&named, key_of_id(past->lists[LIST_REFS].items[i].id), 0);

    ListEditor needed = editor_new(task, (EntryList){0}, false);
    ListEditor expired = needed;
    for (size_t i = 0; i < past->lists[LIST_SNAPSHOTS].count; i++) {
        Entry snapshot = past->lists[LIST_SNAPSHOTS].items[i];
        bool has_expired = !editor_find(&kept, key_of_id(snapshot.id));
        bool is_named = map_get(&named, key_of_id(snapshot.id), NULL);
        if (is_named && (has_expired || !work->was_checked))
            editor_append(&needed, snapshot);
        else if (has_expired)
            editor_append(&expired, snapshot);
    }
    return (work->revival->accepts_missing_files ||
            snapshots_check_files(&work->scope, needed.list, work->places)) &&
           snapshots_find_lost(&work->scope, expired.list, work->places, lost);
}

static bool write_child(Preparation *work, IdList lost)
{
    Scope *scope = &work->scope;
    Groundwork *result = &work->result;
    CommitOutcome outcome;
    if (!metadata_rewind(scope->task, &work->current.document->metadata,
                         &work->past.document->metadata, lost, clock_wall_ms(), &outcome))
        return false;
    if (!outcome.changed)
        result->next = work->step->row->pointer;
    if (!outcome.changed || work->revival->dry_run)
        return true;

    Target target = {.base.relation = work->current, .metadata = outcome.metadata};
    scope_renew_deadline(scope);
    if (!target_write_file(scope, &target)) {
        target_discard(scope, &target);
        return false;
    }
    result->is_child = true;
    result->next = target.next.pointer;
    result->to_delete = target.to_delete;
    result->snapshots_added = outcome.snapshots_added;
    result->snapshots_removed = outcome.snapshots_removed;
    return true;
}

static bool prepare(Preparation *work)
{
    const Step *step = work->step;
    bool is_taken_on_trust = work->revival->accepts_missing_files && !step->row->pointer.id &&
                             step->wanted->claims.count > 0;
    IdList lost = {0};
    if ((!is_taken_on_trust && !load_files(work)) || !find_claims(work))
        return false;
    if (!work->past.document)
        return true;
    return check_snapshots(work, &lost) && (!work->current.document || write_child(work, lost));
}

static void *keep_bytes(Task *task, const void *items, size_t count, size_t size)
{
    void *copy = count > 0 ? task_alloc(task, count, size) : NULL;
    return copy ? memcpy(copy, items, count * size) : NULL;
}

static const char *keep_text(Task *task, const char *text)
{
    return text ? task_copy_text(task, span_of(text)) : NULL;
}

/* Copies all that the groundwork points to into the task. */
static bool keep_groundwork(Task *task, Groundwork *kept)
{
    kept->base.location = keep_text(task, kept->base.location);
    kept->wanted_file = keep_text(task, kept->wanted_file);
    kept->next.location = keep_text(task, kept->next.location);
    IdList *lists[] = {&kept->snapshots_added, &kept->snapshots_removed};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        lists[i]->items = keep_bytes(task, lists[i]->items, lists[i]->count, sizeof(int64_t));

    Claims *claims = &kept->claims;
    claims->items = keep_bytes(task, claims->items, claims->count, sizeof(Claim));
    for (size_t i = 0; claims->items && i < claims->count; i++)
        claims->items[i].prefix = keep_text(task, claims->items[i].prefix);
    TextList *files = &kept->to_delete;
    files->items = keep_bytes(task, files->items, files->count, sizeof(char *));
    for (size_t i = 0; files->items && i < files->count; i++)
        files->items[i] = keep_text(task, files->items[i]);
    return task_ok(task);
}

static void discard_child(const Scope *scope, Groundwork *groundwork)
{
    if (groundwork->is_child)
        storage_discard(&scope->warehouse->storage, groundwork->next.location);
    groundwork->is_child = false;
}

static bool store_result(RevivalRun *run, Preparation *work)
{
    Groundwork kept = work->result;
    pthread_mutex_lock(&run->task_lock);
    bool ok = keep_groundwork(run->task, &kept);
    pthread_mutex_unlock(&run->task_lock);
    if (!ok) {
        discard_child(&work->scope, &work->result);
        return fail_without_memory(work->scope.task);
    }
    discard_child(&work->scope, work->step->groundwork);
    *work->step->groundwork = kept;
    return true;
}

static bool prepare_step(Task *task, size_t index, void *context)
{
    RevivalRun *run = context;
    const Step *step = &run->steps[index];
    const Pointer *wanted = &step->wanted->pointer;
    if (!step->groundwork)
        return true;
    bool was_checked = text_equal(step->groundwork->wanted_file, wanted->location);
    if (was_checked && pointers_have_same_file(&step->groundwork->base, &step->row->pointer))
        return true;

    const Scope *outer = &run->request->scope;
    Preparation work = {
        .scope = scope_new(task, outer->catalog, outer->warehouse),
        .revival = &run->revival,
        .step = step,
        .was_checked = was_checked,
        .result = {.base = step->row->pointer, .wanted_file = wanted->location, .next = *wanted},
    };
    if (prepare(&work))
        return store_result(run, &work);
    step_blame(task, step);
    return false;
}

static Groundwork **all_groundwork(const RevivalRun *run, size_t *count)
{
    *count = BUFFER_COUNT(&run->groundwork, Groundwork *);
    return BUFFER_ITEMS(&run->groundwork, Groundwork *);
}

static Groundwork *groundwork_for(RevivalRun *run, const char *uuid)
{
    size_t count;
    size_t place;
    Groundwork **all = all_groundwork(run, &count);
    if (map_get(&run->groundwork_by_uuid, key_of_name(uuid), &place))
        return all[place];

    Groundwork *fresh = task_alloc(run->task, 1, sizeof *fresh);
    if (!fresh)
        return NULL;
    buffer_append_pointer(&run->groundwork, fresh);
    map_put(&run->groundwork_by_uuid, key_of_name(keep_text(run->task, uuid)), count);
    return fresh;
}

bool revival_prepare_files(RevivalRun *run)
{
    Scope *scope = &run->request->scope;
    size_t count = run->revival.relation_count;
    for (Step *step = run->steps; step < run->steps + count; step++) {
        const WantedRelation *wanted = step->wanted;
        if (wanted->is_unwanted ||
            (step->row->is_live && pointers_have_same_file(&step->row->pointer, &wanted->pointer)))
            continue;
        step->groundwork = groundwork_for(run, wanted->pointer.uuid.text);
        if (!task_ok(run->task))
            return fail_without_memory(scope->task);
    }
    if (!parallel_run(scope->task, count, scope->catalog->options->request_timeout, prepare_step,
                      run))
        return false;

    size_t known;
    Groundwork **all = all_groundwork(run, &known);
    for (size_t i = 0; i < known; i++)
        all[i]->is_in_use = false;
    for (Step *step = run->steps; step < run->steps + count; step++) {
        if (step->groundwork)
            step->groundwork->is_in_use = true;
    }
    return true;
}

void revival_discard_files(RevivalRun *run, bool has_landed)
{
    size_t count;
    Groundwork **all = all_groundwork(run, &count);
    for (size_t i = 0; i < count; i++) {
        if (!has_landed || !all[i]->is_in_use)
            discard_child(&run->request->scope, all[i]);
    }
}
