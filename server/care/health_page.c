#include "care/health_page.h"

#include "base/clock.h"
#include "catalog/access.h"
#include "catalog/load.h"

#define LONGEST_PAGE (5 * SECOND)

typedef struct {
    Request *request;
    HealthPage *page;
    const HealthQuery *query;
    Buffer *out;
    int64_t room; /* for tables in this page */
    int64_t ends_at;
} Filling;

static bool is_over(const Filling *filling)
{
    return filling->room == 0 || clock_ticks() >= filling->ends_at;
}

/* Also false, without an error, if the table is gone or is not the caller's to read. */
static bool find_table(Scope *scope, Identifier name, Pointer *pointer)
{
    if (load_pointer(scope, name, KIND_TABLE, ROW_UNLOCKED, pointer))
        return access_holds_on_row(scope, PRIVILEGE_READ, name, pointer->id);
    task_catch(scope->task, ERR_NO_SUCH_TABLE);
    return false;
}

/* NULL also for a table that is left out. */
static json_t *examine(const Filling *filling, Scope *scope, Identifier name)
{
    Task *task = scope->task;
    const char *failed_file = NULL;
    Error cause = {0};
    /* A file can be deleted right after a commit replaces it. */
    for (Pointer pointer; find_table(scope, name, &pointer);) {
        if (text_equal(pointer.location, failed_file))
            return storage_check_mounted(task, &scope->warehouse->storage)
                       ? health_report_failure(task, name, &cause)
                       : NULL;
        Relation table;
        if (load_uncached(scope, &pointer, &table))
            return health_report(filling->request, name, &table, filling->query);
        if (!health_blames_metadata(&task->error))
            break;
        cause = task_take_error(task);
        failed_file = pointer.location;
    }
    return NULL;
}

static void add_report(Filling *filling, const json_t *report)
{
    if (!report)
        return;
    buffer_append_json_comma(filling->out);
    json_append(filling->out, report);
    filling->room--;
}

static bool report_table(Scope *scope, void *context)
{
    Filling *filling = context;
    add_report(filling, examine(filling, scope, filling->page->after));
    return task_ok(scope->task);
}

/* Each table has memory of its own, so one that needs too much does not end the page. */
static bool visit_table(Filling *filling)
{
    Task *task = filling->request->scope.task;
    if (!request_briefly(filling->request, report_table, filling) &&
        task->error.kind == ERR_TOO_LARGE) {
        Error cause = task_take_error(task);
        add_report(filling, health_report_failure(task, filling->page->after, &cause));
    }
    return task_ok(task);
}

/* The tables or else the namespaces that the caller sees directly in a namespace. One that has been
 * dropped has none. */
static const Rows *list_inside(Scope *scope, const char *path, bool tables, Page wanted)
{
    NamespaceRow row = {0};
    int64_t warehouse_id = scope->warehouse->id;
    if (*path && !namespaces_find(&scope->db, warehouse_id, path, ROW_UNLOCKED, &row))
        return NULL;
    if ((!row.id && (*path || tables)) ||
        !access_narrow(scope, (Identifier){*path ? path : NULL, NULL},
                       tables ? CHILD_RELATION : CHILD_SPACE, &wanted))
        return NULL;
    return tables ? relations_list(&scope->db, row.id, KIND_TABLE, wanted)
                  : namespaces_list(&scope->db, warehouse_id, row.id, wanted);
}

/* The path of the first one after that name, or NULL. */
static const char *find_child(Scope *scope, const char *path, const char *after)
{
    const Rows *rows = list_inside(scope, path, false, (Page){after, 1, NULL});
    if (!rows || rows_count(rows) == 0)
        return NULL;
    const char *name = rows_text(rows, 0, 0);
    return *path ? task_format(scope->task, "%s%c%s", path, LEVEL_SEPARATOR, name) : name;
}

static const char *next_namespace(Scope *scope, const char *root, const char *path)
{
    const char *next = find_child(scope, path, "");
    while (!next && strlen(path) > strlen(root) && task_ok(scope->task)) {
        const char *parent = access_parent(scope->task, path).namespace_path;
        const char *name = parent ? path + strlen(parent) + 1 : path;
        path = parent ? parent : "";
        next = find_child(scope, path, name);
    }
    return next;
}

/* Always gets somewhere, or fails. */
static bool visit_namespace(Filling *filling)
{
    Request *request = filling->request;
    Scope *scope = &request->scope;
    Identifier *after = &filling->page->after;
    Page wanted = {after->name, filling->room, NULL};
    const Rows *names = list_inside(scope, after->namespace_path, true, wanted);
    size_t count = names ? rows_count(names) : 0;
    for (size_t row = 0; row < count; row++) {
        after->name = rows_text(names, row, 0);
        if (!visit_table(filling) || !request_renew(request))
            return false;
        if (is_over(filling))
            return true;
    }
    if ((int64_t)count < wanted.size)
        *after =
            (Identifier){next_namespace(scope, filling->page->root, after->namespace_path), ""};
    return task_ok(scope->task) && request_renew(request);
}

bool health_page_read(Request *request, HealthPage *page, const HealthQuery *query, Buffer *out)
{
    Filling filling = {request, page, query, out, page->size, clock_ticks() + LONGEST_PAGE};
    while (visit_namespace(&filling) && page->after.namespace_path && !is_over(&filling))
        continue;
    return task_ok(request->scope.task);
}
