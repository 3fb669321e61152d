#include "auth/oidc_discovery.h"

#include "http/client.h"

#define LARGEST_DOCUMENT (256 * KIB)
#define OCTET "(25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])"

static bool is_loopback(Task *task, const char *url)
{
    static Pattern pattern = {.source = "^https?://(localhost|127(\\." OCTET
                                        "){3}|\\[::1\\])(:[0-9]+)?(/|$)"};

    return text_match(task, &pattern, url, NULL, 0);
}

static bool is_safe(Task *task, const char *url)
{
    return text_starts_with(url, "https://") ||
           (text_starts_with(url, "http://") && is_loopback(task, url));
}

bool oidc_check_issuer(Task *task, const char *issuer)
{
    static Pattern plain = {.source = "^[a-z]+://[^/@?#[:space:]]+(/[^?#[:space:]]*)?$"};

    if (!text_match(task, &plain, issuer, NULL, 0))
        return fail(task, ERR_BAD_REQUEST,
                    "--oidc-issuer must be a URL without a user, a query or a fragment");
    if (!is_safe(task, issuer))
        return fail(task, ERR_BAD_REQUEST,
                    "--oidc-issuer must start with https://, or with http:// on loopback");
    return true;
}

/* A provider elsewhere has no business naming a plain port of this machine. */
static bool check_keys_url(Task *task, const char *issuer, const char *url)
{
    if (text_starts_with(url, "https://") || (is_safe(task, url) && is_loopback(task, issuer)))
        return true;
    return fail(task, ERR_BAD_REQUEST,
                "The provider's jwks_uri must start with https://, but is '%.200s'", url);
}

const char *oidc_keys_url(Task *task, const char *issuer, Span document)
{
    const json_t *json = json_parse_with_reals(task, document, "The discovery document");
    task_catch(task, ERR_BAD_REQUEST);
    const char *own_name = json_whole_text(json_object_get(json, "issuer"));
    const char *url = json_whole_text(json_object_get(json, "jwks_uri"));
    if (!own_name || !url)
        fail(task, ERR_UNAVAILABLE, "The discovery document is not JSON with issuer and jwks_uri");
    else if (!text_equal(own_name, issuer))
        fail(task, ERR_BAD_REQUEST,
             "--oidc-issuer is '%s', but the provider calls itself '%.200s'; they must be the same",
             issuer, own_name);
    else if (check_keys_url(task, issuer, url))
        return url;
    return NULL;
}

/* Whatever went wrong with the answer, the next one may be better. */
static bool fail_at(Task *task, const char *url)
{
    Error cause = task_take_error(task);
    return fail(task, ERR_UNAVAILABLE, "Cannot read %.200s: %.500s", url, cause.message);
}

static bool download(Task *task, const Options *options, const char *url, Span *document)
{
    HttpClient *client = http_client_new();
    if (!client)
        return fail_without_memory(task);

    const char *accept = "Accept: application/json, application/jwk-set+json";
    Buffer body = buffer_new(&task->arena);
    HttpRequest request = {.method = "GET",
                           .url = url,
                           .headers = {&accept, 1},
                           .largest_response = LARGEST_DOCUMENT,
                           .into = &body,
                           .ca_file = options->oidc_ca_file,
                           .direct = is_loopback(task, url)};
    HttpResponse response;
    if (http_client_send(task, client, &request, &response) && response.status != 200)
        fail(task, ERR_UNAVAILABLE, "The status is %d", response.status);
    http_client_free(client);
    *document = buffer_span(&body);
    return task_ok(task) || fail_at(task, url);
}

bool oidc_download_keys(Task *task, const Options *options, Jwks *set)
{
    const char *issuer = options->oidc_issuer;
    const char *discovery_url = task_format(task, "%s%s.well-known/openid-configuration", issuer,
                                            text_ends_with(issuer, "/") ? "" : "/");
    Span document;
    if (!download(task, options, discovery_url, &document))
        return false;
    const char *url = oidc_keys_url(task, issuer, document);
    if (!url || !download(task, options, url, &document))
        return false;
    return jwks_read(task, document, set) || fail_at(task, url);
}
