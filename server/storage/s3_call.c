#include "storage/s3_call.h"

#include <stdlib.h>
#include <strings.h>

#include "base/clock.h"
#include "base/ids.h"
#include "http/url.h"

#define FIRST_PAUSE (25 * MILLISECOND)
#define UNFINISHED_ANSWER "a 200 without a result"

enum {
    MOST_TRIES = 8,
    LARGEST_DOCUMENT = 16 << 20,
    LARGEST_ERROR = 64 * 1024
};

typedef struct {
    const char *scheme;
    const char *host;
    const char *path;
} Address;

static Address address_of(Task *task, const Storage *storage, Object object)
{
    const char *endpoint = storage->settings.endpoint;
    if (!endpoint)
        endpoint = aws_endpoint(task, "s3", settings_region(&storage->settings));
    const char *host = strstr(endpoint, "//") ? strstr(endpoint, "//") + 2 : "";
    int host_length = (int)strcspn(host, "/");
    const char *scheme = strncasecmp(endpoint, "https", 5) == 0 ? "https" : "http";
    const char *key = aws_encode_key(task, object.key);

    /* No certificate covers a bucket with a dot as a host name. */
    if (storage->settings.path_style || strpbrk(object.bucket, "._"))
        return (Address){scheme, task_format(task, "%.*s", host_length, host),
                         task_format(task, "/%s%s%s", object.bucket, *key ? "/" : "", key)};
    return (Address){scheme, task_format(task, "%s.%.*s", object.bucket, host_length, host),
                     task_format(task, "/%s", key)};
}

static TextList sign(Task *task, const S3Call *call, Signable request, const char *host,
                     const AwsKeys *keys)
{
    const char *lines[MOST_S3_HEADERS + 1];
    size_t count = 0;
    for (size_t i = 0; i < MOST_S3_HEADERS; i++) {
        if (call->headers[i])
            lines[count++] = call->headers[i];
    }
    if (call->body.data)
        lines[count++] = "Content-Type: application/octet-stream";
    request.headers = (TextList){lines, count};
    return sigv4_sign(task, request, host, keys);
}

static void read_answer(Task *task, const S3Call *call, const HttpResponse *response,
                        S3Answer *answer)
{
    bool succeeded = response->status / 100 == 2;
    answer->status = response->status;
    answer->body = response->body;
    /* An upload's empty answer takes no memory, a lack of which would hide that it has landed. */
    bool has_document = response->body.size > 0 && !(succeeded && call->largest_answer);
    answer->document = has_document ? xml_parse(task, response->body) : NULL;

    /* The completion of an upload can fail after its 200. */
    bool has_error = answer->document && text_equal(answer->document->name, "Error");
    answer->code = has_error ? xml_text(answer->document, "Code") : NULL;
    if (succeeded && !has_error && call->result &&
        !(answer->document && text_equal(answer->document->name, call->result)))
        answer->code = UNFINISHED_ANSWER;
    if (!answer->code && (has_error || !succeeded))
        answer->code = task_format(task, "status %d", response->status);
}

static bool try_call(Task *task, const Storage *storage, const S3Call *call, const AwsKeys *keys,
                     const char *payload_hash, S3Answer *answer)
{
    Address address = address_of(task, storage, call->object);
    const char *query = call->query ? call->query : "";
    Signable signable = {
        .method = call->method,
        .path = address.path,
        .query = query,
        .payload_hash = payload_hash,
        .region = settings_region(&storage->settings),
        .service = "s3",
    };
    HttpRequest request = {
        .method = call->method,
        .url = task_format(task, "%s://%s%s%s%s", address.scheme, address.host, address.path,
                           *query ? "?" : "", query),
        .headers = sign(task, call, signable, address.host, keys),
        .body = call->body,
        .largest_response = call->largest_answer
                                ? larger((int64_t)call->largest_answer, LARGEST_ERROR)
                                : LARGEST_DOCUMENT,
    };
    HttpResponse response;
    if (!profile_send(task, storage->profile, request, &response,
                      call->wants_etag ? &answer->etag : NULL))
        return false;
    read_answer(task, call, &response, answer);
    return task_ok(task);
}

static bool may_pass(const Storage *storage, const S3Answer *answer)
{
    static const char *const codes[] = {"SlowDown", "RequestTimeout", "InternalError",
                                        "ConditionalRequestConflict", UNFINISHED_ANSWER};

    if (text_equal(answer->code, "ExpiredToken") || text_equal(answer->code, "InvalidAccessKeyId"))
        return profile_doubt_keys(storage->profile);
    for (size_t i = 0; i < COUNT_OF(codes); i++) {
        if (text_equal(answer->code, codes[i]))
            return true;
    }
    return answer->status == 429 || answer->status == 408 ||
           (answer->status >= 500 && answer->status != 501);
}

/* Half of the pause is random, so that daemons do not come back together. */
static bool pause_before(Task *task, int next_try)
{
    int64_t half = FIRST_PAUSE << (next_try - 1) >> 1;
    int64_t pause = half + arc4random_uniform(half);
    if (next_try >= MOST_TRIES || clock_ticks() + 2 * pause >= task->deadline)
        return false;
    clock_sleep(pause);
    return true;
}

static bool fail_to_reach(Task *task, const S3Call *call)
{
    Error cause = task_take_error(task);
    return fail(task, cause.kind, "S3 gave no answer to %s s3://%s/%s: %s", call->method,
                call->object.bucket, call->object.key, cause.message);
}

bool s3_call(Task *task, const Storage *storage, const S3Call *call, S3Answer *answer)
{
    Digest payload;
    if (!storage_check_profile(task, storage))
        return false;
    if (!digest_of(&call->body, call->misstates_hash ? 0 : 1, &payload))
        return fail_without_memory(task);

    for (int tries = 0;; tries++) {
        AwsKeys keys;
        *answer = (S3Answer){.was_repeated = tries > 0};
        if (!profile_get_keys(task, storage->profile, settings_region(&storage->settings), &keys))
            return false;
        bool answered = try_call(task, storage, call, &keys, payload.text, answer);
        if (answered && !may_pass(storage, answer))
            return true;
        if (!answered && task->error.kind != ERR_UNAVAILABLE)
            return false;
        if (!pause_before(task, tries + 1))
            return answered ? s3_fail(task, call, answer) : fail_to_reach(task, call);
        task_catch(task, ERR_UNAVAILABLE);
    }
}

bool s3_fail(Task *task, const S3Call *call, const S3Answer *answer)
{
    const char *message = xml_text(answer->document, "Message");
    const char *region = xml_text(answer->document, "Region");
    bool is_misdirected = answer->status == 301 || (answer->status == 400 && region && *region);
    return fail(task, ERR_UNAVAILABLE, "S3 refused %s s3://%s/%s: %.100s%s%.500s%s", call->method,
                call->object.bucket, call->object.key, answer->code, message ? ": " : "",
                message ? message : "", is_misdirected ? " (check s3-region)" : "");
}

bool s3_expect(Task *task, const Storage *storage, const S3Call *call, S3Answer *answer)
{
    return s3_call(task, storage, call, answer) && (!answer->code || s3_fail(task, call, answer));
}
