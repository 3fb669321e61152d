#include "catalog/set_up.h"

#include "catalog/marker.h"
#include "metastore/migrations.h"
#include "metastore/warehouses.h"

typedef struct {
    Warehouse *warehouse;
    const Options *options;
    const char *settings;
    const char *catalog_id;
    WarehouseRow row;
} SetUp;

static bool check_marker(Task *task, const SetUp *set_up, const char *marked_id)
{
    const char *root = set_up->warehouse->root;
    if (marked_id && !set_up->row.id)
        return fail(task, ERR_UNAVAILABLE,
                    "The database is empty, but the warehouse %s belongs to a catalog (%s). Check "
                    "--database. If that catalog's database was lost, bring it back from a backup "
                    "(icekeel restore); to start afresh, pass --adopt-warehouse",
                    root, marked_id);
    if (marked_id && !text_equal(marked_id, set_up->catalog_id))
        return fail(
            task, ERR_UNAVAILABLE,
            "The warehouse %s belongs to another catalog (%s) than this database (%s). Check "
            "--database and --warehouse, or pass --adopt-warehouse",
            root, marked_id, set_up->catalog_id);
    if (!marked_id && set_up->row.marked)
        return fail(task, ERR_UNAVAILABLE,
                    "The warehouse %s has no marker " MARKER_NAME ". Check that it is mounted and "
                    "that every daemon sees the same storage, or pass --adopt-warehouse",
                    root);
    return true;
}

static bool check_root(Task *task, const SetUp *set_up)
{
    const Warehouse *warehouse = set_up->warehouse;
    if (!set_up->row.marked ||
        text_equal(storage_resolve(task, set_up->row.root), warehouse->storage.allowed.items[0]))
        return true;
    return fail(
        task, ERR_UNAVAILABLE,
        "This catalog's warehouse is at %s, not %s. Tables name their files by full path, so "
        "put it back there, or pass --adopt-warehouse to keep new tables at the new place",
        set_up->row.root, warehouse->root);
}

static bool set_up_schema(Db *db, const Options *options)
{
    int version;
    if (!migrations_lock(db, &version))
        return false;
    bool may_migrate = (version == 0 || options->migrates_itself) && !options->read_only;
    if (version < migrations_latest() && !may_migrate)
        return migrations_check_latest(db);
    return migrations_apply(db, version);
}

/* A refusal rolls the schema back too, so that an empty database stays ready for a restore. */
static bool record_warehouse(Db *db, void *context)
{
    SetUp *set_up = context;
    Task *task = db->task;
    const Warehouse *warehouse = set_up->warehouse;
    bool adopt = set_up->options->adopt_warehouse;
    const char *marked_id;
    if (!set_up_schema(db, set_up->options) ||
        !warehouses_find(db, warehouse->name, &set_up->row) ||
        !marker_read(task, warehouse, &marked_id))
        return false;
    set_up->catalog_id = warehouses_catalog_id(db);
    if (!adopt && !(check_root(task, set_up) && check_marker(task, set_up, marked_id)))
        return false;

    WarehouseRow old = set_up->row;
    set_up->row = (WarehouseRow){
        .id = old.id,
        .name = warehouse->name,
        .root = old.marked && !adopt ? old.root : warehouse->root,
        .settings = set_up->settings,
        .marked = text_equal(marked_id, set_up->catalog_id),
        .root_prefix = warehouse->storage.allowed.items[0],
    };
    /* An ordinary start writes nothing, and so works while the standby is away. */
    bool is_recorded = old.marked && !adopt &&
                       text_equal(old.root_prefix, set_up->row.root_prefix) &&
                       json_equal(json_parse(task, span_of(old.settings), "settings"),
                                  json_parse(task, span_of(set_up->settings), "settings"));
    return task_ok(task) &&
           (is_recorded || set_up->options->read_only || warehouses_put(db, &set_up->row, NULL));
}

bool set_up_catalog(Task *task, Catalog *catalog, const char *settings)
{
    Db db = db_new(task, catalog->pool);
    Warehouse *warehouse = &catalog->default_warehouse;
    SetUp set_up = {.warehouse = warehouse, .options = catalog->options, .settings = settings};
    if (!db_transact_retrying(&db, record_warehouse, &set_up))
        return false;

    /* Only once the catalog's id is durable: a crash must not leave a marker that no database has.
     */
    bool was_marked = set_up.row.marked;
    if (!was_marked && catalog->options->read_only)
        return fail(task, ERR_UNAVAILABLE,
                    "A daemon with --read-only cannot set up or adopt a warehouse");
    set_up.row.marked = true;
    if (!was_marked && !(marker_write(task, warehouse, set_up.catalog_id) &&
                         warehouses_put(&db, &set_up.row, NULL)))
        return false;
    warehouse->id = set_up.row.id;
    warehouse->storage.marker = marker_location(task, warehouse);
    return task_ok(task);
}
