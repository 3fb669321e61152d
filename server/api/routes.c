#include "api/routes.h"

#include "api/handlers.h"
#include "http/url.h"

#define BASE "/v1/{prefix}"
#define NAMESPACE BASE "/namespaces/{namespace}"
#define TABLE NAMESPACE "/tables/{table}"
#define VIEW NAMESPACE "/views/{view}"
#define FUNCTIONS "/namespaces/{namespace}/functions"
#define FUNCTION FUNCTIONS "/{function}"
#define WAREHOUSES "/management/v1/warehouses"
#define WAREHOUSE WAREHOUSES "/{warehouse}"
#define WITHIN WAREHOUSES "/{prefix}"
#define CARE WITHIN "/namespaces/{namespace}/tables/{table}"
#define MODE "/management/v1/read-only"
#define JOBS "/management/v1/jobs"
#define PRINCIPALS "/management/v1/principals"
#define PRINCIPAL PRINCIPALS "/{principal}"
#define ROLES "/management/v1/roles"
#define ROLE ROLES "/{role}"
#define GRANTS "/management/v1/grants"

enum {
    CHANGES = TAKES_JSON | MUTATES,
    STOPS_JOBS = MUTATES | UNGUARDED,
    ISSUES_SECRET = CHANGES | HAS_SECRET,
    /* A catalog may be read-only because of the very caller that is to be shut out. */
    SHUTS_OUT = MUTATES | UNGUARDED,
    SWITCHES = CHANGES | UNGUARDED | SETS_MODE
};

/* clang-format off */
#define NEEDS(privilege, level) {PRIVILEGE_##privilege, AT_##level}
#define ANY_CALLER {PRIVILEGE_NONE, FOR_ANY_CALLER}
#define ANYONE {PRIVILEGE_NONE, FOR_ANYONE}

static const Route routes[] = {
    {"GET",    TABLE,                       handle_load,        NEEDS(READ, RELATION),      REPLY_METADATA_AND_CONFIG, 0,                 KIND_TABLE},
    {"POST",   TABLE,                       handle_commit,      NEEDS(WRITE, EACH_OBJECT),  REPLY_METADATA,            CHANGES | COMMITS, KIND_TABLE},
    {"HEAD",   TABLE,                       handle_exists,      NEEDS(SEE, RELATION),       REPLY_NOTHING,             0,                 KIND_TABLE},
    {"DELETE", TABLE,                       handle_drop,        NEEDS(MANAGE, RELATION),    REPLY_NOTHING,             MUTATES,           KIND_TABLE},
    {"POST",   TABLE "/metrics",            handle_metrics,     NEEDS(SEE, RELATION),       REPLY_NOTHING,             TAKES_JSON,        KIND_TABLE},
    {"GET",    TABLE "/credentials",        handle_credentials, NEEDS(SEE, RELATION),       REPLY_BODY,                HAS_SECRET,        KIND_TABLE},
    {"POST",   TABLE "/sign",               handle_sign,        NEEDS(SEE, RELATION),       REPLY_BODY,                TAKES_JSON,        KIND_TABLE},
    {"POST",   TABLE "/unregister",         handle_unregister,  NEEDS(MANAGE, RELATION),    REPLY_METADATA,            MUTATES,           KIND_TABLE},
    {"GET",    NAMESPACE "/tables",         handle_list,        NEEDS(SEE, NAMESPACE),      REPLY_BODY,                0,                 KIND_TABLE},
    {"POST",   NAMESPACE "/tables",         handle_create,      NEEDS(CREATE, NAMESPACE),   REPLY_METADATA_AND_CONFIG, CHANGES,           KIND_TABLE},
    {"POST",   NAMESPACE "/register",       handle_register,    NEEDS(CREATE, NAMESPACE),   REPLY_METADATA_AND_CONFIG, CHANGES,           KIND_TABLE},
    {"POST",   BASE "/tables/rename",       handle_rename,      NEEDS(MANAGE, EACH_OBJECT), REPLY_NOTHING,             CHANGES,           KIND_TABLE},
    {"POST",   BASE "/transactions/commit", handle_transaction, NEEDS(WRITE, EACH_OBJECT),  REPLY_NOTHING,             CHANGES | COMMITS, KIND_TABLE},

    {"POST",   TABLE "/plan",           handle_plan,        NEEDS(READ, RELATION), REPLY_BODY,    TAKES_JSON | MAY_LACK_BODY, KIND_TABLE},
    {"GET",    TABLE "/plan/{plan-id}", handle_plan_result, NEEDS(READ, RELATION), REPLY_BODY,    0,                          KIND_TABLE},
    {"DELETE", TABLE "/plan/{plan-id}", handle_plan_cancel, NEEDS(READ, RELATION), REPLY_NOTHING, 0,                          KIND_TABLE},
    {"POST",   TABLE "/tasks",          handle_plan_task,   NEEDS(READ, RELATION), REPLY_BODY,    TAKES_JSON,                 KIND_TABLE},

    {"GET",    VIEW,                       handle_load,     NEEDS(READ, RELATION),      REPLY_METADATA_AND_CONFIG, 0,                 KIND_VIEW},
    {"POST",   VIEW,                       handle_commit,   NEEDS(WRITE, EACH_OBJECT),  REPLY_METADATA_AND_CONFIG, CHANGES | COMMITS, KIND_VIEW},
    {"HEAD",   VIEW,                       handle_exists,   NEEDS(SEE, RELATION),       REPLY_NOTHING,             0,                 KIND_VIEW},
    {"DELETE", VIEW,                       handle_drop,     NEEDS(MANAGE, RELATION),    REPLY_NOTHING,             MUTATES,           KIND_VIEW},
    {"GET",    NAMESPACE "/views",         handle_list,     NEEDS(SEE, NAMESPACE),      REPLY_BODY,                0,                 KIND_VIEW},
    {"POST",   NAMESPACE "/views",         handle_create,   NEEDS(CREATE, NAMESPACE),   REPLY_METADATA_AND_CONFIG, CHANGES,           KIND_VIEW},
    {"POST",   NAMESPACE "/register-view", handle_register, NEEDS(CREATE, NAMESPACE),   REPLY_METADATA_AND_CONFIG, CHANGES,           KIND_VIEW},
    {"POST",   BASE "/views/rename",       handle_rename,   NEEDS(MANAGE, EACH_OBJECT), REPLY_NOTHING,             CHANGES,           KIND_VIEW},

    {"GET",    BASE FUNCTIONS,   handle_function_list,     NEEDS(SEE, NAMESPACE),      REPLY_BODY,    0,       KIND_ANY},
    {"GET",    BASE FUNCTION,    handle_function_load,     NEEDS(READ, EACH_OBJECT),   REPLY_BODY,    0,       KIND_ANY},
    {"POST",   WITHIN FUNCTIONS, handle_function_register, NEEDS(CREATE, NAMESPACE),   REPLY_BODY,    CHANGES, KIND_ANY},
    {"DELETE", WITHIN FUNCTION,  handle_function_drop,     NEEDS(MANAGE, EACH_OBJECT), REPLY_NOTHING, MUTATES, KIND_ANY},

    {"GET",    BASE "/namespaces",      handle_namespace_list,   NEEDS(SEE, EACH_OBJECT),    REPLY_BODY,    0,       KIND_ANY},
    {"POST",   BASE "/namespaces",      handle_namespace_create, NEEDS(CREATE, EACH_OBJECT), REPLY_BODY,    CHANGES, KIND_ANY},
    {"GET",    NAMESPACE,               handle_namespace_load,   NEEDS(SEE, NAMESPACE),      REPLY_BODY,    0,       KIND_ANY},
    {"HEAD",   NAMESPACE,               handle_namespace_load,   NEEDS(SEE, NAMESPACE),      REPLY_NOTHING, 0,       KIND_ANY},
    {"DELETE", NAMESPACE,               handle_namespace_drop,   NEEDS(MANAGE, NAMESPACE),   REPLY_NOTHING, MUTATES, KIND_ANY},
    {"POST",   NAMESPACE "/properties", handle_namespace_change, NEEDS(MANAGE, NAMESPACE),   REPLY_BODY,    CHANGES, KIND_ANY},

    {"GET",    WAREHOUSES,                    handle_warehouse_list,   NEEDS(READ, EACH_OBJECT),   REPLY_BODY,    0,          KIND_ANY},
    {"POST",   WAREHOUSES,                    handle_warehouse_create, NEEDS(MANAGE, CATALOG),     REPLY_BODY,    CHANGES,    KIND_ANY},
    {"GET",    WAREHOUSE,                     handle_warehouse_show,   NEEDS(READ, EACH_OBJECT),   REPLY_BODY,    0,          KIND_ANY},
    {"POST",   WAREHOUSE,                     handle_warehouse_change, NEEDS(MANAGE, CATALOG),     REPLY_BODY,    CHANGES,    KIND_ANY},
    {"DELETE", WAREHOUSE,                     handle_warehouse_drop,   NEEDS(MANAGE, CATALOG),     REPLY_NOTHING, MUTATES,    KIND_ANY},
    {"POST",   WITHIN "/import",              handle_import,           NEEDS(MANAGE, WAREHOUSE),   REPLY_BODY,    CHANGES,    KIND_ANY},
    {"GET",    WITHIN "/history",             handle_history,          NEEDS(READ, EACH_OBJECT),   REPLY_BODY,    0,          KIND_ANY},
    {"POST",   WITHIN "/rollback",            handle_rollback,         NEEDS(WRITE, EACH_OBJECT),  REPLY_BODY,    CHANGES,    KIND_ANY},
    {"POST",   WITHIN "/undrop",              handle_undrop,           NEEDS(MANAGE, EACH_OBJECT), REPLY_BODY,    CHANGES,    KIND_ANY},
    {"POST",   WITHIN "/rewind",              handle_rewind,           NEEDS(MANAGE, EACH_OBJECT), REPLY_BODY,    CHANGES,    KIND_ANY},
    {"POST",   WITHIN "/protection",          handle_protection,       NEEDS(MANAGE, EACH_OBJECT), REPLY_BODY,    CHANGES,    KIND_ANY},
    {"GET",    JOBS,                          handle_job_list,         NEEDS(READ, CATALOG),       REPLY_BODY,    0,          KIND_ANY},
    {"POST",   JOBS "/{job}/cancel",          handle_job_cancel,       NEEDS(MANAGE, CATALOG),     REPLY_NOTHING, STOPS_JOBS, KIND_ANY},
    {"POST",   JOBS "/pause",                 handle_jobs_pause,       NEEDS(MANAGE, CATALOG),     REPLY_BODY,    STOPS_JOBS, KIND_ANY},
    {"POST",   JOBS "/resume",                handle_jobs_resume,      NEEDS(MANAGE, CATALOG),     REPLY_BODY,    MUTATES,    KIND_ANY},

    {"GET",  CARE "/health",            handle_table_health,      NEEDS(READ, RELATION),      REPLY_BODY, 0,       KIND_TABLE},
    {"GET",  CARE "/conflicts",         handle_conflicts,         NEEDS(READ, RELATION),      REPLY_BODY, 0,       KIND_TABLE},
    {"GET",  CARE "/engines",           handle_engines,           NEEDS(READ, RELATION),      REPLY_BODY, 0,       KIND_TABLE},
    {"POST", CARE "/expire",            handle_expire,            NEEDS(WRITE, RELATION),     REPLY_BODY, CHANGES, KIND_TABLE},
    {"GET",  CARE "/orphans",           handle_orphan_list,       NEEDS(READ, RELATION),      REPLY_BODY, 0,       KIND_TABLE},
    {"POST", CARE "/orphans",           handle_orphan_removal,    NEEDS(WRITE, RELATION),     REPLY_BODY, CHANGES, KIND_TABLE},
    {"GET",  WITHIN "/health",          handle_health_ranking,    NEEDS(READ, EACH_OBJECT),   REPLY_BODY, 0,       KIND_ANY},
    {"GET",  WITHIN "/search",          handle_search,            NEEDS(SEE, EACH_OBJECT),    REPLY_BODY, 0,       KIND_ANY},
    {"GET",  WITHIN "/guardrails",      handle_guardrails_show,   NEEDS(SEE, WAREHOUSE),      REPLY_BODY, 0,       KIND_ANY},
    {"POST", WITHIN "/guardrails",      handle_guardrails_change, NEEDS(MANAGE, WAREHOUSE),   REPLY_BODY, CHANGES, KIND_ANY},
    {"GET",  WITHIN "/schedules",       handle_schedule_list,     NEEDS(READ, EACH_OBJECT),   REPLY_BODY, 0,       KIND_ANY},
    {"POST", WITHIN "/schedules",       handle_schedule_set,      NEEDS(MANAGE, EACH_OBJECT), REPLY_BODY, CHANGES, KIND_ANY},
    {"POST", WITHIN "/schedules/unset", handle_schedule_unset,    NEEDS(MANAGE, EACH_OBJECT), REPLY_BODY, CHANGES, KIND_ANY},
    {"GET",  "/management/v1/status",   handle_status,            NEEDS(READ, CATALOG),       REPLY_BODY, 0,       KIND_ANY},

    {"GET",    PRINCIPALS,              handle_principal_list,   NEEDS(MANAGE, CATALOG),     REPLY_BODY,    0,                         KIND_ANY},
    {"POST",   PRINCIPALS,              handle_principal_create, NEEDS(MANAGE, CATALOG),     REPLY_BODY,    ISSUES_SECRET,             KIND_ANY},
    {"GET",    PRINCIPAL,               handle_principal_show,   NEEDS(MANAGE, CATALOG),     REPLY_BODY,    0,                         KIND_ANY},
    {"DELETE", PRINCIPAL,               handle_principal_drop,   NEEDS(MANAGE, CATALOG),     REPLY_NOTHING, SHUTS_OUT,                 KIND_ANY},
    {"POST",   PRINCIPAL "/rotate",     handle_rotation,         NEEDS(MANAGE, CATALOG),     REPLY_BODY,    ISSUES_SECRET | UNGUARDED, KIND_ANY},
    {"GET",    ROLES,                   handle_principal_list,   NEEDS(MANAGE, CATALOG),     REPLY_BODY,    0,                         KIND_ANY},
    {"POST",   ROLES,                   handle_principal_create, NEEDS(MANAGE, CATALOG),     REPLY_BODY,    CHANGES,                   KIND_ANY},
    {"GET",    ROLE,                    handle_principal_show,   NEEDS(MANAGE, CATALOG),     REPLY_BODY,    0,                         KIND_ANY},
    {"DELETE", ROLE,                    handle_principal_drop,   NEEDS(MANAGE, CATALOG),     REPLY_NOTHING, SHUTS_OUT,                 KIND_ANY},
    {"POST",   ROLE "/add",             handle_member_add,       NEEDS(MANAGE, CATALOG),     REPLY_NOTHING, CHANGES,                   KIND_ANY},
    {"POST",   ROLE "/remove",          handle_member_remove,    NEEDS(MANAGE, CATALOG),     REPLY_NOTHING, TAKES_JSON | SHUTS_OUT,    KIND_ANY},
    {"GET",    GRANTS,                  handle_grant_list,       NEEDS(MANAGE, EACH_OBJECT), REPLY_BODY,    0,                         KIND_ANY},
    {"POST",   GRANTS,                  handle_grant,            NEEDS(MANAGE, EACH_OBJECT), REPLY_BODY,    CHANGES,                   KIND_ANY},
    {"POST",   GRANTS "/revoke",        handle_revoke,           NEEDS(MANAGE, EACH_OBJECT), REPLY_BODY,    TAKES_JSON | SHUTS_OUT,    KIND_ANY},
    {"POST",   GRANTS "/explain",       handle_explanation,      NEEDS(MANAGE, EACH_OBJECT), REPLY_BODY,    TAKES_JSON,                KIND_ANY},
    {"GET",    "/management/v1/routes", handle_route_list,       ANY_CALLER,                 REPLY_BODY,    0,                         KIND_ANY},
    {"POST",   "/v1/oauth/tokens",      handle_token,            ANYONE,                     REPLY_BODY,    IS_OAUTH | HAS_SECRET,     KIND_ANY},

    {"GET",  MODE,         handle_mode,        ANY_CALLER,             REPLY_BODY, 0,        KIND_ANY},
    {"POST", MODE,         handle_mode_change, NEEDS(MANAGE, CATALOG), REPLY_BODY, SWITCHES, KIND_ANY},
    {"GET",  "/v1/config", handle_config,      ANY_CALLER,             REPLY_BODY, URGENT,   KIND_ANY},
    {"GET",  "/healthz",   handle_liveness,    ANYONE,                 REPLY_BODY, URGENT,   KIND_ANY},
    {"GET",  "/readyz",    handle_readiness,   ANYONE,                 REPLY_BODY, URGENT,   KIND_ANY},

    {"GET", "/metrics",   handle_exposition,   ANY_CALLER, REPLY_BODY, URGENT, KIND_ANY},
    {"GET", "/ui",        handle_console_file, ANYONE,     REPLY_BODY, 0,      KIND_ANY},
    {"GET", "/ui/{file}", handle_console_file, ANYONE,     REPLY_BODY, 0,      KIND_ANY},
};
/* clang-format on */

/* The segments of a path that stand for something, not yet decoded. */
typedef struct {
    Span prefix;
    Span namespace;
    Span name;
    Span plan_id;
} Captures;

/* Takes a slash and the segment after it off the front. */
static Span next_segment(const char **path)
{
    Span segment = {*path + 1, strcspn(*path + 1, "/")};
    *path = segment.data + segment.size;
    return segment;
}

static bool match_path(const char *pattern, const char *path, bool with_prefix, Captures *captures)
{
    *captures = (Captures){0};
    bool skips_prefix = !with_prefix && text_starts_with(pattern, BASE);
    while (*pattern) {
        Span wanted = next_segment(&pattern);
        bool is_prefix = span_equal(wanted, span_of("{prefix}"));
        if (is_prefix && skips_prefix)
            continue;
        if (*path != '/')
            return false;

        Span segment = next_segment(&path);
        if (is_prefix)
            captures->prefix = segment;
        else if (span_equal(wanted, span_of("{namespace}")))
            captures->namespace = segment;
        else if (span_equal(wanted, span_of("{plan-id}")))
            captures->plan_id = segment;
        else if (wanted.data[0] == '{')
            captures->name = segment;
        else if (!span_equal(wanted, segment))
            return false;
    }
    return *path == '\0';
}

static const Route *find_route(const Exchange *exchange, bool with_prefix, Captures *captures)
{
    for (const Route *route = routes; route < routes + COUNT_OF(routes); route++) {
        if (text_equal(route->method, exchange->method) &&
            match_path(route->path, exchange->path, with_prefix, captures))
            return route;
    }
    return NULL;
}

static const char *methods_for(Exchange *exchange, bool with_prefix)
{
    Buffer methods = buffer_new(&exchange->task.arena);
    Captures captures;
    for (const Route *route = routes; route < routes + COUNT_OF(routes); route++) {
        if (match_path(route->path, exchange->path, with_prefix, &captures)) {
            buffer_append_text(&methods, methods.size > 0 ? ", " : "");
            buffer_append_text(&methods, route->method);
        }
    }
    return buffer_text(&methods);
}

static bool fail_to_match(Exchange *exchange)
{
    const char *methods = methods_for(exchange, false);
    if (!*methods)
        methods = methods_for(exchange, true);
    if (!*methods)
        return fail(&exchange->task, ERR_NOT_FOUND, "There is no route for %.20s %.1000s",
                    exchange->method, exchange->path);
    exchange_add_header(exchange, "Allow", methods);
    return fail(&exchange->task, ERR_METHOD_NOT_ALLOWED, "%.1000s takes %s, not %.20s",
                exchange->path, methods, exchange->method);
}

static const char *decode(Task *task, Span segment)
{
    return segment.data ? url_decode(task, task_copy_text(task, segment)) : NULL;
}

bool routes_match(Call *call)
{
    Captures captures;
    call->route = find_route(call->exchange, false, &captures);
    if (!call->route)
        call->route = find_route(call->exchange, true, &captures);
    if (!call->route)
        return fail_to_match(call->exchange);

    call->prefix = decode(call->task, captures.prefix);
    call->name.namespace_path = decode(call->task, captures.namespace);
    call->name.name = decode(call->task, captures.name);
    call->plan_id = decode(call->task, captures.plan_id);
    return task_ok(call->task);
}

json_t *routes_list(Task *task)
{
    json_t *endpoints = json_array();
    for (const Route *route = routes; route < routes + COUNT_OF(routes); route++) {
        if (text_starts_with(route->path, BASE))
            json_array_append_new(
                endpoints, json_string(task_format(task, "%s %s", route->method, route->path)));
    }
    return endpoints;
}

json_t *routes_describe(void)
{
    static const char *const levels[] = {
        [AT_CATALOG] = "catalog",         [AT_WAREHOUSE] = "warehouse",
        [AT_NAMESPACE] = "namespace",     [AT_RELATION] = "relation",
        [AT_EACH_OBJECT] = "each-object", [FOR_ANY_CALLER] = "any-caller",
        [FOR_ANYONE] = "anyone"};

    json_t *list = json_array();
    for (const Route *route = routes; route < routes + COUNT_OF(routes); route++)
        json_array_append_new(list, json_pack("{s:s, s:s, s:s, s:s}", "method", route->method,
                                              "path", route->path, "privilege",
                                              privilege_name(route->need.privilege), "on",
                                              levels[route->need.level]));
    return list;
}
