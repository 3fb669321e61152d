#include "client/call.h"

#include "base/clock.h"
#include "client/failure.h"
#include "client/login.h"
#include "http/url.h"

#define FIRST_PAUSE (50 * MILLISECOND)

enum {
    MOST_TRIES = 5,
    LONGEST_RETRY_AFTER = 3600
};

static bool is_read(const RestRequest *request)
{
    return text_equal(request->method, "GET");
}

static bool is_in_doubt(const HttpResponse *response)
{
    int status = response->status;
    return !response->never_sent &&
           (status == 0 || (status >= 500 && status != 501 && status != 503));
}

static bool should_repeat(const RestRequest *request, const HttpResponse *response)
{
    if (is_in_doubt(response))
        return is_read(request) || request->header;
    return response->status == 429 || response->status == 503;
}

static int64_t pause_after(RestClient *client, int tries)
{
    const char *asked = client->status ? http_client_header(client->http, "Retry-After") : NULL;
    int64_t seconds;
    if (asked && text_to_int(asked, &seconds) && seconds > 0)
        return smaller(seconds, LONGEST_RETRY_AFTER) * SECOND;
    return FIRST_PAUSE << tries;
}

/* Returns whether some try may have landed without our knowing. */
static bool send_patiently(Task *task, RestClient *client, const RestRequest *request,
                           HttpResponse *response)
{
    bool may_have_landed = false;
    for (int tries = 1;; tries++) {
        login_send(task, client, request, response);
        may_have_landed |= is_in_doubt(response) && !is_read(request);
        int64_t pause = pause_after(client, tries);
        if (!should_repeat(request, response) || tries == MOST_TRIES ||
            clock_ticks() + pause >= task->deadline ||
            !(task_ok(task) || task_catch(task, ERR_UNAVAILABLE)))
            return may_have_landed;
        clock_sleep(pause);
    }
}

/* A verdict on the request is meant for the user, and needs no word of routes. */
static bool is_verdict(int status)
{
    return status == 400 || status == 404 || status == 409 || status == 422;
}

/* A name with two dots that was not found may have been split in the wrong place. */
static const char *advice_on_name(Task *task, int status, const char *message)
{
    static Pattern dotted = {.source = "[^ .]\\.[^ .]+\\.[^ .]"};

    bool is_needed =
        status == 404 && !strpbrk(message, "`/") && text_match(task, &dotted, message, NULL, 0);
    return is_needed ? ". A level that has a dot needs backticks around it" : "";
}

static json_t *read_answer(Task *task, const RestClient *client, const RestRequest *request,
                           const HttpResponse *response)
{
    json_t *answer = response->status == 204 ? json_object() : rest_object(task, response);
    const char *message = json_get_text(json_object_get(answer, "error"), "message");
    if (message && is_verdict(response->status))
        fail(task, ERR_UNAVAILABLE, "%.1000s%s",
             failure_without_secret(task, span_of(message), client->token.text),
             advice_on_name(task, response->status, message));
    else if (!rest_succeeded(response))
        failure_from_answer(task, client, request, response);
    else if (!answer)
        fail(task, ERR_UNAVAILABLE,
             "%s is not an Iceberg REST catalog: %s%.200s gave no JSON object",
             url_without_user(task, client->catalog->uris.items[0]), client->catalog->base,
             request->path);
    return task_ok(task) ? answer : NULL;
}

json_t *rest_call(Task *task, RestClient *client, const char *method, const char *path,
                  const json_t *body)
{
    RestRequest request = {method, path, body ? json_render(task, body) : (Span){0}, NULL};
    if (!is_read(&request) && client->catalog->takes_keys)
        request.header = rest_new_key_header(task);
    if (!task_ok(task))
        return NULL;

    HttpResponse response;
    int64_t deadline = task->deadline;
    task->deadline = clock_ticks() + client->catalog->timeout;
    bool may_have_landed = send_patiently(task, client, &request, &response);
    task->deadline = deadline;
    json_t *answer = read_answer(task, client, &request, &response);
    if (!answer && may_have_landed && !is_verdict(response.status)) {
        Error cause = task_take_error(task);
        fail(task, cause.kind, "%s. The change may have been made all the same", cause.message);
    }
    return answer;
}
