/* The part of a revival that changes functions. They have no files, and never move. */
#include "catalog/function.h"
#include "catalog/names.h"
#include "catalog/namespace.h"
#include "catalog/revival_run.h"

typedef struct {
    const Revival *revival;
    const Change *change;
    Buffer changes; /* Revived */
    const Function *wanted;
} Turn;

static bool note(Scope *scope, Turn *turn, RevivalAction action)
{
    Revived revived = {.action = action, .name = turn->wanted->name, .is_function = true};
    buffer_append_item(&turn->changes, &revived);
    return task_ok(scope->task);
}

/* Drops the function that has the wanted name. */
static bool make_way(Scope *scope, Turn *turn, const FunctionRow *occupant)
{
    Identifier name = turn->wanted->name;
    if (!turn->revival->replaces_functions)
        return fail(scope->task, ERR_ALREADY_EXISTS,
                    "Cannot bring back the function %s: a function (UUID %s) has that name; drop "
                    "it first",
                    name_as_typed(scope->task, name.namespace_path, name.name),
                    occupant->function.uuid);
    return function_drop_row(scope, occupant, turn->change) && note(scope, turn, REVIVAL_DROP);
}

/* `row` has the wanted name and UUID, if it has an id. */
static bool store(Scope *scope, Turn *turn, const FunctionRow *row, bool is_live)
{
    Db *db = &scope->db;
    const Function *next =
        row->id && turn->revival->keeps_known_functions ? &row->function : turn->wanted;
    if (is_live && functions_have_same_metadata(next, &row->function))
        return true;

    NamespaceRow namespace;
    if (!namespace_find(scope, next->name.namespace_path, ROW_SHARED, &namespace))
        return false;
    if (row->id)
        return functions_update(db, row->id, namespace.id, next, turn->change) &&
               note(scope, turn, is_live ? REVIVAL_REWIND : REVIVAL_UNDROP);
    return function_name_check_new(scope, next->name) &&
           functions_insert(db, namespace.id, next, turn->change) &&
           note(scope, turn, REVIVAL_CREATE);
}

static bool put_back(Scope *scope, void *context)
{
    Turn *turn = context;
    const Function *wanted = turn->wanted;
    FunctionRow row;
    if (!functions_find(&scope->db, scope->warehouse->id, wanted->name, ROW_EXCLUSIVE, &row))
        return false;
    if (row.id && wanted->metadata && text_equal(row.function.uuid, wanted->uuid) &&
        !turn->revival->only_undrops)
        return store(scope, turn, &row, true);
    if (row.id && !make_way(scope, turn, &row))
        return false;
    return !wanted->metadata ||
           (functions_find_dropped(&scope->db, scope->warehouse->id, wanted, &row) &&
            store(scope, turn, &row, false));
}

bool revival_store_functions(RevivalRun *run, const Change *change, RevivalOutcome *outcome)
{
    Task *task = run->request->scope.task;
    Turn turn = {&run->revival, change, buffer_new(&task->arena), NULL};
    for (size_t i = 0; i < run->revival.function_count; i++) {
        turn.wanted = &run->revival.functions[i];
        if (!request_briefly(run->request, put_back, &turn))
            return false;
    }
    outcome->functions = BUFFER_ITEMS(&turn.changes, Revived);
    outcome->function_count = BUFFER_COUNT(&turn.changes, Revived);
    return task_ok(task);
}
