/* The routes of tables and views. */
#include <strings.h>

#include "api/handlers.h"
#include "catalog/access.h"
#include "catalog/commit.h"
#include "catalog/load.h"
#include "catalog/registration.h"
#include "catalog/relation.h"
#include "iceberg/metrics_report.h"

bool handle_list(Call *call)
{
    Contents contents;
    if (!call_open_contents(call, CHILD_RELATION, &contents))
        return false;

    const char *before = task_format(call->task, "{\"namespace\":%s,\"name\":", contents.levels);
    const Rows *names = relations_list(&call->request.scope.db, contents.namespace_id,
                                       call->route->kind, contents.page);
    return call_answer_page(call, contents.page, names, "identifiers", before, "}");
}

static bool table_flag(const Call *call, const char *name)
{
    return call->route->kind == KIND_TABLE && member_bool_or(&call->body, name, false);
}

bool handle_create(Call *call)
{
    Identifier name = {call->name.namespace_path, member_text(&call->body, "name")};
    bool staged = table_flag(call, "stage-create");
    return task_ok(call->task) &&
           commit_create(&call->request, call->route->kind, name, &call->body, staged);
}

bool handle_register(Call *call)
{
    Identifier name = {call->name.namespace_path, member_text(&call->body, "name")};
    const char *location = member_text(&call->body, "metadata-location");
    bool overwrite = table_flag(call, "overwrite");
    return task_ok(call->task) &&
           relation_register(&call->request, call->route->kind, name, location, overwrite);
}

bool handle_exists(Call *call)
{
    Pointer *pointer = &call->request.relation.pointer;
    if (!load_pointer(&call->request.scope, call->name, call->route->kind, ROW_UNLOCKED, pointer))
        return false;
    call->request.ground = pointer->writer;
    return true;
}

bool handle_load(Call *call)
{
    RelationKind kind = call->route->kind;
    const char *snapshots = kind == KIND_TABLE ? exchange_query(call->exchange, "snapshots") : NULL;
    call->only_refs = snapshots && strcasecmp(snapshots, "refs") == 0;
    if (snapshots && !call->only_refs && strcasecmp(snapshots, "all") != 0)
        return fail(call->task, ERR_BAD_REQUEST, "snapshots must be all or refs, not '%.100s'",
                    snapshots);

    Cached loaded;
    if (!load_relation(&call->request.scope, call->name, kind, ROW_UNLOCKED, &loaded))
        return false;
    call->request.relation = loaded.relation;
    return true;
}

static bool read_part(Call *call, const Node *node, Identifier name, CommitPart *part)
{
    Scope *scope = &call->request.scope;
    *part = (CommitPart){.name = name, .kind = call->route->kind};
    if (!commit_parse(node, part->kind, (int)scope->catalog->options->max_type_depth,
                      &part->commit))
        return false;
    if (part->commit.creates)
        return access_require(scope, PRIVILEGE_CREATE, (Identifier){name.namespace_path, NULL},
                              part->kind);

    bool is_allowed = access_require(scope, call->route->need.privilege, name, part->kind);
    part->only_relation = scope->only_relation;
    return is_allowed;
}

bool handle_commit(Call *call)
{
    CommitPart part;
    return read_part(call, &call->body, call->name, &part) &&
           commit_submit(&call->request, &part, 1);
}

bool handle_transaction(Call *call)
{
    Node changes = node_member(&call->body, "table-changes");
    size_t count = node_length(&changes);
    long long most = call->request.scope.catalog->options->max_transaction_tables;
    if ((long long)count > most)
        return node_fail(&changes, "may name at most %lld tables (--max-transaction-tables)", most);

    CommitPart *parts = task_alloc(call->task, count, sizeof *parts);
    for (size_t i = 0; i < count && task_ok(call->task); i++) {
        Node change = node_item(&changes, i);
        read_part(call, &change, call_read_identifier(&change, "identifier"), &parts[i]);
    }
    return task_ok(call->task) && commit_submit(&call->request, parts, count);
}

bool handle_rename(Call *call)
{
    Identifier from = call_read_identifier(&call->body, "source");
    Identifier to = call_read_identifier(&call->body, "destination");
    Scope *scope = &call->request.scope;
    return task_ok(call->task) &&
           access_require(scope, call->route->need.privilege, from, call->route->kind) &&
           access_require(scope, PRIVILEGE_CREATE, (Identifier){to.namespace_path, NULL},
                          KIND_ANY) &&
           relation_rename(&call->request, call->route->kind, from, to);
}

bool handle_drop(Call *call)
{
    RelationKind kind = call->route->kind;
    const char *asked =
        kind == KIND_TABLE ? exchange_query(call->exchange, "purgeRequested") : NULL;
    bool purge = false;
    if (asked && !text_to_bool(asked, &purge))
        return fail(call->task, ERR_BAD_REQUEST,
                    "purgeRequested must be true or false, not '%.100s'", asked);
    return relation_drop(&call->request, kind, call->name, purge);
}

bool handle_unregister(Call *call)
{
    return relation_unregister(&call->request, call->name);
}

bool handle_metrics(Call *call)
{
    return metrics_report_check(&call->body) && handle_exists(call);
}
