/* One function for each command. An ERR_BAD_REQUEST is reported as wrong usage. */
#pragma once

#include "base/options.h"

bool command_dev(Task *task, Options *options);
bool command_serve(Task *task, Options *options);
bool command_migrate(Task *task, Options *options);
bool command_bootstrap(Task *task, Options *options);
bool command_principal(Task *task, Options *options);
bool command_role(Task *task, Options *options);
bool command_grant(Task *task, Options *options);
bool command_revoke(Task *task, Options *options);
bool command_grants(Task *task, Options *options);
bool command_explain(Task *task, Options *options);
bool command_status(Task *task, Options *options);
bool command_read_only(Task *task, Options *options);
bool command_warehouse(Task *task, Options *options);
bool command_jobs(Task *task, Options *options);
bool command_history(Task *task, Options *options);
bool command_rollback(Task *task, Options *options);
bool command_undrop(Task *task, Options *options);
bool command_rewind(Task *task, Options *options);
bool command_protect(Task *task, Options *options);
bool command_unprotect(Task *task, Options *options);
bool command_health(Task *task, Options *options);
bool command_conflicts(Task *task, Options *options);
bool command_engines(Task *task, Options *options);
bool command_guardrails(Task *task, Options *options);
bool command_expire(Task *task, Options *options);
bool command_orphans(Task *task, Options *options);
bool command_schedule(Task *task, Options *options);
bool command_import(Task *task, Options *options);
bool command_backup(Task *task, Options *options);
bool command_restore(Task *task, Options *options);
bool command_check(Task *task, Options *options);
bool command_register(Task *task, Options *options);
bool command_function(Task *task, Options *options);
bool command_bench(Task *task, Options *options);
