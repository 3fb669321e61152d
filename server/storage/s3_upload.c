#include "storage/s3_upload.h"

#include "base/clock.h"
#include "http/url.h"

#define ABORT_TIMEOUT (2 * SECOND)

enum {
    MOST_PARTS = 10000
};

typedef struct {
    Task *task;
    const Storage *storage;
    Object object;
    const Content *content;
    size_t part_size;
    const char *condition; /* a header, or NULL */
} Upload;

static void ask_for_encryption(const Upload *upload, S3Call *call)
{
    const StorageSettings *settings = &upload->storage->settings;
    if (settings->encryption)
        call->headers[1] =
            task_format(upload->task, "x-amz-server-side-encryption: %s", settings->encryption);
    if (settings->kms_key)
        call->headers[2] = task_format(
            upload->task, "x-amz-server-side-encryption-aws-kms-key-id: %s", settings->kms_key);
}

static bool read_part(Task *task, const Upload *upload, size_t offset, Span *bytes)
{
    const Content *content = upload->content;
    size_t size = smaller((int64_t)upload->part_size, (int64_t)(content->size - offset));
    return content->read(task, offset, size, bytes, content->context);
}

static bool holds_our_part(const Upload *upload, size_t offset)
{
    Task task;
    task_begin_inner(&task, upload->task);
    S3Call call = {.method = "GET", .object = upload->object, .largest_answer = upload->part_size};
    call.headers[0] =
        task_format(&task, "Range: bytes=%zu-%zu", offset, offset + upload->part_size - 1);
    S3Answer answer;
    Span ours;
    bool is_ours = read_part(&task, upload, offset, &ours) &&
                   s3_call(&task, upload->storage, &call, &answer) && !answer.code &&
                   span_equal(answer.body, ours);
    task_catch(&task, ERR_TOO_LARGE);
    return task_end_inner(&task) && is_ours;
}

static bool holds_our_bytes(const Upload *upload)
{
    for (size_t offset = 0; offset < upload->content->size; offset += upload->part_size) {
        if (!holds_our_part(upload, offset))
            return false;
    }
    return true;
}

/* The call that makes the object appear. If an answer was lost, the repeat finds it there. */
static bool publish(const Upload *upload, S3Call *call)
{
    S3Answer answer;
    call->headers[0] = upload->condition;
    if (!s3_call(upload->task, upload->storage, call, &answer))
        return false;
    bool may_be_ours =
        answer.was_repeated && (answer.status == 412 || text_equal(answer.code, "NoSuchUpload"));
    return !answer.code || (may_be_ours && holds_our_bytes(upload)) ||
           s3_fail(upload->task, call, &answer);
}

static bool send_part(const Upload *upload, size_t offset, const char *query, Buffer *list)
{
    Task task;
    task_begin_inner(&task, upload->task);
    size_t number = offset / upload->part_size + 1;
    S3Call call = {.method = "PUT",
                   .object = upload->object,
                   .query = task_format(&task, "partNumber=%zu&%s", number, query),
                   .wants_etag = true};
    S3Answer answer;
    if (read_part(&task, upload, offset, &call.body) &&
        s3_expect(&task, upload->storage, &call, &answer)) {
        buffer_append_text(list, task_format(&task, "<Part><PartNumber>%zu</PartNumber>", number));
        xml_append_element(list, "ETag", answer.etag ? answer.etag : "");
        buffer_append_text(list, "</Part>");
    }
    return task_end_inner(&task);
}

/* The parts of an unfinished upload are charged for until it is aborted. */
static void abort_upload(const Upload *upload, const char *query)
{
    Task task;
    task_begin(&task, NULL, clock_ticks() + ABORT_TIMEOUT);
    S3Answer answer;
    s3_call(&task, upload->storage,
            &(S3Call){.method = "DELETE", .object = upload->object, .query = query}, &answer);
    task_end(&task);
}

static bool upload_in_parts(const Upload *upload)
{
    Task *task = upload->task;
    S3Call begin = {
        .method = "POST", .object = upload->object, .query = "uploads=", .body = span_of("")};
    S3Answer answer;
    ask_for_encryption(upload, &begin);
    if (!s3_expect(task, upload->storage, &begin, &answer))
        return false;
    const char *id = xml_text(answer.document, "UploadId");
    if (!id)
        return fail(task, ERR_UNAVAILABLE, "S3 gave no UploadId for %s", upload->object.key);

    const char *query = task_format(task, "uploadId=%s", url_encode(task, id));
    Buffer list = buffer_new(&task->arena);
    buffer_append_text(&list, "<CompleteMultipartUpload>");
    bool sent = true;
    for (size_t offset = 0; sent && offset < upload->content->size; offset += upload->part_size)
        sent = send_part(upload, offset, query, &list);
    buffer_append_text(&list, "</CompleteMultipartUpload>");
    S3Call complete = {.method = "POST",
                       .object = upload->object,
                       .query = query,
                       .body = buffer_span(&list),
                       .result = "CompleteMultipartUploadResult"};
    if (sent && publish(upload, &complete))
        return true;
    abort_upload(upload, query);
    return false;
}

bool s3_upload(Task *task, const Storage *storage, Object object, const Content *content,
               bool must_be_new)
{
    size_t part_size = larger((int64_t)storage->part_size, (int64_t)content->size / MOST_PARTS + 1);
    Upload upload = {task,    storage,   object,
                     content, part_size, must_be_new ? "If-None-Match: *" : NULL};
    if (content->size > part_size)
        return upload_in_parts(&upload);

    S3Call call = {.method = "PUT", .object = object};
    ask_for_encryption(&upload, &call);
    return read_part(task, &upload, 0, &call.body) && publish(&upload, &call);
}
