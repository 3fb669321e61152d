/* The routes that say what ails tables. */
#include "care/health.h"

#include "api/handlers.h"
#include "care/health_page.h"
#include "care/remedy.h"
#include "catalog/access.h"
#include "catalog/load.h"
#include "catalog/namespace.h"

#define DEFAULT_ENGINE_CATALOG "icekeel"
#define TOKEN_SEPARATOR '-'

enum {
    TABLES_IN_A_PAGE = 100,
    MOST_TABLES_IN_A_PAGE = 1000,
    MOST_PARTITIONS_LISTED = 1000
};

static bool read_query(Call *call, HealthQuery *query)
{
    query->reads_manifests = call_read_flag(call, "manifests", query->reads_manifests);
    query->engine_catalog = call_read_text(call, "engineCatalog", DEFAULT_ENGINE_CATALOG);
    return task_ok(call->task) &&
           remedy_check_catalog(call->task, query->engine_catalog, "engineCatalog");
}

static bool load_table(Call *call, Cached *loaded)
{
    Task *task = call->task;
    if (load_relation(&call->request.scope, call->name, KIND_TABLE, ROW_UNLOCKED, loaded))
        return true;
    if (!health_blames_metadata(&task->error) || load_met_limit(&task->error))
        return false;
    Error cause = task_take_error(task);
    return fail(task, cause.kind, "%s; icekeel check says how to get the table back",
                cause.message);
}

bool handle_table_health(Call *call)
{
    Request *request = &call->request;
    HealthQuery query = {.reads_manifests = true, .most_partitions = MOST_PARTITIONS_LISTED};
    Cached loaded;
    if (!read_query(call, &query) || !load_table(call, &loaded))
        return false;
    request->ground = loaded.relation.pointer.writer;
    json_t *report = health_report(request, call->name, &loaded.relation, &query);
    return report && request_answer(request, report);
}

/* It holds the rest of the path after the root, so it cannot lead out of that. */
static const char *token_of(Task *task, const HealthPage *page)
{
    if (!page->after.namespace_path)
        return NULL;
    return task_format(task, "%s%c%s",
                       hex_of(task, span_of(page->after.namespace_path + strlen(page->root))),
                       TOKEN_SEPARATOR, hex_of(task, span_of(page->after.name)));
}

static bool read_token(Call *call, HealthPage *page)
{
    Task *task = call->task;
    page->after = (Identifier){page->root, ""};
    const char *token = call_read_text(call, "pageToken", NULL);
    if (!token)
        return true;
    TextList parts = text_split(task, token, TOKEN_SEPARATOR);
    const char *rest = parts.count == 2 ? hex_decode_text(task, parts.items[0]) : NULL;
    const char *name = rest ? hex_decode_text(task, parts.items[1]) : NULL;
    if (!name || !text_is_utf8(rest) || !text_is_utf8(name) ||
        (*rest && (*rest == LEVEL_SEPARATOR) != (*page->root != '\0')))
        return fail(task, ERR_BAD_REQUEST, "pageToken is not one that this listing gave out");
    page->after = (Identifier){task_format(task, "%s%s", page->root, rest), name};
    return true;
}

static bool check_root(Scope *scope, const char *root)
{
    NamespaceRow row;
    if (scope->caller && !access_catch_up(scope))
        return false;
    return !*root || (access_require(scope, PRIVILEGE_SEE, (Identifier){root, NULL}, KIND_ANY) &&
                      namespace_find(scope, root, ROW_UNLOCKED, &row));
}

bool handle_health_ranking(Call *call)
{
    HealthQuery query = {.reads_manifests = false};
    HealthPage page = {
        .root = call_read_text(call, "namespace", ""),
        .size =
            smaller(call_read_number(call, "pageSize", TABLES_IN_A_PAGE), MOST_TABLES_IN_A_PAGE),
    };
    if (!task_ok(call->task) || !read_query(call, &query) || !read_token(call, &page) ||
        !check_root(&call->request.scope, page.root))
        return false;

    Buffer out = buffer_new(&call->task->arena);
    buffer_append_text(&out, "{\"tables\":[");
    return health_page_read(&call->request, &page, &query, &out) &&
           call_end_page(call, &out, token_of(call->task, &page));
}
