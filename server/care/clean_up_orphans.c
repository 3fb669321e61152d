/* Lists orphan files, and queues the job that deletes them. */
#include <stdlib.h>

#include "base/clock.h"
#include "base/moment.h"
#include "care/clean_up.h"
#include "catalog/load.h"
#include "catalog/orphans.h"
#include "metastore/idempotency.h"
#include "metastore/jobs.h"

enum {
    DEFAULT_ORPHAN_AGE_SECONDS = 3 * 24 * 3600,
    MOST_NAMED_ORPHANS = 100000
};

int64_t clean_up_orphan_cutoff(int64_t age_seconds)
{
    return clock_wall_ms() - (age_seconds < 0 ? DEFAULT_ORPHAN_AGE_SECONDS : age_seconds) * 1000;
}

typedef struct {
    Task *task;
    Buffer named; /* StoredFile */
    int64_t count, bytes;
} Orphans;

static bool note_orphan(Task *task, const StoredFile *file, void *context)
{
    Orphans *orphans = context;
    orphans->bytes += file->size;
    if (orphans->count++ < MOST_NAMED_ORPHANS) {
        StoredFile kept = *file;
        kept.location = task_copy_text(orphans->task, span_of(file->location));
        buffer_append_item(&orphans->named, &kept);
    }
    return task_ok(orphans->task) || fail_without_memory(task);
}

static int compare_files(const void *a, const void *b)
{
    return strcmp(((const StoredFile *)a)->location, ((const StoredFile *)b)->location);
}

static json_t *files_as_json(Task *task, const Buffer *named)
{
    StoredFile *files = BUFFER_ITEMS(named, StoredFile);
    size_t count = BUFFER_COUNT(named, StoredFile);
    if (count > 0)
        qsort(files, count, sizeof *files, compare_files);
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list,
                              json_pack("{s:o, s:I, s:s}", "location", json_text(files[i].location),
                                        "bytes", (json_int_t)files[i].size, "modified-at",
                                        moment_as_text(task, files[i].modified_ms * MILLISECOND)));
    return list;
}

bool clean_up_list_orphans(Request *request, Identifier name, int64_t modified_before_ms)
{
    Task *task = request->scope.task;
    Relation table;
    Orphans orphans = {.task = task, .named = buffer_new(&task->arena)};
    return clean_up_load_table(&request->scope, name, &table) &&
           orphans_list(request, &table, modified_before_ms, &(Lister){note_orphan, &orphans}) &&
           request_renew(request) &&
           request_answer(request,
                          json_pack("{s:s, s:I, s:I, s:o}", "modified-before",
                                    moment_as_text(task, modified_before_ms * MILLISECOND), "count",
                                    (json_int_t)orphans.count, "bytes", (json_int_t)orphans.bytes,
                                    "files", files_as_json(task, &orphans.named)));
}

typedef struct {
    Request *request;
    Identifier name;
    int64_t table_id;
    OrphanBounds bounds;
    bool unless_waiting;
} Removal;

static bool queue_removal(Db *db, void *context)
{
    const Removal *removal = context;
    Request *request = removal->request;
    Pointer table;
    bool is_waiting = false;
    int64_t job_id;
    /* With the lock, no commit that would queue the deletion of this file comes before the job. */
    if (!load_pointer(&request->scope, removal->name, KIND_TABLE, ROW_SHARED, &table))
        return false;
    if (table.id != removal->table_id)
        return fail(db->task, ERR_COMMIT_FAILED, "Another table has taken the name; try again");
    if (removal->unless_waiting && !jobs_find_waiting_orphans(db, table.id, &is_waiting))
        return false;
    if (is_waiting)
        return true;
    int64_t moment = removal->bounds.modified_before_ms * MILLISECOND;
    return jobs_queue_orphans(db, &table, removal->bounds, CHANGE_BY(&request->origin, "queue"),
                              &job_id) &&
           request_answer(request,
                          json_pack("{s:I, s:s}", "job-id", (json_int_t)job_id, "modified-before",
                                    moment_as_text(db->task, moment))) &&
           idempotency_store(db, &request->origin, 0, request->body);
}

bool clean_up_queue_orphans(Request *request, Identifier name, int64_t modified_before_ms,
                            bool unless_waiting)
{
    Relation table;
    if (!clean_up_load_table(&request->scope, name, &table))
        return false;
    OrphanBounds bounds = {table.document->metadata.location, modified_before_ms};
    Removal removal = {request, name, table.pointer.id, bounds, unless_waiting};
    return request_transact(request, queue_removal, &removal);
}
