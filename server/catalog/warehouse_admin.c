#include "catalog/warehouse_admin.h"

#include "catalog/access.h"
#include "catalog/marker.h"
#include "catalog/warehouse.h"
#include "metastore/idempotency.h"
#include "metastore/locations.h"
#include "metastore/locks.h"
#include "storage/probe.h"

typedef struct {
    Request *request;
    WarehouseRow row;
    const char *old_settings; /* of one that is changed */
} Edit;

static json_t *description_of(Task *task, const WarehouseRow *row)
{
    return json_pack("{s:s, s:s, s:o}", "name", row->name, "root", row->root, "settings",
                     json_parse(task, span_of(row->settings), "settings"));
}

bool warehouse_describe_all(Request *request)
{
    WarehouseRows list;
    json_t *array = json_array();
    Scope *scope = &request->scope;
    if (!access_catch_up(scope) || !warehouses_list(&scope->db, &list))
        return false;
    for (size_t i = 0; i < list.count; i++) {
        if (access_holds_on(scope, PRIVILEGE_READ, (Resource){.warehouse_id = list.items[i].id}))
            json_array_append_new(array, description_of(scope->task, &list.items[i]));
    }
    return request_answer(request, json_pack("{s:o}", "warehouses", array));
}

static bool find_row(Db *db, const char *name, WarehouseRow *row)
{
    return warehouses_find(db, name, row) && (row->id || fail_no_warehouse(db->task, name));
}

bool warehouse_describe(Request *request, const char *name)
{
    Scope *scope = &request->scope;
    WarehouseRow row;
    if (!find_row(&scope->db, name, &row))
        return false;
    /* Not warehouse_find(): an admin must see the settings of one that this daemon cannot use. */
    const Warehouse *own = scope->warehouse;
    scope->warehouse = &(Warehouse){.id = row.id, .name = row.name};
    bool is_allowed = access_require(scope, PRIVILEGE_READ, WHOLE_WAREHOUSE, KIND_ANY);
    scope->warehouse = own;
    return is_allowed && request_answer(request, description_of(scope->task, &row));
}

/* The name is a route's prefix, which may be left out, so it must not look like a route. */
static bool check_name(Task *task, const char *name)
{
    static Pattern form = {.source = "^[a-z0-9][a-z0-9_-]{0,62}$"};
    static Pattern reserved = {.source =
                                   "^(default|config|oauth|namespaces|tables|views|transactions)$"};

    if (!text_match(task, &form, name, NULL, 0))
        return fail(
            task, ERR_BAD_REQUEST,
            "name: must be up to 63 letters, digits, - and _, and start with a letter or a digit");
    return text_equal(name, DEFAULT_WAREHOUSE) || !text_match(task, &reserved, name, NULL, 0) ||
           fail(task, ERR_BAD_REQUEST, "name: %s is a word of the catalog's routes", name);
}

static bool check_not_default(Task *task, const char *name)
{
    return !text_equal(name, DEFAULT_WAREHOUSE) ||
           fail(task, ERR_BAD_REQUEST,
                "The warehouse default follows the options of the daemons; change those");
}

static bool check_room(Db *db, const Edit *edit)
{
    Task *task = db->task;
    WarehouseRows list;
    WarehouseRow namesake;
    const char *owner;
    if (!warehouses_find(db, edit->row.name, &namesake) || !warehouses_list(db, &list))
        return false;
    if (namesake.id)
        return fail(task, ERR_ALREADY_EXISTS, "Warehouse already exists: %s", edit->row.name);

    for (const WarehouseRow *other = list.items; other < list.items + list.count; other++) {
        if (other->root_prefix && text_starts_with(edit->row.root_prefix, other->root_prefix))
            return fail(task, ERR_BAD_REQUEST, "The root %s overlaps that of the warehouse %s",
                        edit->row.root, other->name);
    }
    return locations_find_overlap(db, (Claim){edit->row.root_prefix, true}, 0, &owner) &&
           (!owner || fail(task, ERR_BAD_REQUEST, "The root %s overlaps that of the %s",
                           edit->row.root, owner));
}

static bool open_candidate(Scope *scope, const WarehouseRow *row, Warehouse *warehouse)
{
    if (!warehouse_open(scope->task, scope->catalog, row, warehouse))
        return false;
    return warehouse->storage.profile ||
           fail(scope->task, ERR_BAD_REQUEST,
                "settings.profile: the daemon's --config file has no section [profile %s]",
                warehouse->storage.settings.profile);
}

static bool check_marker(Task *task, const Warehouse *warehouse, const char *catalog_id)
{
    const char *marked_id;
    if (!marker_read(task, warehouse, &marked_id))
        return false;
    if (marked_id && !text_equal(marked_id, catalog_id))
        return fail(task, ERR_BAD_REQUEST,
                    "%s belongs to another catalog (%s); if that is gone, delete " MARKER_NAME
                    " there",
                    warehouse->root, marked_id);
    if (!marked_id && warehouse->id)
        return fail(task, ERR_BAD_REQUEST,
                    "With these settings %s has no marker " MARKER_NAME ", so it is other storage",
                    warehouse->root);
    return marked_id || marker_write(task, warehouse, catalog_id);
}

/* Storage that does not work is a fault of the settings asked for. */
static bool prove_storage(Scope *scope, const Warehouse *warehouse)
{
    Task *task = scope->task;
    const char *catalog_id = warehouses_catalog_id(&scope->db);
    if (!catalog_id)
        return false;
    if (storage_probe(task, &warehouse->storage) && check_marker(task, warehouse, catalog_id))
        return true;
    if (task->error.kind != ERR_OVERLOADED)
        task->error.kind = ERR_BAD_REQUEST;
    return false;
}

static bool check_unchanged(Db *db, const Edit *edit)
{
    WarehouseRow row;
    return find_row(db, edit->row.name, &row) &&
           ((row.id == edit->row.id && text_equal(row.settings, edit->old_settings)) ||
            fail(db->task, ERR_COMMIT_FAILED, "The warehouse %s was changed meanwhile; try again",
                 row.name));
}

static bool store_row(Db *db, void *context)
{
    const Edit *edit = context;
    Request *request = edit->request;
    WarehouseRow row = edit->row;
    return lock_take(db, LOCK_LOCATIONS) &&
           (row.id ? check_unchanged(db, edit) : check_room(db, edit)) &&
           warehouses_put(db, &row, CHANGE_BY(&request->origin, row.id ? "update" : "create")) &&
           request_answer(request, description_of(db->task, &row)) &&
           idempotency_store(db, &request->origin, 0, request->body);
}

static bool carry_out(Request *request, DbWork work, Edit *edit)
{
    bool ok = request_transact(request, work, edit);
    warehouse_forget(request->scope.catalog, edit->row.name);
    return ok;
}

bool warehouse_create(Request *request, const char *name, const char *root, json_t *settings)
{
    Scope *scope = &request->scope;
    json_drop_nulls(settings);
    Edit edit = {.request = request,
                 .row = {.name = name,
                         .root = location_trim(scope->task, root),
                         .settings = json_render_text(scope->task, settings),
                         .marked = true}};
    Warehouse warehouse;
    if (!check_name(scope->task, name) || !open_candidate(scope, &edit.row, &warehouse))
        return false;
    edit.row.root_prefix = warehouse.storage.allowed.items[0];
    return check_room(&scope->db, &edit) && prove_storage(scope, &warehouse) &&
           carry_out(request, store_row, &edit);
}

bool warehouse_change(Request *request, const char *name, json_t *updates, TextList removals)
{
    Scope *scope = &request->scope;
    Edit edit = {.request = request};
    if (!check_not_default(scope->task, name) || !find_row(&scope->db, name, &edit.row))
        return false;

    json_t *settings = json_parse(scope->task, span_of(edit.row.settings), "settings");
    json_drop_nulls(updates);
    for (size_t i = 0; i < removals.count; i++)
        json_object_del(settings, removals.items[i]);
    json_object_update(settings, updates);
    edit.old_settings = edit.row.settings;
    edit.row.settings = json_render_text(scope->task, settings);

    Warehouse warehouse;
    return open_candidate(scope, &edit.row, &warehouse) && prove_storage(scope, &warehouse) &&
           carry_out(request, store_row, &edit);
}

static bool drop_if_empty(Db *db, void *context)
{
    const Edit *edit = context;
    const Origin *origin = &edit->request->origin;
    WarehouseRow row;
    /* Creating a namespace takes this lock too. */
    if (!lock_take(db, LOCK_LOCATIONS) || !find_row(db, edit->row.name, &row))
        return false;
    const Rows *names = namespaces_list(db, row.id, 0, (Page){"", 1, NULL});
    if (names && rows_count(names) > 0)
        return fail(db->task, ERR_NAMESPACE_NOT_EMPTY,
                    "Warehouse %s is not empty: it holds the namespace %s", row.name,
                    rows_text(names, 0, 0));
    return names && warehouses_drop(db, row.id, CHANGE_BY(origin, "drop")) &&
           idempotency_store(db, origin, 0, NULL);
}

bool warehouse_drop(Request *request, const char *name)
{
    return check_not_default(request->scope.task, name) &&
           carry_out(request, drop_if_empty, &(Edit){.request = request, .row.name = name});
}
