#include "storage/key_sources.h"

#include "base/clock.h"
#include "base/json.h"
#include "base/text_input.h"
#include "base/xml.h"
#include "http/url.h"

#define CONTAINER_ADDRESS "http://169.254.170.2"
#define INSTANCE_ADDRESS "http://169.254.169.254"
#define FORM_HEADER "Content-Type: application/x-www-form-urlencoded"
#define ROLES_PATH "/latest/meta-data/iam/security-credentials/"

enum {
    LARGEST_ANSWER = 64 * 1024,
    MOST_TRIES = 3
};

static const char *first_line(Task *task, Span text)
{
    const char *copy = text_trim(task, text);
    return text_trim(task, (Span){copy, strcspn(copy, "\r\n")});
}

/* Read each time, since whoever issued the token replaces it. */
static const char *read_token(Task *task, const char *path)
{
    const char *text = text_from_file(task, ERR_UNAVAILABLE, path, LARGEST_ANSWER);
    const char *token = first_line(task, span_of(text ? text : ""));
    if (!*token)
        fail(task, ERR_UNAVAILABLE, "%s is empty", path);
    return token;
}

/* The rest of the URL may be what gets the keys. */
static const char *host_of(Task *task, const char *url)
{
    const char *start = strrchr(url, '@') ? strrchr(url, '@') + 1 : strstr(url, "//") + 2;
    return task_copy_text(task, (Span){start, strcspn(start, "/?#")});
}

static bool expect_200(Task *task, Profile *profile, HttpRequest request, HttpResponse *response)
{
    request.largest_response = LARGEST_ANSWER;
    if (!profile_send(task, profile, request, response, NULL))
        return false;
    if (response->status == 200)
        return true;
    const char *code = xml_text(xml_child(xml_parse(task, response->body), "Error"), "Code");
    return fail(task, ERR_UNAVAILABLE, "%s answered %d %.100s", host_of(task, request.url),
                response->status, code ? code : "");
}

/* For a request that does no harm twice. A connection that was kept may have gone stale. */
static bool expect_200_resending(Task *task, Profile *profile, HttpRequest request,
                                 HttpResponse *response)
{
    for (int tries = 1; !expect_200(task, profile, request, response); tries++) {
        bool broke = response->status == 0 && !response->never_sent;
        if (!broke || tries == MOST_TRIES || clock_ticks() + MILLISECOND >= task->deadline ||
            !task_catch(task, ERR_UNAVAILABLE))
            return false;
    }
    return true;
}

static bool ask(Task *task, Profile *profile, HttpRequest request, Span *answer)
{
    HttpResponse response;
    bool ok = expect_200(task, profile, request, &response);
    *answer = ok ? response.body : span_of("");
    return ok;
}

static bool accept_keys(Task *task, AwsKeys keys, const char *expiration, TemporaryKeys *fetched)
{
    fetched->keys = keys;
    if (!keys.access_key_id || !keys.secret_access_key || !expiration ||
        !clock_from_text(expiration, &fetched->expires_ms))
        return fail(task, ERR_UNAVAILABLE, "the answer has no keys with their expiration");
    return task_ok(task);
}

/* The parser's complaint could quote a secret. */
static bool accept_json(Task *task, Span answer, TemporaryKeys *fetched)
{
    json_t *json = json_parse(task, answer, "The answer");
    task_catch(task, ERR_BAD_REQUEST);
    AwsKeys keys = {
        json_get_text(json, "AccessKeyId"),
        json_get_text(json, "SecretAccessKey"),
        json_get_text(json, "Token"),
    };
    return accept_keys(task, keys, json_get_text(json, "Expiration"), fetched);
}

static bool accept_xml(Task *task, Span answer, const char *result, TemporaryKeys *fetched)
{
    Element *found = xml_child(xml_child(xml_parse(task, answer), result), "Credentials");
    AwsKeys keys = {xml_text(found, "AccessKeyId"), xml_text(found, "SecretAccessKey"),
                    xml_text(found, "SessionToken")};
    return accept_keys(task, keys, xml_text(found, "Expiration"), fetched);
}

bool keys_from_web_identity(Task *task, Profile *profile, const Options *settings,
                            const char *region, TemporaryKeys *fetched)
{
    const char *header = FORM_HEADER;
    const char *form =
        task_format(task,
                    "Action=AssumeRoleWithWebIdentity&Version=2011-06-15&RoleSessionName=icekeel"
                    "&RoleArn=%s&WebIdentityToken=%s",
                    url_encode(task, settings->s3_role_arn),
                    url_encode(task, read_token(task, settings->s3_web_identity_token_file)));
    const char *url =
        settings->s3_sts_endpoint ? settings->s3_sts_endpoint : aws_endpoint(task, "sts", region);
    Span answer;
    if (!ask(task, profile,
             (HttpRequest){
                 .method = "POST", .url = url, .headers = {&header, 1}, .body = span_of(form)},
             &answer))
        return false;
    return accept_xml(task, answer, "AssumeRoleWithWebIdentityResult", fetched);
}

static const char *form_of(Task *task, const RoleRequest *request)
{
    const char *role =
        request->role ? task_format(task, "&RoleArn=%s", url_encode(task, request->role)) : "";
    return task_format(
        task,
        "Action=AssumeRole&Version=2011-06-15%s&RoleSessionName=%s&DurationSeconds=%lld&Policy=%s",
        role, url_encode(task, request->session_name), (long long)request->seconds,
        url_encode(task, request->policy));
}

bool keys_from_role(Task *task, Profile *profile, const RoleRequest *request,
                    TemporaryKeys *fetched, bool *was_refused)
{
    const char *header = FORM_HEADER;
    Span form = span_of(form_of(task, request));
    Digest payload;
    AwsKeys own;
    *was_refused = false;
    if (!profile_get_keys(task, profile, request->region, &own))
        return false;
    if (!digest_of(&form, 1, &payload))
        return fail_without_memory(task);

    const char *scheme_end = strstr(request->url, "://");
    if (!scheme_end)
        return fail(task, ERR_UNAVAILABLE, "s3-sts-endpoint must start with http:// or https://");
    const char *path = strchr(scheme_end + strlen("://"), '/');
    Signable signable = {
        .method = "POST",
        .path = path ? path : "/",
        .query = "",
        .headers = {&header, 1},
        .payload_hash = payload.text,
        .region = request->region,
        .service = "sts",
    };
    HttpRequest call = {.method = "POST",
                        .url = request->url,
                        .headers = sigv4_sign(task, signable, host_of(task, request->url), &own),
                        .body = form};
    HttpResponse response;
    bool ok = expect_200_resending(task, profile, call, &response);
    *was_refused = response.status / 100 == 4;
    return ok && accept_xml(task, response.body, "AssumeRoleResult", fetched);
}

static const char *container_url(Task *task, const Options *settings)
{
    const char *relative = text_from_variable(task, "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI");
    const char *full = text_from_variable(task, "AWS_CONTAINER_CREDENTIALS_FULL_URI");
    if (settings->s3_machine_role_endpoint)
        return settings->s3_machine_role_endpoint;
    if (!full && !relative)
        fail(task, ERR_UNAVAILABLE, "no AWS_CONTAINER_CREDENTIALS_* variable is set");
    return relative ? task_format(task, CONTAINER_ADDRESS "%s", relative) : full;
}

bool keys_from_container(Task *task, Profile *profile, const Options *settings, const char *region,
                         TemporaryKeys *fetched)
{
    (void)region;
    const char *file = text_from_variable(task, "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE");
    const char *token = file ? read_token(task, file)
                             : text_from_variable(task, "AWS_CONTAINER_AUTHORIZATION_TOKEN");
    const char *header = token ? task_format(task, "Authorization: %s", token) : NULL;
    HttpRequest request = {.method = "GET",
                           .url = container_url(task, settings),
                           .headers = {&header, header != NULL},
                           .direct = true};
    Span answer;
    return request.url && ask(task, profile, request, &answer) &&
           accept_json(task, answer, fetched);
}

static const char *instance_address(Task *task, const Options *settings)
{
    const char *given = settings->s3_machine_role_endpoint;
    if (given)
        return task_copy_text(task, (Span){given, strlen(given) - text_ends_with(given, "/")});

    const char *disabled = text_from_variable(task, "AWS_EC2_METADATA_DISABLED");
    bool is_disabled;
    if (disabled && text_to_bool(disabled, &is_disabled) && is_disabled)
        fail(task, ERR_UNAVAILABLE, "AWS_EC2_METADATA_DISABLED is set");
    return INSTANCE_ADDRESS;
}

bool keys_from_instance(Task *task, Profile *profile, const Options *settings, const char *region,
                        TemporaryKeys *fetched)
{
    (void)region;
    const char *address = instance_address(task, settings);
    const char *header = "X-aws-ec2-metadata-token-ttl-seconds: 60";
    HttpRequest request = {
        .method = "PUT", .headers = {&header, 1}, .body = span_of(""), .direct = true};
    request.url = task_format(task, "%s/latest/api/token", address);
    Span answer;
    if (!ask(task, profile, request, &answer))
        return false;

    header = task_format(task, "X-aws-ec2-metadata-token: %s", first_line(task, answer));
    request.method = "GET";
    request.body = (Span){0};
    request.url = task_format(task, "%s" ROLES_PATH, address);
    if (!ask(task, profile, request, &answer))
        return false;

    request.url =
        task_format(task, "%s%s", request.url, url_encode(task, first_line(task, answer)));
    return ask(task, profile, request, &answer) && accept_json(task, answer, fetched);
}
