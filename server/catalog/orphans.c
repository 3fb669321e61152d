#include "catalog/orphans.h"

#include "base/clock.h"
#include "catalog/behind.h"
#include "catalog/orphan_search.h"

typedef struct {
    Sparing *sparing;
    const char *prefix;
    int64_t modified_before_ms;
    const Lister *lister;
} Search;

/* As in Spark: such files are other tools', unless a folder is named after a partition column. */
static bool is_hidden(Task *task, const char *path)
{
    TextList segments = text_split(task, path, '/');
    for (size_t i = 0; i < segments.count; i++) {
        const char *segment = segments.items[i];
        bool is_partition = i + 1 < segments.count && strchr(segment, '=');
        if (!*segment || ((*segment == '.' || *segment == '_') && !is_partition))
            return true;
    }
    return text_equal(path, "metadata/version-hint.text");
}

static bool judge(Task *task, const StoredFile *file, void *context)
{
    const Search *search = context;
    const Deletion *deletion = search->sparing->deletion;
    if (!deletion->keep_going(task, deletion->runner))
        return false;
    if (file->modified_ms >= search->modified_before_ms ||
        is_hidden(task, file->location + strlen(search->prefix)) ||
        !sparing_allows(search->sparing, file->location))
        return task_ok(task);
    return task_ok(task) && search->lister->visit(task, file, search->lister->context);
}

bool orphans_search(Sparing *sparing, OrphanBounds bounds, const Lister *lister)
{
    Scope *scope = &sparing->deletion->scope;
    Search search = {sparing, walk_confine(scope->task, sparing->places, bounds.location),
                     bounds.modified_before_ms, lister};
    if (!search.prefix)
        return fail(scope->task, ERR_UNPROCESSABLE,
                    "%s is no longer an allowed place, or too many tables share it",
                    bounds.location);
    if (!sparing_add_waiting_versions(sparing) || !sparing_add_logged_files(sparing))
        return false;
    scope_renew_deadline(scope);
    return storage_list(scope->task, &scope->warehouse->storage, search.prefix,
                        &(Lister){judge, &search});
}

typedef struct {
    Request *request;
    int64_t asked_at;
} Patience;

static bool while_the_client_waits(Task *task, void *context)
{
    Patience *patience = context;
    if (clock_ticks() < patience->asked_at + SECOND)
        return true;
    patience->asked_at = clock_ticks();
    return request_renew(patience->request) ||
           task_adopt_error(task, &patience->request->scope.task->error);
}

bool orphans_list(Request *request, const Relation *table, int64_t modified_before_ms,
                  const Lister *lister)
{
    Deletion rehearsal = {
        .scope = request->scope,
        .lease = &(Lease){.kind = JOB_DELETE_ORPHANS, .relation_id = table->pointer.id},
        .keep_going = while_the_client_waits,
        .runner = &(Patience){request, clock_ticks()},
    };
    OrphanBounds bounds = {table->document->metadata.location, modified_before_ms};
    Sparing sparing;
    return behind_check(&rehearsal.scope, table) && sparing_begin(&rehearsal, &sparing) &&
           orphans_search(&sparing, bounds, lister);
}
