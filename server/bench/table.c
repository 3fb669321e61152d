#include "bench/table.h"

#include <stdio.h>

#include "base/clock.h"
#include "bench/peek.h"
#include "bench/requests.h"

enum {
    SNAPSHOTS_IN_ONE_COMMIT = 10000
};

static bool audit_response(Task *task, const HttpResponse *response, Ledger *branches, size_t count,
                           int64_t asked_at)
{
    Node body = rest_body(task, response);
    Node metadata = node_member(&body, "metadata");
    node_is_object(&metadata);
    for (size_t i = 0; i < count && task_ok(task); i++)
        ledger_audit(&branches[i], &metadata, asked_at);
    return task_ok(task);
}

/* Many appends in one commit. */
static bool seed_branch(Task *outer, Worker *worker, Table *table, Ledger *branch, size_t count)
{
    Task task;
    task_begin_inner(&task, outer);
    Append *appends = task_alloc(&task, count, sizeof *appends);
    int64_t parent = ledger_head(branch);
    Buffer body = buffer_new(&task.arena);
    buffer_append_char(&body, '{');
    requests_begin_commit(&body, table, branch->branch, parent);
    size_t begun = 0;
    for (; appends && begun < count && ledger_begin(branch, &appends[begun]); begun++) {
        requests_add_snapshot(&body, table, appends[begun].id, parent, ++table->sequence_number);
        parent = appends[begun].id;
    }
    requests_move_branch(&body, branch->branch, parent);
    requests_end_commit(&body);
    if (begun < count)
        fail_without_memory(&task);

    HttpResponse response;
    Answer answer = worker_change(
        &task, worker, (RestRequest){"POST", table->path, buffer_span(&body), NULL}, &response);
    for (size_t i = 0; i < begun; i++)
        ledger_end(branch, &appends[i], answer);
    return task_end_inner(&task);
}

bool table_create(Task *task, Worker *worker, Table *table, int64_t snapshots)
{
    Bench *bench = worker->bench;
    HttpResponse response;
    Span request = requests_create_table(task, table->name, bench->options->table_property);
    if (worker_change(task, worker, (RestRequest){"POST", bench->tables_path, request, NULL},
                      &response) != ANSWER_ACCEPTED)
        return false;

    Node body = rest_body(task, &response);
    Node metadata = node_member(&body, "metadata");
    table->uuid = arena_copy_text(&worker->arena, span_of(member_text(&metadata, "table-uuid")));
    table->location = arena_copy_text(&worker->arena, span_of(member_text(&metadata, "location")));
    if (!table->uuid || !table->location)
        return fail_without_memory(task);

    for (size_t i = 0; i < table->branch_count; i++) {
        for (int64_t left = snapshots; left > 0 && task_ok(task); left -= SNAPSHOTS_IN_ONE_COMMIT)
            seed_branch(task, worker, table, &table->branches[i],
                        smaller(left, SNAPSHOTS_IN_ONE_COMMIT));
    }
    return task_ok(task);
}

static void remember_tag(Worker *worker, EntityTag *tag, int64_t sequence_number)
{
    const char *text = http_client_header(worker->client.http, "ETag");
    bool fits = text && strlen(text) < sizeof tag->text;
    snprintf(tag->text, sizeof tag->text, "%s", fits ? text : "");
    tag->sequence_number = sequence_number;
}

bool table_load(Task *task, Worker *worker, Table *table, EntityTag *tag, HttpResponse *response)
{
    int64_t known = table->sequence_number;
    const char *header =
        tag && *tag->text ? task_format(task, "If-None-Match: %s", tag->text) : NULL;
    if (!worker_read(task, worker, table->path, header, response))
        return false;

    bool unchanged = header && response->status == 304;
    int64_t shown =
        unchanged ? tag->sequence_number : peek_number(response->body, "last-sequence-number", -1);
    if (shown < 0)
        return fail(task, ERR_UNAVAILABLE,
                    "The catalog's answer for %s has no last-sequence-number", table->name);
    if (tag && !unchanged)
        remember_tag(worker, tag, shown);
    if (shown < known && !worker->bench->options->unchecked)
        findings_add(worker->bench->findings, FAULT_STALE_READ,
                     "%s: a load went back in time, from sequence number %lld to %lld", table->name,
                     (long long)known, (long long)shown);
    raise_to(&table->sequence_number, shown);
    return true;
}

bool table_audit(Task *task, Worker *worker, Table *table)
{
    HttpResponse response;
    int64_t asked_at = clock_ticks();
    return table_load(task, worker, table, NULL, &response) &&
           audit_response(task, &response, table->branches, table->branch_count, asked_at);
}

/* One target's part in one try. */
typedef struct {
    Table *table;
    Ledger *branch;
    int64_t parent;
    int64_t sequence_number;
    Append append;
} Part;

static bool prepare_part(Task *task, Worker *worker, AppendTarget to, bool reloads, Part *part)
{
    *part = (Part){to.table, to.branch, ledger_head(to.branch), to.table->sequence_number + 1, {0}};
    HttpResponse response;
    if (!reloads)
        return true;
    if (!table_load(task, worker, to.table, NULL, &response))
        return false;
    Span ref = peek_member(peek_member(response.body, "refs"), to.branch->branch);
    part->parent = peek_number(ref, "snapshot-id", NO_PARENT);
    part->sequence_number = peek_number(response.body, "last-sequence-number", 0) + 1;
    return true;
}

static void render_part(Buffer *out, const Part *part)
{
    requests_begin_commit(out, part->table, part->branch->branch, part->parent);
    requests_add_snapshot(out, part->table, part->append.id, part->parent, part->sequence_number);
    requests_move_branch(out, part->branch->branch, part->append.id);
    for (size_t i = 0; i < part->append.expiry_count; i++)
        requests_expire(out, part->append.expiries[i]);
    requests_end_commit(out);
}

static Span render_commit(Task *task, const Bench *bench, const Part *parts, size_t count)
{
    Buffer out = buffer_new(&task->arena);
    buffer_append_char(&out, '{');
    if (count == 1) {
        render_part(&out, parts);
        return buffer_span(&out);
    }
    buffer_append_text(&out, "\"table-changes\":[");
    for (size_t i = 0; i < count; i++) {
        buffer_append_json_comma(&out);
        buffer_append_text(
            &out, task_format(task, "{\"identifier\":{\"namespace\":[\"%s\"],\"name\":\"%s\"}",
                              bench->namespace, parts[i].table->name));
        render_part(&out, &parts[i]);
    }
    buffer_append_text(&out, "]}");
    return buffer_span(&out);
}

static void note_answer(Worker *worker, const Part *part, Answer answer, bool in_transaction)
{
    ledger_end(part->branch, &part->append, answer);
    if (answer == ANSWER_ACCEPTED)
        raise_to(&part->table->sequence_number, part->sequence_number);
    if (answer == ANSWER_IN_DOUBT && in_transaction) {
        TransactionPart doubted = {part->branch, part->append.id};
        buffer_append_item(&worker->transactions_in_doubt, &doubted);
    }
}

static bool send_parts(Task *task, Worker *worker, Part *parts, size_t count)
{
    size_t begun = 0;
    while (begun < count && ledger_begin(parts[begun].branch, &parts[begun].append))
        begun++;
    if (begun < count)
        fail_without_memory(task);

    HttpResponse response;
    const char *path = count == 1 ? parts->table->path : "/transactions/commit";
    Span body = render_commit(task, worker->bench, parts, count);
    int64_t asked_at = clock_ticks();
    Answer answer = worker_commit(task, worker, path, body, &response);
    for (size_t i = 0; i < begun; i++)
        note_answer(worker, &parts[i], answer, count > 1);

    /* A transaction's answer has no metadata. */
    for (size_t i = 0; i < count && task_ok(task); i++) {
        if (!ledger_wants_audit(parts[i].branch))
            continue;
        if (count == 1)
            audit_response(task, &response, parts->branch, 1, asked_at);
        else
            table_audit(task, worker, parts[i].table);
    }
    return task_ok(task);
}

static bool try_append(Task *outer, Worker *worker, const AppendTarget *targets, size_t count,
                       bool reloads)
{
    Task task;
    task_begin_inner(&task, outer);
    Part *parts = task_alloc(&task, count, sizeof *parts);
    for (size_t i = 0; parts && i < count && task_ok(&task); i++)
        prepare_part(&task, worker, targets[i], reloads, &parts[i]);
    if (parts && task_ok(&task))
        send_parts(&task, worker, parts, count);
    return task_end_inner(&task);
}

bool table_append(Task *task, Worker *worker, const AppendTarget *targets, size_t count,
                  bool is_shared)
{
    Retries retries = {0};
    bool reloads = is_shared;
    while (!try_append(task, worker, targets, count, reloads)) {
        reloads |= task->error.kind == ERR_COMMIT_FAILED;
        if (!worker_should_retry(task, worker, &retries))
            return false;
    }
    return true;
}

void table_audit_transactions(const Worker *worker)
{
    const TransactionPart *parts = BUFFER_ITEMS(&worker->transactions_in_doubt, TransactionPart);
    size_t count = BUFFER_COUNT(&worker->transactions_in_doubt, TransactionPart);
    for (size_t i = 0; i + 1 < count; i += TABLES_IN_TRANSACTION) {
        const TransactionPart *one = &parts[i];
        const TransactionPart *other = &parts[i + 1];
        if (ledger_has_seen(one->branch, one->snapshot_id) !=
            ledger_has_seen(other->branch, other->snapshot_id))
            findings_add(worker->bench->findings, FAULT_LOST,
                         "a transaction on %s and %s landed in only one of them",
                         one->branch->table, other->branch->table);
    }
}
