#include "api/reply.h"

#include <stdio.h>

static void send_as(Exchange *exchange, int status, const char *type, Span first_part)
{
    exchange->status = status;
    exchange_add_header(exchange, "Content-Type", type);
    exchange_add_part(exchange, first_part);
}

static void send_json(Exchange *exchange, int status, Span first_part)
{
    send_as(exchange, status, "application/json", first_part);
}

/* After a 304 the client also keeps its credentials, so other ones make another tag. */
static const char *entity_tag(Call *call)
{
    const Pointer *pointer = &call->request.relation.pointer;
    Checksum of_location = checksum_of(span_of(pointer->location));
    Checksum of_access =
        call->storage_access ? checksum_of(span_of(call->storage_access)) : (Checksum){""};
    return task_format(call->task, "\"%.16s%.16s%.16s%s\"", of_location.text,
                       pointer->checksum.text, of_access.text, call->only_refs ? "-refs" : "");
}

static bool is_held_by_client(const Call *call, const char *tag)
{
    const char *held = exchange_header(call->exchange, "If-None-Match");
    return held && !(call->route->flags & MUTATES) &&
           (strstr(held, tag) || (text_equal(held, "*") && !call->storage_access));
}

static bool send_metadata(Call *call)
{
    Exchange *exchange = call->exchange;
    const Relation *relation = &call->request.relation;
    const char *tag = entity_tag(call);
    if (task_ok(call->task) && is_held_by_client(call, tag)) {
        exchange->status = 304;
        exchange_add_header(exchange, "ETag", tag);
        return true;
    }

    Buffer head = buffer_new(&call->task->arena);
    buffer_append_char(&head, '{');
    buffer_append_json_text(&head, "metadata-location", relation->pointer.location);
    buffer_append_json_key(&head, "metadata");
    Span metadata = call->only_refs ? document_text_for_refs(call->task, relation->document)
                                    : relation->document->text;
    if (!task_ok(call->task))
        return false;

    /* Java looks the header up in exactly this spelling. */
    exchange_add_header(exchange, "ETag", tag);
    send_json(exchange, 200, buffer_span(&head));
    exchange_add_part(exchange, metadata);
    bool has_config = call->route->reply == REPLY_METADATA_AND_CONFIG;
    const char *end = has_config ? ",\"config\":{}}" : "}";
    exchange_add_part(exchange, span_of(call->storage_access ? call->storage_access : end));
    return true;
}

static bool send_answer(Call *call)
{
    if (call->route->reply == REPLY_NOTHING)
        call->exchange->status = 204;
    else if (call->content_type)
        send_as(call->exchange, 200, call->content_type, span_of(call->request.body));
    else if (call->request.body)
        send_json(call->exchange, 200, span_of(call->request.body));
    else
        return send_metadata(call);
    return true;
}

/* Every kind but ERR_STATE_UNKNOWN tells the client that nothing happened. */
static ErrorKind kind_to_report(const Call *call)
{
    ErrorKind kind = call->task->error.kind;
    if (call->request.landed)
        return ERR_STATE_UNKNOWN;
    if (error_status(kind) == 503 && call->route && (call->route->flags & COMMITS))
        return ERR_OVERLOADED;
    return kind;
}

static void append_error(Buffer *out, ErrorKind kind, const char *message)
{
    buffer_append_text(out, "{\"error\":{");
    buffer_append_json_text(out, "message", message);
    buffer_append_json_text(out, "type", error_type(kind));
    buffer_append_json_int(out, "code", error_status(kind));
    buffer_append_text(out, "}}");
}

static void append_oauth_error(Buffer *out, const Call *call, int status, const char *message)
{
    const char *code = status >= 429 ? "temporarily_unavailable" : "invalid_request";
    if (status == 401)
        code = "invalid_client";
    buffer_append_char(out, '{');
    buffer_append_json_text(out, "error", call->oauth_error ? call->oauth_error : code);
    buffer_append_json_text(out, "error_description", message);
    buffer_append_char(out, '}');
}

static void send_error(Call *call)
{
    ErrorKind kind = kind_to_report(call);
    int status = error_status(kind);
    char message[sizeof call->task->error.message + 64];
    snprintf(message, sizeof message, "%s%s",
             call->request.landed ? "The change was made, but cannot be shown: " : "",
             call->task->error.message);

    Buffer out = buffer_new(&call->exchange->reserve);
    if (call->route && (call->route->flags & IS_OAUTH))
        append_oauth_error(&out, call, status, message);
    else
        append_error(&out, kind, message);
    if (status == 401)
        exchange_add_header(call->exchange, "WWW-Authenticate", "Bearer realm=\"icekeel\"");
    if (status == 429 || status == 503)
        exchange_add_header(call->exchange, "Retry-After", "1");
    send_json(call->exchange, status, buffer_span(&out));
}

void reply_send(Call *call)
{
    if (call->route && (call->route->flags & HAS_SECRET))
        call->cache_control = "no-store";
    if (call->cache_control)
        exchange_add_header(call->exchange, "Cache-Control", call->cache_control);
    if (!call->route || !task_ok(call->task) || !send_answer(call))
        send_error(call);
}
