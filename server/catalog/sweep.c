#include "catalog/sweep.h"

enum {
    BATCH_SIZE = 1000
};

bool sweep_begin(Deletion *deletion, Sweep *sweep)
{
    *sweep = (Sweep){.deletion = deletion, .job = deletion->lease->jobs};
    for (FileRole role = 0; role < FILE_ROLES; role++)
        sweep->waiting[role] = buffer_new(&deletion->scope.task->arena);
    return sparing_begin(deletion, &sweep->sparing);
}

/* Leaves in `files` those that it did not have to spare after all. */
static bool delete_batch(Task *outer, Sweep *sweep, TextList *files)
{
    Deletion *deletion = sweep->deletion;
    const Storage *storage = &deletion->scope.warehouse->storage;
    /* In this order: a table that is registered here is either seen by us, or refused. */
    if (!deletion->announce_batch(outer, deletion->runner) ||
        !sparing_refresh(outer, &sweep->sparing))
        return false;
    size_t kept = 0;
    for (size_t i = 0; i < files->count; i++) {
        if (sparing_allows(&sweep->sparing, files->items[i]))
            files->items[kept++] = files->items[i];
    }
    files->count = kept;

    Task task;
    scope_begin_step(&task, outer, &deletion->scope);
    /* On storage that is away, every file would seem to be gone already. */
    if (storage_remove(&task, storage, *files))
        storage_check_mounted(&task, storage);
    return task_end_inner(&task);
}

static bool delete_waiting(Task *task, Sweep *sweep, FileRole role)
{
    Job *job = sweep->job;
    Buffer *waiting = &sweep->waiting[role];
    const char *batch[BATCH_SIZE];
    for (size_t offset = 0; offset < waiting->size;) {
        size_t count = 0;
        for (; count < BATCH_SIZE && offset < waiting->size;
             offset += strlen(waiting->data + offset) + 1)
            batch[count++] = waiting->data + offset;
        TextList files = {batch, count};
        if (!delete_batch(task, sweep, &files))
            return false;
        if (job) {
            job->deleted += (int64_t)files.count;
            job->spared += (int64_t)(count - files.count);
        }
    }
    waiting->size = 0;
    return task_ok(task);
}

void sweep_add(Sweep *sweep, FileRole role, const char *resolved)
{
    buffer_append(&sweep->waiting[role], (Span){resolved, strlen(resolved) + 1});
}

bool sweep_take(Task *task, const ReachedFile *file, void *context)
{
    Sweep *sweep = context;
    if (!sparing_allows(&sweep->sparing, file->resolved)) {
        sweep->job->spared++;
    } else if (!file->is_missing) {
        sweep_add(sweep, file->role, file->resolved);
        sweep->waiting_data_files += file->role == FILE_DATA;
    }
    if (sweep->waiting_data_files < BATCH_SIZE)
        return true;
    sweep->waiting_data_files = 0;
    return delete_waiting(task, sweep, FILE_DATA);
}

bool sweep_finish(Sweep *sweep)
{
    Task *task = sweep->deletion->scope.task;
    for (FileRole role = 0; role < FILE_ROLES && task_ok(task); role++)
        delete_waiting(task, sweep, role);
    return task_ok(task);
}
