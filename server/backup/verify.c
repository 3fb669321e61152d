#include "backup/verify.h"

#include "backup/index.h"
#include "backup/segment.h"
#include "base/json.h"
#include "base/map.h"
#include "base/parallel.h"

enum {
    FILES_AT_ONCE = 64
};

typedef struct {
    Site *site;
    Task *task;
    const Destination *destination;
    Verification *result;
    Segments segments;
    Map is_sound; /* of each file that was read */
    Map reported; /* faults */
    TextList batch;
} Verifier;

static void add_fault(Verifier *verifier, const char *fault)
{
    fault = task_copy_text(verifier->task, span_of(fault));
    if (map_put(&verifier->reported, key_of_name(fault), 0))
        json_array_append_new(verifier->result->faults, json_text(fault));
}

/* Returns whether there was a fault. */
static bool catch_fault(Verifier *verifier)
{
    if (!task_catch(verifier->task, ERR_UNPROCESSABLE))
        return false;
    add_fault(verifier, verifier->task->error.message);
    return true;
}

static const char *verify_file(Task *task, size_t index, void *context)
{
    const Verifier *verifier = context;
    const char *name = verifier->batch.items[index];
    Span lines;
    if (text_starts_with(name, PACKS))
        pack_verify(task, verifier->destination, name);
    else
        segment_read(task, verifier->destination, name, &lines, &(int64_t){0});
    return task_catch(task, ERR_UNPROCESSABLE) ? task->error.message : NULL;
}

static void verify_batch(Verifier *verifier)
{
    TextList *batch = &verifier->batch;
    const char **faults = parallel_collect(verifier->task, batch->count, verify_file, verifier);
    for (size_t i = 0; faults && i < batch->count; i++) {
        map_put(&verifier->is_sound, key_of_name(batch->items[i]), faults[i] == NULL);
        if (faults[i])
            add_fault(verifier, faults[i]);
    }
    verifier->result->files += (int64_t)batch->count;
    batch->count = 0;
}

/* Returns whether all are sound. Each file is read once. */
static bool verify_files(Verifier *verifier, TextList names)
{
    TextList *batch = &verifier->batch;
    for (size_t i = 0; i < names.count; i++) {
        if (!map_get(&verifier->is_sound, key_of_name(names.items[i]), NULL))
            batch->items[batch->count++] = names.items[i];
        if (batch->count == FILES_AT_ONCE) {
            verify_batch(verifier);
            site_show_count(verifier->site, "verifying", (int64_t)i, (int64_t)names.count);
        }
    }
    verify_batch(verifier);

    size_t is_sound = true;
    for (size_t i = 0; is_sound && i < names.count; i++)
        map_get(&verifier->is_sound, key_of_name(names.items[i]), &is_sound);
    return is_sound;
}

static TextList names_of_segments(Task *task, Segments segments)
{
    TextList names = {task_alloc(task, segments.count, sizeof(char *)), 0};
    for (; names.items && names.count < segments.count; names.count++)
        names.items[names.count] = segments.items[names.count].name;
    return names;
}

static void verify_journal_of(Verifier *verifier, const Summary *backup)
{
    const char *loss =
        segments_loss(verifier->task, verifier->destination, verifier->segments, backup);
    if (loss)
        add_fault(verifier, loss);
    Chain chain;
    if (!segment_chain(verifier->task, verifier->destination, verifier->segments, backup, &chain))
        return;
    if (chain.fault && !chain.is_abandoned)
        add_fault(verifier, chain.fault);
    verify_files(verifier, names_of_segments(verifier->task, chain.segments));
}

static void verify_backup(Verifier *verifier, const char *id)
{
    Task *task = verifier->task;
    BackupManifest manifest;
    bool is_read = backup_manifest_read(task, verifier->destination, id, &manifest);
    if (catch_fault(verifier) ||
        (is_read && !verify_files(verifier, backup_manifest_packs(task, &manifest))))
        json_array_append_new(verifier->result->spoiled, json_text(id));
    if (is_read)
        verify_journal_of(verifier, &manifest.summary);
    verifier->result->backups++;
    verifier->result->files++;
}

static void verify_each(Verifier *verifier, TextList ids, Map *done)
{
    for (size_t i = 0; i < ids.count && task_ok(verifier->task); i++) {
        if (map_put(done, key_of_name(ids.items[i]), 0))
            verify_backup(verifier, ids.items[i]);
    }
}

/* A pack that no backup needs yet is one that the next would use. */
static void verify_the_rest(Verifier *verifier)
{
    HeldFiles packs;
    destination_list(verifier->task, verifier->destination, PACKS, PACK_SUFFIX, &packs);
    TextList names = {task_alloc(verifier->task, packs.count, sizeof(char *)), 0};
    for (size_t i = 0; names.items && i < packs.count; i++) {
        if (packs.items[i].name[strlen(PACKS)] != '.')
            names.items[names.count++] = packs.items[i].name;
    }
    verify_files(verifier, names);
    verify_files(verifier, names_of_segments(verifier->task, verifier->segments));
}

static void verify_all(Verifier *verifier)
{
    Task *task = verifier->task;
    const Destination *destination = verifier->destination;
    Index index;
    if (index_read(task, destination, &index) && !index.id)
        fail(task, ERR_UNPROCESSABLE, "%s is missing",
             destination_file(task, destination, INDEX_FILE));
    catch_fault(verifier);
    verifier->result->files++;

    Summaries summaries;
    Map done = map_new(&task->arena);
    if (!summaries_read(task, destination, &summaries))
        return;
    for (size_t i = 0; i < summaries.count; i++)
        verify_each(verifier, (TextList){&summaries.items[i].id, 1}, &done);
    verify_each(verifier, summaries.damaged, &done);
    verify_each(verifier, index.backups, &done);
    if (done.count == 0)
        fail(task, ERR_NOT_FOUND, "There is no backup in %s", destination->prefix);
    else
        verify_the_rest(verifier);
}

bool backup_verify(Site *site, const Destination *destination, Verification *verification)
{
    Task *task = site->db.task;
    const char *batch[FILES_AT_ONCE];
    *verification = (Verification){.faults = json_array(), .spoiled = json_array()};
    Verifier verifier = {
        .site = site,
        .task = task,
        .destination = destination,
        .result = verification,
        .is_sound = map_new(&task->arena),
        .reported = map_new(&task->arena),
        .batch.items = batch,
    };
    if (!segment_list(task, destination, &verifier.segments))
        return false;
    if (!site->options->backup)
        verify_all(&verifier);
    else if (index_check_backup(task, destination, site->options->backup))
        verify_backup(&verifier, site->options->backup);
    site->show_progress(NULL, 1, NULL);
    return task_ok(task);
}
