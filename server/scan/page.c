#include "scan/page.h"

#include "base/clock.h"
#include "scan/choice.h"

enum {
    USUAL_TASK_SIZE = 400,
    COLUMN_STATS_SIZE = 100,
    MOST_DELETE_REFERENCES = 500000
};

ScanPage page_new(Scan *scan)
{
    Arena *arena = &scan->task->arena;
    return (ScanPage){.scan = scan, .tasks = buffer_new(arena), .deletes = buffer_new(arena)};
}

void page_end_at(ScanPage *page, ScanPlace place)
{
    page->has_rest = true;
    page->rest = place;
}

bool page_add(ScanPage *page, const ScanFile *file, ScanPlace place)
{
    const Scan *scan = page->scan;
    Arena *arena = &scan->task->arena;
    ScanTask task = {scan_file_copy(arena, file), place, NULL, buffer_new(arena), NO_FILE};
    buffer_append_item(&page->tasks, &task);
    page->size += USUAL_TASK_SIZE + scan->residual.size + scan->stats_ids.count * COLUMN_STATS_SIZE;
    return task_ok(scan->task);
}

bool page_needs_deletes(const ScanPage *page, const ScanSpec *spec, const ListedManifest *listed)
{
    for (size_t i = 0; i < page_count(page); i++) {
        if (manifest_may_delete_from(spec, listed, &BUFFER_ITEMS(&page->tasks, ScanTask)[i].file))
            return true;
    }
    return false;
}

/* One manifest of delete files, on its way into a page. */
typedef struct {
    ScanPage *page;
    const Decoded *manifest;
    Map places; /* from those in the manifest to those in the page, or NO_FILE if not needed */
} Attaching;

static const ScanFile *file_at(const Attaching *attaching, size_t place)
{
    return &BUFFER_ITEMS(&attaching->manifest->files, ScanFile)[place];
}

static size_t place_in_page(Attaching *attaching, size_t place)
{
    ScanPage *page = attaching->page;
    size_t kept = NO_FILE;
    if (map_get(&attaching->places, key_of_id((int64_t)place), &kept))
        return kept;
    if (scan_needs_delete_file(page->scan, file_at(attaching, place))) {
        ScanFile copy = scan_file_copy(page->deletes.arena, file_at(attaching, place));
        kept = BUFFER_COUNT(&page->deletes, ScanFile);
        buffer_append_item(&page->deletes, &copy);
    }
    map_put(&attaching->places, key_of_id((int64_t)place), kept);
    return kept;
}

static void attach(Attaching *attaching, ScanTask *task, size_t place)
{
    Scan *scan = attaching->page->scan;
    const ScanFile *deletes = file_at(attaching, place);
    size_t kept =
        deletes_apply(scan, deletes, &task->file) ? place_in_page(attaching, place) : NO_FILE;
    if (kept == NO_FILE)
        return;
    if (!deletes->is_deletion_vector)
        buffer_append_item(&task->deletes, &kept);
    else if (task->vector == NO_FILE)
        task->vector = kept;
    else
        fail(scan->task, ERR_UNPROCESSABLE, "The snapshot has two deletion vectors for %.1000s",
             task->file.location);
}

static void attach_chain(Attaching *attaching, ScanTask *task, size_t first)
{
    const size_t *next_places = BUFFER_ITEMS(&attaching->manifest->next_places, size_t);
    for (size_t place = first; place != NO_FILE; place = next_places[place])
        attach(attaching, task, place);
}

static size_t first_under(const Map *chains, const char *key)
{
    size_t place = NO_FILE;
    map_get(chains, key_of_name(key), &place);
    return place;
}

static void attach_to_task(Attaching *attaching, ScanTask *task)
{
    const Decoded *manifest = attaching->manifest;
    attach_chain(attaching, task, manifest->first_global);
    attach_chain(attaching, task, first_under(&manifest->by_data_file, task->file.location));
    if (manifest->by_partition.count == 0 || file_at(attaching, 0)->spec_id != task->file.spec_id)
        return;
    if (!task->partition_key)
        task->partition_key = scan_file_partition_key(task->deletes.arena, &task->file);
    attach_chain(attaching, task, first_under(&manifest->by_partition, task->partition_key));
}

bool page_attach_deletes(ScanPage *page, const Decoded *manifest)
{
    Task *task = page->scan->task;
    Attaching attaching = {page, manifest, map_new(&task->arena)};
    size_t references = 0;
    for (size_t i = 0; i < page_count(page) && task_ok(task); i++) {
        ScanTask *next = &BUFFER_ITEMS(&page->tasks, ScanTask)[i];
        if (references > MOST_DELETE_REFERENCES) {
            page_end_at(page, next->place);
            page->tasks.size = i * sizeof *next;
            break;
        }
        attach_to_task(&attaching, next);
        references += BUFFER_COUNT(&next->deletes, size_t);
        if (clock_ticks() > task->deadline)
            return fail(task, ERR_UNAVAILABLE,
                        "Matching delete files to data files took longer than --request-timeout; "
                        "compact the table, or lower --plan-page-size");
    }
    return task_ok(task);
}
