#include "backup/copy.h"

#include "backup/saved_file.h"
#include "base/clock.h"
#include "base/json.h"
#include "base/parallel.h"
#include "catalog/load.h"

enum {
    FILES_AT_ONCE = 500
};

typedef struct {
    const Listed *owner;
    const Storage *storage;
    FileRole role;
    const char *location;
    int64_t size; /* as the metadata has it, or 0 */
} Wanted;

typedef struct {
    Task *task;
    Copier *copier;
    const Wanted *file;
    Span whole; /* of a current metadata file, once it is read */
    bool was_read;
} Copy;

static void release_waiting(void *context)
{
    Copier *copier = context;
    arena_release(&copier->waiting_arena);
    copier->waiting = buffer_new(&copier->waiting_arena);
}

Copier *copier_new(Site *site, ManifestWriter *writer)
{
    Task *task = site->db.task;
    Copier *copier = task_alloc(task, 1, sizeof *copier);
    if (!copier || !arena_defer(&task->arena, release_waiting, copier))
        return NULL;
    copier->site = site;
    copier->writer = writer;
    release_waiting(copier);
    return copier;
}

/* Iceberg never changes a file. But a metadata file can be accepted again after an edit, and files
 * that are added to a table may have the names of earlier ones. */
static Checksum key_of(Task *task, const Wanted *file, int64_t offset)
{
    const Pointer *owner = &file->owner->pointer;
    const char *version =
        file->role == FILE_METADATA
            ? owner->checksum.text
            : task_format(task, "%s %lld", owner->uuid.text, (long long)file->size);
    return checksum_of(
        span_of(task_format(task, "%lld %s %s", (long long)offset, version, file->location)));
}

static bool read_metadata_piece(Copy *copy, int64_t offset, Span *bytes)
{
    const Wanted *file = copy->file;
    if (!copy->whole.data) {
        size_t limit = copy->copier->site->options->max_metadata_size;
        if (!storage_read(copy->task, file->storage, file->location, limit, &copy->whole))
            return false;
        Checksum checksum = checksum_of(copy->whole);
        if (!text_equal(checksum.text, file->owner->pointer.checksum.text))
            return fail(copy->task, ERR_UNPROCESSABLE, "it has changed since it was committed");
    }
    *bytes =
        (Span){copy->whole.data + offset, smaller(PIECE_SIZE, (int64_t)copy->whole.size - offset)};
    return true;
}

/* A file that was cut short must not stand in for the whole one in later backups. */
static bool read_data_piece(Task *task, const Wanted *file, int64_t offset, Span *bytes)
{
    if (!storage_read_part(task, file->storage, file->location, offset, PIECE_SIZE, bytes))
        return false;
    bool is_short = file->role == FILE_DATA && bytes->size < PIECE_SIZE &&
                    offset + (int64_t)bytes->size < file->size;
    return !is_short || fail(task, ERR_UNPROCESSABLE, "it is shorter than its manifest says");
}

static bool copy_piece(Copy *copy, int64_t offset, Piece *piece)
{
    const Wanted *file = copy->file;
    Stock *stock = copy->copier->writer->stock;
    Checksum key = key_of(copy->task, file, offset);
    if (stock_reuse(stock, key, piece))
        return true;

    copy->was_read = true;
    bool is_metadata = file->role == FILE_METADATA;
    Span bytes;
    if (is_metadata && !read_metadata_piece(copy, offset, &bytes))
        return false;

    Task task;
    task_begin_inner(&task, copy->task);
    if (is_metadata || read_data_piece(&task, file, offset, &bytes))
        stock_add(&task, stock, is_metadata ? SHELF_METADATA : SHELF_DATA, key, bytes, piece);
    return task_end_inner(&task);
}

static const char *role_name(FileRole role)
{
    return role == FILE_METADATA ? ROLE_METADATA : role == FILE_DATA ? ROLE_DATA : ROLE_MANIFEST;
}

/* Gives the line of the list, which is an object; or else, in words, why the file has none. */
static const char *copy_file(Task *task, size_t index, void *context)
{
    Copier *copier = context;
    const Wanted *file = &BUFFER_ITEMS(&copier->waiting, Wanted)[index];
    Copy copy = {.task = task, .copier = copier, .file = file};
    json_t *pieces = json_array();
    int64_t size = 0;
    Piece piece = {.size = PIECE_SIZE};
    for (; piece.size == PIECE_SIZE && copy_piece(&copy, size, &piece); size += piece.size)
        json_array_append_new(pieces, piece_to_json(&piece));

    if (task_ok(task)) {
        copier->files_copied += copy.was_read;
        return json_render_text(task, json_pack("{s:I, s:s, s:s, s:I, s:o}", "relation",
                                                (json_int_t)file->owner->pointer.id, "role",
                                                role_name(file->role), "location", file->location,
                                                "size", (json_int_t)size, "pieces", pieces));
    }
    if (!error_is_refusal(task->error.kind))
        return NULL;
    Error cause = task_take_error(task);
    return task_format(task, "%s: %s", file->location,
                       cause.kind == ERR_NOT_FOUND ? "it is missing" : cause.message);
}

static void note_result(Task *task, Copier *copier, const Wanted *file, const char *result)
{
    if (*result == '{') {
        Node line = node_root(task, json_parse(task, span_of(result), "A line"), "");
        copier->files++;
        copier->bytes += member_long(&line, "size");
        manifest_writer_add_line(task, copier->writer, LIST_OF_FILES, span_of(result));
    } else if (file->role != FILE_OLD_METADATA) {
        tally_add(copier->site->db.task, &copier->missing, result);
    }
}

static bool copy_waiting(Task *outer, Copier *copier)
{
    if (copier->waiting_arena.state != ARENA_OK)
        return fail_without_memory(outer);
    Task task;
    task_begin_inner(&task, outer);
    size_t count = BUFFER_COUNT(&copier->waiting, Wanted);
    const char **results = parallel_collect(&task, count, copy_file, copier);
    for (size_t i = 0; results && i < count && task_ok(&task); i++)
        note_result(&task, copier, &BUFFER_ITEMS(&copier->waiting, Wanted)[i], results[i]);
    release_waiting(copier);
    return task_end_inner(&task);
}

static bool want(Task *task, Copier *copier, Wanted file)
{
    file.location = arena_copy_text(&copier->waiting_arena, span_of(file.location));
    buffer_append_item(&copier->waiting, &file);
    return BUFFER_COUNT(&copier->waiting, Wanted) < FILES_AT_ONCE || copy_waiting(task, copier);
}

typedef struct {
    Copier *copier;
    const Listed *owner;
    const Walk *walk;
} Reach;

static bool want_reached(Task *task, const ReachedFile *file, void *context)
{
    const Reach *reach = context;
    Copier *copier = reach->copier;
    Task *owner = copier->site->db.task;
    if (file->is_repeat)
        return true;
    if (file->is_missing || file->is_damaged) {
        const char *cause = file->is_missing ? "it is missing" : "it cannot be understood";
        tally_add(owner, &copier->missing, task_format(task, "%s: %s", file->location, cause));
        return true;
    }
    /* Reading would follow a link that the file itself is. */
    if (!file->resolved || !walk_confine(task, reach->walk->places, file->resolved)) {
        if (file->role != FILE_OLD_METADATA)
            tally_add(owner, &copier->outside, file->location);
        return task_ok(task);
    }
    return want(
        task, copier,
        (Wanted){reach->owner, reach->walk->storage, file->role, file->location, file->size});
}

static bool want_all_reached(Task *outer, Copier *copier, const Listed *listed)
{
    Task task;
    task_begin_inner(&task, outer);
    Scope scope = site_scope(copier->site, &task, listed->warehouse_id);
    Relation relation;
    if (load_uncached(&scope, &listed->pointer, &relation)) {
        const Metadata *metadata = &relation.document->metadata;
        Walk walk = {.storage = &scope.warehouse->storage,
                     .places = survey_places(&scope, site_claims(&scope, listed->claims, metadata)),
                     .patience = NO_DEADLINE,
                     .is_thorough = true,
                     .visit = want_reached};
        walk.context = &(Reach){copier, listed, &walk};
        walk_metadata(&task, &walk, metadata);
    }
    if (error_is_refusal(task.error.kind)) {
        Error cause = task_take_error(&task);
        tally_add(copier->site->db.task, &copier->missing,
                  task_format(&task, "the files that %s names: %s", listed->pointer.location,
                              cause.message));
    }
    return task_end_inner(&task);
}

static bool want_relation(Task *task, Copier *copier, const Listed *listed)
{
    const Warehouse *warehouse = site_scope(copier->site, task, listed->warehouse_id).warehouse;
    if (!warehouse || (copier->site->options->with_data && !want_all_reached(task, copier, listed)))
        return false;
    return want(task, copier,
                (Wanted){listed, &warehouse->storage, FILE_METADATA, listed->pointer.location, 0});
}

bool copier_copy(Task *task, Copier *copier, Roster page)
{
    for (size_t i = 0; i < page.count; i++) {
        if (!want_relation(task, copier, &page.items[i]))
            return false;
    }
    return copy_waiting(task, copier);
}
