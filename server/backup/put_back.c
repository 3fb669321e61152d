#include "backup/put_back.h"

#include "backup/saved_file.h"
#include "base/parallel.h"
#include "catalog/survey.h"

typedef struct {
    const Storage *storage;
    const char *location;
    size_t size;
    Checksum checksum;
} FoundFile;

/* Returns whether there is more. */
static bool measure_piece(Task *outer, FoundFile *file)
{
    Task task;
    task_begin_inner(&task, outer);
    Span bytes = {0};
    if (storage_read_part(&task, file->storage, file->location, file->size, PIECE_SIZE, &bytes)) {
        Checksum own = checksum_of(bytes);
        file->checksum =
            checksum_of(span_of(task_format(&task, "%s%s", file->checksum.text, own.text)));
        file->size += bytes.size;
    }
    return task_end_inner(&task) && bytes.size == PIECE_SIZE;
}

static bool read_found(Task *task, size_t offset, size_t size, Span *bytes, void *context)
{
    const FoundFile *file = context;
    return storage_read_part(task, file->storage, file->location, offset, size, bytes) &&
           (bytes->size == size || fail(task, ERR_UNPROCESSABLE, "it is being written to"));
}

/* What looks damaged may be someone's edit, or better than the copy, so it stays beside it. */
static bool set_aside(Task *task, const Storage *storage, const char *location)
{
    FoundFile file = {.storage = storage, .location = location};
    while (measure_piece(task, &file))
        continue;
    if (!task_ok(task) || file.size == 0)
        return task_ok(task);
    const char *aside = task_format(task, "%s.damaged-%.8s", location, file.checksum.text);
    return storage_write_content(task, storage, aside, &(Content){file.size, read_found, &file},
                                 WRITE_REPLACE);
}

/* Returns whether the file needed it. */
static bool mend(Task *task, const Options *options, const Storage *storage, SavedFile *file)
{
    FileState state;
    if (!storage_admit(task, storage, file->location) ||
        !storage_inspect(task, storage, file->location, (int64_t)file->size, &state))
        return false;
    bool is_taken_on_trust = text_equal(file->role, ROLE_DATA) && !options->deep;
    if (state == FILE_IS_WHOLE && (is_taken_on_trust || saved_file_matches(task, storage, file)))
        return false;
    if (options->dry_run || !task_ok(task))
        return task_ok(task);

    return (state == FILE_IS_MISSING || set_aside(task, storage, file->location)) &&
           storage_write_content(task, storage, file->location,
                                 &(Content){file->size, saved_file_read, file}, WRITE_REPLACE);
}

typedef struct {
    PutBack *put_back;
    Span *lines;
    bool *was_needed;
} Batch;

/* Gives a warning, or NULL. */
static const char *put_back_file(Task *task, size_t index, void *context)
{
    const Batch *batch = context;
    const PutBack *put_back = batch->put_back;
    SavedFile file;
    size_t warehouse_id;
    if (!saved_file_parse(task, put_back->destination, batch->lines[index], &file) ||
        !map_get(&put_back->owners, key_of_id(file.relation_id), &warehouse_id))
        return NULL;

    const Warehouse *warehouse = site_scope(put_back->site, task, (int64_t)warehouse_id).warehouse;
    batch->was_needed[index] =
        warehouse && mend(task, put_back->site->options, &warehouse->storage, &file);
    if (!error_is_refusal(task->error.kind))
        return NULL;
    Error cause = task_take_error(task);
    return task_format(task, "Cannot put back %s: %s", file.location, cause.message);
}

static void promise(Task *task, PutBack *put_back, Span line)
{
    Task *owner = put_back->site->db.task;
    SavedFile file;
    const char *prefix = saved_file_parse(task, put_back->destination, line, &file)
                             ? storage_resolve(task, file.location)
                             : NULL;
    if (!prefix)
        return;
    text_set_add(task, put_back->promised, location_trim(task, prefix));
    if (text_equal(file.role, ROLE_METADATA)) {
        map_put(&put_back->promised_places,
                key_of_name(task_copy_text(owner, span_of(file.location))),
                put_back->promised_lines.size);
        buffer_append_line(&put_back->promised_lines, line);
    }
}

static bool put_back_some(Task *task, const char *list, Span lines, void *context)
{
    (void)list;
    PutBack *put_back = context;
    Buffer split = buffer_new(&task->arena);
    for (Span line; text_next_line(&lines, &line);)
        buffer_append_item(&split, &line);
    size_t count = BUFFER_COUNT(&split, Span);
    Batch batch = {put_back, BUFFER_ITEMS(&split, Span), task_alloc(task, count, sizeof(bool))};

    const char **warnings = parallel_collect(task, count, put_back_file, &batch);
    for (size_t i = 0; warnings && i < count; i++) {
        if (warnings[i] && put_back->failures++ < MOST_NAMED_FILES)
            report_warn(put_back->report, warnings[i]);
        if (batch.was_needed[i] && put_back->promised)
            promise(task, put_back, batch.lines[i]);
        put_back->files += batch.was_needed[i];
    }
    put_back->files_seen += (int64_t)count;
    site_show_count(put_back->site, "putting files back", put_back->files_seen,
                    put_back->manifest->summary.files);
    return task_ok(task);
}

PutBack put_back_new(Site *site, const Destination *destination, const BackupManifest *manifest,
                     Report *report)
{
    Task *task = site->db.task;
    return (PutBack){
        .site = site,
        .destination = destination,
        .manifest = manifest,
        .report = report,
        .owners = map_new(&task->arena),
        .promised = site->options->dry_run ? text_set_new(task) : NULL,
        .promised_places = map_new(&task->arena),
        .promised_lines = buffer_new(&task->arena),
    };
}

static bool is_list_of_files(const char *list)
{
    return text_equal(list, LIST_OF_FILES);
}

bool put_back_run(PutBack *put_back)
{
    Task *task = put_back->site->db.task;
    ListReader reader = {is_list_of_files, put_back_some, put_back};
    if (put_back->owners.count > 0 &&
        !backup_manifest_read_lists(task, put_back->destination, put_back->manifest, &reader) &&
        task_catch(task, ERR_UNPROCESSABLE))
        report_warn(put_back->report,
                    task_format(task, "Not all files could be put back: %s", task->error.message));
    json_set_int(put_back->report->head, "files-put-back", put_back->files);
    return task_ok(task);
}

bool put_back_read_promised(Task *task, const PutBack *put_back, const char *location, Span *bytes)
{
    size_t place;
    if (!map_get(&put_back->promised_places, key_of_name(location), &place))
        return false;
    Span rest = {put_back->promised_lines.data + place, put_back->promised_lines.size - place};
    Span line;
    SavedFile file;
    return text_next_line(&rest, &line) &&
           saved_file_parse(task, put_back->destination, line, &file) &&
           saved_file_read(task, 0, file.size, bytes, &file);
}
