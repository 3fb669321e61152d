#include "catalog/planner.h"

#include "base/clock.h"
#include "catalog/manifest_queue.h"
#include "scan/choice.h"

enum {
    LARGEST_PAGE = 8 << 20,
    FILES_BETWEEN_CHECKS = 256,
    /* A page ends early after this part of --request-timeout, so that no client gives up on it. */
    SHARE_OF_TIMEOUT = 4
};

typedef struct {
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
    Buffer manifests; /* pointers to all that the lists name */
    Buffer chosen;    /* Candidate, for the data manifests that are to be read */
} Planner;

static size_t manifest_count(const Planner *planner)
{
    return BUFFER_COUNT(&planner->manifests, const ListedManifest *);
}

static const ListedManifest *manifest_at(const Planner *planner, size_t number)
{
    return BUFFER_ITEMS(&planner->manifests, const ListedManifest *)[number];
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
        buffer_append_pointer(&planner->manifests, &listed[i]);
    }
    return task_ok(planner->task);
}

static void release_list(void *list)
{
    decoded_release(list);
}

static bool add_listed(Planner *planner)
{
    Decoded *list = manifest_queue_next(planner->queue);
    if (!list)
        return false;
    decoded_retain(list);
    if (!arena_defer(&planner->task->arena, release_list, list))
        return task_ok(planner->task);

    for (size_t i = 0; i < BUFFER_COUNT(&list->manifests, ListedManifest); i++)
        buffer_append_pointer(&planner->manifests,
                              &BUFFER_ITEMS(&list->manifests, ListedManifest)[i]);
    return task_ok(planner->task);
}

static bool read_lists(Planner *planner)
{
    const Scan *scan = planner->scan;
    const ScanSnapshot *end = scan->snapshots + scan->snapshot_count;
    for (const ScanSnapshot *snapshot = scan->snapshots; snapshot < end; snapshot++) {
        if (snapshot->list)
            manifest_queue_add_list(planner->queue, snapshot->list,
                                    scan->is_incremental ? snapshot->id : NOT_GIVEN,
                                    !snapshot->has_data);
    }
    for (const ScanSnapshot *snapshot = scan->snapshots; snapshot < end; snapshot++) {
        if (!(snapshot->list ? add_listed(planner) : add_unlisted(planner, snapshot)))
            return false;
    }
    manifest_queue_clear(planner->queue);
    return task_ok(planner->task);
}

static bool choose_data_manifests(Planner *planner, Stretch stretch)
{
    for (size_t i = stretch.manifest; i < manifest_count(planner) && i < stretch.end; i++) {
        const ListedManifest *listed = manifest_at(planner, i);
        if (listed->manifest.has_deletes || listed->is_empty)
            continue;
        const ScanSpec *spec = scan_spec(planner->scan, listed->manifest.spec_id);
        if (spec && scan_needs_data_manifest(spec, listed)) {
            buffer_append_item(&planner->chosen, (&(Candidate){spec, i}));
            manifest_queue_add(planner->queue, listed, &spec->type);
        }
    }
    return task_ok(planner->task);
}

static bool is_late(const Planner *planner)
{
    return clock_ticks() > planner->ends_at;
}

static bool is_full(const Planner *planner)
{
    return page_count(planner->page) >= planner->most_files || planner->page->size >= LARGEST_PAGE;
}

/* `at` counts manifests among the chosen. */
static bool take_files(Planner *planner, const ScanSpec *spec, ScanPlace at)
{
    const Decoded *manifest = manifest_queue_next(planner->queue);
    if (!manifest)
        return false;
    for (size_t first = at.file; at.file < BUFFER_COUNT(&manifest->files, ScanFile); at.file++) {
        const ScanFile *file = &BUFFER_ITEMS(&manifest->files, ScanFile)[at.file];
        bool checks_time = (at.file - first + 1) % FILES_BETWEEN_CHECKS == 0;
        bool is_needed = scan_needs_data_file(planner->scan, spec, file);
        if ((is_needed && is_full(planner)) || (checks_time && is_late(planner))) {
            page_end_at(planner->page, at);
            break;
        }
        if (is_needed && !page_add(planner->page, file, at))
            return false;
    }
    return true;
}

static bool take_data(Planner *planner, Stretch stretch)
{
    for (size_t i = 0; i < BUFFER_COUNT(&planner->chosen, Candidate); i++) {
        const Candidate *candidate = &BUFFER_ITEMS(&planner->chosen, Candidate)[i];
        ScanPlace start = {i, candidate->number == stretch.manifest ? stretch.file : 0};
        if (i > 0 && is_late(planner))
            page_end_at(planner->page, start);
        else if (!take_files(planner, candidate->spec, start))
            return false;
        if (planner->page->has_rest)
            break;
    }
    manifest_queue_clear(planner->queue);
    return task_ok(planner->task);
}

static bool take_deletes(Planner *planner)
{
    size_t queued = 0;
    for (size_t i = 0; i < manifest_count(planner); i++) {
        const ListedManifest *listed = manifest_at(planner, i);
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

static void share_out_rest(const Planner *planner, size_t lanes, Plan *plan)
{
    ScanPlace start = planner->page->rest;
    const Candidate *left = BUFFER_ITEMS(&planner->chosen, Candidate) + start.manifest;
    size_t count = BUFFER_COUNT(&planner->chosen, Candidate) - start.manifest;
    plan->rest_count = count < lanes ? count : lanes;
    for (size_t lane = 0; lane < plan->rest_count; lane++) {
        const Candidate *first = &left[count * lane / plan->rest_count];
        const Candidate *last = &left[count * (lane + 1) / plan->rest_count - 1];
        plan->rest[lane] = (Stretch){first->number, lane == 0 ? start.file : 0, last->number + 1};
    }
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
        .chosen = buffer_new(&task->arena),
    };
    if (!planner.queue || scan->filter->op == OP_FALSE)
        return task_ok(task);
    if (!read_lists(&planner) || !choose_data_manifests(&planner, stretch) ||
        !take_data(&planner, stretch) || !take_deletes(&planner))
        return false;
    if (plan->page.has_rest)
        share_out_rest(&planner, lanes, plan);
    return true;
}
