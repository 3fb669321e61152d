#include "catalog/request.h"

#include "base/clock.h"
#include "catalog/access.h"
#include "catalog/load.h"
#include "metastore/idempotency.h"

bool request_answer(Request *request, const json_t *json)
{
    request->body = json_render_text(request->scope.task, json);
    return task_ok(request->scope.task);
}

bool request_transact(Request *request, DbWork work, void *context)
{
    Db *db = &request->scope.db;
    if (!db_transact_retrying(db, work, context))
        return false;
    request->landed = db->log_rows > 0;
    return true;
}

bool request_renew(Request *request)
{
    Task *task = request->scope.task;
    task->deadline =
        larger(task->deadline, clock_ticks() + request->scope.catalog->options->request_timeout);
    return !request->is_abandoned || !request->is_abandoned(request->channel) ||
           fail(task, ERR_OVERLOADED, "The request was abandoned, since its client left");
}

bool request_briefly(Request *request, bool (*work)(Scope *scope, void *context), void *context)
{
    Scope *scope = &request->scope;
    Task *outer = scope->task;
    if (!task_ok(outer))
        return false;
    Task task;
    task_begin_inner(&task, outer);
    scope->task = scope->db.task = &task;
    work(scope, context);
    scope->task = scope->db.task = outer;
    return task_end_inner(&task);
}

typedef struct {
    const Request *request;
    FirstAnswer own;
    FirstAnswer first;
    bool has_lifted_fence;
} Conclusion;

/* A commit that a roll-forward brought back has no log row and no key. Its resend must still not be
 * refused, or the client would delete the files of a live snapshot. */
static bool find_rolled_forward(Db *db, Repetition repetition, int64_t *table_id)
{
    if (!repetition.table_id)
        return true;
    if (!change_log_find_rolled_forward(db, repetition.table_id, table_id))
        return false;
    return !*table_id || !repetition.is_partial ||
           fail(db->task, ERR_STATE_UNKNOWN,
                "A recovery brought back this transaction, or a part of it; look at its tables");
}

static bool find_landed(Db *db, const Request *request, int64_t *table_id)
{
    return change_log_find_resent(db, request->origin.request_hash, table_id) &&
           (*table_id || find_rolled_forward(db, request->repetition, table_id));
}

static bool find_first_answer(Db *db, void *context)
{
    Conclusion *conclusion = context;
    const Request *request = conclusion->request;
    FirstAnswer *first = &conclusion->first;
    *first = conclusion->own;

    int64_t table_id = 0;
    if (request->may_be_resent && first->refusal != ERR_NONE &&
        !find_landed(db, request, &table_id))
        return false;
    if (table_id)
        *first = (FirstAnswer){.request_hash = first->request_hash, .relation_id = table_id};

    const char *key = request->origin.idempotency_key;
    if (key && !idempotency_store_or_find(db, key, first))
        return false;
    if (key && first->refusal == KEY_IS_FENCED)
        return idempotency_lift_fence(db, key, request->arrived_at, &conclusion->has_lifted_fence);
    return first->refusal != ERR_REPEATED ||
           fail(db->task, ERR_OVERLOADED, "The record of this request has just expired; try again");
}

/* A message may have been cut in the middle of a character. */
static const char *as_utf8(Task *task, const char *text)
{
    Buffer json = buffer_new(&task->arena);
    buffer_append_json_string(&json, text);
    return json_string_value(json_parse(task, buffer_span(&json), "A message"));
}

static FirstAnswer own_answer(Request *request, const Error *error)
{
    const char *hash = request->origin.request_hash;
    if (error->kind != ERR_NONE)
        return (FirstAnswer){hash, 0, as_utf8(request->scope.task, error->message), error->kind};
    return (FirstAnswer){hash, request->relation.pointer.id, request->body, ERR_NONE};
}

/* It may have moved out of the caller's reach, or have been the caller's only to create. */
static bool load_for_replay(Request *request, int64_t id)
{
    Scope *scope = &request->scope;
    RelationRow row;
    if (!relations_find_named(&scope->db, id, &row))
        return false;
    if (row.pointer.version > FIRST_VERSION &&
        !access_holds_on_row(scope, PRIVILEGE_READ, row.name, id))
        return fail(scope->task, ERR_FORBIDDEN, "It has changed since, and you may not read it");
    return load_uncached(scope, &row.pointer, &request->relation);
}

static bool replay(Request *request, const FirstAnswer *first, bool wants_metadata)
{
    Scope *scope = &request->scope;
    if (!text_equal(first->request_hash, request->origin.request_hash))
        return fail(scope->task, ERR_ILLEGAL_ARGUMENT,
                    "The Idempotency-Key %s was used for a different request",
                    request->origin.idempotency_key);
    if (first->refusal != ERR_NONE)
        return fail(scope->task, first->refusal, "%s", first->body);

    request->landed = request->is_replay = true;
    request->body = first->body;
    bool has_it = request->relation.document && request->relation.pointer.id == first->relation_id;
    if (!wants_metadata || first->body || has_it)
        return true;
    return load_for_replay(request, first->relation_id);
}

bool request_conclude(Request *request, bool wants_metadata)
{
    Task *task = request->scope.task;
    bool has_key = request->origin.idempotency_key != NULL;
    bool ok = task_ok(task);
    bool is_final = ok || error_is_refusal(task->error.kind) || task->error.kind == ERR_REPEATED;
    if (request->landed || !is_final || !(has_key || (request->may_be_resent && !ok)))
        return ok;

    Error error = task_take_error(task);
    Conclusion conclusion = {.request = request, .own = own_answer(request, &error)};
    Db *db = &request->scope.db;
    while (!(has_key ? db_transact : db_transact_statement)(db, find_first_answer, &conclusion)) {
        if (!db_should_retry(task))
            return false;
    }
    if (conclusion.first.refusal == KEY_IS_FENCED)
        return fail(task, conclusion.has_lifted_fence ? ERR_LOST_RACE : ERR_OVERLOADED,
                    "Another send of this request was denied; try again");
    return replay(request, &conclusion.first, wants_metadata);
}

/* The first try may still be at work, and must not land after its client was told no. */
static bool fence_first_try(Db *db, const Origin *origin)
{
    bool is_read_only = *pool_accepts_standby(db->pool);
    return !origin->idempotency_key || is_read_only || idempotency_fence(db, origin);
}

static bool find_success(Db *db, void *context)
{
    Request *request = context;
    int64_t table_id = 0;
    bool has_key = false;
    if (!fence_first_try(db, &request->origin))
        return false;
    if ((request->may_be_resent &&
         !change_log_find_resent(db, request->origin.request_hash, &table_id)) ||
        (request->origin.idempotency_key &&
         !idempotency_find_success(db, &request->origin, &has_key)))
        return false;
    request->is_replay = table_id || has_key;
    return true;
}

bool request_conclude_denied(Request *request, bool needs_answer)
{
    Task *task = request->scope.task;
    if (!request->may_be_resent && !request->origin.idempotency_key)
        return false;
    Error denial = task_take_error(task);
    if (!db_transact_retrying(&request->scope.db, find_success, request))
        return false;
    request->landed = request->is_replay;
    return (request->landed && !needs_answer) || task_adopt_error(task, &denial);
}

bool request_prove(Request *request, int64_t server)
{
    Scope *scope = &request->scope;
    Writer writer = request->relation.document ? request->relation.pointer.writer : request->ground;
    /* A change of its own has proved all that came before. */
    if (!task_ok(scope->task) || (request->landed && !request->is_replay))
        return task_ok(scope->task);
    return proofs_await(&scope->catalog->proofs, &scope->db, server, writer);
}
