#include "storage/signing.h"

#include "http/url.h"
#include "storage/bulk_delete.h"
#include "storage/s3_url.h"

#define COPY_SOURCE "x-amz-copy-source"
#define PAYLOAD_HASH "x-amz-content-sha256"

/* A request that is being judged, before it is signed. */
typedef struct {
    Task *task;
    const Permit *permit;
    const UnsignedRequest *request;
    S3Url url;
    const char *payload_hash;
    Buffer headers; /* of those to sign, as texts */
} Review;

/* Stores and proxies tidy such keys, each in its own way, and so may leave the table. */
static bool is_vague(Task *task, const char *key)
{
    static Pattern vague = {.source = "(^|[/\\]) *\\.\\.? *([/\\]|$)|//|^/|[\x01-\x1f\x7f]"};

    return text_match(task, &vague, key, NULL, 0);
}

static bool check_location(const Review *review, const char *bucket, const char *key)
{
    Task *task = review->task;
    const char *location = task_format(task, S3_SCHEME "%s/%s", bucket, key);
    if (is_vague(task, key))
        return fail(task, ERR_FORBIDDEN,
                    "%.1100s has a control character, or an empty, '.' or '..' segment", location);
    TextList places = review->permit->places;
    for (size_t i = 0; i < places.count; i++) {
        if (text_starts_with(location, places.items[i]))
            return task_ok(task);
    }
    return fail(task, ERR_FORBIDDEN, "%.1100s is outside the places that are this table's alone",
                location);
}

static bool check_object(Review *review)
{
    return check_location(review, review->url.bucket, review->url.key);
}

/* Without its slash, the table's own folder would also list "pears2" beside "pears". */
static bool check_listing(Review *review)
{
    S3Parameter *prefix = s3_url_find(&review->url, "prefix");
    const char *folder = task_format(review->task, "%s/", prefix->value);
    if (text_list_has(review->permit->places,
                      task_format(review->task, S3_SCHEME "%s/%s", review->url.bucket, folder)))
        prefix->value = folder;
    return check_location(review, review->url.bucket, prefix->value);
}

/* The signature covers the body's hash, so that it holds for no other keys. */
static bool check_bulk_delete(Review *review)
{
    Task *task = review->task;
    const char *body = review->request->body;
    TextList keys;
    if (!body)
        return fail(task, ERR_FORBIDDEN, "A bulk delete is signed only with its body");
    if (!bulk_delete_read_keys(task, body, &keys))
        return false;
    for (size_t i = 0; i < keys.count; i++) {
        if (!check_location(review, review->url.bucket, keys.items[i]))
            return false;
    }

    Digest digest;
    if (!digest_of((Span[]){span_of(body)}, 1, &digest))
        return fail_without_memory(task);
    review->payload_hash = task_copy_text(task, span_of(digest.text));
    return task_ok(task);
}

typedef struct {
    const char *method;
    const char *required; /* parameters, with a space between */
    const char *optional;
    bool (*check)(Review *review);
    bool writes;
} Operation;

#define PAGING "list-type delimiter encoding-type max-keys continuation-token start-after marker"

/* clang-format off */
static const Operation operations[] = {
    {"GET",    "",                    "partNumber",                   check_object,      false},
    {"HEAD",   "",                    "partNumber",                   check_object,      false},
    {"GET",    "prefix",              PAGING " fetch-owner",          check_listing,     false},
    {"PUT",    "",                    "",                             check_object,      true},
    {"DELETE", "",                    "",                             check_object,      true},
    {"POST",   "delete",              "",                             check_bulk_delete, true},
    {"POST",   "uploads",             "",                             check_object,      true},
    {"PUT",    "uploadId partNumber", "",                             check_object,      true},
    {"GET",    "uploadId",            "max-parts part-number-marker", check_object,      true},
    {"POST",   "uploadId",            "",                             check_object,      true},
    {"DELETE", "uploadId",            "",                             check_object,      true},
};
/* clang-format on */

static TextList words_of(Task *task, const char *text)
{
    return *text ? text_split(task, text, ' ') : (TextList){0};
}

/* Some of AWS's libraries add the operation's name as x-id, which no store heeds. */
static bool is_operation(const Review *review, const Operation *operation)
{
    const S3Url *url = &review->url;
    bool is_on_object = operation->check == check_object;
    if (!text_equal(operation->method, review->request->method) || is_on_object != !!*url->key)
        return false;

    TextList required = words_of(review->task, operation->required);
    TextList optional = words_of(review->task, operation->optional);
    size_t found = 0;
    for (size_t i = 0; i < url->parameter_count; i++) {
        const char *name = url->parameters[i].name;
        if (text_list_has(required, name))
            found++;
        else if (!text_list_has(optional, name) && !text_equal(name, "x-id"))
            return false;
    }
    return found == required.count;
}

static const Operation *find_operation(const Review *review)
{
    for (size_t i = 0; i < COUNT_OF(operations); i++) {
        if (is_operation(review, &operations[i]))
            return &operations[i];
    }
    fail(review->task, ERR_FORBIDDEN,
         "Only requests that read, write, delete or list a table's files are signed");
    return NULL;
}

/* It is signed as it came, so it must have only one reading. */
static bool check_copy_source(const Review *review, const char *value)
{
    Task *task = review->task;
    const char *path = strpbrk(value, "?#+ ,") ? NULL : url_decode(task, value + (*value == '/'));
    const char *slash = path ? strchr(path, '/') : NULL;
    if (!slash)
        return fail(task, ERR_FORBIDDEN, COPY_SOURCE " must be an encoded bucket/key, and no more");
    return check_location(review, task_copy_text(task, (Span){path, slash - path}), slash + 1);
}

static bool take_payload_hash(Review *review, const char *value)
{
    static Pattern form = {
        .source = "^([0-9a-f]{64}|UNSIGNED-PAYLOAD|STREAMING-UNSIGNED-PAYLOAD-TRAILER)$"};

    review->payload_hash = value;
    return text_match(review->task, &form, value, NULL, 0) ||
           fail(review->task, ERR_FORBIDDEN,
                "A payload in signed chunks cannot be signed remotely");
}

static void add_header(Review *review, const char *line)
{
    buffer_append_item(&review->headers, &line);
}

static TextList headers_of(const Review *review)
{
    return (TextList){BUFFER_ITEMS(&review->headers, const char *),
                      BUFFER_COUNT(&review->headers, const char *)};
}

static bool has_header(const Review *review, const char *name)
{
    TextList headers = headers_of(review);
    for (size_t i = 0; i < headers.count; i++) {
        if (text_starts_with(headers.items[i], name) && headers.items[i][strlen(name)] == ':')
            return true;
    }
    return false;
}

/* Only x-amz-* headers widen what a request does, so the rest are the engine's own affair. */
static bool take_header(Review *review, const char *line)
{
    static Pattern replaced = {.source = "^x-amz-(date|security-token)$"};
    static Pattern harmless = {
        .source = "^x-amz-(checksum-[a-z0-9]+|sdk-checksum-algorithm|trailer|te|user-agent|"
                  "api-version|decoded-content-length|mp-object-size|storage-class|"
                  "expected-bucket-owner|server-side-encryption[a-z0-9-]*|copy-source(-range)?)$"};

    Task *task = review->task;
    size_t length = strcspn(line, ":");
    const char *name = task_copy_text(task, (Span){line, length});
    const char *value = line + length + strspn(line + length, ": ");
    if (!text_starts_with(name, "x-amz-") || text_match(task, &replaced, name, NULL, 0))
        return task_ok(task);
    if (text_equal(name, PAYLOAD_HASH))
        return take_payload_hash(review, value);
    if (!text_match(task, &harmless, name, NULL, 0))
        return fail(task, ERR_FORBIDDEN, "A request with the header %.100s is not signed", name);
    if (has_header(review, name) || strpbrk(value, "\r\n"))
        return fail(task, ERR_FORBIDDEN, "The header %.100s must have one value, on one line",
                    name);
    add_header(review, line);
    return !text_equal(name, COPY_SOURCE) || check_copy_source(review, value);
}

/* AWS refuses x-amz-* headers that were not signed. MinIO obeys them, and two of them would turn
 * an upload into a copy of any object, or into an archive to unpack anywhere. So we sign headers
 * that an upload ignores, and that make those fail. */
static void pin_upload(Review *review)
{
    if (has_header(review, COPY_SOURCE))
        return;
    add_header(review, COPY_SOURCE "-if-match: never");
    if (!s3_url_find(&review->url, "uploadId"))
        add_header(review, "x-amz-meta-snowball-auto-extract: false");
}

static const Operation *judge(Review *review, const StorageSettings *settings)
{
    Task *task = review->task;
    const UnsignedRequest *request = review->request;
    if (!text_equal(request->region, settings_region(settings)))
        fail(task, ERR_FORBIDDEN, "The warehouse is in the region %s, not '%.100s'",
             settings_region(settings), request->region);
    if (!task_ok(task) || !s3_url_parse(task, settings, request->uri, &review->url))
        return NULL;

    const Operation *operation = find_operation(review);
    if (operation && operation->writes && !review->permit->may_write)
        fail(task, ERR_FORBIDDEN, "Changing this table's files needs the privilege write");
    for (size_t i = 0; i < request->headers.count && task_ok(task); i++)
        take_header(review, request->headers.items[i]);
    return operation && task_ok(task) && operation->check(review) ? operation : NULL;
}

static Object first_place(const Review *review)
{
    const char *path = review->permit->places.items[0] + strlen(S3_SCHEME);
    size_t length = strcspn(path, "/");
    return (Object){task_copy_text(review->task, (Span){path, length}), path + length + 1};
}

/* MinIO deletes whatever the body names, whichever hash was signed. Such a store gets a signature
 * by keys that reach only this table, or none. */
static bool choose_keys(const Review *review, const Operation *operation, Vendor *vendor,
                        const Storage *storage, AwsKeys *keys)
{
    Task *task = review->task;
    bool is_bound = operation->check != check_bulk_delete || settings_name_aws(&storage->settings);
    if (!is_bound && !bulk_delete_probe(task, storage, first_place(review), &is_bound))
        return false;
    if (is_bound)
        return storage_check_profile(task, storage) &&
               profile_get_keys(task, storage->profile, review->request->region, keys);

    TemporaryKeys confined;
    if (!vendor_get_keys(task, vendor, storage, review->permit, &confined))
        task_catch(task, ERR_UNAVAILABLE);
    *keys = confined.keys;
    return keys->access_key_id ||
           fail(task, ERR_FORBIDDEN,
                "This store does not hold a bulk delete to the body that was signed, and STS gave "
                "no keys for the table; delete the files one by one");
}

bool signing_sign(Task *task, Vendor *vendor, const Storage *storage, const Permit *permit,
                  const UnsignedRequest *request, SignedRequest *result)
{
    const StorageSettings *settings = &storage->settings;
    Review review = {task, permit, request, {0}, "UNSIGNED-PAYLOAD", buffer_new(&task->arena)};
    const Operation *operation = judge(&review, settings);
    AwsKeys keys;
    if (!operation || !choose_keys(&review, operation, vendor, storage, &keys))
        return false;
    if (text_equal(request->method, "PUT") && !settings_name_aws(settings))
        pin_upload(&review);

    const S3Url *url = &review.url;
    const char *path = s3_url_path(task, url);
    const char *query = s3_url_query(task, url);
    Signable signable = {
        .method = request->method,
        .path = path,
        .query = query,
        .headers = headers_of(&review),
        .payload_hash = review.payload_hash,
        .region = request->region,
        .service = "s3",
    };
    *result = (SignedRequest){
        task_format(task, "%s://%s%s%s%s", url->scheme, url->host, path, *query ? "?" : "", query),
        sigv4_sign(task, signable, url->host, &keys),
        !operation->writes,
    };
    return task_ok(task);
}
