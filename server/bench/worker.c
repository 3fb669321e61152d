#include "bench/worker.h"

#include <stdlib.h>

#include "base/clock.h"
#include "client/failure.h"
#include "client/login.h"

#define LONGEST_BACK_OFF (100 * MILLISECOND)
#define HURRIED_TIMEOUT (10 * SECOND)

size_t worker_pick(size_t count)
{
    static _Thread_local unsigned short state[3];
    if (!state[0] && !state[1] && !state[2])
        arc4random_buf(state, sizeof state);
    return (size_t)nrand48(state) % count;
}

static int64_t pause_after(int tries)
{
    int64_t longest = smaller(MILLISECOND << smaller(tries, 10), LONGEST_BACK_OFF);
    return (int64_t)worker_pick(longest);
}

static Answer answer_of(const HttpResponse *response)
{
    if (rest_succeeded(response) || response->status == 304)
        return ANSWER_ACCEPTED;
    /* Java deletes its files after a 503 too, so it had better be a refusal. */
    bool refused = response->status / 100 == 4 || response->status == 503 || response->never_sent;
    return refused ? ANSWER_REFUSED : ANSWER_IN_DOUBT;
}

static bool says_try_again(const HttpResponse *response)
{
    return response->status == 429 || response->status == 503;
}

static void send_once(Task *task, Worker *worker, const RestRequest *request,
                      HttpResponse *response)
{
    if (login_send(task, &worker->client, request, response)) {
        worker->tally.responses++;
        worker->tally.response_bytes += (int64_t)response->body.size;
    }
}

/* Such an answer to a resend may come from in front of the catalog, and says nothing of the first.
 */
static bool is_about_the_caller(const HttpResponse *response)
{
    int status = response->status;
    return status == 401 || status == 403 || status == 408 || status == 419;
}

typedef struct {
    bool repeats_in_doubt;
    bool repeats_when_told;
} Resends;

int64_t worker_deadline(const Worker *worker)
{
    int64_t timeout = worker->bench->options->timeout;
    return clock_ticks() +
           (*worker->bench->watcher->interrupted ? smaller(timeout, HURRIED_TIMEOUT) : timeout);
}

static Answer send_until_answered(Task *task, Worker *worker, const RestRequest *request,
                                  Resends resends, HttpResponse *response)
{
    Findings *findings = worker->bench->findings;
    bool may_have_landed = false;
    task->deadline = worker_deadline(worker);
    for (int tries = 0;; tries++) {
        send_once(task, worker, request, response);
        Answer answer = answer_of(response);
        bool is_told = says_try_again(response);
        if (answer != ANSWER_IN_DOUBT && !is_told && !response->never_sent) {
            if (may_have_landed && is_about_the_caller(response))
                return ANSWER_IN_DOUBT;
            findings->settled_by_resend += may_have_landed && request->body.data;
            return answer;
        }

        findings->failed_tries++;
        may_have_landed |= answer == ANSWER_IN_DOUBT;
        task->deadline = smaller(task->deadline, worker_deadline(worker));
        bool may_repeat =
            may_have_landed ? resends.repeats_in_doubt : !is_told || resends.repeats_when_told;
        if (!may_repeat || clock_ticks() + 2 * LONGEST_BACK_OFF >= task->deadline ||
            (!task_ok(task) && !task_catch(task, ERR_UNAVAILABLE)))
            return may_have_landed ? ANSWER_IN_DOUBT : ANSWER_REFUSED;
        worker->tally.retries++;
        clock_sleep(pause_after(tries));
    }
}

static Answer change(Task *task, Worker *worker, RestRequest request, bool repeats_when_told,
                     HttpResponse *response)
{
    Resends resends = {worker->bench->catalog.takes_keys, repeats_when_told};
    if (resends.repeats_in_doubt)
        request.header = rest_new_key_header(task);
    Answer answer = send_until_answered(task, worker, &request, resends, response);
    if (answer != ANSWER_ACCEPTED)
        failure_from_answer(task, &worker->client, &request, response);
    if (answer == ANSWER_REFUSED && says_try_again(response))
        task->error.kind = ERR_OVERLOADED;
    if (response->status == 409) {
        worker->tally.conflicts++;
        task->error.kind = ERR_COMMIT_FAILED;
    }
    return answer;
}

Answer worker_change(Task *task, Worker *worker, RestRequest request, HttpResponse *response)
{
    Answer answer = change(task, worker, request, true, response);
    worker->bench->findings->answers[answer] += request.body.data != NULL;
    return answer;
}

Answer worker_commit(Task *task, Worker *worker, const char *path, Span body,
                     HttpResponse *response)
{
    Answer answer = change(task, worker, (RestRequest){"POST", path, body, NULL}, false, response);
    worker->bench->findings->answers[answer]++;
    return answer;
}

bool worker_should_retry(Task *task, Worker *worker, Retries *retries)
{
    if (retries->count == 0)
        retries->deadline = INT64_MAX;
    retries->deadline = smaller(retries->deadline, worker_deadline(worker));
    bool conflicted = task_catch(task, ERR_COMMIT_FAILED);
    if (!conflicted && (clock_ticks() >= retries->deadline || !task_catch(task, ERR_OVERLOADED)))
        return false;
    clock_sleep(pause_after(retries->count++));
    if (conflicted && clock_ticks() >= worker->bench->stop_at)
        return false;
    worker->tally.retries++;
    return true;
}

bool worker_read(Task *task, Worker *worker, const char *path, const char *header,
                 HttpResponse *response)
{
    RestRequest request = {.method = "GET", .path = path, .header = header};
    return send_until_answered(task, worker, &request, (Resends){true, true}, response) ==
               ANSWER_ACCEPTED ||
           failure_from_answer(task, &worker->client, &request, response);
}
