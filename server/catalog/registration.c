#include "catalog/registration.h"

#include "base/clock.h"
#include "catalog/access.h"
#include "catalog/claims.h"
#include "catalog/guardrails.h"
#include "catalog/load.h"
#include "catalog/names.h"
#include "catalog/namespace.h"
#include "catalog/protection.h"
#include "metastore/idempotency.h"
#include "metastore/locks.h"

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

    identifier_forget(scope, registration->name);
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
