#include "bench/properties.h"

#include "bench/peek.h"
#include "bench/requests.h"

static const char *name_of_slot(Task *task, const Worker *worker, size_t slot)
{
    return task_format(task, "bench.client-%zu.slot-%zu", worker->index, slot);
}

static bool was_in_doubt(const Worker *worker, int64_t value)
{
    const int64_t *values = BUFFER_ITEMS(&worker->values_in_doubt, int64_t);
    for (size_t i = 0; i < BUFFER_COUNT(&worker->values_in_doubt, int64_t); i++) {
        if (values[i] == value)
            return true;
    }
    return false;
}

static void check_slot(Task *task, Worker *worker, size_t slot, Span answer)
{
    const char *name = name_of_slot(task, worker, slot);
    int64_t *acknowledged = &worker->acknowledged_values[slot];
    int64_t shown = peek_number(answer, name, 0);
    /* A commit in doubt has no requirement, so it may land at any time, even over a later one. */
    if (shown == *acknowledged || was_in_doubt(worker, shown))
        return;
    findings_add(worker->bench->findings,
                 shown < *acknowledged ? FAULT_LOST : FAULT_REFUSED_BUT_LANDED,
                 "the property %s is %lld, but the last value acknowledged was %lld", name,
                 (long long)shown, (long long)*acknowledged);
    *acknowledged = shown;
}

static void check_slots(Task *task, Worker *worker, Span answer)
{
    for (size_t slot = 0; slot < PROPERTY_SLOTS && !worker->bench->options->unchecked; slot++)
        check_slot(task, worker, slot, answer);
}

bool properties_audit(Task *task, Worker *worker)
{
    HttpResponse response;
    if (!worker_read(task, worker, worker->bench->tables[TABLES_PROPERTIES].items->path, NULL,
                     &response))
        return false;
    check_slots(task, worker, response.body);
    return true;
}

/* At once: the next commit would overwrite a refused value that had landed. */
static void audit_refusal(Task *task, Worker *worker)
{
    Error refusal = task_take_error(task);
    if (properties_audit(task, worker))
        task_adopt_error(task, &refusal);
}

static bool try_to_set(Task *task, Worker *worker)
{
    const Table *table = worker->bench->tables[TABLES_PROPERTIES].items;
    int64_t value = ++worker->last_value;
    Buffer body = buffer_new(&task->arena);
    buffer_append_char(&body, '{');
    requests_begin_commit(&body, table, NULL, NO_PARENT);
    requests_set_property(&body, name_of_slot(task, worker, worker->next_slot), value);
    requests_end_commit(&body);

    HttpResponse response;
    Answer answer = worker_commit(task, worker, table->path, buffer_span(&body), &response);
    if (answer == ANSWER_IN_DOUBT)
        buffer_append_item(&worker->values_in_doubt, &value);
    if (answer == ANSWER_REFUSED && !response.never_sent)
        audit_refusal(task, worker);
    if (answer != ANSWER_ACCEPTED)
        return false;
    worker->acknowledged_values[worker->next_slot] = value;
    worker->next_slot = (worker->next_slot + 1) % PROPERTY_SLOTS;
    check_slots(task, worker, response.body);
    return true;
}

bool properties_set_next(Task *task, Worker *worker)
{
    Retries retries = {0};
    while (!try_to_set(task, worker)) {
        if (!worker_should_retry(task, worker, &retries))
            return false;
    }
    return true;
}
