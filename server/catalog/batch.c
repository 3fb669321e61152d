#include "catalog/batch.h"

#include <stdlib.h>

#include "base/clock.h"
#include "catalog/target.h"
#include "metastore/idempotency.h"
#include "metastore/locks.h"

enum {
    LOSSES_BEFORE_LOCKING = 3,
    POOL_SHARE_FOR_LOCKING = 4
};

/* Rows are always locked in the order of their ids, and new ones come last. */
typedef struct {
    int64_t id;
    size_t table;
} Turn;

typedef struct {
    Member **members;
    size_t member_count;
    size_t table_count;
    Turn *order; /* as of the last attempt */
} Batch;

typedef struct {
    Batch *batch;
    Scope scope;
    ReadMode mode;
    Target *targets;
    bool used_cache;
    bool changed;
} Attempt;

static int compare_turns(const void *a, const void *b)
{
    int64_t left = ((const Turn *)a)->id;
    int64_t right = ((const Turn *)b)->id;
    return (left > right) - (left < right);
}

static bool open_targets(Attempt *attempt)
{
    Batch *batch = attempt->batch;
    for (Turn *turn = batch->order; turn < batch->order + batch->table_count; turn++) {
        Target *target = &attempt->targets[turn->table];
        if (!target_open(&attempt->scope, &batch->members[0]->parts[turn->table], attempt->mode,
                         target))
            return false;
        attempt->used_cache |= target->remembered;
        turn->id = target->creates ? INT64_MAX : target->base.relation.pointer.id;
    }
    qsort(batch->order, batch->table_count, sizeof(Turn), compare_turns);
    return true;
}

/* Returns whether it withdrew any. */
static bool withdraw_unwanted(const Batch *batch)
{
    bool any = false;
    for (size_t i = 0; i < batch->member_count; i++) {
        Member *member = batch->members[i];
        const Request *request = member->request;
        if (member->withdrawn || (clock_ticks() < request->scope.task->deadline &&
                                  !request->is_abandoned(request->channel)))
            continue;
        member->withdrawn = any = true;
        member->changed = false;
        member->verdict =
            (Error){ERR_OVERLOADED,
                    "The commit was abandoned: --request-timeout passed, or its client left"};
    }
    return any;
}

static void note_repetition(const Attempt *attempt, const Member *member)
{
    Request *request = member->request;
    request->repetition = (Repetition){.is_partial = attempt->batch->table_count > 1};
    for (size_t table = 0; table < attempt->batch->table_count; table++) {
        const Relation *base = &attempt->targets[table].base.relation;
        if (base->document &&
            commit_repeats_snapshot(&member->parts[table].commit, &base->document->metadata))
            request->repetition.table_id = base->pointer.id;
    }
}

/* Fails only if the attempt cannot go on: a refusal is the member's own. */
static bool judge(Attempt *attempt, Member *member)
{
    Task *task = attempt->scope.task;
    member->verdict.kind = ERR_NONE;
    member->changed = false;
    attempt->scope.caller = member->request->scope.caller;
    for (size_t table = 0; table < attempt->batch->table_count; table++) {
        if (target_apply(&attempt->scope, &attempt->targets[table], &member->parts[table],
                         &member->request->origin, &member->changed))
            continue;
        member->changed = false;
        if (!task_ok(task) && error_is_refusal(task->error.kind))
            member->verdict = task_take_error(task);
        note_repetition(attempt, member);
        break;
    }
    attempt->changed |= member->changed;
    return task_ok(task);
}

static bool hold_rows(Attempt *attempt)
{
    const Batch *batch = attempt->batch;
    for (size_t i = 0; i < batch->table_count; i++) {
        const Target *target = &attempt->targets[batch->order[i].table];
        if (!target->creates && !relations_hold(&attempt->scope.db, &target->base.relation.pointer))
            return false;
    }
    return true;
}

static bool lock_locations(Attempt *attempt)
{
    bool any = false;
    bool all_default = true;
    for (size_t table = 0; table < attempt->batch->table_count; table++) {
        const Target *target = &attempt->targets[table];
        if (target->claims.count > 0) {
            any = true;
            all_default &= target_has_default_place(attempt->scope.task, target);
        }
    }
    return !any || (hold_rows(attempt) &&
                    (all_default ? lock_share : lock_take)(&attempt->scope.db, LOCK_LOCATIONS));
}

/* Whether the answer is the table's metadata, so that the swap itself can store the keys. */
static bool answers_with_table(const Batch *batch)
{
    return batch->table_count == 1 && !batch->members[0]->parts->purpose;
}

static bool store_answer(Attempt *attempt)
{
    const Member *member = attempt->batch->members[0];
    const Purpose *purpose = member->parts->purpose;
    const Pointer *before = &attempt->targets[0].base.relation.pointer;
    const Pointer *after = &attempt->targets[0].next.pointer;
    Db *db = &attempt->scope.db;
    if (purpose && purpose->follow_up && !purpose->follow_up(db, before, after))
        return false;
    const char *body =
        purpose ? purpose->describe(db->task, after->location, purpose->context) : NULL;
    return idempotency_store(db, &member->request->origin, 0, body);
}

static bool store_targets(Db *db, void *context)
{
    (void)db;
    Attempt *attempt = context;
    const Batch *batch = attempt->batch;
    bool stores_keys = answers_with_table(batch);
    if (!lock_locations(attempt))
        return false;
    for (size_t i = 0; i < batch->table_count; i++) {
        if (!target_store(&attempt->scope, &attempt->targets[batch->order[i].table], stores_keys))
            return false;
    }
    return stores_keys || !attempt->changed || store_answer(attempt);
}

static bool write_files(Attempt *attempt)
{
    for (size_t table = 0; table < attempt->batch->table_count; table++) {
        Target *target = &attempt->targets[table];
        if (target_is_changed(target) && !target_write_file(&attempt->scope, target))
            return false;
    }
    return true;
}

static bool try_batch(Db *db, void *context)
{
    Attempt *attempt = context;
    const Batch *batch = attempt->batch;
    if (!attempt->targets || !open_targets(attempt))
        return false;
    for (size_t i = 0; i < batch->member_count; i++) {
        if (!batch->members[i]->withdrawn && !judge(attempt, batch->members[i]))
            return false;
    }

    /* The requirements of a transaction must hold together, even if it changes nothing. */
    bool must_hold = batch->table_count > 1 && batch->members[0]->verdict.kind == ERR_NONE;
    if (!attempt->changed && !must_hold)
        return !attempt->used_cache || fail(db->task, ERR_LOST_RACE, "The cache proves nothing");

    if (!write_files(attempt))
        return false;
    if (withdraw_unwanted(batch))
        return fail(db->task, ERR_LOST_RACE, "A member has left");
    bool is_one_statement = answers_with_table(batch) && attempt->targets[0].claims.count == 0;
    return (is_one_statement ? db_transact_statement : db_transact)(db, store_targets, attempt);
}

static void hand_out_results(Attempt *attempt)
{
    const Batch *batch = attempt->batch;
    for (size_t table = 0; table < batch->table_count; table++)
        target_publish(&attempt->scope, &attempt->targets[table]);

    const Target *first = &attempt->targets[0];
    for (size_t i = 0; i < batch->member_count; i++) {
        Member *member = batch->members[i];
        if (member->verdict.kind != ERR_NONE)
            continue;
        member->request->landed = member->changed;
        member->relation = first->next.document ? first->next : first->base.relation;
        document_retain(member->relation.document);
    }
}

static void clean_up_failure(Attempt *attempt)
{
    Task *task = attempt->scope.task;
    task_ok(task);
    if (task->error.kind == ERR_STATE_UNKNOWN)
        return;
    for (size_t table = 0; attempt->targets && table < attempt->batch->table_count; table++)
        target_discard(&attempt->scope, &attempt->targets[table]);
    /* The table may have moved, or be gone with its folder. */
    if (attempt->used_cache && error_is_refusal(task->error.kind))
        task->error.kind = ERR_LOST_RACE;
}

static int64_t latest_deadline(const Batch *batch)
{
    int64_t latest = 0;
    for (size_t i = 0; i < batch->member_count; i++) {
        if (!batch->members[i]->withdrawn)
            latest = larger(latest, batch->members[i]->request->scope.task->deadline);
    }
    return latest;
}

/* On success the members have their outcomes. */
static bool run_attempt(Batch *batch, ReadMode mode, Error *failure)
{
    const Scope *outer = &batch->members[0]->request->scope;
    Task task;
    task_begin(&task, &outer->catalog->request_memory, latest_deadline(batch));
    Attempt attempt = {
        .batch = batch,
        .scope = scope_new(&task, outer->catalog, outer->warehouse),
        .mode = mode,
        .targets = task_alloc(&task, batch->table_count, sizeof(Target)),
    };

    Db *db = &attempt.scope.db;
    bool ok = mode == READ_LOCKED ? db_transact(db, try_batch, &attempt) : try_batch(db, &attempt);
    if (ok) {
        hand_out_results(&attempt);
    } else {
        clean_up_failure(&attempt);
        *failure = task.error;
    }
    task_end(&task);
    return ok;
}

/* Locking ends a losing streak, but holds a connection while it waits on storage. */
static bool run_attempt_after(Batch *batch, int losses, Error *failure)
{
    if (losses < LOSSES_BEFORE_LOCKING)
        return run_attempt(batch, losses == 0 ? READ_REMEMBERED : READ_FRESH, failure);

    Catalog *catalog = batch->members[0]->request->scope.catalog;
    int64_t share = larger(catalog->options->database_connections / POOL_SHARE_FOR_LOCKING, 1);
    bool may_lock = atomic_fetch_add(&catalog->lock_holders, 1) < share;
    if (!may_lock)
        atomic_fetch_sub(&catalog->lock_holders, 1);
    bool ok = run_attempt(batch, may_lock ? READ_LOCKED : READ_FRESH, failure);
    if (may_lock)
        atomic_fetch_sub(&catalog->lock_holders, 1);
    return ok;
}

static bool run_until_decided(Batch *batch, Error *failure)
{
    for (int losses = 0; latest_deadline(batch) > 0; losses++) {
        if (run_attempt_after(batch, losses, failure))
            return true;
        if (failure->kind != ERR_LOST_RACE)
            return false;
        withdraw_unwanted(batch);
    }
    return true;
}

void batch_run(Member **members, size_t member_count, size_t table_count)
{
    Batch batch = {members, member_count, table_count, calloc(table_count, sizeof(Turn))};
    for (size_t table = 0; batch.order && table < table_count; table++)
        batch.order[table].table = table;

    Error failure = {ERR_OVERLOADED, "The server is short of memory; try again"};
    bool decided = batch.order && run_until_decided(&batch, &failure);
    free(batch.order);

    /* One member's fault must not become the answer of the others. */
    bool blames_someone = error_is_refusal(failure.kind) || failure.kind == ERR_REPEATED;
    for (size_t i = 0; !decided && i < member_count; i++) {
        if (members[i]->withdrawn)
            continue;
        if (blames_someone && member_count > 1)
            batch_run(&members[i], 1, table_count);
        else
            members[i]->verdict = failure;
    }
}
