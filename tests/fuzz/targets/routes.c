/* What a request says before its handler reaches the database: its route, its query, its headers,
 * the small JSON bodies, and the requests to S3 that an engine wants signed. */
#include "api/routes.h"
#include "api/pass.h"
#include "fuzz.h"
#include "head.h"
#include "http/local_only.h"
#include "http/url.h"
#include "iceberg/guardrails.h"
#include "iceberg/metrics_report.h"
#include "storage/s3_url.h"
#include "storage/signing.h"

/* Pieces of these reach PostgreSQL, which refuses what is not UTF-8. */
static void require_decoded(Task *task, const char *text)
{
    require(!text || text_is_utf8(text));
    require(!text || text_equal(url_decode(task, url_encode(task, text)), text));
}

static const char *captured(const Call *call, const char *placeholder)
{
    if (text_equal(placeholder, "{prefix}"))
        return call->prefix;
    return text_equal(placeholder, "{namespace}") ? call->name.namespace_path : call->name.name;
}

/* Each segment of the path is either the route's own word, or one name. */
static void require_names_from_path(const Call *call)
{
    Task *task = call->task;
    TextList wanted = text_split(task, call->route->path, '/');
    TextList given = text_split(task, call->exchange->path, '/');
    size_t used = 0;
    for (size_t i = 0; i < wanted.count; i++) {
        const char *word = wanted.items[i];
        if (text_equal(word, "{prefix}") && !call->prefix)
            continue;
        require(used < given.count);
        const char *segment = given.items[used++];
        if (*word == '{') {
            require(text_equal(captured(call, word), url_decode(task, segment)));
            require_decoded(task, captured(call, word));
        } else {
            require(text_equal(word, segment));
        }
    }
    require(used == given.count);
}

static bool read_query(Call *call)
{
    Page page;
    Pass pass;
    if (!call_read_page(call, &page) || !pass_read(call, NULL, &pass))
        return false;
    require_decoded(call->task, page.after);
    require(page.size >= 0 && page.size != 1);
    require(call_read_number(call, "limit", 1) >= 1 || !task_ok(call->task));
    require_decoded(call->task, exchange_query(call->exchange, "parent"));
    return task_ok(call->task);
}

static bool read_call(Call *call)
{
    Exchange *exchange = call->exchange;
    Listener listener = {.uri = "http://127.0.0.1:8181", .host = "127.0.0.1"};
    if (!local_only_check(exchange, &listener) || !routes_match(call))
        return false;

    require(text_equal(call->route->method, exchange->method));
    require_names_from_path(call);
    unsigned ways = delegation_from_text(call->task, exchange_header(exchange, DELEGATION_HEADER));
    require(ways <= (VENDED_CREDENTIALS | REMOTE_SIGNING));
    return read_query(call);
}

static bool read_request(Task *task, Span input)
{
    Exchange exchange;
    head_begin_exchange(task, input, &exchange);
    bool ok = read_call(&(Call){.exchange = &exchange, .task = &exchange.task});
    task_end_inner(&exchange.task);
    return ok;
}

static Node body_of(Task *task, Span input)
{
    Node body = node_root(task, json_parse(task, input, "The request body"), "");
    node_is_object(&body);
    return body;
}

static bool read_report(Task *task, Span input)
{
    Node body = body_of(task, input);
    require(metrics_report_attempts(body.json) >= 1);
    return task_ok(task) && metrics_report_check(&body);
}

static bool read_settings(Task *task, Span input)
{
    Node body = body_of(task, input);
    Node storage = node_member(&body, "storage");
    Node changes = node_member(&body, "guardrails");
    StorageSettings settings;
    Guardrails rules = {0};
    if (!task_ok(task) || !settings_parse(&storage, &settings) ||
        !guardrails_amend(&changes, &rules))
        return false;
    require(settings_for_clients(&settings));
    require(guardrails_allow_format(rules, 0, guardrails_default_format(rules)));
    return true;
}

#define BUCKET "lake"
#define FOLDER "sales/orders/"

static void require_within_folder(const char *key)
{
    require(text_starts_with(key, FOLDER));
    require(!strstr(key, "/../") && !text_ends_with(key, "/..") && !strstr(key, "//"));
}

static void require_within_permit(Task *task, const Storage *storage, const char *uri)
{
    S3Url url;
    require(s3_url_parse(task, &storage->settings, uri, &url));
    require(text_equal(url.bucket, BUCKET) && !strpbrk(uri, " \r\n#"));
    if (*url.key)
        require_within_folder(url.key);
    else if (!s3_url_find(&url, "delete"))
        require_within_folder(s3_url_find(&url, "prefix")->value);
}

/* A method, a URI, headers, an empty line and a body. */
static bool sign(Task *task, Span input, bool may_write)
{
    Options keys = {.s3_access_key_id = "id", .s3_secret_access_key = "secret"};
    Storage storage = {.profile = profiles_open(task, &keys)};
    const char *place = S3_SCHEME BUCKET "/" FOLDER;
    Permit permit = {{&place, 1}, may_write, NULL};

    UnsignedRequest request = {.region = DEFAULT_REGION, .method = fuzz_line(task, &input)};
    request.uri = fuzz_line(task, &input);
    request.headers = fuzz_lines_until_gap(task, &input);
    request.body = input.size > 0 ? task_copy_text(task, input) : NULL;
    SignedRequest result;
    if (!signing_sign(task, NULL, &storage, &permit, &request, &result))
        return false;

    require_within_permit(task, &storage, result.uri);
    require(may_write || text_equal(request.method, "GET") || text_equal(request.method, "HEAD"));
    for (size_t i = 0; i < result.headers.count; i++)
        require(!strpbrk(result.headers.items[i], "\r\n"));
    return true;
}

static bool sign_for_reader(Task *task, Span input)
{
    return sign(task, input, false);
}

static bool sign_for_writer(Task *task, Span input)
{
    return sign(task, input, true);
}

TARGET("routes", {"request", read_request}, {"report", read_report}, {"settings", read_settings},
       {"sign for a reader", sign_for_reader}, {"sign for a writer", sign_for_writer})
