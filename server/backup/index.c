#include "backup/index.h"

#include "base/json.h"
#include "metastore/locks.h"
#include "metastore/warehouses.h"

bool index_read(Task *task, const Destination *destination, Index *index)
{
    const char *file = destination_file(task, destination, INDEX_FILE);
    Span bytes;
    *index = (Index){0};
    if (!storage_read(task, &destination->storage, file, 64 * MIB, &bytes))
        return task_catch(task, ERR_NOT_FOUND);
    if (!seal_open(task, file, bytes, &bytes))
        return false;

    Node node = node_root(task, json_parse(task, bytes, "The index"), "");
    Node backups = node_member(&node, "backups");
    *index = (Index){member_text(&node, "destination-id"), member_text(&node, "catalog-id"),
                     node_texts(&backups)};
    return blame_backup_file(task, file);
}

static bool write_index(Task *task, const Destination *destination, const Index *index)
{
    json_t *line = json_pack("{s:s, s:s, s:o}", "destination-id", index->id, "catalog-id",
                             index->catalog_id, "backups", json_from_texts(index->backups));
    const char *text = task_format(task, "%s\n", json_render_text(task, line));
    return destination_write(task, destination, INDEX_FILE, seal_lines(task, span_of(text)));
}

typedef struct {
    const Destination *destination;
    Index index;
    DestinationName name;
    TextList leaving;
    bool none_is_running;
    bool keeps_missing;
} Revision;

bool index_read_if_sound(Task *task, const Destination *destination, Index *index)
{
    if (!index_read(task, destination, index) && task_catch(task, ERR_UNPROCESSABLE))
        *index = (Index){0};
    return task_ok(task);
}

/* Without a manifest beside it, a file of that name may be anybody's. */
static bool check_may_replace(Task *task, const Destination *destination,
                              const Summaries *summaries)
{
    Index index;
    if (summaries->count + summaries->damaged.count > 0 || index_read(task, destination, &index) ||
        !task_catch(task, ERR_UNPROCESSABLE))
        return task_ok(task);
    return fail(task, ERR_UNPROCESSABLE,
                "%s is damaged, or is not icekeel's; delete it, or choose another destination",
                destination_file(task, destination, INDEX_FILE));
}

/* An index that was deleted or damaged is made again from the manifests. */
static bool start_index(Db *db, void *context)
{
    Revision *revision = context;
    Task *task = db->task;
    Index *index = &revision->index;
    Summaries summaries;
    if (!lock_take(db, LOCK_DESTINATIONS) ||
        !index_read_if_sound(task, revision->destination, index))
        return false;
    if (index->id || !summaries_read(task, revision->destination, &summaries) ||
        !check_may_replace(task, revision->destination, &summaries))
        return task_ok(task);

    Uuid fresh = uuid_random();
    const Summary *newest = summaries.count > 0 ? &summaries.items[summaries.count - 1] : NULL;
    index->id = newest ? newest->destination_id : task_copy_text(task, span_of(fresh.text));
    index->catalog_id = newest ? newest->catalog_id : warehouses_catalog_id(db);
    return index->catalog_id && write_index(task, revision->destination, index);
}

static bool check_is_ours(Db *db, const Destination *destination, const char *owner)
{
    const char *catalog_id = warehouses_catalog_id(db);
    return catalog_id &&
           (text_equal(owner, catalog_id) ||
            fail(db->task, ERR_ALREADY_EXISTS,
                 "%s holds the backups of another catalog (%s) than this database's (%s); choose "
                 "another destination",
                 destination->prefix, owner, catalog_id));
}

bool index_check_backup(Task *task, const Destination *destination, const char *id)
{
    Index index;
    return backup_manifest_exists(task, destination, id) ||
           (index_read_if_sound(task, destination, &index) && text_list_has(index.backups, id)) ||
           fail(task, ERR_NOT_FOUND, "There is no backup %s; see icekeel backup list", id);
}

bool index_check_owner(Db *db, const Destination *destination, const Summaries *summaries)
{
    return summaries->count == 0 ||
           check_is_ours(db, destination, summaries->items[summaries->count - 1].catalog_id);
}

bool index_claim(Db *db, const Destination *destination, DestinationName *name)
{
    Revision revision = {.destination = destination};
    const Index *index = &revision.index;
    if (!index_read_if_sound(db->task, destination, &revision.index) ||
        (!index->id && !db_transact_retrying(db, start_index, &revision)))
        return false;
    *name = (DestinationName){index->id, destination->prefix};
    return check_is_ours(db, destination, index->catalog_id);
}

bool index_record(Db *db, DestinationName name, const Summaries *summaries, bool none_is_running)
{
    Buffer lines = buffer_new(&db->task->arena);
    for (size_t i = 0; i < summaries->count; i++)
        buffer_append_line(&lines, span_of(summaries->items[i].json));
    return backups_replace(db, name, lines_as_array(db->task, buffer_span(&lines)),
                           none_is_running);
}

static void leave_out(Summaries *summaries, TextList ids)
{
    size_t count = 0;
    for (size_t i = 0; i < summaries->count; i++) {
        if (!text_list_has(ids, summaries->items[i].id))
            summaries->items[count++] = summaries->items[i];
    }
    summaries->count = count;
}

static TextList join_ids(Task *task, TextList known, const Summaries *summaries)
{
    TextList ids = {task_alloc(task, known.count + summaries->count, sizeof(char *)), 0};
    for (; ids.items && ids.count < known.count; ids.count++)
        ids.items[ids.count] = known.items[ids.count];
    for (size_t i = 0; ids.items && i < summaries->count; i++) {
        if (!text_list_has(known, summaries->items[i].id))
            ids.items[ids.count++] = summaries->items[i].id;
    }
    return ids;
}

static bool revise(Db *db, void *context)
{
    const Revision *revision = context;
    Task *task = db->task;
    Index old = {0};
    Summaries summaries;
    /* A retry on a new connection no longer knows that none is running. */
    if ((revision->none_is_running && !backups_check_lock(db)) ||
        !lock_take(db, LOCK_DESTINATIONS) ||
        (revision->keeps_missing && !index_read_if_sound(task, revision->destination, &old)) ||
        !summaries_read(task, revision->destination, &summaries))
        return false;

    leave_out(&summaries, revision->leaving);
    Index index = {revision->name.id, warehouses_catalog_id(db),
                   join_ids(task, old.backups, &summaries)};
    return task_ok(task) &&
           index_record(db, revision->name, &summaries, revision->none_is_running) &&
           write_index(task, revision->destination, &index);
}

bool index_extend(Db *db, const Destination *destination, DestinationName name,
                  bool none_is_running)
{
    Revision revision = {.destination = destination,
                         .name = name,
                         .none_is_running = none_is_running,
                         .keeps_missing = true};
    return db_transact_retrying(db, revise, &revision);
}

bool index_prune(Db *db, const Destination *destination, DestinationName name, TextList leaving,
                 bool none_is_running)
{
    Revision revision = {.destination = destination,
                         .name = name,
                         .leaving = leaving,
                         .none_is_running = none_is_running};
    return db_transact_retrying(db, revise, &revision);
}
