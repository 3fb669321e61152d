/* Finds and reads metadata files, and places each under its parent. */
#include <stdlib.h>

#include "catalog/lineage_tree.h"
#include "catalog/load.h"
#include "iceberg/metadata_file.h"

/* A descendant's file is younger than its ancestor's, as far as clocks agree. */
#define CLOCK_SLACK_MS ((int64_t)86400 * 1000)

Lineage *lineage_new(Scope *scope)
{
    Arena *arena = &scope->task->arena;
    Lineage *lineage = task_alloc(scope->task, 1, sizeof *lineage);
    if (lineage)
        *lineage = (Lineage){.scope = scope,
                             .places = map_new(arena),
                             .kin = buffer_new(arena),
                             .folders = map_new(arena)};
    return lineage;
}

static const char *name_in(const char *location)
{
    return strrchr(location, '/') ? strrchr(location, '/') + 1 : location;
}

/* NULL without memory. */
static Kin *kin_named(Lineage *lineage, const char *location)
{
    Task *task = lineage->scope->task;
    const char *name = name_in(location);
    size_t place;
    if (map_get(&lineage->places, key_of_name(name), &place))
        return lineage_at(lineage, place);

    Kin *kin = task_alloc(task, 1, sizeof *kin);
    buffer_append_pointer(&lineage->kin, kin);
    if (task_ok(task))
        map_put(&lineage->places, key_of_name(task_copy_text(task, span_of(name))),
                lineage_count(lineage) - 1);
    return task_ok(task) ? kin : NULL;
}

typedef struct {
    Lineage *lineage;
    const char *folder; /* as the table spells it */
    size_t prefix_length;
} Listing;

static bool note_listed(Task *task, const StoredFile *file, void *context)
{
    const Listing *listing = context;
    if (!metadata_file_has_suffix(file->location) ||
        strlen(file->location) <= listing->prefix_length)
        return true;
    Kin *kin = kin_named(listing->lineage, file->location);
    if (!kin)
        return fail_without_memory(task);
    if (!kin->version.modified_ms)
        kin->version.modified_ms = file->modified_ms;
    if (!kin->version.location)
        kin->version.location = task_format(listing->lineage->scope->task, "%s/%s", listing->folder,
                                            file->location + listing->prefix_length);
    return true;
}

bool lineage_add_folder(Lineage *lineage, const char *folder)
{
    Task *task = lineage->scope->task;
    const Storage *storage = &lineage->scope->warehouse->storage;
    const char *prefix = storage_admit(task, storage, folder);
    if (!prefix)
        return task_catch(task, ERR_BAD_REQUEST);
    if (!map_put(&lineage->folders, key_of_name(prefix), 0))
        return task_ok(task);
    Listing listing = {lineage, location_trim(task, folder), strlen(prefix)};
    return storage_list(task, storage, prefix, &(Lister){note_listed, &listing});
}

/* Logs that were edited must not form a ring. */
static void link_child(Kin *child, Kin *parent)
{
    if (kin_is_at_or_under(parent, child))
        return;
    child->is_placed = true;
    child->parent = parent;
    child->next_sibling = parent->first_child;
    parent->first_child = child;
}

/* A search finds a file under the resolved spelling of its folder, but clients know the table's. */
static void respell(Task *task, Lineage *lineage, Kin *kin, const char *spelled)
{
    const char *found = kin->version.location;
    if (!found || !spelled || kin == lineage->current || text_equal(found, spelled))
        return;
    const char *resolved = storage_resolve(task, spelled);
    if (resolved && text_equal(resolved, storage_resolve(task, found)))
        kin->version.location = task_copy_text(lineage->scope->task, span_of(spelled));
    task_catch(task, ERR_BAD_REQUEST);
}

static const char *logged_file(Task *task, const Entry *logged)
{
    Node entry = entry_open(task, logged);
    return member_text(&entry, "metadata-file");
}

/* A copy that was given another UUID has the log of the original, whose files are not its own. */
static bool is_copy(Task *task, const Lineage *lineage, const Kin *kin, EntryList log)
{
    if (!lineage->current || kin_has_uuid(kin, lineage->current->version.uuid))
        return false;
    for (size_t i = 0; i < log.count && task_ok(task); i++) {
        size_t place;
        if (map_get(&lineage->places, key_of_name(name_in(logged_file(task, &log.items[i]))),
                    &place) &&
            kin_has_uuid(lineage_at(lineage, place), lineage->current->version.uuid))
            return true;
    }
    return false;
}

static void place_ancestors(Task *task, Lineage *lineage, Kin *kin, EntryList log)
{
    for (size_t i = log.count; i-- > 0 && !kin->is_placed;) {
        const char *file = logged_file(task, &log.items[i]);
        Kin *parent = kin_named(lineage, file);
        if (!parent)
            return;
        respell(task, lineage, parent, file);
        if (!*parent->version.uuid.text) {
            parent->version.kind = KIND_TABLE;
            parent->version.uuid = kin->version.uuid;
            parent->version.updated_ms = log.items[i].timestamp_ms;
        }
        link_child(kin, parent);
        kin = parent;
    }
}

static void place(Task *task, Lineage *lineage, Kin *kin, const Metadata *metadata)
{
    kin->version.kind = metadata->kind;
    kin->version.updated_ms = metadata->last_updated_ms;
    uuid_from_text(metadata->uuid, &kin->version.uuid);
    if (!is_copy(task, lineage, kin, metadata->lists[LIST_METADATA_LOG]))
        place_ancestors(task, lineage, kin, metadata->lists[LIST_METADATA_LOG]);
    kin->is_placed = true;

    EntryList versions = metadata->lists[LIST_VIEW_VERSIONS];
    EntryList log = metadata->lists[LIST_VERSION_LOG];
    for (size_t i = 0; i < versions.count; i++)
        kin->view_version = larger(kin->view_version, versions.items[i].id);
    if (log.count > 0)
        kin->version.updated_ms = log.items[log.count - 1].timestamp_ms;
}

/* Copies and clocks can upset either time, so the earlier counts. */
void lineage_forget_old_files(Lineage *lineage, int64_t slack_ms)
{
    const Version *current = &lineage->current->version;
    int64_t limit_ms = smaller(current->updated_ms, current->modified_ms) - slack_ms;
    for (size_t i = 0; i < lineage_count(lineage); i++) {
        Version *version = &lineage_at(lineage, i)->version;
        if (version->modified_ms < limit_ms)
            version->location = NULL;
    }
}

bool lineage_add_current(Lineage *lineage, const Version *current, const Metadata *metadata)
{
    Task *task = lineage->scope->task;
    lineage->current = kin_named(lineage, current->location);
    if (!lineage->current)
        return false;
    lineage->current->version = *current;
    if (metadata)
        place(task, lineage, lineage->current, metadata);

    const char *slash = strrchr(current->location, '/');
    const char *folder =
        task_copy_text(task, (Span){current->location, slash ? slash - current->location : 0});
    /* Most tables have the one folder, which need not be resolved twice. */
    const char *next_folder = metadata ? metadata_folder(task, metadata) : folder;
    if (!lineage_add_folder(lineage, next_folder) ||
        (!text_equal(folder, next_folder) && !lineage_add_folder(lineage, folder)))
        return false;
    if (current->kind == KIND_TABLE)
        lineage_forget_old_files(lineage, CLOCK_SLACK_MS);
    return true;
}

bool lineage_has_unknown_files(const Lineage *lineage)
{
    for (size_t i = 0; i < lineage_count(lineage); i++) {
        const Kin *kin = lineage_at(lineage, i);
        if (kin->version.location && !*kin->version.uuid.text)
            return true;
    }
    return false;
}

static bool load_any(Scope *scope, const char *location, Relation *relation)
{
    if (load_foreign_file(scope, location, KIND_TABLE, relation) ||
        (task_catch(scope->task, ERR_BAD_REQUEST) &&
         load_foreign_file(scope, location, KIND_VIEW, relation)))
        return true;
    if (error_is_refusal(scope->task->error.kind))
        task_take_error(scope->task);
    return false;
}

static bool read_kin(Lineage *lineage, Kin *kin)
{
    Task task;
    task_begin_inner(&task, lineage->scope->task);
    Scope scope = scope_new(&task, lineage->scope->catalog, lineage->scope->warehouse);
    Relation relation;
    if (load_any(&scope, kin->version.location, &relation)) {
        const Metadata *metadata = &relation.document->metadata;
        place(&task, lineage, kin, metadata);
        respell(&task, lineage, kin,
                task_format(&task, "%s/%s", metadata_folder(&task, metadata),
                            name_in(kin->version.location)));
    } else {
        kin->version.location = NULL;
    }
    return task_end_inner(&task);
}

static int compare_youth(const void *a, const void *b)
{
    const Version *left = &(*(Kin *const *)a)->version;
    const Version *right = &(*(Kin *const *)b)->version;
    if (left->modified_ms != right->modified_ms)
        return left->modified_ms < right->modified_ms ? 1 : -1;
    return strcmp(right->location, left->location);
}

/* The order only saves reads, since a young file's log places many older ones. */
bool lineage_read(Lineage *lineage)
{
    Task *task = lineage->scope->task;
    Kin **listed = task_alloc(task, lineage_count(lineage), sizeof(Kin *));
    size_t count = 0;
    if (!listed)
        return false;
    for (size_t i = 0; i < lineage_count(lineage); i++) {
        if (lineage_at(lineage, i)->version.location && lineage_at(lineage, i) != lineage->current)
            listed[count++] = lineage_at(lineage, i);
    }
    qsort(listed, count, sizeof(Kin *), compare_youth);

    for (size_t i = 0; i < count; i++) {
        if (!listed[i]->is_placed && !read_kin(lineage, listed[i]))
            return false;
    }
    return task_ok(task);
}

UuidList lineage_uuids(Lineage *lineage)
{
    Task *task = lineage->scope->task;
    UuidList uuids = {task_alloc(task, lineage_count(lineage), sizeof(Uuid)), 0};
    Map seen = map_new(&task->arena);
    for (size_t i = 0; uuids.items && i < lineage_count(lineage); i++) {
        const Uuid *uuid = &lineage_at(lineage, i)->version.uuid;
        if (*uuid->text && map_put(&seen, key_of_name(uuid->text), 0))
            uuids.items[uuids.count++] = *uuid;
    }
    return uuids;
}
