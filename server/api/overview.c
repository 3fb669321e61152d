/* The routes that look across a warehouse, or at the whole cluster. */
#include "api/handlers.h"
#include "catalog/search.h"
#include "metastore/status.h"

enum {
    MATCHES_IN_A_PAGE = 100,
    MOST_MATCHES_IN_A_PAGE = 1000
};

static bool read_search(Call *call, Search *search)
{
    const char *token = call_read_text(call, "pageToken", NULL);
    search->text = call_read_text(call, "text", NULL);
    if (!search->text)
        return fail(call->task, ERR_BAD_REQUEST,
                    "The query needs text=, a part of a name in UTF-8");
    if (token && !search_continue(call->task, search, token))
        return fail(call->task, ERR_BAD_REQUEST, "pageToken is not one that this catalog gave out");
    return task_ok(call->task);
}

bool handle_search(Call *call)
{
    int64_t size =
        smaller(call_read_number(call, "pageSize", MATCHES_IN_A_PAGE), MOST_MATCHES_IN_A_PAGE);
    Search search = {.count = size + 1};
    if (!read_search(call, &search))
        return false;

    const Rows *rows = search_visible(&call->request.scope, &search);
    Buffer out = buffer_new(&call->task->arena);
    buffer_append_char(&out, '{');
    return rows && call_answer_by_id(call, &out, "matches", rows, size);
}

bool handle_status(Call *call)
{
    json_t *status = status_read(&call->request.scope.db);
    if (!status)
        return false;
    status_judge(status, 0);
    return request_answer(&call->request, status);
}
