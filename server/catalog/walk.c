#include "catalog/walk.h"

#include "base/clock.h"
#include "base/text_set.h"
#include "catalog/avro_file.h"
#include "iceberg/manifest.h"
#include "iceberg/snapshot.h"

enum {
    MOST_KNOWN_FOLDERS = 4096
};

/* Resolving a folder costs system calls, and the files of a table share few. */
typedef struct {
    Arena arena;
    Map places; /* of each folder, in `prefixes` */
    const char *prefixes[MOST_KNOWN_FOLDERS];
} Folders;

typedef struct {
    const Walk *walk;
    TextSet *seen;
    Folders *folders;
    int64_t snapshot_id;
    bool expects_manifests; /* the snapshot has data, and its list has named none yet */
} Walker;

static bool may_go_on(Task *task, const Walk *walk)
{
    return task_ok(task) && (!walk->keep_going || walk->keep_going(task, walk->owner));
}

const char *walk_confine(Task *task, TextList places, const char *location)
{
    const char *prefix = storage_resolve(task, location);
    task_catch(task, ERR_BAD_REQUEST);
    for (size_t i = 0; prefix && i < places.count; i++) {
        if (text_starts_with(prefix, places.items[i]))
            return prefix;
    }
    return NULL;
}

/* Returns the folder, or NULL if the location does not end in a name. */
static const char *split_name(Task *task, const char *location, const char **name)
{
    const char *slash = strrchr(location, '/');
    *name = slash ? slash + 1 : "";
    bool is_name = **name && !text_equal(*name, ".") && !text_equal(*name, "..");
    return is_name ? task_copy_text(task, (Span){location, *name - location}) : NULL;
}

static const char *file_in(Task *task, TextList places, const char *folder_prefix,
                           const char *location, const char *name)
{
    if (folder_prefix)
        return task_format(task, "%s%s", folder_prefix, name);
    /* A file that was registered from elsewhere is a place by itself. */
    for (size_t i = 0; i < places.count; i++) {
        const char *place = places.items[i];
        if (text_ends_with(place, task_format(task, "/%s/", name)) &&
            text_equal(walk_confine(task, places, location), place))
            return task_copy_text(task, (Span){place, strlen(place) - 1});
    }
    return NULL;
}

const char *walk_resolve(Task *task, TextList places, const char *location)
{
    const char *name;
    const char *folder = split_name(task, location, &name);
    return folder ? file_in(task, places, walk_confine(task, places, folder), location, name)
                  : NULL;
}

const char *walk_resolve_to_read(Task *task, TextList places, const char *location)
{
    const char *resolved = walk_resolve(task, places, location);
    return resolved && walk_confine(task, places, resolved) ? resolved : NULL;
}

static const char *confine_folder(Task *task, Walker *walker, const char *folder)
{
    Folders *known = walker->folders;
    size_t place;
    if (map_get(&known->places, key_of_name(folder), &place))
        return known->prefixes[place];
    if (known->places.count == MOST_KNOWN_FOLDERS) {
        arena_release(&known->arena);
        known->places = map_new(&known->arena);
    }

    const char *prefix = walk_confine(task, walker->walk->places, folder);
    const char *key = arena_copy_text(&known->arena, span_of(folder));
    place = known->places.count;
    known->prefixes[place] = arena_copy_optional(&known->arena, prefix);
    if (known->arena.state == ARENA_OK)
        map_put(&known->places, key_of_name(key), place);
    return prefix;
}

/* Returns false, without an error, if the file is not to be visited again. */
static bool meet(Task *task, Walker *walker, ReachedFile *file)
{
    const char *name;
    const char *folder = split_name(task, file->location, &name);
    if (folder)
        file->resolved = file_in(task, walker->walk->places, confine_folder(task, walker, folder),
                                 file->location, name);
    const char *identity =
        task_format(task, "%d%s", file->role, file->resolved ? file->resolved : file->location);
    file->snapshot_id = walker->snapshot_id;
    file->is_repeat = !text_set_add(task, walker->seen, identity);
    return may_go_on(task, walker->walk) && (!file->is_repeat || walker->walk->is_thorough);
}

static bool visit_leaf(Task *task, Walker *walker, FileRole role, const char *location,
                       int64_t size)
{
    ReachedFile file = {.role = role, .location = location, .size = size};
    if (meet(task, walker, &file))
        walker->walk->visit(task, &file, walker->walk->context);
    return task_ok(task);
}

static bool renew_deadline(Task *task, void *context)
{
    const Walker *walker = context;
    task->deadline = clock_ticks() + walker->walk->patience;
    return true;
}

static bool keep_going(Task *task, void *context)
{
    const Walker *walker = context;
    return may_go_on(task, walker->walk);
}

static bool visit_data(Task *task, const char *location, int64_t size, void *walker)
{
    return visit_leaf(task, walker, FILE_DATA, location, size);
}

static bool visit_manifest(Task *task, const char *location, int64_t size, void *walker);

static void read_avro(Task *task, Walker *walker, ReachedFile *file)
{
    AvroFile stored = {
        .storage = walker->walk->storage,
        .location = file->resolved,
        .size = file->size,
        .keep_going = keep_going,
        .before_read = renew_deadline,
        .context = walker,
        .may_be_cut = true,
    };
    AvroSource avro = avro_file_source(&stored);
    if (file->role == FILE_MANIFEST)
        manifest_read(task, &avro, &(FileVisitor){visit_data, walker});
    else
        manifest_list_read(task, &avro, &(FileVisitor){visit_manifest, walker});

    file->is_missing = task_catch(task, ERR_NOT_FOUND);
    file->is_damaged |= stored.is_cut;
    /* No size is recorded for a list, and one that was cut after its header reads well. */
    file->is_damaged |= walker->expects_manifests && !file->is_missing && task_ok(task);
    if (task->error.kind == ERR_BAD_REQUEST || task->error.kind == ERR_TOO_LARGE) {
        Error cause = task_take_error(task);
        file->is_damaged = true;
        if (!walker->walk->is_thorough)
            fail(task, ERR_UNPROCESSABLE, "Cannot read %s: %s", file->location, cause.message);
    }
}

static bool visit_avro(Task *task, Walker *walker, ReachedFile file)
{
    if (!meet(task, walker, &file))
        return task_ok(task);
    /* Reading would follow a link that the file itself is. */
    if (file.resolved && !walk_confine(task, walker->walk->places, file.resolved))
        file.resolved = NULL;
    if (file.resolved && !file.is_repeat)
        read_avro(task, walker, &file);
    return task_ok(task) && walker->walk->visit(task, &file, walker->walk->context);
}

static bool visit_manifest(Task *task, const char *location, int64_t size, void *walker)
{
    ((Walker *)walker)->expects_manifests = false;
    return visit_avro(task, walker,
                      (ReachedFile){.role = FILE_MANIFEST, .location = location, .size = size});
}

/* One of format version 1 may name its manifests itself. */
static void visit_snapshot(Task *task, Walker *walker, const Node *snapshot)
{
    const char *list = member_text_or(snapshot, "manifest-list", NULL);
    if (list) {
        walker->expects_manifests = snapshot_has_data_files(snapshot);
        visit_avro(task, walker, (ReachedFile){.role = FILE_MANIFEST_LIST, .location = list});
        return;
    }
    Node array = node_member(snapshot, "manifests");
    TextList manifests = node_texts(&array);
    for (size_t i = 0; i < manifests.count && task_ok(task); i++)
        visit_manifest(task, manifests.items[i], 0, walker);
}

static bool visit_entry(Task *outer, Walker *walker, ListId list, const Entry *entry)
{
    Task task;
    task_begin_inner(&task, outer);
    Node node = entry_open(&task, entry);
    walker->snapshot_id = list == LIST_SNAPSHOTS ? entry->id : NO_SNAPSHOT;
    if (list == LIST_SNAPSHOTS)
        visit_snapshot(&task, walker, &node);
    else if (list == LIST_METADATA_LOG)
        visit_leaf(&task, walker, FILE_OLD_METADATA, member_text(&node, "metadata-file"), 0);
    else
        visit_leaf(&task, walker, FILE_STATISTICS, member_text(&node, "statistics-path"),
                   member_long_or(&node, "file-size-in-bytes", 0));
    return task_end_inner(&task);
}

static void release_folders(void *folders)
{
    arena_release(&((Folders *)folders)->arena);
}

static bool visit_all(Task *task, Walker *walker, const Metadata *metadata, const char *file)
{
    static const ListId lists[] = {LIST_SNAPSHOTS, LIST_STATISTICS, LIST_PARTITION_STATISTICS,
                                   LIST_METADATA_LOG};

    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        EntryList entries = metadata->lists[lists[i]];
        if (lists[i] == LIST_SNAPSHOTS && walker->walk->skips_snapshots)
            continue;
        for (size_t k = 0; k < entries.count; k++) {
            if (!visit_entry(task, walker, lists[i], &entries.items[k]))
                return false;
        }
    }
    walker->snapshot_id = NO_SNAPSHOT;
    return !file || visit_leaf(task, walker, FILE_METADATA, file, 0);
}

static bool walk_all(Task *outer, const Walk *walk, const Metadata *metadata, const char *file)
{
    Task task;
    task_begin_inner(&task, outer);
    Walker walker = {walk, walk->seen ? walk->seen : text_set_new(&task),
                     task_alloc(&task, 1, sizeof(Folders)), NO_SNAPSHOT, false};
    if (walker.seen && walker.folders &&
        arena_defer(&task.arena, release_folders, walker.folders)) {
        walker.folders->places = map_new(&walker.folders->arena);
        visit_all(&task, &walker, metadata, file);
    }
    return task_end_inner(&task);
}

bool walk_relation(Task *outer, const Walk *walk, const Relation *relation)
{
    return walk_all(outer, walk, &relation->document->metadata, relation->pointer.location);
}

bool walk_metadata(Task *outer, const Walk *walk, const Metadata *metadata)
{
    return walk_all(outer, walk, metadata, NULL);
}
