/* Finds a table or a namespace in a backup and its journal. */
#include "backup/part.h"
#include "catalog/names.h"
#include "catalog/warehouse.h"
#include "metastore/migrations.h"

static bool read_name(Task *task, const Options *options, const char *text, Identifier *name)
{
    if (options->table)
        return identifier_from_text(task, text, name);
    *name = (Identifier){namespace_from_text(task, text), NULL};
    return name->namespace_path != NULL;
}

/* A --config file that is shared with the daemons has the default warehouse's root here. */
static bool find_warehouse(Part *part)
{
    const Site *site = part->source.site;
    Task *task = site->db.task;
    const char *setting = site->options->warehouse ? site->options->warehouse : DEFAULT_WAREHOUSE;
    const char *root = strchr(setting, '/') ? storage_resolve(task, setting) : NULL;
    for (size_t i = 0; i < site_warehouse_count(site); i++) {
        const Warehouse *warehouse = site_warehouse_at(site, i);
        if (text_equal(warehouse->name, setting) ||
            text_equal(warehouse->storage.allowed.items[0], root))
            part->warehouse = warehouse;
    }
    return part->warehouse || fail_no_warehouse(task, setting);
}

static bool stage_rows(Task *task, const char *table, Span lines, void *site)
{
    Db db = site_db(site, task);
    return replay_stage_saved(&db, table, lines_as_array(task, lines));
}

static bool replay_journal(Source *source)
{
    Replayed replayed;
    if (!source_stage_journal(source) ||
        !replay_apply_to_saved(&source->site->db, source->until, &replayed))
        return false;
    source_note_replay(source, replayed);
    return true;
}

/* The path that a namespace in or under the one to restore is to have. */
static const char *moved(Task *task, const Part *part, const char *path)
{
    return task_format(task, "%s%s", part->to.namespace_path,
                       path + strlen(part->from.namespace_path));
}

/* It gets its old properties, if the backup has them. */
static void want_ancestor(Part *part, const Rows *saved, const char *path)
{
    WantedNamespace wanted = {.path = path, .properties = "{}"};
    for (size_t row = 0; row < rows_count(saved); row++) {
        if (text_equal(rows_text(saved, row, 0), path))
            wanted.properties = rows_text(saved, row, 1);
    }
    buffer_append_item(&part->namespaces, &wanted);
}

static void want_saved_namespaces(Task *task, Part *part, const Rows *saved)
{
    for (size_t row = 0; row < rows_count(saved); row++) {
        const char *path = rows_text(saved, row, 0);
        bool is_ancestor = strlen(path) < strlen(part->from.namespace_path);
        if (is_ancestor)
            continue;
        WantedNamespace wanted = {.path = moved(task, part, path),
                                  .properties = rows_text(saved, row, 1)};
        buffer_append_item(&part->namespaces, &wanted);
    }
}

static void want_namespaces(Task *task, Part *part, const Rows *saved)
{
    const char *target = part->to.namespace_path;
    for (const char *end = target; (end = strchr(end + 1, LEVEL_SEPARATOR));)
        want_ancestor(part, saved, task_copy_text(task, (Span){target, end - target}));
    if (part->to.name)
        want_ancestor(part, saved, target);
    else
        want_saved_namespaces(task, part, saved);
}

static bool want_functions(Db *db, Part *part)
{
    const Rows *saved =
        replay_choose_functions(db, part->warehouse->name, part->from.namespace_path);
    for (size_t row = 0; saved && row < rows_count(saved); row++) {
        Function wanted = functions_in(saved, row, 0);
        wanted.name.namespace_path = moved(db->task, part, wanted.name.namespace_path);
        buffer_append_item(&part->functions, &wanted);
    }
    return task_ok(db->task);
}

static bool fail_not_saved(Task *task, const Part *part)
{
    return fail(
        task, ERR_NOT_FOUND,
        "%s is not in the backup %s%s. Choose another with --backup or --to, or see icekeel undrop",
        name_as_typed(task, part->from.namespace_path, part->from.name),
        part->source.manifest.summary.id, part->source.site->options->to ? " at that time" : "");
}

static bool choose(Db *db, void *context)
{
    Part *part = context;
    Source *source = &part->source;
    const char *path = part->from.namespace_path;
    const char *to = source->site->options->to;
    ListReader reader = {to ? replay_needs_table : replay_takes_table, stage_rows, source->site};
    if (!replay_begin(db) ||
        !backup_manifest_read_lists(db->task, source->destination, &source->manifest, &reader) ||
        (to && !replay_journal(source)) ||
        !replay_choose_relations(db, part->warehouse->name, part->from, &part->chosen))
        return false;

    const Rows *saved = replay_choose_namespaces(db, part->warehouse->name, path, !part->from.name);
    if (!saved)
        return false;
    bool has_namespace = rows_count(saved) >= text_split(db->task, path, LEVEL_SEPARATOR).count;
    if (part->from.name ? part->chosen.count == 0 : !has_namespace)
        return fail_not_saved(db->task, part);
    part->namespaces = buffer_new(&db->task->arena);
    part->functions = buffer_new(&db->task->arena);
    want_namespaces(db->task, part, saved);
    return part->from.name ? task_ok(db->task) : want_functions(db, part);
}

static bool want_relations(Task *task, Part *part)
{
    part->wanted = task_alloc(task, part->chosen.count, sizeof *part->wanted);
    for (size_t i = 0; part->wanted && i < part->chosen.count; i++) {
        const Listed *saved = &part->chosen.items[i];
        Identifier name = {moved(task, part, saved->name.namespace_path),
                           part->to.name ? part->to.name : saved->name.name};
        part->wanted[i] =
            (WantedRelation){.name = name, .pointer = saved->pointer, .claims = saved->claims};
    }
    return task_ok(task);
}

bool part_choose(Part *part)
{
    Site *site = part->source.site;
    Task *task = site->db.task;
    const Options *options = site->options;
    const char *name = options->table ? options->table : options->namespace;
    return read_name(task, options, name, &part->from) &&
           read_name(task, options, options->as ? options->as : name, &part->to) &&
           source_open(&part->source) && migrations_check_latest(&site->db) &&
           site_learn_warehouses(site) && find_warehouse(part) &&
           db_transact_retrying(&site->db, choose, part) && want_relations(task, part);
}
