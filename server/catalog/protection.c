#include "catalog/protection.h"

#include "catalog/names.h"
#include "catalog/subject.h"
#include "metastore/idempotency.h"

static bool refuse(Task *task, const char *kind, Identifier name, Identifier protector)
{
    const char *own = name_as_typed(task, name.namespace_path, name.name);
    const char *marked = name_as_typed(task, protector.namespace_path, protector.name);
    if (text_equal(own, marked))
        return fail(task, ERR_FORBIDDEN,
                    "The %s %s is protected against drop; an admin must lift that first", kind,
                    own);
    return fail(task, ERR_FORBIDDEN,
                "The %s %s is in the namespace %s, which is protected against drop; an admin must "
                "lift that first",
                kind, own, marked);
}

static bool check_namespaces(Scope *scope, const char *kind, Identifier name)
{
    const char *protector;
    return namespaces_find_protector(&scope->db, scope->warehouse->id, name.namespace_path,
                                     &protector) &&
           (!protector || refuse(scope->task, kind, name, (Identifier){protector, NULL}));
}

bool protection_check_relation(Scope *scope, Identifier name, const Pointer *pointer)
{
    const char *kind = kind_name(pointer->kind);
    bool is_protected;
    if (!relations_is_protected(&scope->db, pointer->id, &is_protected))
        return false;
    return is_protected ? refuse(scope->task, kind, name, name)
                        : check_namespaces(scope, kind, name);
}

bool protection_check_namespace(Scope *scope, const char *path)
{
    return check_namespaces(scope, "namespace", (Identifier){path, NULL});
}

bool protection_check_function(Scope *scope, Identifier name)
{
    return check_namespaces(scope, "function", name);
}

typedef struct {
    Request *request;
    Identifier subject;
    bool protects;
} Marking;

static bool answer(Db *db, const Marking *marking, const char *kind, Identifier name)
{
    Request *request = marking->request;
    Buffer out = buffer_new(&db->task->arena);
    buffer_append_char(&out, '{');
    buffer_append_json_text(&out, "kind", kind);
    identifier_append_json(db->task, &out, name);
    buffer_append_json_bool(&out, "protected", marking->protects);
    buffer_append_char(&out, '}');
    request->body = buffer_text(&out);
    return db->log_rows == 0 || idempotency_store(db, &request->origin, 0, request->body);
}

static bool mark_relation(Db *db, const Marking *marking, const Pointer *pointer,
                          const Change *change)
{
    bool is_protected;
    return relations_is_protected(db, pointer->id, &is_protected) &&
           (is_protected == marking->protects ||
            relations_protect(db, pointer->id, marking->protects, change)) &&
           answer(db, marking, kind_name(pointer->kind), marking->subject);
}

static bool mark(Db *db, void *context)
{
    const Marking *marking = context;
    Request *request = marking->request;
    int64_t warehouse_id = request->scope.warehouse->id;
    const Change *change = CHANGE_BY(&request->origin, marking->protects ? "protect" : "unprotect");
    Pointer pointer = {0};
    if (marking->subject.name &&
        !relations_find(db, warehouse_id, marking->subject, ROW_EXCLUSIVE, &pointer))
        return false;
    if (pointer.id)
        return mark_relation(db, marking, &pointer, change);

    Identifier name = subject_as_namespace(db->task, marking->subject);
    NamespaceRow row;
    if (!namespaces_find(db, warehouse_id, name.namespace_path, ROW_EXCLUSIVE, &row))
        return false;
    if (!row.id)
        return subject_rule_out_function(&request->scope, marking->subject,
                                         "only its namespace can be protected") &&
               fail_no_subject(db->task, marking->subject);
    return (row.is_protected == marking->protects ||
            namespaces_protect(db, row.id, marking->protects, change)) &&
           answer(db, marking, "namespace", name);
}

bool protection_set(Request *request, Identifier subject, bool protects)
{
    return request_transact(request, mark, &(Marking){request, subject, protects});
}
