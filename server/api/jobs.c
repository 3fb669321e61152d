/* The management routes of the jobs that delete files. */
#include "metastore/jobs.h"
#include "api/handlers.h"
#include "metastore/idempotency.h"

enum {
    JOBS_IN_A_PAGE = 100,
    MOST_JOBS_IN_A_PAGE = 10000
};

static const char *state_in_query(Call *call)
{
    static const char *const states[] = {"queued",    "running", "done",
                                         "cancelled", "skipped", "failed"};

    const char *state = exchange_query(call->exchange, "state");
    for (size_t i = 0; i < COUNT_OF(states); i++) {
        if (!state || text_equal(states[i], state))
            return state;
    }
    fail(call->task, ERR_BAD_REQUEST,
         "state must be queued, running, done, cancelled, skipped or failed, not '%.100s'", state);
    return NULL;
}

bool handle_job_list(Call *call)
{
    Scope *scope = &call->request.scope;
    const char *state = state_in_query(call);
    int64_t below_id = call_read_number(call, "pageToken", INT64_MAX);
    size_t size = smaller(call_read_number(call, "pageSize", JOBS_IN_A_PAGE), MOST_JOBS_IN_A_PAGE);
    bool paused;
    if (!jobs_are_paused(&scope->db, &paused))
        return false;
    const Rows *rows = jobs_list(&scope->db, state, below_id, (int64_t)size + 1,
                                 scope->catalog->options->deletion_grace);
    if (!rows)
        return false;

    Buffer out = buffer_new(&call->task->arena);
    buffer_append_char(&out, '{');
    buffer_append_json_bool(&out, "paused", paused);
    return call_answer_by_id(call, &out, "jobs", rows, size);
}

static bool set_paused(Db *db, Request *request, bool paused)
{
    request->body = paused ? "{\"paused\":true}" : "{\"paused\":false}";
    return jobs_set_paused(db, paused,
                           CHANGE_BY(&request->origin, paused ? "pause-jobs" : "resume-jobs")) &&
           idempotency_store(db, &request->origin, 0, request->body);
}

static bool pause_jobs(Db *db, void *request)
{
    return set_paused(db, request, true);
}

static bool resume_jobs(Db *db, void *request)
{
    return set_paused(db, request, false);
}

bool handle_jobs_pause(Call *call)
{
    return request_transact(&call->request, pause_jobs, &call->request);
}

bool handle_jobs_resume(Call *call)
{
    return request_transact(&call->request, resume_jobs, &call->request);
}

static bool cancel_job(Db *db, void *context)
{
    Call *call = context;
    Request *request = &call->request;
    const char *state = NULL;
    int64_t id;
    if (text_to_int(call->name.name, &id) &&
        !jobs_cancel_one(db, id, CHANGE_BY(&request->origin, "cancel"), &state))
        return false;
    if (!state)
        return fail(db->task, ERR_NOT_FOUND, "Job does not exist: %.100s", call->name.name);
    if (text_equal(state, "done") || text_equal(state, "skipped"))
        return fail(db->task, ERR_COMMIT_FAILED, "The job %lld is %s already", (long long)id,
                    state);
    return db->log_rows == 0 || idempotency_store(db, &request->origin, 0, NULL);
}

bool handle_job_cancel(Call *call)
{
    return request_transact(&call->request, cancel_job, call);
}
