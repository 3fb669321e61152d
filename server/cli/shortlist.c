#include "cli/shortlist.h"

#include <stdlib.h>

#include "base/json.h"
#include "cli/health_report.h"

typedef struct {
    long long score;
    long long burden; /* decides between equal scores */
    int64_t place;    /* and then this does */
    const char *report;
} Candidate;

static void release(void *context)
{
    Shortlist *list = context;
    arena_release(list->candidates.arena);
}

Shortlist *shortlist_new(Task *task, size_t limit)
{
    Shortlist *list = task_alloc(task, 1, sizeof *list);
    if (!list)
        return NULL;
    list->limit = limit;
    list->candidates = buffer_new(&list->arenas[0]);
    return arena_defer(&task->arena, release, list) ? list : NULL;
}

static int worst_first(const void *left, const void *right)
{
    const Candidate *a = left;
    const Candidate *b = right;
    if (a->score != b->score)
        return a->score > b->score ? -1 : 1;
    if (a->burden != b->burden)
        return a->burden > b->burden ? -1 : 1;
    return (a->place > b->place) - (a->place < b->place);
}

static bool add(Task *task, Shortlist *list, Candidate candidate)
{
    candidate.report = arena_copy_text(list->candidates.arena, span_of(candidate.report));
    if (!candidate.report)
        return fail_without_memory(task);
    buffer_append_item(&list->candidates, &candidate);
    return list->candidates.arena->state == ARENA_OK || fail_without_memory(task);
}

static bool keep_worst(Task *task, Shortlist *list)
{
    Buffer all = list->candidates;
    size_t count = BUFFER_COUNT(&all, Candidate);
    if (count > 0)
        qsort(all.data, count, sizeof(Candidate), worst_first);
    list->candidates = buffer_new(&list->arenas[all.arena == &list->arenas[0]]);
    for (size_t i = 0; i < count && i < list->limit; i++)
        add(task, list, BUFFER_ITEMS(&all, Candidate)[i]);
    arena_release(all.arena);
    return task_ok(task);
}

bool shortlist_offer(Task *task, Shortlist *list, const json_t *report)
{
    Candidate candidate = {
        .score = json_get_int(report, "score"),
        .burden = health_figure(report, "files", "data-files") +
                  health_figure(report, "files", "delete-files") +
                  health_figure(report, "snapshots", "count"),
        .place = list->offered++,
        .report = json_render_text(task, report),
    };
    if (!add(task, list, candidate))
        return false;
    return BUFFER_COUNT(&list->candidates, Candidate) <= 2 * list->limit || keep_worst(task, list);
}

json_t *shortlist_finish(Task *task, Shortlist *list)
{
    if (!keep_worst(task, list))
        return NULL;
    json_t *reports = json_array();
    for (size_t i = 0; i < BUFFER_COUNT(&list->candidates, Candidate); i++) {
        Span text = span_of(BUFFER_ITEMS(&list->candidates, Candidate)[i].report);
        json_array_append_new(reports, json_parse(task, text, "A report"));
    }
    return task_ok(task) ? reports : NULL;
}
