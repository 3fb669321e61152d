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

/* Only the first page hands out several tasks, for clients to fetch side by side. */
static bool answer(Call *call, const Redeemed *wanted, bool is_first, const char *plan_id)
{
    Plan plan;
    if (!plan_stretch(&call->request, wanted->scan, wanted->stretch, is_first ? MOST_LANES : 1,
                      &plan))
        return false;

    Buffer out = buffer_new(&call->task->arena);
    buffer_append_char(&out, '{');
    buffer_append_json_text(&out, "status", is_first ? "completed" : NULL);
    buffer_append_json_text(&out, "plan-id", plan_id);
    page_append_json(&out, &plan.page);
    buffer_append_text(&out, ",\"plan-tasks\":[");
    for (size_t i = 0; i < plan.rest_count; i++) {
        buffer_append_json_comma(&out);
        buffer_append_json_string(&out,
                                  plan_task_new(wanted->scan, &wanted->request, plan.rest[i]));
    }
    buffer_append_text(&out, "]}");
    call->request.body = buffer_text(&out);
    return task_ok(call->task);
}

bool handle_plan(Call *call)
{
    const Metadata *table = load_table(call);
    Scan *scan = table ? scan_parse(&call->body, table, NOT_GIVEN) : NULL;
    return scan && answer(call, &(Redeemed){scan, call->body, WHOLE_SCAN}, true,
                          plan_id_new(scan, &call->body));
}

bool handle_plan_result(Call *call)
{
    const Metadata *table = load_table(call);
    Redeemed wanted;
    return table && plan_id_redeem(call->task, table, call->plan_id, &wanted) &&
           answer(call, &wanted, true, NULL);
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
    Redeemed wanted;
    return table && plan_task_redeem(call->task, table, text, &wanted) &&
           answer(call, &wanted, false, NULL);
}
