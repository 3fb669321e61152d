#include "storage/sigv4.h"

#include <ctype.h>
#include <openssl/hmac.h>
#include <stdlib.h>
#include <time.h>

#include "base/buffer.h"
#include "base/clock.h"
#include "base/ids.h"
#include "http/url.h"

#define ALGORITHM "AWS4-HMAC-SHA256"

enum {
    HASH_SIZE = 32,
    OWN_HEADERS = 5
};

typedef struct {
    const char *name;
    const char *value;
} Pair;

static int compare_pairs(const void *a, const void *b)
{
    const Pair *left = a;
    const Pair *right = b;
    int order = strcmp(left->name, right->name);
    return order != 0 ? order : strcmp(left->value, right->value);
}

static Pair split_pair(Task *task, const char *text, char separator)
{
    const char *end = strchrnul(text, separator);
    return (Pair){task_copy_text(task, (Span){text, end - text}), *end ? end + 1 : end};
}

static const char *canonical_query(Task *task, const char *query)
{
    TextList pieces = *query ? text_split(task, query, '&') : (TextList){0};
    Pair *pairs = task_alloc(task, pieces.count, sizeof *pairs);
    if (!pairs)
        return "";
    for (size_t i = 0; i < pieces.count; i++)
        pairs[i] = split_pair(task, pieces.items[i], '=');
    qsort(pairs, pieces.count, sizeof *pairs, compare_pairs);
    for (size_t i = 0; i < pieces.count; i++)
        pieces.items[i] = task_format(task, "%s=%s", pairs[i].name, pairs[i].value);
    return text_join(task, pieces, '&');
}

/* Without spaces at the ends, and with single ones between words. */
static void append_words(Buffer *out, const char *text)
{
    for (text += strspn(text, " "); *text;) {
        size_t length = strcspn(text, " ");
        buffer_append(out, (Span){text, length});
        text += length + strspn(text + length, " ");
        buffer_append_text(out, *text ? " " : "");
    }
}

static void canonical_headers(Task *task, TextList headers, Buffer *lines, Buffer *names)
{
    Pair *pairs = task_alloc(task, headers.count, sizeof *pairs);
    if (!pairs)
        return;
    for (size_t i = 0; i < headers.count; i++) {
        pairs[i] = split_pair(task, headers.items[i], ':');
        pairs[i].name = text_convert(task, pairs[i].name, tolower);
    }
    qsort(pairs, headers.count, sizeof *pairs, compare_pairs);
    for (size_t i = 0; i < headers.count; i++) {
        buffer_append_text(names, i > 0 ? ";" : "");
        buffer_append_text(names, pairs[i].name);
        buffer_append_text(lines, pairs[i].name);
        buffer_append_char(lines, ':');
        append_words(lines, pairs[i].value);
        buffer_append_char(lines, '\n');
    }
}

/* Each text is signed with the signature of the one before. */
static const char *sign_in_turn(Task *task, const char *secret, const char *const *texts,
                                size_t count)
{
    unsigned char hashes[2][HASH_SIZE];
    Span key = span_of(task_format(task, "AWS4%s", secret));
    for (size_t i = 0; i < count; i++) {
        if (!HMAC(EVP_sha256(), key.data, (int)key.size, (const unsigned char *)texts[i],
                  strlen(texts[i]), hashes[i % 2], NULL)) {
            fail_without_memory(task);
            return "";
        }
        key = (Span){(const char *)hashes[i % 2], HASH_SIZE};
    }
    return hex_of(task, key);
}

const char *sigv4_authorization(Task *task, const Signable *request, const AwsKeys *keys)
{
    Buffer lines = buffer_new(&task->arena);
    Buffer names = buffer_new(&task->arena);
    canonical_headers(task, request->headers, &lines, &names);
    Span canonical =
        span_of(task_format(task, "%s\n%s\n%s\n%s\n%s\n%s", request->method, request->path,
                            canonical_query(task, request->query), buffer_text(&lines),
                            buffer_text(&names), request->payload_hash));
    Digest digest = {""};
    if (!digest_of(&canonical, 1, &digest))
        fail_without_memory(task);

    const char *day = task_format(task, "%.8s", request->time);
    const char *scope =
        task_format(task, "%s/%s/%s/aws4_request", day, request->region, request->service);
    const char *texts[] = {
        day, request->region, request->service, "aws4_request",
        task_format(task, ALGORITHM "\n%s\n%s\n%s", request->time, scope, digest.text)};
    return task_format(task, ALGORITHM " Credential=%s/%s, SignedHeaders=%s, Signature=%s",
                       keys->access_key_id, scope, buffer_text(&names),
                       sign_in_turn(task, keys->secret_access_key, texts, COUNT_OF(texts)));
}

static const char *time_now(Task *task)
{
    time_t now = clock_wall_ms() / 1000;
    struct tm parts;
    char text[32];
    size_t length = strftime(text, sizeof text, "%Y%m%dT%H%M%SZ", gmtime_r(&now, &parts));
    return task_copy_text(task, (Span){text, length});
}

TextList sigv4_sign(Task *task, Signable request, const char *host, const AwsKeys *keys)
{
    size_t count = request.headers.count;
    const char **lines = task_alloc(task, count + OWN_HEADERS, sizeof *lines);
    if (!lines)
        return (TextList){0};
    for (size_t i = 0; i < count; i++)
        lines[i] = request.headers.items[i];
    request.time = time_now(task);
    lines[count++] = task_format(task, "Host: %s", host);
    lines[count++] = task_format(task, "x-amz-date: %s", request.time);
    lines[count++] = task_format(task, "x-amz-content-sha256: %s", request.payload_hash);
    if (keys->session_token)
        lines[count++] = task_format(task, "x-amz-security-token: %s", keys->session_token);

    request.headers = (TextList){lines, count};
    lines[count++] =
        task_format(task, "Authorization: %s", sigv4_authorization(task, &request, keys));
    return (TextList){lines, count};
}

const char *aws_encode_key(Task *task, const char *key)
{
    TextList segments = text_split(task, key, '/');
    for (size_t i = 0; i < segments.count; i++)
        segments.items[i] = url_encode(task, segments.items[i]);
    return text_join(task, segments, '/');
}

const char *aws_endpoint(Task *task, const char *service, const char *region)
{
    return task_format(task, "https://%s.%s.amazonaws.com%s", service, region,
                       text_starts_with(region, "cn-") ? ".cn" : "");
}
