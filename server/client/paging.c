#include "client/paging.h"

#include "base/map.h"
#include "client/call.h"
#include "http/url.h"

const char *paging_path(Task *task, const char *path, const char *token, int64_t size)
{
    return task_format(task, "%s%cpageToken=%s&pageSize=%lld", path, strchr(path, '?') ? '&' : '?',
                       url_encode(task, token), (long long)size);
}

json_t *paging_read(Task *task, const Paging *paging, PageReader read, void *context)
{
    json_t *items = json_array();
    Map tokens = map_new(&task->arena);
    const char *token = "";
    int64_t missing = paging->most;
    do {
        if (!map_put(&tokens, key_of_name(token), 0))
            fail(task, ERR_UNAVAILABLE, "The pages of %.200s go round in a circle", paging->path);
        const char *path =
            paging_path(task, paging->path, token, smaller(paging->page_size, missing));
        json_t *page = task_ok(task) ? read(task, path, context) : NULL;
        json_t *found = json_object_get(page, paging->member);
        if (found && !json_is_null(found) && json_array_extend(items, found) != 0)
            fail(task, ERR_UNAVAILABLE, "The answer to %.200s has no list of %s", paging->path,
                 paging->member);
        token = json_get_text(page, "next-page-token");
        missing = paging->most - (int64_t)json_array_size(items);
    } while (token && *token && missing > 0 && task_ok(task));
    return task_ok(task) ? items : NULL;
}

static json_t *call(Task *task, const char *path, void *client)
{
    return rest_call(task, client, "GET", path, NULL);
}

json_t *paging_call(Task *task, const Paging *paging, RestClient *client)
{
    return paging_read(task, paging, call, client);
}
