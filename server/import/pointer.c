#include "import/pointer.h"

#include "catalog/load.h"
#include "catalog/names.h"
#include "iceberg/metadata_file.h"
#include "import/inventory.h"
#include "metastore/pointer_moves.h"

static bool answer(Request *request, ImportOutcome outcome)
{
    Task *task = request->scope.task;
    request->body = task_format(task, "{\"outcome\":\"%s\"}", import_outcome_name(outcome));
    return task_ok(task);
}

/* A view has no time of its own. */
static int64_t changed_at(const Metadata *metadata)
{
    EntryList log = metadata->lists[LIST_VERSION_LOG];
    if (metadata->kind == KIND_TABLE)
        return metadata->last_updated_ms;
    return log.count > 0 ? log.items[log.count - 1].timestamp_ms : 0;
}

/* Views have no metadata log, and a table's may have been trimmed past our file. */
static bool may_descend(const Metadata *theirs, const Metadata *ours)
{
    EntryList log = theirs->lists[LIST_METADATA_LOG];
    return (log.count > 0 ? log.items[0].timestamp_ms : changed_at(theirs)) >= changed_at(ours);
}

static bool fail_diverged(Task *task)
{
    return fail(task, ERR_COMMIT_FAILED,
                "The source's metadata file does not descend from the one here, which is kept");
}

static bool check_descent(Scope *scope, const Arrival *arrival, const Relation *here,
                          RelationPast past)
{
    Task *task = scope->task;
    Relation source;
    if (!storage_admit(task, &scope->warehouse->storage, arrival->location) ||
        !load_foreign_file(scope, arrival->location, arrival->kind, &source))
        return false;

    const Metadata *ours = &here->document->metadata;
    const Metadata *theirs = &source.document->metadata;
    bool is_ancestor = metadata_file_is_in_log(task, theirs, here->pointer.location);
    /* An old table has no UUID, and is known by its files alone. */
    if (ours->uuid ? !text_equal(here->pointer.uuid.text, source.pointer.uuid.text) : !is_ancestor)
        return fail(task, ERR_ALREADY_EXISTS, "Another %s has this name here, and is kept",
                    kind_name(arrival->kind));
    if (is_ancestor)
        return true;
    if (!past.only_registered)
        return fail(task, ERR_COMMIT_FAILED,
                    "The source has moved on, but the %s has commits of its own here, and is kept",
                    kind_name(arrival->kind));
    return may_descend(theirs, ours) || fail_diverged(task);
}

static bool follow(Request *request, Arrival arrival, const Pointer *pointer)
{
    Scope *scope = &request->scope;
    Relation here;
    RelationPast past;
    if (!load_uncached(scope, pointer, &here) ||
        !pointer_moves_find_past(&scope->db, pointer, arrival.location, &past))
        return false;
    /* The source's file is not read, since commits here may have had it deleted. */
    if (past.had_file ||
        metadata_file_is_in_log(scope->task, &here.document->metadata, arrival.location))
        return past.only_registered ? fail_diverged(scope->task) : answer(request, IMPORT_AHEAD);

    arrival.replaces = pointer->location;
    return check_descent(scope, &arrival, &here, past) && answer(request, IMPORT_UPDATED) &&
           relation_register_arrival(request, &arrival);
}

bool import_pointer(Request *request, Arrival arrival)
{
    Scope *scope = &request->scope;
    Pointer pointer;
    if (!relations_find(&scope->db, scope->warehouse->id, arrival.name, ROW_UNLOCKED, &pointer))
        return false;
    if (!pointer.id)
        return answer(request, IMPORT_ADDED) && relation_register_arrival(request, &arrival);
    if (pointer.kind != arrival.kind)
        return fail_name_taken(scope->task, arrival.name, arrival.kind, pointer.kind);
    if (text_equal(pointer.location, arrival.location))
        return answer(request, IMPORT_UNCHANGED);
    return follow(request, arrival, &pointer);
}
