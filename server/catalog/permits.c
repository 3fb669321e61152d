#include "catalog/permits.h"

#include <stdlib.h>

#include "catalog/access.h"
#include "catalog/claims.h"
#include "catalog/load.h"
#include "catalog/namespace.h"

static int compare_claims(const void *a, const void *b)
{
    return strcmp(((const Claim *)a)->prefix, ((const Claim *)b)->prefix);
}

/* A dropped table counts for as long as its files are kept. */
static bool is_shared(Scope *scope, Claim claim, int64_t own_id)
{
    Rivals rivals;
    return !claim.exclusive &&
           (!locations_list_rivals(&scope->db, claim.prefix, own_id, 1, &rivals) ||
            rivals.count > 0);
}

/* In the form that a permit has them. */
static TextList own_places(Scope *scope, Claims claims, int64_t own_id)
{
    claims = claims_still_allowed(scope, claims);
    TextList places = {task_alloc(scope->task, claims.count, sizeof(char *)), 0};
    if (!places.items || !claims.items)
        return places;

    qsort(claims.items, claims.count, sizeof(Claim), compare_claims);
    for (const Claim *claim = claims.items; claim < claims.items + claims.count; claim++) {
        bool is_covered =
            places.count > 0 && text_starts_with(claim->prefix, places.items[places.count - 1]);
        if (!is_covered && text_starts_with(claim->prefix, S3_SCHEME) &&
            !is_shared(scope, *claim, own_id))
            places.items[places.count++] = claim->prefix;
    }
    return places;
}

static const char *holder_of(const Scope *scope)
{
    return scope->caller ? scope->caller->name : NULL;
}

bool permit_for_table(Scope *scope, Identifier name, int64_t table_id, Permit *permit)
{
    Claims claims;
    *permit = (Permit){{0}, access_holds(scope, PRIVILEGE_WRITE, name), holder_of(scope)};
    if (access_holds(scope, PRIVILEGE_READ, name) && locations_list(&scope->db, table_id, &claims))
        permit->places = own_places(scope, claims, table_id);
    return task_ok(scope->task);
}

bool permit_places_of_staged(Scope *scope, const Metadata *metadata, TextList *places)
{
    Claims claims = {0};
    if (claims_add_metadata(scope, &claims, metadata, NULL))
        *places = own_places(scope, claims, 0);
    return task_ok(scope->task);
}

/* A stage is stored nowhere, so the places are only the caller's word. */
static bool permit_for_staged(Scope *scope, const char *path, TextList staged, Permit *permit)
{
    NamespaceRow namespace;
    Claims claims = {0};
    if (!access_require(scope, PRIVILEGE_CREATE, (Identifier){path, NULL}, KIND_ANY) ||
        !namespace_find(scope, path, ROW_UNLOCKED, &namespace))
        return false;
    for (size_t i = 0; i < staged.count; i++) {
        if (!claims_add(scope, &claims, staged.items[i], true))
            return false;
    }
    if (!access_check_place(scope, path, claims, 0) || !claims_check(scope, claims, 0))
        return false;
    *permit = (Permit){own_places(scope, claims, 0), true, holder_of(scope)};
    return task_ok(scope->task);
}

bool permit_find(Request *request, Identifier name, TextList staged, Permit *permit)
{
    Scope *scope = &request->scope;
    Pointer pointer;
    if (!load_pointer(scope, name, KIND_TABLE, ROW_UNLOCKED, &pointer))
        return staged.count > 0 && task_catch(scope->task, ERR_NO_SUCH_TABLE) &&
               permit_for_staged(scope, name.namespace_path, staged, permit);

    request->ground = pointer.writer;
    return access_require(scope, PRIVILEGE_READ, name, KIND_TABLE) &&
           access_check_pointer(scope, scope->only_relation, name, &pointer) &&
           permit_for_table(scope, name, pointer.id, permit);
}
