#include "catalog/namespace.h"

#include "catalog/access.h"
#include "catalog/names.h"
#include "catalog/protection.h"
#include "catalog/warehouse.h"
#include "metastore/idempotency.h"
#include "metastore/locations.h"
#include "metastore/locks.h"

#define LOCATION "location"

typedef struct {
    Request *request;
    const char *path;
    json_t *updates;
    TextList removals;
} Edit;

bool namespace_find(Scope *scope, const char *path, RowLock lock, NamespaceRow *row)
{
    return namespaces_find(&scope->db, scope->warehouse->id, path, lock, row) &&
           (row->id || fail_no_namespace(scope->task, path));
}

static const char *describe(Task *task, const char *path, const NamespaceRow *row)
{
    json_t *levels = namespace_as_json(task, path);
    return task_format(task, "{\"namespace\":%s,\"properties\":%s}", json_render_text(task, levels),
                       row->properties);
}

bool namespace_load(Request *request, const char *path)
{
    NamespaceRow row;
    if (!namespace_find(&request->scope, path, ROW_UNLOCKED, &row))
        return false;
    /* A caller that only passes through on the way to something in it. */
    if (!access_sees_whole(&request->scope,
                           access_resource(&request->scope, (Identifier){path, NULL})))
        row.properties = "{}";
    request->body = describe(request->scope.task, path, &row);
    request->ground = row.writer;
    return task_ok(request->scope.task);
}

/* Gives what is in the way of the location, if anything is. */
static bool try_location(Scope *scope, const char *location, NamespaceRow *row, const char **owner)
{
    row->location = location;
    row->location_prefix = storage_admit(scope->task, &scope->warehouse->storage, location);
    /* Nothing inside a plain file resolves. */
    return row->location_prefix &&
           storage_resolve(scope->task, task_format(scope->task, "%s/table", location)) &&
           locations_find_holder(&scope->db, row->location_prefix, owner);
}

static bool choose_location(Scope *scope, const char *parent_location, const char *path,
                            NamespaceRow *row)
{
    Task *task = scope->task;
    const char *separator = strrchr(path, LEVEL_SEPARATOR);
    const char *plain = task_format(task, "%s/%s", location_trim(task, parent_location),
                                    name_as_folder(task, separator ? separator + 1 : path));
    const char *owner;
    if (!try_location(scope, plain, row, &owner) ||
        (!owner && !locations_find_namespace(&scope->db, row->location_prefix, &owner)))
        return false;
    Uuid unique = uuid_random();
    return !owner ||
           try_location(scope, task_format(task, "%s-%.8s", plain, unique.text), row, &owner);
}

/* Takes the location from the properties, or chooses one and adds it to them. */
static bool settle_location(Scope *scope, const char *parent_location, const char *path,
                            json_t *properties, NamespaceRow *row)
{
    const char *given = json_get_text(properties, LOCATION);
    if (!given)
        return choose_location(scope, parent_location, path, row) &&
               json_object_set_new(properties, LOCATION, json_string(row->location)) == 0;

    const char *owner;
    return try_location(scope, given, row, &owner) &&
           (!owner || fail(scope->task, ERR_BAD_REQUEST, "The location %s lies inside that of %s",
                           given, access_name_owner(scope, owner)));
}

/* For properties that a client gives. */
static bool accept_location(Scope *scope, const char *parent_location, const char *path,
                            json_t *properties, NamespaceRow *row)
{
    const char *given = json_get_text(properties, LOCATION);
    return (!given || access_check_namespace_place(scope, parent_location, given)) &&
           settle_location(scope, parent_location, path, properties, row);
}

static bool render_properties(Scope *scope, json_t *properties, NamespaceRow *row)
{
    row->properties = json_render_text(scope->task, properties);
    if ((int64_t)strlen(row->properties) > scope->catalog->options->max_body_size)
        return fail(scope->task, ERR_TOO_LARGE, "The properties would be over --max-body-size");
    return task_ok(scope->task);
}

static bool insert_level(Request *request, const NamespaceRow *parent, const char *path,
                         json_t *properties, NamespaceRow *row)
{
    Scope *scope = &request->scope;
    return accept_location(scope, parent->location, path, properties, row) &&
           render_properties(scope, properties, row) &&
           namespaces_insert(&scope->db, scope->warehouse->id, parent->id, path, row,
                             CHANGE_BY(&request->origin, "create"));
}

/* Another daemon may have dropped it within the last second. */
static bool check_warehouse(Scope *scope)
{
    WarehouseRow row;
    return warehouses_find(&scope->db, scope->warehouse->name, &row) &&
           (row.id == scope->warehouse->id ||
            fail_no_warehouse(scope->task, scope->warehouse->name));
}

static bool fail_exists(Task *task, const char *path)
{
    return fail(task, ERR_ALREADY_EXISTS, "Namespace already exists: %s",
                namespace_display(task, path));
}

static bool create_levels(Db *db, void *context)
{
    const Edit *edit = context;
    Request *request = edit->request;
    Task *task = db->task;
    if (!lock_take(db, LOCK_LOCATIONS) || !check_warehouse(&request->scope))
        return false;

    NamespaceRow row = {.location = request->scope.warehouse->root};
    const char *end = edit->path;
    do {
        end = strchrnul(end + 1, LEVEL_SEPARATOR);
        const char *path = task_copy_text(task, (Span){edit->path, end - edit->path});
        NamespaceRow parent = row;
        if (!namespaces_find(db, request->scope.warehouse->id, path, ROW_SHARED, &row))
            return false;
        if (row.id && !*end)
            return fail_exists(task, path);
        if (!row.id && !insert_level(request, &parent, path,
                                     *end ? json_object() : json_copy(edit->updates), &row))
            return false;
    } while (*end);

    request->body = describe(task, edit->path, &row);
    return idempotency_store(db, &request->origin, 0, request->body);
}

/* "Create it if it does not exist" works for anyone who can see that it does. */
static bool check_may_create(Scope *scope, const char *path)
{
    Identifier parent = access_parent(scope->task, path);
    NamespaceRow row = {0};
    if (!access_holds(scope, PRIVILEGE_CREATE, parent) &&
        access_holds(scope, PRIVILEGE_SEE, (Identifier){path, NULL}) &&
        !namespaces_find(&scope->db, scope->warehouse->id, path, ROW_UNLOCKED, &row))
        return false;
    return row.id ? fail_exists(scope->task, path)
                  : access_insist(scope, PRIVILEGE_CREATE, access_resource(scope, parent));
}

bool namespace_create(Request *request, const char *path, json_t *properties)
{
    Edit edit = {.request = request, .path = path, .updates = properties};
    return namespace_check_new(&request->scope, path) && check_may_create(&request->scope, path) &&
           request_transact(request, create_levels, &edit);
}

bool namespace_revive(Scope *scope, const NamespaceRow *parent, const char *path,
                      const char *properties, const Change *change, NamespaceRow *row, bool *is_new)
{
    Db *db = &scope->db;
    *row = (NamespaceRow){0};
    if (!check_warehouse(scope) ||
        (!*is_new && !namespaces_find_dropped(db, scope->warehouse->id, path, row)))
        return false;
    *is_new = !row->id;
    if (*is_new && !properties)
        return fail_no_namespace(scope->task, path);

    json_t *parsed =
        json_parse(scope->task, span_of(properties ? properties : row->properties), "Properties");
    if (!parsed || !settle_location(scope, parent->location, path, parsed, row) ||
        !render_properties(scope, parsed, row))
        return false;
    if (!*is_new)
        return namespaces_undrop(db, parent->id, row, change);
    return namespace_check_new(scope, path) &&
           namespaces_insert(db, scope->warehouse->id, parent->id, path, row, change);
}

static bool changes_location(const Edit *edit)
{
    for (size_t i = 0; i < edit->removals.count; i++) {
        if (text_equal(edit->removals.items[i], LOCATION))
            return true;
    }
    return json_object_get(edit->updates, LOCATION) != NULL;
}

static bool relocate(Scope *scope, const char *path, json_t *properties, NamespaceRow *row)
{
    NamespaceRow parent = {.location = scope->warehouse->root};
    Identifier holder = access_parent(scope->task, path);
    if (holder.namespace_path &&
        !namespace_find(scope, holder.namespace_path, ROW_UNLOCKED, &parent))
        return false;
    /* Given or not, the new location takes room in the parent's. */
    return access_insist(scope, PRIVILEGE_CREATE, access_resource(scope, holder)) &&
           accept_location(scope, parent.location, path, properties, row);
}

/* Returns the answer. */
static json_t *edit_properties(const Edit *edit, json_t *properties)
{
    json_t *updated = json_array();
    json_t *removed = json_array();
    json_t *missing = json_array();
    Map seen = map_new(&edit->request->scope.task->arena);
    for (size_t i = 0; i < edit->removals.count; i++) {
        const char *key = edit->removals.items[i];
        if (map_put(&seen, key_of_name(key), i))
            json_array_append_new(json_object_del(properties, key) == 0 ? removed : missing,
                                  json_string(key));
    }
    for (void *at = json_object_iter(edit->updates); at;
         at = json_object_iter_next(edit->updates, at))
        json_array_append_new(updated, json_string(json_object_iter_key(at)));
    json_object_update(properties, edit->updates);
    return json_pack("{s:o, s:o, s:o}", "updated", updated, "removed", removed, "missing", missing);
}

static bool change_properties(Db *db, void *context)
{
    const Edit *edit = context;
    Request *request = edit->request;
    Scope *scope = &request->scope;
    bool moves = changes_location(edit);
    NamespaceRow row;
    if ((moves && !lock_take(db, LOCK_LOCATIONS)) ||
        !namespace_find(scope, edit->path, ROW_EXCLUSIVE, &row))
        return false;

    json_t *properties = json_parse(db->task, span_of(row.properties), "Stored properties");
    request->body = json_render_text(db->task, edit_properties(edit, properties));
    return (!moves || relocate(scope, edit->path, properties, &row)) &&
           render_properties(scope, properties, &row) &&
           namespaces_update(db, &row, CHANGE_BY(&request->origin, "update")) &&
           idempotency_store(db, &request->origin, 0, request->body);
}

bool namespace_change(Request *request, const char *path, json_t *updates, TextList removals)
{
    for (size_t i = 0; i < removals.count; i++) {
        if (json_object_get(updates, removals.items[i]))
            return fail(request->scope.task, ERR_UNPROCESSABLE,
                        "The key '%.200s' is in both updates and removals", removals.items[i]);
    }
    return request_transact(request, change_properties, &(Edit){request, path, updates, removals});
}

bool namespace_drop_row(Scope *scope, const char *path, const Change *change)
{
    NamespaceRow row;
    const char *content;
    /* Whoever puts something in holds a share of the row, so after this lock we see it all. */
    if (!namespace_find(scope, path, ROW_EXCLUSIVE, &row) ||
        !protection_check_namespace(scope, path) ||
        !namespaces_find_content(&scope->db, scope->warehouse->id, row.id, &content))
        return false;
    if (content)
        return fail(scope->task, ERR_NAMESPACE_NOT_EMPTY,
                    "Namespace %s is not empty: it holds a %s",
                    namespace_display(scope->task, path), content);
    return namespaces_drop(&scope->db, row.id, change);
}

static bool drop_if_empty(Db *db, void *context)
{
    const Edit *edit = context;
    Request *request = edit->request;
    return namespace_drop_row(&request->scope, edit->path, CHANGE_BY(&request->origin, "drop")) &&
           idempotency_store(db, &request->origin, 0, NULL);
}

bool namespace_drop(Request *request, const char *path)
{
    return request_transact(request, drop_if_empty, &(Edit){.request = request, .path = path});
}
