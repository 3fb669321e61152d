#include "catalog/planner.h"

#include "base/clock.h"
#include "catalog/manifest_queue.h"
#include "iceberg/scan_choice.h"

enum {
    LARGEST_PAGE = 8 << 20,
    FILES_BETWEEN_CHECKS = 256,
    /* A page ends early after this part of --request-timeout, so that no client gives up on it. */
    SHARE_OF_TIMEOUT = 4
};

typedef struct {
    const ListedManifest *listed;
    const ScanSpec *spec;
    size_t number;
} Candidate;

typedef struct {
    Task *task;
    Scan *scan;
    ManifestQueue *queue;
    ScanPage *page;
    size_t most_files;
    int64_t ends_at;
    Buffer manifests; /* Candidate, for all that the lists name; without their specs */
} Planner;

static void add_manifest(Planner *planner, const ListedManifest *listed)
{
    Candidate manifest = {listed, NULL, BUFFER_COUNT(&planner->manifests, Candidate)};
    buffer_append_item(&planner->manifests, &manifest);
}

/* Nothing says which spec such a manifest has, or which snapshot added it. */
static bool add_unlisted(Planner *planner, const ScanSnapshot *snapshot)
{
    EntryList specs = planner->scan->table->lists[LIST_SPECS];
    if (specs.count != 1 || planner->scan->is_incremental)
        return fail(planner->task, ERR_UNPROCESSABLE,
                    "The snapshot %lld has no manifest list; plan this scan on the client",
                    (long long)snapshot->id);
    TextList locations = snapshot->manifests;
    ListedManifest *listed = task_alloc(planner->task, locations.count, sizeof *listed);
    for (size_t i = 0; listed && i < locations.count; i++) {
        listed[i].manifest = (Manifest){.location = locations.items[i], .spec_id = specs.items->id};
        listed[i].first_row_id = NOT_GIVEN;
        add_manifest(planner, &listed[i]);
    }
    return task_ok(planner->task);
}

static void release_list(void *list)
{
    decoded_release(list);
}

static bool add_listed(Planner *planner, const ScanSnapshot *snapshot)
{
    Decoded *list = manifest_queue_next(planner->queue);
    if (!list)
        return false;
    decoded_retain(list);
    if (!arena_defer(&planner->task->arena, release_list, list))
        return task_ok(planner->task);

    size_t count = BUFFER_COUNT(&list->manifests, ListedManifest);
    /* No size is recorded for a list, and one that was cut after its header reads well. */
    if (count == 0 && snapshot->has_data && !planner->scan->is_incremental)
        return fail(planner->task, ERR_UNPROCESSABLE, "Cannot read %.1000s: it is cut short",
                    snapshot->list);
    for (size_t i = 0; i < count; i++)
        add_manifest(planner, &BUFFER_ITEMS(&list->manifests, ListedManifest)[i]);
    return task_ok(planner->task);
}

static bool read_lists(Planner *planner)
{
    const Scan *scan = planner->scan;
    const ScanSnapshot *end = scan->snapshots + scan->snapshot_count;
    for (const ScanSnapshot *snapshot = scan->snapshots; snapshot < end; snapshot++) {
        if (snapshot->list)
            manifest_queue_add_list(planner->queue, snapshot->list,
                                    scan->is_incremental ? snapshot->id : NOT_GIVEN);
    }
    for (const ScanSnapshot *snapshot = scan->snapshots; snapshot < end; snapshot++) {
        if (!(snapshot->list ? add_listed : add_unlisted)(planner, snapshot))
            return false;
    }
    manifest_queue_clear(planner->queue);
    return task_ok(planner->task);
}

static Buffer queue_data_manifests(Planner *planner, Stretch stretch)
{
    Buffer chosen = buffer_new(&planner->task->arena);
    size_t count = BUFFER_COUNT(&planner->manifests, Candidate);
    for (size_t i = stretch.manifest; i < count && i < stretch.end; i++) {
        Candidate candidate = BUFFER_ITEMS(&planner->manifests, Candidate)[i];
        if (candidate.listed->manifest.has_deletes || candidate.listed->is_empty)
            continue;
        candidate.spec = scan_spec(planner->scan, candidate.listed->manifest.spec_id);
        if (candidate.spec && scan_needs_data_manifest(candidate.spec, candidate.listed)) {
            buffer_append_item(&chosen, &candidate);
            manifest_queue_add(planner->queue, candidate.listed, &candidate.spec->type);
        }
    }
    return chosen;
}

static bool is_full(const Planner *planner)
{
    return page_count(planner->page) >= planner->most_files || planner->page->size >= LARGEST_PAGE;
}

/* Returns whether it got to the manifest's end, and otherwise leaves `place` where it stopped. */
static bool take_files(Planner *planner, const Candidate *candidate, size_t *place)
{
    const Decoded *manifest = manifest_queue_next(planner->queue);
    if (!manifest)
        return false;
    for (size_t first = *place; *place < BUFFER_COUNT(&manifest->files, ScanFile); ++*place) {
        const ScanFile *file = &BUFFER_ITEMS(&manifest->files, ScanFile)[*place];
        bool checks_time = (*place - first + 1) % FILES_BETWEEN_CHECKS == 0;
        if (checks_time && clock_ticks() > planner->ends_at)
            return false;
        if (scan_needs_data_file(planner->scan, candidate->spec, file) &&
            (is_full(planner) || !page_add(planner->page, file)))
            return false;
    }
    return true;
}

static void share_out(const Candidate *left, size_t count, size_t file, size_t lanes, Plan *plan)
{
    plan->rest_count = count < lanes ? count : lanes;
    for (size_t lane = 0; lane < plan->rest_count; lane++) {
        const Candidate *first = &left[count * lane / plan->rest_count];
        const Candidate *last = &left[count * (lane + 1) / plan->rest_count - 1];
        plan->rest[lane] = (Stretch){first->number, lane == 0 ? file : 0, last->number + 1};
    }
}

static bool take_data(Planner *planner, Stretch stretch, size_t lanes, Plan *plan)
{
    Buffer chosen = queue_data_manifests(planner, stretch);
    const Candidate *candidates = BUFFER_ITEMS(&chosen, Candidate);
    size_t count = BUFFER_COUNT(&chosen, Candidate);
    for (size_t i = 0; i < count; i++) {
        size_t place = candidates[i].number == stretch.manifest ? stretch.file : 0;
        bool is_late = i > 0 && clock_ticks() > planner->ends_at;
        if (is_late || !take_files(planner, &candidates[i], &place)) {
            share_out(candidates + i, count - i, place, lanes, plan);
            break;
        }
    }
    manifest_queue_clear(planner->queue);
    return task_ok(planner->task);
}

static bool take_deletes(Planner *planner)
{
    size_t queued = 0;
    for (size_t i = 0; i < BUFFER_COUNT(&planner->manifests, Candidate); i++) {
        const ListedManifest *listed = BUFFER_ITEMS(&planner->manifests, Candidate)[i].listed;
        if (!listed->manifest.has_deletes || listed->is_empty)
            continue;
        const ScanSpec *spec = scan_spec(planner->scan, listed->manifest.spec_id);
        if (spec && page_needs_deletes(planner->page, spec, listed)) {
            manifest_queue_add(planner->queue, listed, &spec->type);
            queued++;
        }
    }
    for (; queued > 0; queued--) {
        const Decoded *manifest = manifest_queue_next(planner->queue);
        if (!manifest || !page_attach_deletes(planner->page, manifest))
            return false;
    }
    manifest_queue_clear(planner->queue);
    return task_ok(planner->task);
}

bool plan_stretch(Request *request, Scan *scan, Stretch stretch, size_t lanes, Plan *plan)
{
    Task *task = request->scope.task;
    const Options *options = request->scope.catalog->options;
    *plan = (Plan){.page = page_new(scan)};
    Planner planner = {
        .task = task,
        .scan = scan,
        .queue = manifest_queue_new(request),
        .page = &plan->page,
        .most_files = options->plan_page_size,
        .ends_at = clock_ticks() + options->request_timeout / SHARE_OF_TIMEOUT,
        .manifests = buffer_new(&task->arena),
    };
    if (!planner.queue || scan->filter->op == OP_FALSE)
        return task_ok(task);
    return read_lists(&planner) && take_data(&planner, stretch, lanes, plan) &&
           take_deletes(&planner);
}
