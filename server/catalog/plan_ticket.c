#include "catalog/plan_ticket.h"

enum {
    TICKET_FORMAT = 1,
    /* An id goes into a path, and proxies limit those. */
    LONGEST_TICKET_IN_ID = 1500,
    MARK_LENGTH = 16
};

static const char *short_checksum(Task *task, Span bytes)
{
    return task_copy_text(task, (Span){checksum_of(bytes).text, MARK_LENGTH});
}

static const char *mark_table(Task *task, const Metadata *table)
{
    return short_checksum(task, span_of(table->uuid ? table->uuid : table->location));
}

/* A snapshot's id may come back with other files, after a register or a restore. */
static const char *mark_files(const Scan *scan)
{
    Buffer names = buffer_new(&scan->task->arena);
    for (size_t i = 0; i < scan->snapshot_count; i++) {
        const ScanSnapshot *snapshot = &scan->snapshots[i];
        buffer_append_json_string(&names, snapshot->list
                                              ? snapshot->list
                                              : text_join(scan->task, snapshot->manifests, ' '));
    }
    return short_checksum(scan->task, buffer_span(&names));
}

static json_t *add_heading(const Scan *scan, json_t *ticket)
{
    json_set_int(ticket, "format", TICKET_FORMAT);
    json_set_text(ticket, "table", mark_table(scan->task, scan->table));
    return ticket;
}

/* A ticket is the request with more members, so it nests no deeper than that did. */
static json_t *describe(const Scan *scan, const Node *request)
{
    json_t *ticket = add_heading(scan, scan_pinned_request(scan, request));
    json_set_text(ticket, "files", mark_files(scan));
    json_object_set_new(ticket, "schemas", json_from_ids(scan->schema_ids));
    return ticket;
}

const char *plan_id_new(const Scan *scan, const Node *request)
{
    Task *task = scan->task;
    Span text = json_render(task, describe(scan, request));
    if (text.size > LONGEST_TICKET_IN_ID)
        text = json_render(task, add_heading(scan, json_object()));
    return hex_of(task, text);
}

const char *plan_task_new(const Scan *scan, const Node *request, Stretch stretch)
{
    json_t *ticket = describe(scan, request);
    json_set_int(ticket, "manifest", (int64_t)stretch.manifest);
    json_set_int(ticket, "file", (int64_t)stretch.file);
    json_set_int(ticket, "end", (int64_t)stretch.end);
    return json_render_text(scan->task, ticket);
}

/* These fail with ERR_BAD_REQUEST and the cause. */

static bool open_ticket(Task *task, const Metadata *table, const char *text, Node *ticket)
{
    *ticket = node_root(task, text ? json_parse(task, span_of(text), "It") : NULL, "");
    task_catch(task, ERR_BAD_REQUEST);
    if (json_get_int(ticket->json, "format") != TICKET_FORMAT)
        return fail(task, ERR_BAD_REQUEST, "this catalog did not give it out");
    return text_equal(member_text(ticket, "table"), mark_table(task, table)) ||
           fail(task, ERR_BAD_REQUEST, "it is for another table");
}

static bool open_scan(const Node *ticket, const Metadata *table, PlanOrder *order)
{
    Task *task = ticket->task;
    if (!member_present(ticket, "schemas"))
        return fail(task, ERR_BAD_REQUEST,
                    "a plan whose request is over about %d bytes is given only once",
                    LONGEST_TICKET_IN_ID);
    IdList schema_ids = member_ints(ticket, "schemas");
    if (schema_ids.count > 2)
        return fail(task, ERR_BAD_REQUEST, "this catalog did not give it out");
    order->request = *ticket;
    order->scan = task_ok(task) ? scan_parse(ticket, table, schema_ids) : NULL;
    if (!order->scan)
        return false;
    /* Such a scan has no files, whichever snapshot it meets. */
    return order->scan->filter->op == OP_FALSE ||
           text_equal(member_text(ticket, "files"), mark_files(order->scan)) ||
           fail(task, ERR_BAD_REQUEST, "its snapshots have been replaced");
}

static bool conclude(Task *task, ErrorKind kind, const char *what)
{
    if (!task_ok(task) && task->error.kind == ERR_BAD_REQUEST) {
        Error cause = task_take_error(task);
        fail(task, kind, "The %s does not exist: %s", what, cause.message);
    }
    return task_ok(task);
}

bool plan_id_check(Task *task, const Metadata *table, const char *id)
{
    Node ticket;
    open_ticket(task, table, hex_decode_text(task, id), &ticket);
    return conclude(task, ERR_NO_SUCH_PLAN_ID, "plan id");
}

bool plan_id_redeem(Task *task, const Metadata *table, const char *id, PlanOrder *order)
{
    Node ticket;
    order->stretch = WHOLE_SCAN;
    if (open_ticket(task, table, hex_decode_text(task, id), &ticket))
        open_scan(&ticket, table, order);
    return conclude(task, ERR_NO_SUCH_PLAN_ID, "plan id");
}

bool plan_task_redeem(Task *task, const Metadata *table, const char *text, PlanOrder *order)
{
    Node ticket;
    if (open_ticket(task, table, text, &ticket) && open_scan(&ticket, table, order))
        order->stretch = (Stretch){member_long(&ticket, "manifest"), member_long(&ticket, "file"),
                                   member_long(&ticket, "end")};
    return conclude(task, ERR_NO_SUCH_PLAN_TASK, "plan task");
}
