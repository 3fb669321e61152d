#include "catalog/relation.h"

#include "catalog/load.h"
#include "catalog/names.h"
#include "catalog/namespace.h"
#include "catalog/protection.h"
#include "metastore/idempotency.h"
#include "metastore/jobs.h"

typedef struct {
    Request *request;
    RelationKind kind;
    Identifier from, to;
} Rename;

static bool rename_row(Db *db, void *context)
{
    const Rename *rename = context;
    Request *request = rename->request;
    Scope *scope = &request->scope;
    Pointer source;
    Pointer occupant;
    NamespaceRow namespace;
    if (!load_pointer(scope, rename->from, rename->kind, ROW_EXCLUSIVE, &source) ||
        !namespace_find(scope, rename->to.namespace_path, ROW_SHARED, &namespace) ||
        !relations_find(db, scope->warehouse->id, rename->to, ROW_UNLOCKED, &occupant))
        return false;
    if (occupant.id == source.id)
        return true;
    if (occupant.id)
        return fail(db->task, ERR_ALREADY_EXISTS, "Cannot rename %s to %s. %s already exists",
                    identifier_display(db->task, rename->from),
                    identifier_display(db->task, rename->to), kind_title(occupant.kind));

    identifier_forget(scope, rename->from);
    return relations_rename(db, source.id, namespace.id, rename->to.name,
                            CHANGE_BY(&request->origin, "rename")) &&
           idempotency_store(db, &request->origin, 0, NULL);
}

bool relation_rename(Request *request, RelationKind kind, Identifier from, Identifier to)
{
    return identifier_check_new(&request->scope, to, kind) &&
           request_transact(request, rename_row, &(Rename){request, kind, from, to});
}

typedef enum {
    KEEP_FILES,
    PURGE_FILES,
    HAND_OVER_FILES
} Fate;

typedef struct {
    Request *request;
    RelationKind kind;
    Identifier name;
    Fate fate;
    Pointer last;
} Drop;

static bool drop_row(Db *db, void *context)
{
    static const char *const operations[] = {
        [KEEP_FILES] = "drop", [PURGE_FILES] = "purge", [HAND_OVER_FILES] = "unregister"};

    Drop *drop = context;
    Request *request = drop->request;
    if (!load_pointer(&request->scope, drop->name, drop->kind, ROW_EXCLUSIVE, &drop->last) ||
        !protection_check_relation(&request->scope, drop->name, &drop->last))
        return false;

    int64_t id = drop->last.id;
    bool hands_over = drop->fate == HAND_OVER_FILES;
    identifier_forget(&request->scope, drop->name);
    return relations_drop(db, id, hands_over,
                          CHANGE_BY(&request->origin, operations[drop->fate])) &&
           (drop->fate != PURGE_FILES || jobs_queue_purge(db, id)) &&
           (!hands_over || jobs_cancel(db, drop->last.uuid)) &&
           idempotency_store(db, &request->origin, hands_over ? id : 0, NULL);
}

bool relation_drop(Request *request, RelationKind kind, Identifier name, bool purge)
{
    Drop drop = {request, kind, name, purge ? PURGE_FILES : KEEP_FILES, {0}};
    return request_transact(request, drop_row, &drop);
}

bool relation_unregister(Request *request, Identifier name)
{
    /* Loading first refuses a table whose metadata could not be handed over. */
    Cached loaded;
    Drop drop = {request, KIND_TABLE, name, HAND_OVER_FILES, {0}};
    if (!load_relation(&request->scope, name, KIND_TABLE, ROW_UNLOCKED, &loaded) ||
        !request_transact(request, drop_row, &drop))
        return false;
    request->relation = loaded.relation;
    return text_equal(drop.last.location, loaded.relation.pointer.location) ||
           load_uncached(&request->scope, &drop.last, &request->relation);
}
