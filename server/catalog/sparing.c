#include "catalog/sparing.h"

#include "catalog/load.h"
#include "catalog/warehouse.h"
#include "metastore/history.h"
#include "metastore/locations.h"

/* Each is walked in full. With more, nothing in that place is deleted. */
enum {
    MOST_RIVALS = 100
};

typedef enum {
    MAY_BE_DAMAGED,
    MAY_LACK_FILES,
    MUST_BE_WHOLE,
} Soundness;

typedef struct {
    Sparing *sparing;
    Soundness soundness;
} Collector;

static bool lies_in(TextList places, const char *resolved)
{
    for (size_t i = 0; i < places.count; i++) {
        /* A place may be a single file. */
        if (strncmp(resolved, places.items[i], strlen(places.items[i]) - 1) == 0)
            return true;
    }
    return false;
}

bool sparing_allows(const Sparing *sparing, const char *resolved)
{
    return resolved && !text_set_has(sparing->spared, resolved) &&
           !text_set_has(sparing->spared, strrchr(resolved, '/'));
}

static JobKind kind_of(const Sparing *sparing)
{
    return sparing->deletion->lease->kind;
}

static void spare_name(Task *task, Sparing *sparing, const char *location)
{
    const char *slash = strrchr(location, '/');
    text_set_add(task, sparing->spared, slash ? slash : task_format(task, "/%s", location));
}

/* A listing may know the file by another path than the metadata does: under a scheme or a mount
 * that only the engines know, with escapes undone or slashes merged, or as the end of a link. */
static void spare_aliases(Task *task, Sparing *sparing, const ReachedFile *file)
{
    const char *path = strchrnul(file->location, ':');
    path += strspn(path, ":/");
    if (!file->resolved || !lies_in(sparing->places, file->resolved) || strchr(path, '%') ||
        strstr(path, "//"))
        spare_name(task, sparing, file->location);
    const char *target = walk_confine(task, sparing->places, file->location);
    if (target)
        text_set_add(task, sparing->spared,
                     task_copy_text(task, (Span){target, strlen(target) - 1}));
}

static bool collect(Task *task, const ReachedFile *file, void *context)
{
    const Collector *collector = context;
    bool names_files = file->role == FILE_MANIFEST || file->role == FILE_MANIFEST_LIST;
    if (collector->soundness == MUST_BE_WHOLE && names_files &&
        (file->is_missing || !file->resolved))
        return fail(task, ERR_UNPROCESSABLE, "%s is missing, or outside the allowed places",
                    file->location);
    if (collector->soundness == MUST_BE_WHOLE && file->is_damaged)
        return fail(task, ERR_UNPROCESSABLE, "%s is cut short", file->location);
    if (file->resolved && lies_in(collector->sparing->places, file->resolved))
        text_set_add(task, collector->sparing->spared, file->resolved);
    if (kind_of(collector->sparing) == JOB_DELETE_ORPHANS)
        spare_aliases(task, collector->sparing, file);
    return task_ok(task);
}

static bool spare_files(Scope *scope, Sparing *sparing, const Relation *relation,
                        Soundness soundness)
{
    Collector collector = {sparing, soundness};
    Walk walk = deletion_walk(sparing->deletion, &scope->warehouse->storage, collect, &collector);
    walk.places = walk.storage->allowed;
    walk.skips_snapshots = kind_of(sparing) == JOB_DELETE_METADATA;
    /* A walk that may end early must not make another skip what it had begun. */
    walk.seen = soundness == MAY_BE_DAMAGED ? NULL : sparing->walked;
    return walk_relation(scope->task, &walk, relation);
}

bool sparing_add_own(Sparing *sparing, const Relation *relation)
{
    return spare_files(&sparing->deletion->scope, sparing, relation, MAY_BE_DAMAGED);
}

static bool spare_version(Task *outer, Sparing *sparing, const Warehouse *warehouse,
                          const char *file)
{
    Task task;
    Scope scope = scope_begin_step(&task, outer, &sparing->deletion->scope);
    scope.warehouse = warehouse;
    Relation version;
    if (load_foreign_file(&scope, file, KIND_TABLE, &version))
        spare_files(&scope, sparing, &version, MAY_LACK_FILES);
    task_catch(&task, ERR_NOT_FOUND);
    return task_end_inner(&task);
}

bool sparing_add_version(Sparing *sparing, const char *metadata_file)
{
    const Scope *scope = &sparing->deletion->scope;
    return spare_version(scope->task, sparing, scope->warehouse, metadata_file);
}

static bool spare_waiting_versions(Scope *scope, Sparing *sparing, int64_t relation_id)
{
    scope_renew_deadline(scope);
    const Rows *files =
        jobs_list_versions(&scope->db, relation_id, sparing->deletion->lease->runner);
    for (size_t row = 0; files && row < rows_count(files) && task_ok(scope->task); row++) {
        const char *file = rows_text(files, row, 0);
        if (text_set_add(scope->task, sparing->walked, task_format(scope->task, "past %s", file)))
            spare_version(scope->task, sparing, scope->warehouse, file);
    }
    return task_ok(scope->task);
}

bool sparing_add_waiting_versions(Sparing *sparing)
{
    Deletion *deletion = sparing->deletion;
    return spare_waiting_versions(&deletion->scope, sparing, deletion->lease->relation_id);
}

static bool spare_logged_page(Task *outer, Sparing *sparing, int64_t *last_id)
{
    Task task;
    Scope scope = scope_begin_step(&task, outer, &sparing->deletion->scope);
    const Deletion *deletion = sparing->deletion;
    const Rows *rows = history_list_files(&scope.db, deletion->lease->relation_id, *last_id);
    size_t count = rows && deletion->keep_going(&task, deletion->runner) ? rows_count(rows) : 0;
    for (size_t row = 0; row < count; row++) {
        spare_name(&task, sparing, rows_text(rows, row, 1));
        *last_id = rows_int(rows, row, 0);
    }
    return task_end_inner(&task) && count > 0;
}

bool sparing_add_logged_files(Sparing *sparing)
{
    Task *task = sparing->deletion->scope.task;
    for (int64_t last_id = 0; spare_logged_page(task, sparing, &last_id);)
        continue;
    return task_ok(task);
}

/* A file that is missing from the version at `walked` is either damage, or an engine's expiry. */
static void explain_gap(Scope *scope, const Pointer *walked)
{
    Error cause = task_take_error(scope->task);
    Pointer now;
    scope_renew_deadline(scope);
    if (!relations_find_by_id(&scope->db, walked->id, &now) ||
        !storage_check_mounted(scope->task, &scope->warehouse->storage))
        return;
    fail(scope->task,
         text_equal(now.location, walked->location) ? ERR_UNPROCESSABLE : ERR_UNAVAILABLE,
         "Cannot tell which files the table needs: %s", cause.message);
}

static bool refresh_own(Task *outer, Sparing *sparing)
{
    Task task;
    Scope scope = scope_begin_step(&task, outer, &sparing->deletion->scope);
    Pointer pointer;
    Relation table;
    if (!relations_find_by_id(&scope.db, sparing->deletion->lease->relation_id, &pointer) ||
        !text_set_add(&task, sparing->walked, task_format(&task, "own %s", pointer.location)))
        return task_end_inner(&task);
    if (load_uncached(&scope, &pointer, &table))
        spare_files(&scope, sparing, &table, MUST_BE_WHOLE);
    if (error_is_refusal(task.error.kind))
        explain_gap(&scope, &pointer);
    return task_end_inner(&task);
}

static bool spare_rival(Task *outer, Sparing *sparing, const Rival *rival)
{
    Task task;
    Scope scope = scope_begin_step(&task, outer, &sparing->deletion->scope);
    scope.warehouse = warehouse_find_by_id(&scope.db, scope.catalog, rival->warehouse_id);
    Pointer pointer;
    Relation relation;
    if (scope.warehouse && relations_find_by_id(&scope.db, rival->id, &pointer) && pointer.id &&
        load_uncached(&scope, &pointer, &relation) &&
        spare_files(&scope, sparing, &relation, rival->is_live ? MUST_BE_WHOLE : MAY_BE_DAMAGED) &&
        rival->is_live)
        spare_waiting_versions(&scope, sparing, rival->id);

    /* What a live one needs must be known. It may just have expired the file, or be mended later.
     */
    if (error_is_refusal(task.error.kind)) {
        Error cause = task_take_error(&task);
        if (rival->is_live)
            fail(&task, ERR_UNAVAILABLE, "Cannot tell which files another table there needs: %s",
                 cause.message);
    }
    return task_end_inner(&task);
}

static bool refresh_place(Task *outer, Sparing *sparing, const char *prefix)
{
    Task task;
    Scope scope = scope_begin_step(&task, outer, &sparing->deletion->scope);
    Rivals rivals = {0};
    if (locations_list_rivals(&scope.db, prefix, sparing->deletion->lease->relation_id,
                              MOST_RIVALS + 1, &rivals) &&
        rivals.count > MOST_RIVALS)
        fail(&task, ERR_LOST_RACE, "Too many tables have come to %s", prefix);
    sparing->has_rivals |= rivals.count > 0;

    for (const Rival *rival = rivals.items;
         rivals.items && rival < rivals.items + rivals.count && task_ok(&task); rival++) {
        const char *version =
            task_format(&task, "rival %lld %lld", (long long)rival->id, (long long)rival->version);
        if (text_set_add(&task, sparing->walked, version))
            spare_rival(&task, sparing, rival);
    }
    return task_end_inner(&task);
}

bool sparing_refresh(Task *task, Sparing *sparing)
{
    bool is_clean_up =
        kind_of(sparing) == JOB_DELETE_EXPIRED || kind_of(sparing) == JOB_DELETE_ORPHANS;
    if (is_clean_up && !refresh_own(task, sparing))
        return false;
    for (size_t i = 0; i < sparing->places.count; i++) {
        if (!refresh_place(task, sparing, sparing->places.items[i]))
            return false;
    }
    return true;
}

static bool is_still_allowed(Scope *scope, const char *prefix)
{
    const char *now = storage_admit(scope->task, &scope->warehouse->storage, prefix);
    task_catch(scope->task, ERR_BAD_REQUEST);
    return text_equal(now, prefix);
}

static void consider_claim(Sparing *sparing, Claim claim)
{
    Deletion *deletion = sparing->deletion;
    Scope *scope = &deletion->scope;
    Rivals rivals;
    /* A data path may be shared, so only files that the table has named are deleted there. */
    bool takes_data_paths = kind_of(sparing) == JOB_PURGE || kind_of(sparing) == JOB_DELETE_EXPIRED;
    if (!is_still_allowed(scope, claim.prefix) || (!claim.exclusive && !takes_data_paths) ||
        !locations_list_rivals(&scope->db, claim.prefix, deletion->lease->relation_id,
                               MOST_RIVALS + 1, &rivals))
        return;
    if (rivals.count > MOST_RIVALS)
        deletion->note =
            task_format(scope->task, "%s is shared with over %d tables, so its files are left",
                        claim.prefix, MOST_RIVALS);
    else
        sparing->places.items[sparing->places.count++] = claim.prefix;
}

bool sparing_begin(Deletion *deletion, Sparing *sparing)
{
    Task *task = deletion->scope.task;
    Claims claims;
    if (!locations_list(&deletion->scope.db, deletion->lease->relation_id, &claims))
        return false;
    *sparing = (Sparing){
        .deletion = deletion,
        .places = {task_alloc(task, claims.count, sizeof(char *)), 0},
        .spared = text_set_new(task),
        .walked = text_set_new(task),
    };
    for (size_t i = 0; i < claims.count && task_ok(task); i++)
        consider_claim(sparing, claims.items[i]);
    return task_ok(task) && sparing_refresh(task, sparing);
}
