/* The management routes that show changes and take them back. */
#include "catalog/undo.h"

#include "api/handlers.h"
#include "base/moment.h"
#include "catalog/access.h"
#include "catalog/protection.h"
#include "catalog/subject.h"

enum {
    CHANGES_IN_A_PAGE = 100,
    MOST_CHANGES_IN_A_PAGE = 1000
};

static bool authorise(Call *call, Identifier *subject)
{
    return task_ok(call->task) &&
           access_insist_on_subject(&call->request.scope, call->route->need.privilege, subject);
}

/* A function's name never stands for a namespace. */
static bool authorise_either(Call *call, Identifier *subject, bool is_function)
{
    if (!is_function)
        return authorise(call, subject);
    if (!subject->name)
        fail(call->task, ERR_BAD_REQUEST, "A function needs a name beside its namespace");
    return authorise(call, &(Identifier){subject->namespace_path, NULL});
}

bool handle_history(Call *call)
{
    Scope *scope = &call->request.scope;
    const char *path = call_read_text(call, "namespace", NULL);
    Identifier subject = {path ? path : "", call_read_text(call, "name", NULL)};
    const char *snapshot = call_read_text(call, "snapshot", NULL);
    int64_t snapshot_id;
    if (!path && !subject.name)
        fail(call->task, ERR_BAD_REQUEST, "The query must name a namespace");
    if (snapshot && !text_to_int(snapshot, &snapshot_id))
        fail(call->task, ERR_BAD_REQUEST, "snapshot must be a snapshot's id, not '%.100s'",
             snapshot);
    int64_t below_id = call_read_number(call, "pageToken", INT64_MAX);
    int64_t size =
        smaller(call_read_number(call, "pageSize", CHANGES_IN_A_PAGE), MOST_CHANGES_IN_A_PAGE);

    bool is_function = call_read_flag(call, "function", false);
    Members members;
    if (!authorise_either(call, &subject, is_function) ||
        !(is_function ? subject_resolve_function(scope, subject, &members)
                      : subject_resolve(scope, &subject, false, &members)))
        return false;
    const Rows *rows =
        history_list(&scope->db, members, snapshot ? &snapshot_id : NULL, below_id, size + 1);
    Buffer out = buffer_new(&call->task->arena);
    buffer_append_char(&out, '{');
    return rows && call_answer_by_id(call, &out, "changes", rows, size);
}

static int64_t read_time(Call *call)
{
    int64_t moment = 0;
    moment_from_text(call->task, member_text(&call->body, "time"), "time", &moment);
    return moment;
}

static bool read_dry_run(Call *call)
{
    return member_bool_or(&call->body, "dry-run", false);
}

bool handle_rollback(Call *call)
{
    const Node *body = &call->body;
    Identifier name = call_read_subject(body);
    name.name = member_text(body, "name");
    RollbackGoal goal = {
        .tag = member_text_or(body, "tag", NULL),
        .is_time = member_present(body, "time"),
        .snapshot_id = member_long_or(body, "snapshot-id", NO_SNAPSHOT),
    };
    if (member_present(body, "snapshot-id") + (goal.tag != NULL) + goal.is_time != 1)
        fail(call->task, ERR_BAD_REQUEST, "Give exactly one of snapshot-id, tag and time");
    if (goal.is_time)
        goal.moment = read_time(call);
    bool dry_run = read_dry_run(call);
    return task_ok(call->task) &&
           access_require(&call->request.scope, call->route->need.privilege, name, KIND_TABLE) &&
           undo_rollback(&call->request, name, goal, dry_run);
}

bool handle_undrop(Call *call)
{
    Identifier subject = call_read_subject(&call->body);
    Node other = node_member(&call->body, "as");
    Identifier as =
        other.json && node_is_object(&other) ? call_read_subject(&other) : (Identifier){0};
    bool dry_run = read_dry_run(call);
    bool is_function = member_bool_or(&call->body, "function", false);
    return authorise_either(call, &subject, is_function) &&
           undo_drop(&call->request, subject, is_function, as, dry_run);
}

bool handle_rewind(Call *call)
{
    Identifier subject = call_read_subject(&call->body);
    int64_t moment = read_time(call);
    bool dry_run = read_dry_run(call);
    bool is_function = member_bool_or(&call->body, "function", false);
    return authorise_either(call, &subject, is_function) &&
           undo_rewind(&call->request, subject, is_function, moment, dry_run);
}

bool handle_protection(Call *call)
{
    Identifier subject = call_read_subject(&call->body);
    bool protects = member_bool(&call->body, "protected");
    return authorise(call, &subject) && protection_set(&call->request, subject, protects);
}
