/* The files are prepared first, without locks. The transaction then looks again, and prepares only
 * what has changed meanwhile, so that commits neither wait long nor starve it. */
#include "base/clock.h"
#include "catalog/access.h"
#include "catalog/names.h"
#include "catalog/revival_run.h"
#include "metastore/idempotency.h"
#include "metastore/locks.h"

typedef struct {
    RevivalRun run;
    IdList to_lock;
    RevivalOutcome *outcome;
    bool is_rehearsed;
} Progress;

void step_blame(Task *task, const Step *step)
{
    if (task_ok(task) || !error_is_refusal(task->error.kind) || step->wanted->is_unwanted)
        return;
    Error cause = task_take_error(task);
    Identifier name = step->wanted->name;
    fail(task, cause.kind == ERR_NOT_FOUND ? ERR_UNPROCESSABLE : cause.kind,
         "Cannot bring back the %s %s: %s", kind_name(step->wanted->pointer.kind),
         name_as_typed(task, name.namespace_path, name.name), cause.message);
}

/* The row that has the UUID by now may be another than the one that was planned with. */
static bool check_reach(Scope *scope, const RelationRow *row)
{
    return !row->pointer.id ||
           access_insist_unnamed(scope, PRIVILEGE_MANAGE, row->name.namespace_path);
}

static bool check_row(Scope *scope, const Revival *revival, const Step *step)
{
    Task *task = scope->task;
    const RelationRow *row = step->row;
    if (row->is_unregistered)
        return fail(
            task, ERR_COMMIT_FAILED,
            "It was unregistered, so another catalog may have committed to it. Register its "
            "newest metadata file instead; the last one here was %s",
            row->pointer.location);
    bool is_other_kind = row->pointer.id && row->pointer.kind != step->wanted->pointer.kind;
    if (is_other_kind || (row->is_live && revival->only_undrops))
        return fail(task, ERR_ALREADY_EXISTS, "Its UUID now belongs to %s",
                    access_display(scope, access_resource(scope, row->name), row->pointer.kind));
    return !step_is_rename(step) ||
           identifier_check_new(scope, step->wanted->name, step->wanted->pointer.kind);
}

/* `by_uuid` finds the step of the one that has the name. */
static bool check_occupant(Task *task, const RevivalRun *run, const Map *by_uuid, const Step *step,
                           const Pointer *occupant)
{
    size_t place;
    if (!occupant->id || occupant->id == step->row->pointer.id)
        return true;
    if (!map_get(by_uuid, key_of_name(occupant->uuid.text), &place))
        return fail(task, ERR_ALREADY_EXISTS,
                    "Another %s (UUID %s) has that name; rename or drop it first",
                    kind_name(occupant->kind), occupant->uuid.text);
    run->steps[place].is_in_the_way = true;
    return true;
}

static Lookup **find_occupants(Scope *scope, const Revival *revival)
{
    Lookup *lookups = task_alloc(scope->task, revival->relation_count, sizeof *lookups);
    Lookup **each = task_alloc(scope->task, revival->relation_count, sizeof(Lookup *));
    if (!lookups || !each)
        return NULL;
    for (size_t i = 0; i < revival->relation_count; i++) {
        lookups[i] =
            (Lookup){.warehouse_id = scope->warehouse->id, .name = revival->relations[i].name};
        each[i] = &lookups[i];
    }
    return relations_find_all(&scope->db, each, revival->relation_count) ? each : NULL;
}

static bool check_steps(Scope *scope, void *context)
{
    const RevivalRun *run = context;
    Task *task = scope->task;
    Map by_uuid = map_new(&task->arena);
    Map names = map_new(&task->arena);
    for (size_t i = 0; i < run->revival.relation_count; i++) {
        const WantedRelation *wanted = run->steps[i].wanted;
        if (!map_put(&by_uuid, key_of_name(wanted->pointer.uuid.text), i) ||
            (!wanted->is_unwanted &&
             !map_put(&names, key_of_name(identifier_key(scope, wanted->name)), i)))
            return fail(task, ERR_BAD_REQUEST, "The name or the UUID of %s is wanted twice",
                        identifier_display(task, wanted->name));
    }

    Lookup **occupants = find_occupants(scope, &run->revival);
    for (size_t i = 0; occupants && i < run->revival.relation_count && task_ok(task); i++) {
        const Step *step = &run->steps[i];
        if (!check_reach(scope, step->row))
            return false;
        if (!step->wanted->is_unwanted && check_row(scope, &run->revival, step))
            check_occupant(task, run, &by_uuid, step, &occupants[i]->pointer);
        step_blame(task, step);
    }
    return task_ok(task);
}

/* Pairs what is wanted with the rows as they are now. */
static bool find_steps(RevivalRun *run)
{
    Scope *scope = &run->request->scope;
    Revival *revival = &run->revival;
    if (revival->plan && !revival->plan(scope, revival))
        return false;

    size_t count = revival->relation_count;
    TextList uuids = {task_alloc(scope->task, count, sizeof(char *)), count};
    run->steps = task_alloc(scope->task, count, sizeof(Step));
    if (!uuids.items || !run->steps)
        return false;
    for (size_t i = 0; i < count; i++)
        uuids.items[i] = revival->relations[i].pointer.uuid.text;
    RelationRow *rows = relations_find_latest(&scope->db, scope->warehouse->id, uuids);
    for (size_t i = 0; rows && i < count; i++)
        run->steps[i] = (Step){.wanted = &revival->relations[i], .row = &rows[i]};
    return rows && request_briefly(run->request, check_steps, run);
}

/* Returns whether the rows are others than before. */
static bool note_rows(Progress *progress)
{
    const RevivalRun *run = &progress->run;
    IdList before = progress->to_lock;
    IdList ids = {task_alloc(run->task, run->revival.relation_count, sizeof(int64_t)), 0};
    for (size_t i = 0; ids.items && i < run->revival.relation_count; i++)
        ids.items[ids.count++] = run->steps[i].row->pointer.id;
    ids_sort_as_set(&ids);
    progress->to_lock = ids;
    return !span_equal((Span){(const char *)ids.items, ids.count * sizeof(int64_t)},
                       (Span){(const char *)before.items, before.count * sizeof(int64_t)});
}

static bool prepare_unlocked(Scope *scope, void *context)
{
    Progress *progress = context;
    if (!find_steps(&progress->run))
        return false;
    note_rows(progress);
    /* What a commit has disturbed is done again under the locks. */
    return revival_prepare_files(&progress->run) || task_catch(scope->task, ERR_LOST_RACE);
}

static bool lock_steps(Db *db, Progress *progress)
{
    while (relations_lock(db, progress->to_lock) && find_steps(&progress->run) &&
           note_rows(progress)) {
        /* This holds off creates, a stream of which would keep us from catching up. */
        lock_take(db, LOCK_LOCATIONS);
    }
    return task_ok(db->task);
}

static bool carry_out(Db *db, void *context)
{
    Progress *progress = context;
    RevivalRun *run = &progress->run;
    const Revival *revival = &run->revival;
    LogTimes times;
    if (!lock_steps(db, progress) || !revival_prepare_files(run) ||
        !lock_take(db, LOCK_LOCATIONS) || !change_log_times(db, &times))
        return false;

    *progress->outcome = (RevivalOutcome){.undo_time = times.now};
    if (!revival_store_rows(run, progress->outcome))
        return false;
    if (revival->describe)
        run->request->body = revival->describe(db->task, revival, progress->outcome);

    /* A dry run has met every check by now, and is rolled back. */
    progress->is_rehearsed = revival->dry_run;
    return !revival->dry_run && (db->log_rows == 0 || idempotency_store(db, &run->request->origin,
                                                                        0, run->request->body));
}

bool revival_run(Request *request, const Revival *revival, RevivalOutcome *outcome)
{
    Task *task = request->scope.task;
    Progress progress = {
        .run = {.request = request,
                .task = task,
                .revival = *revival,
                .began_at = clock_ticks(),
                .groundwork_by_uuid = map_new(&task->arena),
                .groundwork = buffer_new(&task->arena),
                .task_lock = PTHREAD_MUTEX_INITIALIZER},
        .outcome = outcome,
    };
    bool has_landed = request_briefly(request, prepare_unlocked, &progress) &&
                      request_renew(request) && request_transact(request, carry_out, &progress);
    if (task->error.kind != ERR_STATE_UNKNOWN)
        revival_discard_files(&progress.run, has_landed);
    return has_landed || (progress.is_rehearsed && task_ok(task));
}
