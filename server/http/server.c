#include "http/server.h"

#include <ctype.h>
#include <microhttpd.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/ids.h"
#include "base/log.h"
#include "http/local_only.h"
#include "http/tls.h"

#define LINGER_TIME (5 * SECOND)
#define LAST_ANSWERS_TIME (5 * SECOND)

enum {
    LONGEST_REQUEST_ID = 128,
    LARGEST_UNSCREENED_BODY = 64 * 1024,
    LARGEST_JOINED_BODY = 64 * 1024,
    THREAD_STACK_SIZE = 2 << 20,
    SPARE_DESCRIPTORS = 64
};

struct HttpServer {
    HttpService service;
    struct MHD_Daemon *daemon;
    Listener listener;
    _Atomic bool stopping;
    _Atomic int handling;  /* requests in the handler */
    _Atomic int answering; /* those, and the ones whose response is on its way */
};

/* A request, from its head until its answer has left. */
typedef struct {
    Exchange exchange;
    Uuid own_id;
    bool answered;
    bool body_unread;
} Incoming;

static bool is_plain_token(const char *text)
{
    size_t length = 0;
    while (isgraph((unsigned char)text[length]))
        length++;
    return length > 0 && length <= LONGEST_REQUEST_ID && text[length] == '\0';
}

static Incoming *begin_incoming(HttpServer *server, struct MHD_Connection *connection,
                                const char *method, const char *path)
{
    Incoming *incoming = calloc(1, sizeof *incoming);
    if (!incoming)
        return NULL;
    Exchange *exchange = &incoming->exchange;
    exchange->began_at = clock_ticks();
    task_begin(&exchange->task, server->service.memory, NO_DEADLINE);
    exchange->connection = connection;
    exchange->method = method;
    exchange->path = path;
    exchange->body = buffer_new(&exchange->task.arena);

    exchange->id = exchange_header(exchange, "X-Request-Id");
    if (!exchange->id || !is_plain_token(exchange->id)) {
        incoming->own_id = uuid_ordered();
        exchange->id = incoming->own_id.text;
    }
    return incoming;
}

static bool check_body_size(const HttpServer *server, Exchange *exchange, uint64_t size)
{
    long long limit = server->service.options->max_body_size;
    return size <= (uint64_t)limit ||
           fail(&exchange->task, ERR_TOO_LARGE,
                "The request body is over %lld bytes (--max-body-size)", limit);
}

static bool screen(const HttpServer *server, Exchange *exchange, size_t size)
{
    Task *task = &exchange->task;
    if (exchange->body.size > LARGEST_UNSCREENED_BODY || size <= LARGEST_UNSCREENED_BODY)
        return true;
    task->deadline = clock_ticks() + server->service.options->request_timeout;
    server->service.screen(exchange, server->service.context);
    task->deadline = NO_DEADLINE;
    return task_ok(task);
}

/* No response can be sent in the middle of a body, so the rest of a refused one is thrown away, for
 * a while. Memory is taken only for what has really arrived. */
static enum MHD_Result receive(const HttpServer *server, Exchange *exchange, Span piece)
{
    Task *task = &exchange->task;
    size_t size = exchange->body.size + piece.size;
    if (task_ok(task) && check_body_size(server, exchange, size) &&
        screen(server, exchange, size)) {
        buffer_append(&exchange->body, piece);
        return MHD_YES;
    }
    task->deadline = smaller(task->deadline, clock_ticks() + LINGER_TIME);
    return clock_ticks() < task->deadline ? MHD_YES : MHD_NO;
}

static void log_exchange(const Exchange *exchange)
{
    const Error *error = &exchange->task.error;
    LogLine line;
    log_begin(&line,
              exchange->status >= 500 || error_status(error->kind) >= 500 ? LOG_ERROR : LOG_INFO,
              "request");
    log_text(&line, "request_id", exchange->id);
    log_text(&line, "principal", exchange->principal);
    log_text(&line, "method", exchange->method);
    log_text(&line, "path", exchange->path);
    log_number(&line, "status", exchange->status);
    log_number(&line, "duration_us", clock_ticks() - exchange->began_at);
    log_text(&line, "error", exchange->status >= 400 ? error->message : NULL);
    log_end(&line);
}

/* Only a body in one piece leaves in the same packet as the head, which is worth a small copy. */
static struct MHD_Response *response_of(Exchange *exchange)
{
    struct MHD_IoVec parts[MOST_BODY_PARTS];
    size_t size = 0;
    for (size_t i = 0; i < exchange->part_count; i++) {
        parts[i] = (struct MHD_IoVec){exchange->parts[i].data, exchange->parts[i].size};
        size += exchange->parts[i].size;
    }

    Buffer whole = buffer_new(&exchange->reserve);
    if (exchange->part_count < 2 || size > LARGEST_JOINED_BODY || !buffer_reserve(&whole, size))
        return MHD_create_response_from_iovec(parts, (unsigned)exchange->part_count, NULL, NULL);
    for (size_t i = 0; i < exchange->part_count; i++)
        buffer_append(&whole, exchange->parts[i]);
    return MHD_create_response_from_buffer(size, whole.data, MHD_RESPMEM_PERSISTENT);
}

static enum MHD_Result send_response(const HttpServer *server, Exchange *exchange)
{
    struct MHD_Response *response = response_of(exchange);
    if (!response)
        return MHD_NO;

    MHD_add_response_header(response, "X-Request-Id", exchange->id);
    for (size_t i = 0; i < exchange->header_count; i++)
        MHD_add_response_header(response, exchange->headers[i].name, exchange->headers[i].value);
    if (server->stopping)
        MHD_add_response_header(response, "Connection", "close");
    enum MHD_Result queued = MHD_queue_response(exchange->connection, exchange->status, response);
    MHD_destroy_response(response);
    return queued;
}

static enum MHD_Result answer(HttpServer *server, Incoming *incoming)
{
    Exchange *exchange = &incoming->exchange;
    incoming->answered = true;
    server->answering++;
    server->handling++;

    /* Read after counting ourselves, so that a stop either waits for us or is seen here. */
    if (server->stopping)
        fail(&exchange->task, ERR_UNAVAILABLE, "The server is shutting down");
    exchange->task.deadline = clock_ticks() + server->service.options->request_timeout;
    server->service.handle(exchange, server->service.context);
    server->handling--;

    log_exchange(exchange);
    return send_response(server, exchange);
}

static enum MHD_Result on_request(void *context, struct MHD_Connection *connection,
                                  const char *path, const char *method, const char *version,
                                  const char *data, size_t *size, void **state)
{
    (void)version;
    HttpServer *server = context;
    Incoming *incoming = *state;
    if (incoming && *size == 0)
        return answer(server, incoming);
    if (incoming) {
        Span piece = {data, *size};
        *size = 0;
        return receive(server, &incoming->exchange, piece);
    }

    *state = incoming = begin_incoming(server, connection, method, path);
    if (!incoming)
        return MHD_NO;
    if (server->listener.loopback_only)
        local_only_check(&incoming->exchange, &server->listener);
    const char *length = exchange_header(&incoming->exchange, "Content-Length");
    incoming->body_unread =
        length && !check_body_size(server, &incoming->exchange, strtoull(length, NULL, 10));
    return incoming->body_unread ? answer(server, incoming) : MHD_YES;
}

/* Closing a socket with unread data resets it, and a client that is still sending would never see
 * our answer. */
static void linger(struct MHD_Connection *connection)
{
    int socket = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    int64_t deadline = clock_ticks() + LINGER_TIME;
    char ignored[16384];
    shutdown(socket, SHUT_WR);
    while (clock_ticks() < deadline && clock_poll(socket, POLLIN, deadline) &&
           recv(socket, ignored, sizeof ignored, 0) > 0)
        continue;
}

static void on_completion(void *context, struct MHD_Connection *connection, void **state,
                          enum MHD_RequestTerminationCode how)
{
    HttpServer *server = context;
    Incoming *incoming = *state;
    if (!incoming)
        return;
    task_end(&incoming->exchange.task);
    arena_release(&incoming->exchange.reserve);
    if (incoming->answered)
        server->answering--;
    if (incoming->body_unread && how == MHD_REQUEST_TERMINATED_COMPLETED_OK)
        linger(connection);
    free(incoming);
    *state = NULL;
}

/* A path must be split before it is decoded, or %2F would end a segment. */
static size_t leave_encoded(void *context, struct MHD_Connection *connection, char *text)
{
    (void)context;
    (void)connection;
    return strlen(text);
}

/* Leaves descriptors for the files and database connections of the requests at work. */
static unsigned connection_limit(const Options *options)
{
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);

    int64_t descriptors = limit.rlim_max < INT32_MAX ? (int64_t)limit.rlim_max : INT32_MAX;
    int64_t reserved = options->max_requests + options->database_connections + SPARE_DESCRIPTORS;
    return (unsigned)smaller(options->max_connections,
                             larger(descriptors - reserved, descriptors / 3));
}

HttpServer *http_server_start(Task *task, const Listener *listener, const HttpService *service)
{
    HttpServer *server = task_alloc(task, 1, sizeof *server);
    if (!server)
        return NULL;
    server->service = *service;
    server->listener = *listener;

    unsigned flags = MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC |
                     (listener->has_tls ? MHD_USE_TLS : 0);
    unsigned idle_seconds = (unsigned)larger(service->options->idle_timeout / SECOND, 1);
    struct MHD_OptionItem settings[] = {
        {MHD_OPTION_LISTEN_SOCKET, listener->socket, NULL},
        {MHD_OPTION_CONNECTION_LIMIT, connection_limit(service->options), NULL},
        {MHD_OPTION_CONNECTION_TIMEOUT, idle_seconds, NULL},
        {MHD_OPTION_THREAD_STACK_SIZE, THREAD_STACK_SIZE, NULL},
        {MHD_OPTION_SIGPIPE_HANDLED_BY_APP, true, NULL},
        {MHD_OPTION_NOTIFY_COMPLETED, (intptr_t)on_completion, server},
        {MHD_OPTION_UNESCAPE_CALLBACK, (intptr_t)leave_encoded, NULL},
        {MHD_OPTION_END, 0, NULL},
    };
    server->daemon =
        MHD_start_daemon(flags, 0, NULL, NULL, on_request, server, MHD_OPTION_ARRAY, settings,
                         listener->has_tls ? MHD_OPTION_ARRAY : MHD_OPTION_END,
                         tls_server_settings(), MHD_OPTION_END);
    if (!server->daemon)
        fail(task, ERR_UNAVAILABLE, "Cannot start the HTTP server on %s", listener->uri);
    return server->daemon ? server : NULL;
}

void http_server_stop(HttpServer *server)
{
    server->stopping = true;
    MHD_quiesce_daemon(server->daemon);
    shutdown(server->listener.socket, SHUT_RDWR);

    while (server->handling > 0)
        clock_sleep(MILLISECOND);
    int64_t deadline = clock_ticks() + LAST_ANSWERS_TIME;
    while (server->answering > 0 && clock_ticks() < deadline)
        clock_sleep(MILLISECOND);
    MHD_stop_daemon(server->daemon);
    close(server->listener.socket);
}
