/* Each reads its request and calls the catalog. The answer is left in the call's request. */
#pragma once

#include "api/call.h"

/* service.c */
bool handle_liveness(Call *call);
bool handle_readiness(Call *call);
bool handle_mode(Call *call);
bool handle_mode_change(Call *call);
bool handle_config(Call *call);

/* namespaces.c */
bool handle_namespace_list(Call *call);
bool handle_namespace_create(Call *call);
bool handle_namespace_load(Call *call);
bool handle_namespace_change(Call *call);
bool handle_namespace_drop(Call *call);

/* relations.c */
bool handle_list(Call *call);
bool handle_create(Call *call);
bool handle_register(Call *call);
bool handle_exists(Call *call);
bool handle_load(Call *call);
bool handle_commit(Call *call);
bool handle_transaction(Call *call);
bool handle_rename(Call *call);
bool handle_drop(Call *call);
bool handle_unregister(Call *call);
bool handle_metrics(Call *call);

/* planning.c */
bool handle_plan(Call *call);
bool handle_plan_result(Call *call);
bool handle_plan_cancel(Call *call);
bool handle_plan_task(Call *call);

/* functions.c */
bool handle_function_list(Call *call);
bool handle_function_load(Call *call);
bool handle_function_register(Call *call);
bool handle_function_drop(Call *call);

/* oauth.c */
bool handle_token(Call *call);

/* access.c; those for principals serve roles too */
bool handle_principal_list(Call *call);
bool handle_principal_show(Call *call);
bool handle_principal_create(Call *call);
bool handle_principal_drop(Call *call);
bool handle_rotation(Call *call);
bool handle_member_add(Call *call);
bool handle_member_remove(Call *call);
bool handle_grant_list(Call *call);
bool handle_grant(Call *call);
bool handle_revoke(Call *call);
bool handle_explanation(Call *call);
bool handle_route_list(Call *call);

/* delegation.c */
bool handle_credentials(Call *call);

/* signing.c */
bool handle_sign(Call *call);

/* import.c */
bool handle_import(Call *call);

/* warehouses.c */
bool handle_warehouse_list(Call *call);
bool handle_warehouse_show(Call *call);
bool handle_warehouse_create(Call *call);
bool handle_warehouse_change(Call *call);
bool handle_warehouse_drop(Call *call);

/* jobs.c */
bool handle_job_list(Call *call);
bool handle_jobs_pause(Call *call);
bool handle_jobs_resume(Call *call);
bool handle_job_cancel(Call *call);

/* undo.c */
bool handle_history(Call *call);
bool handle_rollback(Call *call);
bool handle_undrop(Call *call);
bool handle_rewind(Call *call);
bool handle_protection(Call *call);

/* health.c */
bool handle_table_health(Call *call);
bool handle_health_ranking(Call *call);

/* activity.c */
bool handle_conflicts(Call *call);
bool handle_engines(Call *call);

/* guardrails.c */
bool handle_guardrails_show(Call *call);
bool handle_guardrails_change(Call *call);

/* clean_up.c */
bool handle_expire(Call *call);
bool handle_orphan_list(Call *call);
bool handle_orphan_removal(Call *call);
bool handle_schedule_list(Call *call);
bool handle_schedule_set(Call *call);
bool handle_schedule_unset(Call *call);

/* monitoring.c */
bool handle_exposition(Call *call);

/* console.c */
bool handle_console_file(Call *call);

/* overview.c */
bool handle_search(Call *call);
bool handle_status(Call *call);
