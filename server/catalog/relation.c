#include "catalog/relation.h"

#include "base/clock.h"
#include "catalog/access.h"
#include "catalog/claims.h"
#include "catalog/guardrails.h"
#include "catalog/load.h"
#include "catalog/names.h"
#include "catalog/namespace.h"
#include "catalog/protection.h"
#include "metastore/idempotency.h"
#include "metastore/jobs.h"
#include "metastore/locks.h"

static void forget(Scope *scope, Identifier name)
{
    lru_forget(&scope->catalog->cache, identifier_key(scope, name));
}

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

    forget(scope, rename->from);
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
    forget(&request->scope, drop->name);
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

typedef struct {
    Request *request;
    RelationKind kind;
    Identifier name;
    bool overwrite;
    const char *replaces; /* if set, only this file is overwritten */
    Claims claims;
    NamespaceRow namespace;
    Pointer occupant;
    int64_t began_at;
} Registration;

static bool check_name(Registration *registration, bool locks)
{
    Scope *scope = &registration->request->scope;
    Identifier name = registration->name;
    const Pointer *occupant = &registration->occupant;
    if (!namespace_find(scope, name.namespace_path, locks ? ROW_SHARED : ROW_UNLOCKED,
                        &registration->namespace) ||
        !relations_find(&scope->db, scope->warehouse->id, name,
                        locks ? ROW_EXCLUSIVE : ROW_UNLOCKED, &registration->occupant))
        return false;
    if (registration->replaces && !text_equal(registration->replaces, occupant->location))
        return fail(scope->task, ERR_COMMIT_FAILED, "%s has just changed here; try again",
                    identifier_display(scope->task, name));
    if (!occupant->id)
        return true;
    if (!registration->overwrite || occupant->kind != registration->kind)
        return fail_name_taken(scope->task, name, registration->kind, occupant->kind);
    return access_require(scope, PRIVILEGE_MANAGE, name, occupant->kind) &&
           access_check_pointer(scope, scope->only_relation, name, occupant);
}

/* Another version of the same table keeps its row and history. Another table replaces it. */
static bool point_name(Db *db, const Registration *registration, Pointer *pointer)
{
    const Origin *origin = &registration->request->origin;
    const Pointer *occupant = &registration->occupant;
    if (occupant->id && text_equal(occupant->uuid.text, pointer->uuid.text)) {
        pointer->id = occupant->id;
        return relations_swap(db, &(Swap){.from = occupant, .to = pointer},
                              CHANGE_BY(origin, "register"));
    }
    if (occupant->id &&
        (!protection_check_relation(&registration->request->scope, registration->name, occupant) ||
         !relations_drop(db, occupant->id, false, CHANGE_BY(origin, "drop"))))
        return false;
    return relations_insert(db, registration->namespace.id, registration->name.name, pointer,
                            CHANGE_BY(origin, "register"));
}

static bool register_row(Db *db, void *context)
{
    Registration *registration = context;
    Request *request = registration->request;
    Scope *scope = &request->scope;
    Pointer pointer = request->relation.pointer;
    if (!relations_find(db, scope->warehouse->id, registration->name, ROW_EXCLUSIVE,
                        &registration->occupant) ||
        !lock_take(db, LOCK_LOCATIONS) || !check_name(registration, true) ||
        !claims_check_uuid(scope, pointer.uuid, registration->occupant.id) ||
        !claims_check(scope, registration->claims, registration->occupant.id))
        return false;

    forget(scope, registration->name);
    return point_name(db, registration, &pointer) &&
           claims_store(scope, registration->claims, pointer.id) &&
           claims_revive_files(scope, &pointer, registration->claims, registration->began_at) &&
           idempotency_store(db, &request->origin, pointer.id, request->body);
}

static bool read_file(Registration *registration, const char *location)
{
    Scope *scope = &registration->request->scope;
    Relation *relation = &registration->request->relation;
    Claims *claims = &registration->claims;
    registration->began_at = clock_ticks();
    const char *path = registration->name.namespace_path;
    int64_t own_id = registration->occupant.id;
    /* The file's place is judged before it is read, or a complaint about it would tell of it. */
    Claims of_file = {0};
    return claims_add(scope, &of_file, location, true) &&
           access_check_place(scope, path, of_file, own_id) &&
           load_foreign_file(scope, location, registration->kind, relation) &&
           claims_add_metadata(scope, claims, &relation->document->metadata, NULL) &&
           claims_add(scope, claims, location, true) &&
           access_check_place(scope, path, *claims, own_id);
}

static bool register_file(Registration *registration, const char *location)
{
    Request *request = registration->request;
    return identifier_check_new(&request->scope, registration->name, registration->kind) &&
           check_name(registration, false) && read_file(registration, location) &&
           guardrails_check_file(&request->scope, registration->name, &registration->occupant,
                                 &request->relation) &&
           request_transact(request, register_row, registration);
}

bool relation_register(Request *request, RelationKind kind, Identifier name, const char *location,
                       bool overwrite)
{
    Registration registration = {
        .request = request, .kind = kind, .name = name, .overwrite = overwrite};
    return register_file(&registration, location);
}

static bool rehearse(Registration *registration, const char *location)
{
    Request *request = registration->request;
    Scope *scope = &request->scope;
    Pointer occupant;
    return identifier_check_new(scope, registration->name, registration->kind) &&
           relations_find(&scope->db, scope->warehouse->id, registration->name, ROW_UNLOCKED,
                          &occupant) &&
           read_file(registration, location) &&
           guardrails_check_file(scope, registration->name, &occupant, &request->relation) &&
           claims_check_uuid(scope, request->relation.pointer.uuid, occupant.id) &&
           claims_check(scope, registration->claims, occupant.id);
}

bool relation_register_arrival(Request *request, const Arrival *arrival)
{
    Registration registration = {.request = request,
                                 .kind = arrival->kind,
                                 .name = arrival->name,
                                 .overwrite = arrival->replaces != NULL,
                                 .replaces = arrival->replaces};
    return (arrival->dry_run ? rehearse : register_file)(&registration, arrival->location);
}
