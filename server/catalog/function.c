#include "catalog/function.h"

#include "catalog/access.h"
#include "catalog/claims.h"
#include "catalog/names.h"
#include "catalog/namespace.h"
#include "catalog/protection.h"
#include "iceberg/function.h"
#include "metastore/idempotency.h"
#include "metastore/locks.h"

/* Finds one on which the caller has the privilege. */
static bool find_allowed(Scope *scope, Privilege privilege, Identifier name, RowLock lock,
                         FunctionRow *row)
{
    return functions_find(&scope->db, scope->warehouse->id, name, lock, row) &&
           access_require_function(scope, privilege, name, row->id);
}

bool function_load(Request *request, Identifier name)
{
    FunctionRow row;
    if (!find_allowed(&request->scope, PRIVILEGE_READ, name, ROW_UNLOCKED, &row))
        return false;
    Buffer out = buffer_new(&request->scope.task->arena);
    buffer_append_char(&out, '{');
    buffer_append_json_text(&out, "metadata-location", row.function.location);
    buffer_append_json_key(&out, "metadata");
    buffer_append_text(&out, row.function.metadata);
    buffer_append_char(&out, '}');
    request->body = buffer_text(&out);
    request->ground = row.writer;
    return task_ok(request->scope.task);
}

bool function_drop_row(Scope *scope, const FunctionRow *row, const Change *change)
{
    return protection_check_function(scope, row->function.name) &&
           functions_drop(&scope->db, row->id, change);
}

typedef struct {
    Request *request;
    Identifier name;
} Drop;

static bool drop_by_name(Db *db, void *context)
{
    const Drop *drop = context;
    Request *request = drop->request;
    FunctionRow row;
    return lock_take(db, LOCK_LOCATIONS) &&
           find_allowed(&request->scope, PRIVILEGE_MANAGE, drop->name, ROW_EXCLUSIVE, &row) &&
           function_drop_row(&request->scope, &row, CHANGE_BY(&request->origin, "drop")) &&
           idempotency_store(db, &request->origin, 0, NULL);
}

bool function_drop(Request *request, Identifier name)
{
    return request_transact(request, drop_by_name, &(Drop){request, name});
}

static bool accept_metadata(Scope *scope, const Node *metadata, Function *function)
{
    Task *task = scope->task;
    const Options *options = scope->catalog->options;
    Uuid uuid;
    if (!function_metadata_check(metadata, (int)options->max_type_depth, &uuid))
        return false;
    function->uuid = task_copy_text(task, span_of(uuid.text));
    function->metadata = json_render_text(task, metadata->json);
    if ((int64_t)strlen(function->metadata) > options->max_function_size)
        fail(task, ERR_TOO_LARGE, "it is over %lld bytes", (long long)options->max_function_size);
    return task_ok(task);
}

static bool accept_file(Scope *scope, Function *function)
{
    Task *task = scope->task;
    size_t limit = scope->catalog->options->max_function_size;
    Span bytes;
    if (!storage_read(task, &scope->warehouse->storage, function->location, limit, &bytes))
        return false;
    Node metadata = node_root(task, function_file_parse(task, bytes, limit), "");
    return task_ok(task) && accept_metadata(scope, &metadata, function);
}

static bool read_arrival(Scope *scope, const FunctionArrival *arrival, Function *function)
{
    Task *task = scope->task;
    const char *location = arrival->location;
    *function = (Function){.name = arrival->name, .location = location};
    /* The file's place is judged before it is read, or a complaint about it would tell of it. */
    Claims of_file = {0};
    if (location && (!claims_add(scope, &of_file, location, true) ||
                     !access_check_place(scope, arrival->name.namespace_path, of_file, 0)))
        return false;
    if (location ? accept_file(scope, function)
                 : accept_metadata(scope, &arrival->metadata, function))
        return true;
    return function_blame_metadata(task, location);
}

typedef struct {
    Request *request;
    const FunctionArrival *arrival;
    Function function;
} Registration;

static bool check_replaceable(Scope *scope, const Registration *registration,
                              const FunctionRow *occupant)
{
    Identifier name = occupant->function.name;
    if (!registration->arrival->overwrite)
        return fail_function_exists(scope->task, name);
    return access_require_function(scope, PRIVILEGE_MANAGE, name, occupant->id) &&
           (text_equal(occupant->function.uuid, registration->function.uuid) ||
            protection_check_function(scope, name));
}

/* Another version of the same function keeps its row and its grants. Another function replaces it.
 */
static bool store(Db *db, const Registration *registration, int64_t namespace_id,
                  const FunctionRow *occupant)
{
    const Origin *origin = &registration->request->origin;
    const Function *function = &registration->function;
    if (text_equal(occupant->function.uuid, function->uuid))
        return functions_update(db, occupant->id, namespace_id, function,
                                CHANGE_BY(origin, "register"));
    return (!occupant->id || functions_drop(db, occupant->id, CHANGE_BY(origin, "drop"))) &&
           functions_insert(db, namespace_id, function, CHANGE_BY(origin, "register"));
}

static bool answer(Request *request, const Function *function, const char *action)
{
    Task *task = request->scope.task;
    Buffer out = buffer_new(&task->arena);
    buffer_append_char(&out, '{');
    buffer_append_json_text(&out, "action", action);
    identifier_append_json(task, &out, function->name);
    buffer_append_json_text(&out, "function-uuid", function->uuid);
    buffer_append_char(&out, '}');
    request->body = buffer_text(&out);
    return task_ok(task);
}

static bool register_row(Db *db, void *context)
{
    const Registration *registration = context;
    Request *request = registration->request;
    Scope *scope = &request->scope;
    const Function *function = &registration->function;
    NamespaceRow namespace;
    FunctionRow occupant;
    if (!lock_take(db, LOCK_LOCATIONS) ||
        !namespace_find(scope, function->name.namespace_path, ROW_SHARED, &namespace) ||
        !functions_find(db, scope->warehouse->id, function->name, ROW_EXCLUSIVE, &occupant) ||
        (occupant.id && !check_replaceable(scope, registration, &occupant)))
        return false;

    if (functions_have_same_metadata(&occupant.function, function))
        return answer(request, function, "none");
    if (!answer(request, function, occupant.id ? "replace" : "create"))
        return false;
    return registration->arrival->dry_run ||
           (store(db, registration, namespace.id, &occupant) &&
            idempotency_store(db, &request->origin, 0, request->body));
}

bool function_register(Request *request, const FunctionArrival *arrival)
{
    Registration registration = {.request = request, .arrival = arrival};
    return function_name_check_new(&request->scope, arrival->name) &&
           read_arrival(&request->scope, arrival, &registration.function) &&
           request_transact(request, register_row, &registration);
}
