#include "backup/inspector.h"

#include "backup/finding.h"
#include "backup/strays.h"
#include "base/parallel.h"
#include "metastore/given_up.h"

void inspector_borrow_db(Inspector *inspector, Scope *scope)
{
    pthread_mutex_lock(&inspector->db_lock);
    scope->db = site_db(inspector->site, scope->task);
}

void inspector_return_db(Inspector *inspector, Scope *scope)
{
    inspector->site->db.log_rows = scope->db.log_rows;
    pthread_mutex_unlock(&inspector->db_lock);
}

bool inspector_begin(Inspector *inspector)
{
    Site *site = inspector->site;
    Arena *arena = &site->db.task->arena;
    pthread_mutex_init(&inspector->db_lock, NULL);
    inspector->strays = buffer_new(arena);
    inspector->stray_places = map_new(arena);
    inspector->searched = map_new(arena);
    inspector->suggested_names = map_new(arena);
    return roster_count(&site->db, &inspector->total) &&
           given_up_list(&site->db, &inspector->given_up) &&
           roster_may_be_served(&site->db, &inspector->may_be_served) &&
           (!inspector->searches_warehouses || strays_search(inspector));
}

typedef struct {
    Inspector *inspector;
    Roster page;
    bool puts_off;
    Outcome *outcomes;
} Round;

static const char *inspect_one(Task *task, size_t index, void *context)
{
    const Round *round = context;
    if (round->puts_off && round->inspector->site->options->deep)
        return NULL;
    return finding_make(task, round->inspector, &round->page.items[index], round->puts_off,
                        &round->outcomes[index]);
}

static bool inspect_page(Task *task, Inspector *inspector, Roster page, Buffer *troubled)
{
    Report *report = inspector->report;
    Round round = {inspector, page, troubled != NULL,
                   task_alloc(task, page.count, sizeof(Outcome))};
    const char **lines = parallel_collect(task, page.count, inspect_one, &round);
    for (size_t i = 0; lines && i < page.count && task_ok(task); i++) {
        const Outcome *outcome = &round.outcomes[i];
        if (!lines[i] && troubled) {
            Troubled relation = {page.items[i].pointer.id, page.items[i].warehouse_id};
            buffer_append_item(troubled, &relation);
        } else if (lines[i]) {
            buffer_append_line(&report->tables, span_of(lines[i]));
            report->counts[outcome->verdict]++;
            report->rolled_forward += outcome->rolled_forward;
            report->partly_seen += outcome->has_files_outside;
            inspector->picks += outcome->was_picked;
            inspector->has_lagging_table |= outcome->was_behind;
            if (outcome->shares_folder && inspector->searches_warehouses)
                strays_search_beside(task, inspector, &page.items[i]);
        }
    }
    return task_ok(task);
}

/* Takes the page after the id `*last`, or of `ids`. Returns its size. */
static size_t inspect_next(Inspector *inspector, int64_t *last, IdList ids, Buffer *troubled)
{
    Task task;
    task_begin_inner(&task, inspector->site->db.task);
    Db db = site_db(inspector->site, &task);
    Roster page = {0};
    if ((last ? roster_after(&db, *last, &page) : roster_of_ids(&db, ids, &page)) &&
        page.count > 0) {
        inspect_page(&task, inspector, page, troubled);
        if (last)
            *last = page.items[page.count - 1].pointer.id;
    }
    return task_end_inner(&task) ? page.count : 0;
}

bool inspector_inspect_all(Inspector *inspector, Buffer *troubled)
{
    int64_t last = 0;
    for (size_t count, done = 0;
         (count = inspect_next(inspector, &last, (IdList){0}, troubled)) > 0;) {
        done += count;
        site_show_count(inspector->site, "checking tables", (int64_t)done, inspector->total);
    }
    return task_ok(inspector->site->db.task);
}

bool inspector_inspect_some(Inspector *inspector, IdList ids)
{
    Task *task = inspector->site->db.task;
    for (size_t done = 0; done < ids.count && task_ok(task); done += ROSTER_PAGE) {
        site_show_count(inspector->site, "checking restored tables", (int64_t)done,
                        (int64_t)ids.count);
        inspect_next(inspector, NULL,
                     (IdList){ids.items + done, smaller(ROSTER_PAGE, (int64_t)(ids.count - done))},
                     NULL);
    }
    return task_ok(task);
}

bool inspector_rehearse(Inspector *inspector, Roster roster, const Map *rewound)
{
    inspector->may_be_served = false;
    inspector->rewound = rewound;
    bool ok = inspect_page(inspector->site->db.task, inspector, roster, NULL);
    inspector->rewound = NULL;
    return ok;
}

void inspector_end(const Inspector *inspector)
{
    size_t given = inspector->site->options->pick.count;
    if (inspector->picks < given)
        report_warn(inspector->report,
                    task_format(inspector->site->db.task,
                                "Files given with --pick that were not taken: %zu. Each must be "
                                "one of a table's candidates, spelled as in the report.",
                                given - inspector->picks));
}
