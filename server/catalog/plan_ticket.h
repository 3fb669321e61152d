/* Plan ids and plan tasks. Each holds the scan that it is for, so no daemon keeps anything, and any
 * can redeem it. They need no signature: they give only what their holder could ask for. */
#pragma once

#include "catalog/planner.h"

const char *plan_id_new(const Scan *scan, const Node *request);
const char *plan_task_new(const Scan *scan, const Node *request, Stretch stretch);

/* What is to be planned: from a request, or from a ticket as it was when that was made. */
typedef struct {
    Scan *scan;
    Node request;
    Stretch stretch;
} PlanOrder;

/* These fail with ERR_NO_SUCH_PLAN_ID and ERR_NO_SUCH_PLAN_TASK, also if the table has lost the
 * scan's snapshots or its schema. */
bool plan_id_redeem(Task *task, const Metadata *table, const char *id, PlanOrder *order);
bool plan_task_redeem(Task *task, const Metadata *table, const char *text, PlanOrder *order);

/* Only that it is of this table. */
bool plan_id_check(Task *task, const Metadata *table, const char *id);
