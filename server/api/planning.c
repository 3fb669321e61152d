/* The routes of scan planning. A plan is always completed at once. */
#include "api/handlers.h"
#include "catalog/load.h"
#include "catalog/plan_ticket.h"

static const Metadata *load_table(Call *call)
{
    Cached loaded;
    if (!load_relation(&call->request.scope, call->name, KIND_TABLE, ROW_UNLOCKED, &loaded))
        return NULL;
    call->request.relation = loaded.relation;
    return &loaded.relation.document->metadata;
}

static void append_task(Call *call, Buffer *out, const char *task)
{
    buffer_append_json_comma(out);
    size_t start = out->size;
    buffer_append_json_string(out, task);
    size_t body_size = out->size - start + strlen("{\"plan-task\": }");
    if ((int64_t)body_size > call->request.scope.catalog->options->max_body_size)
        fail(call->task, ERR_TOO_LARGE,
             "The filter is too long: a task of its plan would be over --max-body-size");
}

/* Only the first page hands out several tasks, for clients to fetch side by side. */
static bool answer(Call *call, const PlanOrder *order, bool is_first, const char *plan_id)
{
    Plan plan;
    if (!plan_stretch(&call->request, order->scan, order->stretch, is_first ? MOST_LANES : 1,
                      &plan))
        return false;

    Buffer out = buffer_new(&call->task->arena);
    buffer_append_char(&out, '{');
    buffer_append_json_text(&out, "status", is_first ? "completed" : NULL);
    buffer_append_json_text(&out, "plan-id", plan_id);
    page_append_json(&out, &plan.page);
    buffer_append_text(&out, ",\"plan-tasks\":[");
    for (size_t i = 0; i < plan.rest_count; i++)
        append_task(call, &out, plan_task_new(order->scan, &order->request, plan.rest[i]));
    buffer_append_text(&out, "]}");
    call->request.body = buffer_text(&out);
    return task_ok(call->task);
}

bool handle_plan(Call *call)
{
    const Metadata *table = load_table(call);
    Scan *scan = table ? scan_parse(&call->body, table, (IdList){0}) : NULL;
    return scan && answer(call, &(PlanOrder){scan, call->body, WHOLE_SCAN}, true,
                          plan_id_new(scan, &call->body));
}

bool handle_plan_result(Call *call)
{
    const Metadata *table = load_table(call);
    PlanOrder order;
    return table && plan_id_redeem(call->task, table, call->plan_id, &order) &&
           answer(call, &order, true, NULL);
}

/* Nothing is held for a plan, so there is nothing to release. */
bool handle_plan_cancel(Call *call)
{
    const Metadata *table = load_table(call);
    return table && plan_id_check(call->task, table, call->plan_id);
}

bool handle_plan_task(Call *call)
{
    const char *text = member_text(&call->body, "plan-task");
    const Metadata *table = task_ok(call->task) ? load_table(call) : NULL;
    PlanOrder order;
    return table && plan_task_redeem(call->task, table, text, &order) &&
           answer(call, &order, false, NULL);
}
