#include "catalog/survey.h"

#include "base/clock.h"
#include "base/json.h"

/* For more files than this, one listing costs less than a look at each. */
enum {
    LOOKS_BEFORE_LISTING = 200
};

typedef struct {
    Scope *scope;
    Survey *survey;
    int64_t looks;
    TextSet *listed;   /* by size and location */
    TextSet *bad;      /* files that are missing or name one that is, and ids of snapshots */
    bool has_bad_data; /* in the manifest that is being read */
    Buffer unreadable;
} Surveyor;

void tally_add(Task *task, FileTally *tally, const char *location)
{
    if (tally->count < MOST_NAMED_FILES)
        tally->named[tally->count] = task_copy_text(task, span_of(location));
    tally->count++;
}

json_t *tally_to_json(const FileTally *tally)
{
    json_t *array = json_array();
    for (int64_t i = 0; i < smaller(tally->count, MOST_NAMED_FILES); i++)
        json_array_append_new(array, json_text(tally->named[i]));
    return array;
}

TextList survey_places(const Scope *scope, Claims claims)
{
    TextList allowed = scope->warehouse->storage.allowed;
    size_t most = claims.count + allowed.count;
    TextList places = {task_alloc(scope->task, most, sizeof(char *)), 0};
    for (size_t i = 0; places.items && i < claims.count; i++)
        places.items[places.count++] = claims.items[i].prefix;
    /* Not the first, which is the root and so holds every other table. */
    for (size_t i = 1; places.items && i < allowed.count; i++)
        places.items[places.count++] = allowed.items[i];
    return places;
}

static void renew_deadline(Task *task, const Surveyor *surveyor)
{
    task->deadline = clock_ticks() + surveyor->scope->catalog->options->request_timeout;
}

static const char *listing_key(Task *task, const char *location, int64_t size)
{
    return task_format(task, "%lld %s", (long long)size, location);
}

static bool note_listed(Task *task, const StoredFile *file, void *context)
{
    const Surveyor *surveyor = context;
    text_set_add(task, surveyor->listed, listing_key(task, file->location, file->size));
    return task_ok(task);
}

/* A data path that tables share is left out, or each of them would list it all. */
static bool list_own_places(Task *task, Surveyor *surveyor)
{
    Claims claims = surveyor->survey->claims;
    for (size_t i = 0; i < claims.count; i++) {
        renew_deadline(task, surveyor);
        if (claims.items[i].exclusive &&
            !storage_list(task, &surveyor->scope->warehouse->storage, claims.items[i].prefix,
                          &(Lister){note_listed, surveyor}))
            return false;
    }
    return true;
}

static bool is_in_storage(Task *task, Surveyor *surveyor, const ReachedFile *file)
{
    if (file->role == FILE_MANIFEST || file->role == FILE_MANIFEST_LIST)
        return !file->is_missing && !file->is_damaged;
    if (surveyor->looks++ == LOOKS_BEFORE_LISTING && !list_own_places(task, surveyor))
        return true;
    if (text_set_has(surveyor->listed, listing_key(task, file->resolved, file->size)))
        return true;

    FileState state;
    renew_deadline(task, surveyor);
    return !storage_inspect(task, &surveyor->scope->warehouse->storage, file->resolved,
                            file->role == FILE_DATA ? file->size : 0, &state) ||
           state == FILE_IS_WHOLE;
}

static bool is_lost(Task *task, Surveyor *surveyor, const ReachedFile *file)
{
    Survey *survey = surveyor->survey;
    if (!file->resolved) {
        tally_add(surveyor->scope->task, &survey->outside, file->location);
        return false;
    }
    if ((survey->promised && text_set_has(survey->promised, file->resolved)) ||
        is_in_storage(task, surveyor, file))
        return false;
    tally_add(surveyor->scope->task, &survey->missing, file->location);
    return true;
}

/* Data files come before their manifest, which other snapshots may name again. */
static bool visit(Task *task, const ReachedFile *file, void *context)
{
    Surveyor *surveyor = context;
    if (file->role >= FILE_OLD_METADATA)
        return true;

    const char *key = file->resolved ? file->resolved : file->location;
    bool is_bad = file->is_repeat ? text_set_has(surveyor->bad, key)
                                  : is_lost(task, surveyor, file) ||
                                        (file->role == FILE_MANIFEST && surveyor->has_bad_data);
    surveyor->has_bad_data = file->role == FILE_DATA && (surveyor->has_bad_data || is_bad);
    if (!is_bad || file->role == FILE_STATISTICS)
        return task_ok(task);

    text_set_add(task, surveyor->bad, key);
    if (text_set_add(task, surveyor->bad, task_format(task, "%lld", (long long)file->snapshot_id)))
        buffer_append_item(&surveyor->unreadable, &file->snapshot_id);
    return task_ok(task);
}

bool survey_run(Scope *scope, const Metadata *metadata, Survey *survey)
{
    Task *task = scope->task;
    Surveyor surveyor = {
        .scope = scope,
        .survey = survey,
        .listed = text_set_new(task),
        .bad = text_set_new(task),
        .unreadable = buffer_new(&task->arena),
    };
    Walk walk = {
        .storage = &scope->warehouse->storage,
        .places = survey_places(scope, survey->claims),
        .patience = scope->catalog->options->request_timeout,
        .is_thorough = true,
        .visit = visit,
        .context = &surveyor,
    };
    if (!task_ok(task) || !walk_metadata(task, &walk, metadata))
        return false;

    survey->unreadable = ids_in_buffer(&surveyor.unreadable);
    ids_sort_as_set(&survey->unreadable);
    return task_ok(task);
}

bool survey_finds_readable(Scope *scope, const Metadata *metadata, Claims claims,
                           const TextSet *promised)
{
    EntryList snapshots = metadata->lists[LIST_SNAPSHOTS];
    Metadata only_current = {.kind = KIND_TABLE};
    for (size_t i = 0; i < snapshots.count; i++) {
        if (snapshots.items[i].id == metadata->current_snapshot_id)
            only_current.lists[LIST_SNAPSHOTS] = (EntryList){&snapshots.items[i], 1};
    }
    Survey survey = {.claims = claims, .promised = promised};
    return survey_run(scope, &only_current, &survey) && survey.missing.count == 0;
}
