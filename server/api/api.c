#include "api/api.h"

#include "api/activity.h"
#include "api/delegation.h"
#include "api/guard.h"
#include "api/monitoring.h"
#include "api/reply.h"
#include "api/routes.h"
#include "catalog/access.h"
#include "catalog/mode.h"
#include "catalog/warehouse.h"

enum {
    LONGEST_CLIENT_NAME = 200
};

static bool is_abandoned(void *exchange)
{
    return exchange_is_abandoned(exchange);
}

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

/* The same for two requests exactly when one is a resend of the other. */
static const char *hash_request(Call *call)
{
    const char *namespace = or_empty(call->name.namespace_path);
    const char *name = or_empty(call->name.name);
    const char *purge = or_empty(exchange_query(call->exchange, "purgeRequested"));
    const char *head =
        task_format(call->task, "%s %s %lld %zu:%s %zu:%s %zu:%s\n", call->route->method,
                    call->route->path, (long long)call->request.scope.warehouse->id,
                    strlen(namespace), namespace, strlen(name), name, strlen(purge), purge);

    const char *principal = call->request.origin.principal;
    const char *caller =
        principal ? task_format(call->task, "%zu:%s ", strlen(principal), principal) : "";

    Span parts[] = {span_of(caller), span_of(head), buffer_span(&call->exchange->body)};
    Digest digest;
    if (digest_of(parts, COUNT_OF(parts), &digest))
        return task_copy_text(call->task, span_of(digest.text));
    fail_without_memory(call->task);
    return NULL;
}

static bool read_origin(Call *call)
{
    Origin *origin = &call->request.origin;
    const char *client = exchange_header(call->exchange, "X-Client-Version");
    if (!client)
        client = exchange_header(call->exchange, "User-Agent");
    if (client)
        origin->client =
            task_copy_text(call->task, (Span){client, strnlen(client, LONGEST_CLIENT_NAME)});
    origin->request_id = call->exchange->id;

    const char *key = exchange_header(call->exchange, "Idempotency-Key");
    Uuid uuid;
    if (key && !uuid_from_text(key, &uuid))
        return fail(call->task, ERR_BAD_REQUEST, "Idempotency-Key must be a UUID, not '%.100s'",
                    key);
    if (key)
        origin->idempotency_key = task_copy_text(call->task, span_of(uuid.text));
    return task_ok(call->task);
}

static bool read_body(Call *call)
{
    Span text = buffer_span(&call->exchange->body);
    if (text.size == 0 && (call->route->flags & MAY_LACK_BODY))
        text = span_of("{}");
    if (text.size == 0)
        return fail(call->task, ERR_BAD_REQUEST,
                    "The request body is empty; it must be a JSON object");
    call->body = node_root(call->task, json_parse(call->task, text, "The request body"), "");
    return json_is_object(call->body.json) ||
           fail(call->task, ERR_BAD_REQUEST, "The request body must be a JSON object");
}

static void begin_request(Call *call, Catalog *catalog)
{
    call->request = (Request){
        .scope = scope_new(call->task, catalog, &catalog->default_warehouse),
        .is_abandoned = is_abandoned,
        .channel = call->exchange,
        .arrived_at = call->exchange->began_at,
    };
}

/* Whether or not the caller may see the warehouse. */
static bool place_request(Call *call)
{
    Scope *scope = &call->request.scope;
    bool mutates = call->route->flags & MUTATES;
    const Warehouse *warehouse = !mutates || read_origin(call)
                                     ? warehouse_find(&scope->db, scope->catalog, call->prefix)
                                     : NULL;
    if (!warehouse)
        return false;
    scope->warehouse = warehouse;
    call->request.origin.request_hash = mutates ? hash_request(call) : NULL;
    return task_ok(call->task);
}

static bool has_lapsed(const Call *call)
{
    return call->task->error.kind == ERR_UNAUTHORIZED && call->caller.name;
}

/* The client would delete the files of a commit that landed while its token was good. */
static void look_for_landed_commit(Call *call)
{
    Error refusal = task_take_error(call->task);
    bool is_placed = place_request(call);
    if (is_placed || error_is_refusal(call->task->error.kind))
        call->task->error = refusal;
    call->request.may_be_resent = true;
    if (is_placed)
        request_conclude_denied(&call->request, true);
}

static bool check_writable(Call *call)
{
    Scope *scope = &call->request.scope;
    scope->db.ignores_guards = call->route->flags & UNGUARDED;
    return (call->route->flags & SETS_MODE) || mode_check_writable(scope);
}

static bool was_denied(Call *call)
{
    return !task_ok(call->task) && error_is_refusal(call->task->error.kind) &&
           *call->caller.denial && !call->request.landed;
}

/* Another daemon may have made a grant a moment ago, so a denial rests on a fresh look. */
static bool conclude_denial(Call *call)
{
    if (guard_reconsider(call))
        return fail(call->task, ERR_LOST_RACE, "The grants have changed");
    call->request.may_be_resent = call->route->flags & COMMITS;
    return error_is_refusal(call->task->error.kind) &&
           request_conclude_denied(&call->request, call->route->reply != REPLY_NOTHING);
}

static bool serve(Call *call, Catalog *catalog)
{
    int64_t server = pool_server(catalog->pool);
    const Route *route = call->route;
    Scope *scope = &call->request.scope;
    Caller *caller = scope->caller;
    begin_request(call, catalog);
    scope->caller = caller;
    call->request.origin.principal = call->caller.name;
    *call->caller.denial = '\0';

    if (!place_request(call))
        return false;
    if (!access_enter(scope, scope->warehouse, call->prefix))
        return conclude_denial(call);
    if ((route->flags & MUTATES) && !check_writable(call))
        return false;

    if (guard_authorise(call) && (!(route->flags & TAKES_JSON) || read_body(call)))
        route->handle(call);
    if (was_denied(call))
        return conclude_denial(call);
    if (route->flags & MUTATES)
        request_conclude(&call->request, route->reply >= REPLY_METADATA);
    return request_prove(&call->request, server);
}

/* What was read from a primary that has failed since may be gone. */
static void serve_from_one_server(Call *call, Catalog *catalog)
{
    while (!serve(call, catalog) && (!call->request.landed || call->request.is_replay) &&
           db_should_retry(call->task))
        continue;
    delegation_offer(call);
}

static void admit(Call *call, Api *api)
{
    int64_t most = api->catalog->options->max_requests;
    if (atomic_fetch_add(&api->at_work, 1) < most || (call->route->flags & URGENT))
        serve_from_one_server(call, api->catalog);
    else
        fail(call->task, ERR_OVERLOADED,
             "Too many requests are at work (--max-requests); try again");
    atomic_fetch_sub(&api->at_work, 1);
}

void api_handle(Exchange *exchange, void *context)
{
    Api *api = context;
    Call call = {.exchange = exchange, .task = &exchange->task};
    begin_request(&call, api->catalog);
    if (routes_match(&call) && guard_identify(&call))
        admit(&call, api);
    else if (has_lapsed(&call) && (call.route->flags & COMMITS))
        look_for_landed_commit(&call);
    guard_hold_back(&call);
    /* A client that stays would meet the stop itself. */
    if (api->catalog->is_draining)
        exchange_add_header(exchange, "Connection", "close");
    reply_send(&call);
    activity_note(&call);
    monitoring_count(&call);
}

void api_screen(Exchange *exchange, void *context)
{
    Call call = {.exchange = exchange, .task = &exchange->task};
    begin_request(&call, ((Api *)context)->catalog);
    /* A token that has lapsed is judged with its body, which may be a resend. */
    if (!guard_identify(&call) && has_lapsed(&call))
        task_take_error(call.task);
    guard_hold_back(&call);
}
