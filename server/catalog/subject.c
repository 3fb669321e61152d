#include "catalog/subject.h"

#include "catalog/access.h"
#include "catalog/names.h"

Identifier subject_as_namespace(Task *task, Identifier subject)
{
    if (!subject.name)
        return subject;
    if (!*subject.namespace_path)
        return (Identifier){.namespace_path = subject.name};
    return (Identifier){.namespace_path = task_format(task, "%s%c%s", subject.namespace_path,
                                                      LEVEL_SEPARATOR, subject.name)};
}

bool fail_no_subject(Task *task, Identifier subject)
{
    if (!subject.name || !*subject.namespace_path)
        return fail_no_namespace(task, subject_as_namespace(task, subject).namespace_path);
    return fail(task, ERR_NO_SUCH_TABLE, "No table, view or namespace is known as %s",
                name_as_typed(task, subject.namespace_path, subject.name));
}

/* Returns whether a function has or had the name. */
static bool find_function(Scope *scope, Identifier name, Members *members)
{
    bool is_known;
    *members = (Members){.name = name.name, .is_function = true};
    return history_find_namespaces(&scope->db, scope->warehouse->id, name.namespace_path, false,
                                   &members->namespaces) &&
           history_knows_name(&scope->db, *members, &is_known) && is_known;
}

bool subject_rule_out_function(Scope *scope, Identifier name, const char *advice)
{
    Resource function = access_resource(scope, name);
    function.is_function = true;
    Members members;
    if (!name.name || !access_holds_on(scope, PRIVILEGE_SEE, function) ||
        !find_function(scope, name, &members))
        return task_ok(scope->task);
    return fail(scope->task, ERR_NO_SUCH_TABLE,
                "No table, view or namespace is known as %s, but a function is; %s",
                name_as_typed(scope->task, name.namespace_path, name.name), advice);
}

bool subject_resolve(Scope *scope, Identifier *subject, bool nested, Members *members)
{
    Db *db = &scope->db;
    int64_t warehouse_id = scope->warehouse->id;
    bool is_relation = false;
    *members = (Members){.name = subject->name};
    if (subject->name && (!history_find_namespaces(db, warehouse_id, subject->namespace_path, false,
                                                   &members->namespaces) ||
                          !history_knows_name(db, *members, &is_relation)))
        return false;
    if (is_relation)
        return true;

    Identifier namespace = subject_as_namespace(scope->task, *subject);
    members->name = NULL;
    if (!history_find_namespaces(db, warehouse_id, namespace.namespace_path, nested,
                                 &members->namespaces))
        return false;
    if (members->namespaces.count == 0)
        return subject_rule_out_function(scope, *subject, "add --function") &&
               fail_no_subject(scope->task, *subject);
    *subject = namespace;
    return true;
}

bool subject_resolve_function(Scope *scope, Identifier name, Members *members)
{
    return find_function(scope, name, members) || fail_no_function(scope->task, name);
}
