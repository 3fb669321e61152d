#include "bench/listing.h"

#include "base/map.h"
#include "bench/peek.h"
#include "bench/requests.h"
#include "client/paging.h"

enum {
    MEASURED_PAGE_SIZE = 100,
    LARGE_PAGE_SIZE = 10000
};

static const char *name_of_created(Task *task, const Worker *worker, size_t number)
{
    return task_format(task, "created_%zu_%zu", worker->index, number);
}

bool listing_create_next(Task *task, Worker *worker)
{
    Bench *bench = worker->bench;
    if (!buffer_reserve(&worker->creates, 1))
        return fail_without_memory(task);
    const char *name = name_of_created(task, worker, worker->creates.size);
    Span body = requests_create_table(task, name, bench->options->table_property);
    HttpResponse response;
    Answer answer = worker_change(task, worker,
                                  (RestRequest){"POST", bench->tables_path, body, NULL}, &response);
    buffer_append_char(&worker->creates, (char)answer);
    return answer == ANSWER_ACCEPTED;
}

/* Replaces the token with the next one, which is empty after the last page. */
static bool read_page(Task *task, Worker *worker, Buffer *token, HttpResponse *response)
{
    const char *path =
        paging_path(task, worker->bench->tables_path, buffer_text(token), MEASURED_PAGE_SIZE);
    if (!worker_read(task, worker, path, NULL, response))
        return false;

    size_t ignored;
    Span member = peek_member(response->body, "next-page-token");
    json_t *next =
        member.size ? json_parse_start(task, (Span){0}, member, "next-page-token", &ignored) : NULL;
    token->size = 0;
    if (json_is_string(next))
        buffer_append_text(token, json_string_value(next));
    return task_ok(task);
}

bool listing_read_page(Task *task, Worker *worker)
{
    Bench *bench = worker->bench;
    HttpResponse response;
    if (!read_page(task, worker, &worker->page_token, &response))
        return false;
    for (Span rest = peek_member(response.body, "name"); rest.size;
         rest = peek_member(rest, "name"))
        worker->listed++;
    if (worker->page_token.size > 0)
        return true;

    size_t expected = bench->tables[TABLES_OWN].count;
    if (worker->listed < expected && !bench->options->unchecked)
        findings_add(bench->findings, FAULT_STALE_READ, "a listing had %zu tables of at least %zu",
                     worker->listed, expected);
    worker->listed = 0;
    return true;
}

static json_t *read_whole_page(Task *task, const char *path, void *worker)
{
    HttpResponse response;
    return worker_read(task, worker, path, NULL, &response) ? rest_body(task, &response).json
                                                            : NULL;
}

bool listing_read_all(Task *task, Worker *worker, TextList *names)
{
    Paging paging = {worker->bench->tables_path, "identifiers", LARGE_PAGE_SIZE, INT64_MAX};
    Node identifiers =
        node_root(task, paging_read(task, &paging, read_whole_page, worker), "identifiers");
    size_t count = node_length_or_0(&identifiers);
    *names = (TextList){task_alloc(task, count + 1, sizeof(char *)), count};
    for (size_t i = 0; i < count && names->items; i++) {
        Node identifier = node_item(&identifiers, i);
        names->items[i] = member_text(&identifier, "name");
    }
    return task_ok(task);
}

bool listing_audit(Task *task, Bench *bench, TextList names)
{
    Map listed = map_new(&task->arena);
    for (size_t i = 0; i < names.count; i++)
        map_put(&listed, key_of_name(names.items[i]), i);

    for (const Worker *worker = bench->workers; worker < bench->workers + bench->worker_count;
         worker++) {
        for (size_t i = 0; i < worker->creates.size && task_ok(task); i++) {
            const char *name = name_of_created(task, worker, i);
            bool exists = map_get(&listed, key_of_name(name), NULL);
            if (worker->creates.data[i] == ANSWER_ACCEPTED && !exists)
                findings_add(bench->findings, FAULT_LOST, "%s was created, and is not listed",
                             name);
            if (worker->creates.data[i] == ANSWER_REFUSED && exists)
                findings_add(bench->findings, FAULT_REFUSED_BUT_LANDED,
                             "%s was refused, and is listed", name);
        }
    }
    return task_ok(task);
}
