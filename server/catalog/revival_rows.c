/* The part of a revival that changes rows, in an order in which no two ever have one name. */
#include "catalog/claims.h"
#include "catalog/names.h"
#include "catalog/namespace.h"
#include "catalog/protection.h"
#include "catalog/revival_run.h"

typedef struct {
    RevivalRun *run;
    const Change *change;
    Map namespace_ids; /* by path, of those that are live and locked */
    Buffer namespaces; /* Revived */

    /* The relation whose turn it is */
    const Step *step;
    Revived *revived;
} Store;

static void note_namespace(Store *store, const char *path, RevivalAction action)
{
    Revived revived = {.action = action, .name.namespace_path = path};
    buffer_append_item(&store->namespaces, &revived);
}

static bool ensure_namespace(Scope *scope, Store *store, WantedNamespace wanted)
{
    const char *whole = wanted.path;
    if (map_get(&store->namespace_ids, key_of_name(whole), NULL))
        return true;
    if (!*whole)
        return fail(scope->task, ERR_NO_SUCH_NAMESPACE, "A namespace has been forgotten");

    NamespaceRow row = {.location = scope->warehouse->root};
    for (const char *end = whole; *end;) {
        end = strchrnul(end + 1, LEVEL_SEPARATOR);
        const char *path = task_copy_text(scope->task, (Span){whole, end - whole});
        NamespaceRow parent = row;
        if (!namespaces_find(&scope->db, scope->warehouse->id, path, ROW_SHARED, &row))
            return false;
        if (row.id)
            continue;
        bool is_new = !*end && wanted.is_new;
        if (!namespace_revive(scope, &parent, path, *end ? NULL : wanted.properties, store->change,
                              &row, &is_new))
            return false;
        note_namespace(store, path, is_new ? REVIVAL_CREATE : REVIVAL_UNDROP);
    }
    map_put(&store->namespace_ids, key_of_name(whole), (size_t)row.id);
    return task_ok(scope->task);
}

static bool ensure_namespaces(Scope *scope, Store *store)
{
    const Revival *revival = &store->run->revival;
    for (size_t i = 0; i < revival->namespace_count; i++) {
        const WantedNamespace *wanted = &revival->namespaces[i];
        if (!wanted->is_unwanted && !ensure_namespace(scope, store, *wanted))
            return false;
    }
    for (size_t i = 0; i < revival->relation_count; i++) {
        const WantedRelation *wanted = &revival->relations[i];
        if (!wanted->is_unwanted &&
            !ensure_namespace(scope, store, (WantedNamespace){.path = wanted->name.namespace_path}))
            return false;
    }
    for (size_t i = 0; i < revival->function_count; i++) {
        const Function *wanted = &revival->functions[i];
        if (wanted->metadata &&
            !ensure_namespace(scope, store, (WantedNamespace){.path = wanted->name.namespace_path}))
            return false;
    }
    return true;
}

static bool drop_namespaces(Scope *scope, Store *store)
{
    const Revival *revival = &store->run->revival;
    for (size_t i = revival->namespace_count; i-- > 0;) {
        const char *path = revival->namespaces[i].path;
        if (!revival->namespaces[i].is_unwanted)
            continue;
        if (!namespace_drop_row(scope, path, store->change)) {
            /* A new plan takes in what has come or gone since this one. */
            if (revival->plan && (task_catch(scope->task, ERR_NAMESPACE_NOT_EMPTY) ||
                                  task_catch(scope->task, ERR_NO_SUCH_NAMESPACE)))
                fail(scope->task, ERR_LOST_RACE, "The namespace has changed");
            return false;
        }
        note_namespace(store, path, REVIVAL_DROP);
    }
    return true;
}

/* One that is in another's way is dropped too, until it gets its new name. */
static bool vacate_name(Scope *scope, void *context)
{
    const Store *store = context;
    const Step *step = store->step;
    RelationRow *row = step->row;
    bool is_unwanted = step->wanted->is_unwanted;
    if (!row->is_live || !(is_unwanted || step->is_in_the_way))
        return true;
    if (is_unwanted) {
        *store->revived =
            (Revived){.action = REVIVAL_DROP, .name = row->name, .pointer = row->pointer};
        if (!protection_check_relation(scope, row->name, &row->pointer))
            return false;
    }
    identifier_forget(scope, row->name);
    row->pointer.version++;
    return relations_drop(&scope->db, row->pointer.id, false, store->change);
}

/* Whatever comes back must pass what a register would. */
static bool check_room(Scope *scope, const Store *store)
{
    const RelationRow *row = store->step->row;
    const Groundwork *groundwork = store->step->groundwork;
    if (!groundwork)
        return true;
    int64_t id = row->pointer.id;
    const Pointer *next = &groundwork->next;
    if (!claims_check(scope, groundwork->claims, id) ||
        (!row->is_live &&
         (!claims_check_uuid(scope, next->uuid, id) || !claims_check(scope, row->claims, id))))
        return false;

    if (row->is_live && groundwork->is_child && groundwork->snapshots_added.count > 0)
        return claims_revive_snapshots(scope, next, store->run->began_at);
    /* Any other live row that gets a child, or keeps its file, has nothing that a job is after. */
    if (row->is_live && (groundwork->is_child || pointers_have_same_file(next, &row->pointer)))
        return true;
    return claims_revive_files(scope, next, claims_join(scope, row->claims, groundwork->claims),
                               store->run->began_at);
}

static bool give_name(Scope *scope, const Store *store, int64_t namespace_id)
{
    const Step *step = store->step;
    RelationRow *row = step->row;
    bool is_dropped = !row->is_live || step->is_in_the_way;
    if (!is_dropped && !step_is_rename(step))
        return true;
    if (row->is_live && step_is_rename(step))
        store->revived->renamed_from = row->name;
    store->revived->action = row->is_live ? REVIVAL_RENAME : REVIVAL_UNDROP;
    identifier_forget(scope, row->name);
    row->pointer.version++;
    return relations_rename(&scope->db, row->pointer.id, namespace_id, step->wanted->name.name,
                            store->change) &&
           (!is_dropped || locations_set_live(&scope->db, row->pointer.id, true));
}

static bool give_file(Scope *scope, const Store *store)
{
    const RelationRow *row = store->step->row;
    const Groundwork *groundwork = store->step->groundwork;
    Revived *revived = store->revived;
    revived->pointer = row->pointer;
    if (!groundwork || pointers_have_same_file(&groundwork->next, &row->pointer))
        return true;
    if (row->is_live)
        revived->action = REVIVAL_REWIND;
    revived->pointer.location = groundwork->next.location;
    revived->pointer.checksum = groundwork->next.checksum;
    revived->pointer.version++;

    /* The log lets one request hash add snapshots only once, but a rewind may be wanted again. */
    Origin origin = store->run->request->origin;
    if (groundwork->snapshots_added.count > 0)
        origin.request_hash = NULL;
    Contribution contribution = {&origin, groundwork->snapshots_added,
                                 groundwork->snapshots_removed};
    Swap swap = {
        .from = &row->pointer, .to = &revived->pointer, .to_delete = groundwork->to_delete};
    identifier_forget(scope, revived->name);
    return relations_swap(&scope->db, &swap, &(Change){store->change->operation, &contribution, 1});
}

static bool insert_row(Scope *scope, const Store *store, int64_t namespace_id)
{
    Revived *revived = store->revived;
    revived->action = REVIVAL_CREATE;
    revived->pointer = store->step->wanted->pointer;
    return relations_insert(&scope->db, namespace_id, revived->name.name, &revived->pointer,
                            store->change);
}

static bool put_back(Scope *scope, void *context)
{
    const Store *store = context;
    const Step *step = store->step;
    size_t namespace_id = 0;
    if (step->wanted->is_unwanted)
        return true;
    store->revived->name = step->wanted->name;
    map_get(&store->namespace_ids, key_of_name(step->wanted->name.namespace_path), &namespace_id);

    bool ok = check_room(scope, store) &&
              (step->row->pointer.id
                   ? give_name(scope, store, (int64_t)namespace_id) && give_file(scope, store)
                   : insert_row(scope, store, (int64_t)namespace_id)) &&
              (!step->groundwork ||
               claims_store(scope, step->groundwork->claims, store->revived->pointer.id));
    step_blame(scope->task, step);
    return ok;
}

static bool for_each_step(Store *store, RevivalOutcome *outcome, bool (*work)(Scope *, void *))
{
    for (size_t i = 0; i < outcome->relation_count; i++) {
        store->step = &store->run->steps[i];
        store->revived = &outcome->relations[i];
        if (!request_briefly(store->run->request, work, store))
            return false;
    }
    return true;
}

bool revival_store_rows(RevivalRun *run, RevivalOutcome *outcome)
{
    Scope *scope = &run->request->scope;
    Store store = {
        .run = run,
        .change = CHANGE_BY(&run->request->origin, run->revival.operation),
        .namespace_ids = map_new(&scope->task->arena),
        .namespaces = buffer_new(&scope->task->arena),
    };
    outcome->relation_count = run->revival.relation_count;
    outcome->relations = task_alloc(scope->task, outcome->relation_count, sizeof(Revived));
    if (!outcome->relations || !for_each_step(&store, outcome, vacate_name) ||
        !ensure_namespaces(scope, &store) || !for_each_step(&store, outcome, put_back) ||
        !revival_store_functions(run, store.change, outcome) || !drop_namespaces(scope, &store))
        return false;
    outcome->namespaces = BUFFER_ITEMS(&store.namespaces, Revived);
    outcome->namespace_count = BUFFER_COUNT(&store.namespaces, Revived);
    return task_ok(scope->task);
}
