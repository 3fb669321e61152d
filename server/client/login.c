#include "client/login.h"

#include "base/clock.h"
#include "client/failure.h"
#include "http/url.h"

struct RestLogin {
    const char *id; /* may be NULL */
    const char *secret;
    const char *uri;
    const char *scope;

    pthread_mutex_t lock; /* held through a login, so that the other threads take its token */
    Arena tokens;         /* the old ones too, since a client may still hold one */
    RestToken latest;
};

static void release_tokens(void *login)
{
    arena_release(&((RestLogin *)login)->tokens);
}

RestLogin *login_new(Task *task, const char *credential, const char *uri, const char *scope)
{
    RestLogin *login = task_alloc(task, 1, sizeof *login);
    if (!login)
        return NULL;
    const char *colon = strchr(credential, ':');
    *login = (RestLogin){
        .id = colon ? task_copy_text(task, (Span){credential, colon - credential}) : NULL,
        .secret = colon ? colon + 1 : credential,
        .uri = uri,
        .scope = scope,
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    return arena_defer(&task->arena, release_tokens, login) ? login : NULL;
}

static const char *form_of(Task *task, const RestLogin *login)
{
    return task_format(task, "grant_type=client_credentials&scope=%s&client_secret=%s%s%s",
                       url_encode(task, login->scope), url_encode(task, login->secret),
                       login->id ? "&client_id=" : "",
                       login->id ? url_encode(task, login->id) : "");
}

/* A little before the end, so that requests do not meet it. */
static int64_t renewal_time(const json_t *answer)
{
    int64_t seconds = json_get_int(answer, "expires_in");
    return seconds > 0 && seconds < INT32_MAX ? clock_ticks() + seconds * SECOND / 10 * 9
                                              : NO_DEADLINE;
}

static bool is_passing_trouble(int status)
{
    return status == 0 || status == 429 || status >= 500;
}

/* Only the error's code is passed on, since its description may quote the secret. */
static bool fail_to_log_in(Task *task, const RestCatalog *catalog, const json_t *answer, int status)
{
    const char *code = json_get_text(answer, "error");
    code = code ? failure_without_secret(task, span_of(code), catalog->login->secret) : "no token";
    if (is_passing_trouble(status))
        return fail(task, ERR_UNAVAILABLE, "it answered with %d and %.40s. Try again later%s",
                    status, code, status == 429 ? "; a wrong secret can cause this too" : "");
    const char *advice = failure_login_advice(task, catalog, status);
    return fail(task, ERR_UNAUTHORIZED, "it answered with %d and %.40s. %s", status, code, advice);
}

static bool read_token(Task *task, const RestCatalog *catalog, const HttpResponse *response)
{
    const json_t *answer = rest_object(task, response);
    const char *token = json_get_text(answer, "access_token");
    if (!rest_succeeded(response) || !token)
        return fail_to_log_in(task, catalog, answer, response->status);
    token = arena_copy_text(&catalog->login->tokens, span_of(token));
    if (!token)
        return fail_without_memory(task);
    catalog->login->latest = (RestToken){token, renewal_time(answer)};
    return true;
}

static bool log_in(Task *task, RestClient *client)
{
    const RestLogin *login = client->catalog->login;
    const char *header = "Content-Type: application/x-www-form-urlencoded";
    HttpRequest request = {
        .method = "POST",
        .url = login->uri ? login->uri : rest_url(task, client, "/v1/oauth/tokens"),
        .headers = {&header, 1},
        .body = span_of(form_of(task, login)),
        .largest_response = MIB,
        .ca_file = client->catalog->ca_file,
    };
    HttpResponse response;
    if (http_client_send(task, client->http, &request, &response) &&
        read_token(task, client->catalog, &response))
        return true;

    /* A 404 of the endpoint must not pass for the answer to the request itself. */
    client->status = is_passing_trouble(response.status) ? response.status : 401;
    client->turn++;
    Error cause = task_take_error(task);
    return fail(task, cause.kind, "Cannot log in at %s: %s%s", url_without_user(task, request.url),
                cause.message, failure_connection_advice(client, request.url, &response));
}

static bool is_usable(RestToken token)
{
    return token.text && clock_ticks() < token.renew_at;
}

/* Gives the client another token than it has. `is_fresh` says whether that took a login. */
static bool replace_token(Task *task, RestClient *client, bool *is_fresh)
{
    RestLogin *login = client->catalog->login;
    pthread_mutex_lock(&login->lock);
    *is_fresh = login->latest.text == client->token.text || !is_usable(login->latest);
    bool replaced = !*is_fresh || log_in(task, client);
    if (replaced)
        client->token = login->latest;
    pthread_mutex_unlock(&login->lock);
    return replaced;
}

bool login_send(Task *task, RestClient *client, const RestRequest *request, HttpResponse *response)
{
    if (!client->catalog->login)
        return rest_send(task, client, request, response);

    for (bool is_fresh = false;;) {
        if (!is_usable(client->token) && !replace_token(task, client, &is_fresh)) {
            *response = (HttpResponse){.status = client->status, .never_sent = true};
            return false;
        }
        if (!rest_send(task, client, request, response))
            return false;
        if (is_fresh || !rest_refuses_token(response))
            return true;
        client->token.renew_at = 0;
    }
}
