#include "client/rest.h"

#include "client/failure.h"
#include "http/url.h"

#define LARGEST_RESPONSE (2 * GIB)

static void close_client(void *http)
{
    http_client_free(http);
}

bool rest_open(Task *task, const RestCatalog *catalog, RestClient *client)
{
    *client =
        (RestClient){.catalog = catalog, .http = http_client_new(), .token = {catalog->token, 0}};
    if (!client->http)
        return fail_without_memory(task);
    return arena_defer(&task->arena, close_client, client->http);
}

static const char *current_uri(const RestClient *client)
{
    return client->catalog->uris.items[client->turn % client->catalog->uris.count];
}

const char *rest_url(Task *task, const RestClient *client, const char *path)
{
    const char *uri = current_uri(client);
    return task_format(task, "%.*s%s", (int)strlen(uri) - text_ends_with(uri, "/"), uri, path);
}

const char *rest_new_key_header(Task *task)
{
    Uuid key = uuid_ordered();
    return task_format(task, "Idempotency-Key: %s", key.text);
}

bool rest_send(Task *task, RestClient *client, const RestRequest *request, HttpResponse *response)
{
    const char *lines[3];
    size_t count = 0;
    if (request->body.data)
        lines[count++] = "Content-Type: application/json";
    if (client->token.text)
        lines[count++] = task_format(task, "Authorization: Bearer %s", client->token.text);
    if (request->header)
        lines[count++] = request->header;

    HttpRequest http = {
        .method = request->method,
        .url =
            rest_url(task, client, task_format(task, "%s%s", client->catalog->base, request->path)),
        .headers = {lines, count},
        .body = request->body,
        .largest_response = LARGEST_RESPONSE,
        .ca_file = client->catalog->ca_file,
    };
    const char *uri = current_uri(client);
    client->turn++;
    bool answered = http_client_send(task, client->http, &http, response);
    client->status = response->status;
    client->was_answered |= answered;
    if (answered)
        return true;
    Error cause = task_take_error(task);
    return fail(task, cause.kind, "%s: %s%s", url_without_user(task, uri), cause.message,
                failure_connection_advice(client, uri, response));
}

Node rest_body(Task *task, const HttpResponse *response)
{
    return node_root(task, json_parse(task, response->body, "The catalog's answer"), "answer");
}

json_t *rest_object(Task *task, const HttpResponse *response)
{
    if (!task_ok(task))
        return NULL;
    json_t *body = rest_body(task, response).json;
    task_catch(task, ERR_BAD_REQUEST);
    return json_is_object(body) ? body : NULL;
}

const char *rest_namespace(Task *task, const RestCatalog *catalog, TextList levels)
{
    Buffer segment = buffer_new(&task->arena);
    for (size_t i = 0; i < levels.count; i++) {
        buffer_append_text(&segment, i > 0 ? catalog->separator : "");
        buffer_append_text(&segment, url_encode(task, levels.items[i]));
    }
    return buffer_text(&segment);
}
