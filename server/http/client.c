#include "http/client.h"

#include <curl/curl.h>
#include <stdlib.h>

#include "base/buffer.h"
#include "base/clock.h"

enum {
    RECEIVE_BUFFER_SIZE = 256 * 1024,
    CONNECT_TIMEOUT_MS = 5000,
    KEPT_CONNECTIONS = 32
};

struct HttpClient {
    CURL *handle;
    Arena arena;
    Buffer own_body;
    Buffer *body;
    size_t largest_response;
    bool may_repeat;
    int tries;
    char error[CURL_ERROR_SIZE];
};

/* Growing by doubling would take up to twice as much of --request-memory. */
static void reserve_announced_size(HttpClient *client)
{
    curl_off_t size = -1;
    curl_easy_getinfo(client->handle, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &size);
    if (size > 0 && (size_t)size <= client->largest_response)
        buffer_reserve(client->body, size);
}

static size_t receive(char *data, size_t unit, size_t count, void *context)
{
    HttpClient *client = context;
    size_t size = unit * count;
    if (client->body->size + size > client->largest_response)
        return 0;
    if (client->body->size == 0)
        reserve_announced_size(client);
    buffer_append(client->body, (Span){data, size});
    return client->body->arena->state == ARENA_OK ? size : 0;
}

/* curl sends a request again if its connection breaks before any answer. */
static int count_try(void *context, char *remote, char *local, int remote_port, int local_port)
{
    (void)remote;
    (void)local;
    (void)remote_port;
    (void)local_port;
    HttpClient *client = context;
    return client->tries++ == 0 || client->may_repeat ? CURL_PREREQFUNC_OK : CURL_PREREQFUNC_ABORT;
}

static void start_curl(void)
{
    curl_global_init(CURL_GLOBAL_DEFAULT);
}

HttpClient *http_client_new(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_curl);

    HttpClient *client = calloc(1, sizeof *client);
    CURL *handle = client ? curl_easy_init() : NULL;
    if (!handle) {
        free(client);
        return NULL;
    }
    client->handle = handle;
    client->own_body = buffer_new(&client->arena);
    curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(handle, CURLOPT_PATH_AS_IS, 1L);
    curl_easy_setopt(handle, CURLOPT_USERAGENT, "icekeel/" ICEKEEL_VERSION);
    curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT_MS, (long)CONNECT_TIMEOUT_MS);
    curl_easy_setopt(handle, CURLOPT_MAXCONNECTS, (long)KEPT_CONNECTIONS);
    curl_easy_setopt(handle, CURLOPT_BUFFERSIZE, (long)RECEIVE_BUFFER_SIZE);
    curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, client->error);
    curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(handle, CURLOPT_WRITEDATA, client);
    curl_easy_setopt(handle, CURLOPT_PREREQFUNCTION, count_try);
    curl_easy_setopt(handle, CURLOPT_PREREQDATA, client);
    return client;
}

void http_client_free(HttpClient *client)
{
    curl_easy_cleanup(client->handle);
    arena_release(&client->arena);
    free(client);
}

/* In the task's memory. Without "Expect:", curl waits for leave to send a large body. */
static struct curl_slist *header_list(Task *task, TextList headers)
{
    struct curl_slist *list = task_alloc(task, headers.count + 1, sizeof *list);
    for (size_t i = 0; list && i < headers.count; i++) {
        if (strpbrk(headers.items[i], "\r\n"))
            fail(task, ERR_BAD_REQUEST, "The header %.*s must not contain a line break",
                 (int)strcspn(headers.items[i], ":\r\n"), headers.items[i]);
        list[i] = (struct curl_slist){(char *)headers.items[i], &list[i + 1]};
    }
    if (list)
        list[headers.count].data = (char *)"Expect:";
    return list;
}

static void set_request(HttpClient *client, const HttpRequest *request, int64_t deadline)
{
    CURL *handle = client->handle;
    curl_easy_setopt(handle, CURLOPT_URL, request->url);
    curl_easy_setopt(handle, CURLOPT_HTTPGET, 1L);
    if (request->body.data) {
        curl_easy_setopt(handle, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request->body.size);
        curl_easy_setopt(handle, CURLOPT_POSTFIELDS, request->body.data);
    }
    if (text_equal(request->method, "HEAD"))
        curl_easy_setopt(handle, CURLOPT_NOBODY, 1L);
    curl_easy_setopt(handle, CURLOPT_CUSTOMREQUEST, request->method);
    curl_easy_setopt(handle, CURLOPT_MAXFILESIZE_LARGE, (curl_off_t)request->largest_response);
    curl_easy_setopt(handle, CURLOPT_NOPROXY, request->direct ? "*" : NULL);
    curl_easy_setopt(handle, CURLOPT_LOW_SPEED_LIMIT, request->stall_timeout > 0 ? 1L : 0L);
    curl_easy_setopt(handle, CURLOPT_LOW_SPEED_TIME, (long)(request->stall_timeout / SECOND));
    if (request->ca_file) {
        curl_easy_setopt(handle, CURLOPT_CAINFO, request->ca_file);
        /* curl may be built with a folder of the system's certificates, besides their file. */
        curl_easy_setopt(handle, CURLOPT_CAPATH, NULL);
    }
    long milliseconds = smaller((deadline - clock_ticks()) / MILLISECOND, INT32_MAX);
    curl_easy_setopt(handle, CURLOPT_TIMEOUT_MS, (long)larger(milliseconds, 1));
}

static bool fail_with(Task *task, HttpClient *client, const HttpRequest *request, CURLcode code)
{
    if (client->body->arena->state != ARENA_OK) {
        arena_release(&client->arena);
        client->own_body = buffer_new(&client->arena);
        return fail_without_memory(task);
    }
    if (code == CURLE_ABORTED_BY_CALLBACK)
        return fail(task, ERR_UNAVAILABLE, "The connection broke before an answer came");
    if (code == CURLE_SSL_CACERT_BADFILE && request->ca_file)
        return fail(task, ERR_UNAVAILABLE,
                    "Cannot read certificates from %s; it must be a PEM file, in ASCII or UTF-8",
                    request->ca_file);
    if (code == CURLE_WRITE_ERROR || code == CURLE_FILESIZE_EXCEEDED)
        return fail(task, ERR_TOO_LARGE, "The response is over %zu bytes",
                    client->largest_response);
    return fail(task, ERR_UNAVAILABLE, "%s",
                *client->error ? client->error : curl_easy_strerror(code));
}

bool http_client_send(Task *task, HttpClient *client, const HttpRequest *request,
                      HttpResponse *response)
{
    *response = (HttpResponse){.never_sent = true};
    struct curl_slist *headers = header_list(task, request->headers);
    if (!task_ok(task))
        return false;
    if (!text_starts_with(request->url, "http://") && !text_starts_with(request->url, "https://"))
        return fail(task, ERR_BAD_REQUEST, "A URL must start with http:// or https://");

    client->body = request->into ? request->into : &client->own_body;
    client->body->size = 0;
    client->largest_response = request->largest_response;
    client->may_repeat = !request->body.data;
    client->tries = 0;
    set_request(client, request, task->deadline);
    curl_easy_setopt(client->handle, CURLOPT_HTTPHEADER, headers);
    CURLcode code = curl_easy_perform(client->handle);
    curl_easy_setopt(client->handle, CURLOPT_HTTPHEADER, NULL);

    long status = 0;
    curl_easy_getinfo(client->handle, CURLINFO_RESPONSE_CODE, &status);
    *response = (HttpResponse){
        .status = code == CURLE_OK ? (int)status : 0,
        .body = buffer_span(client->body),
        .never_sent = client->tries == 0,
        .untrusted = code == CURLE_PEER_FAILED_VERIFICATION,
        .hung_up = status == 0 && (code == CURLE_GOT_NOTHING || code == CURLE_RECV_ERROR ||
                                   code == CURLE_SEND_ERROR || code == CURLE_UNSUPPORTED_PROTOCOL),
    };
    return code == CURLE_OK || fail_with(task, client, request, code);
}

const char *http_client_header(HttpClient *client, const char *name)
{
    struct curl_header *header;
    return curl_easy_header(client->handle, name, 0, CURLH_HEADER, -1, &header) == CURLHE_OK
               ? header->value
               : NULL;
}
