#include "backup/finding.h"

#include "backup/examination.h"
#include "backup/strays.h"
#include "catalog/claims.h"
#include "catalog/names.h"
#include "metastore/locks.h"

/* A table whose pointer moves this often while we look is being served, and not behind. */
enum {
    MOST_TRIES = 3
};

typedef struct {
    Examination examination;
    Survey survey;
    const char *overlap;
} Finding;

static bool find_overlap(Finding *finding, Claims claims)
{
    Examination *examination = &finding->examination;
    Scope *scope = &examination->scope;
    inspector_borrow_db(examination->inspector, scope);
    claims_check(scope, claims, examination->current.pointer.id);
    inspector_return_db(examination->inspector, scope);
    if (task_catch(scope->task, ERR_BAD_REQUEST))
        finding->overlap = task_copy_text(scope->task, span_of(scope->task->error.message));
    return task_ok(scope->task);
}

static bool look_at_files(Finding *finding)
{
    Examination *examination = &finding->examination;
    const Inspector *inspector = examination->inspector;
    const Document *document = examination->next.document;
    Scope *scope = &examination->scope;
    Claims claims = document ? site_claims(scope, examination->listed->claims, &document->metadata)
                             : examination->listed->claims;
    finding->survey = (Survey){
        .claims = claims, .promised = inspector->put_back ? inspector->put_back->promised : NULL};
    return (!inspector->finds_overlaps || find_overlap(finding, claims)) &&
           (!document || !inspector->is_deep ||
            survey_run(scope, &document->metadata, &finding->survey));
}

static bool lacks_files(const Finding *finding)
{
    const Examination *examination = &finding->examination;
    return !examination->next.document || examination->goes_back ||
           finding->survey.missing.count > 0;
}

static bool swap_pointer(Db *db, void *context)
{
    Finding *finding = context;
    Examination *examination = &finding->examination;
    const Pointer *from = &examination->current.pointer;
    Claims all = finding->survey.claims;
    size_t known = examination->listed->claims.count;
    Claims new = {all.items + known, all.count - known};
    return (new.count == 0 || (relations_hold(db, from) && lock_take(db, LOCK_LOCATIONS) &&
                               claims_check(&examination->scope, new, from->id))) &&
           relations_swap(
               db, &(Swap){.from = from, .to = &examination->next.pointer},
               CHANGE_BY(&command_origin, examination->goes_back ? "restore" : "roll-forward")) &&
           claims_store(&examination->scope, new, from->id);
}

static bool move_pointer(Finding *finding)
{
    Examination *examination = &finding->examination;
    Scope *scope = &examination->scope;
    if (!(examination->rolls_forward || examination->goes_back) || scope->catalog->options->dry_run)
        return true;

    inspector_borrow_db(examination->inspector, scope);
    db_transact(&scope->db, swap_pointer, finding);
    inspector_return_db(examination->inspector, scope);
    if (task_catch(scope->task, ERR_BAD_REQUEST)) {
        examination->problem = task_copy_text(scope->task, span_of(scope->task->error.message));
        examination->next = examination->current;
        examination->rolls_forward = examination->goes_back = false;
        return look_at_files(finding);
    }
    return task_ok(scope->task);
}

static bool is_behind(const Examination *examination)
{
    const Descent *descent = &examination->descent;
    return descent->candidates.count > 0 ||
           (descent->newest.location && !examination->rolls_forward);
}

static Verdict verdict_of(const Finding *finding)
{
    const Examination *examination = &finding->examination;
    if (!examination->next.document && examination->trouble.kind == ERR_UNPROCESSABLE &&
        !examination->inspector->put_back)
        return VERDICT_EDITED;
    if (lacks_files(finding))
        return VERDICT_FILES_MISSING;
    if (finding->overlap)
        return VERDICT_OVERLAPPING;
    return is_behind(examination) ? VERDICT_BEHIND : VERDICT_INTACT;
}

static void describe_lineage(json_t *line, const Examination *examination)
{
    const Descent *descent = &examination->descent;
    const char *from = examination->current.pointer.location;
    json_set_text(line, "rolled-forward-from", examination->rolls_forward ? from : NULL);
    json_set_text(line, "went-back-from", examination->goes_back ? from : NULL);
    json_set_text(line, "newer", examination->rolls_forward ? NULL : descent->newest.location);
    if (descent->is_unconfirmed)
        json_object_set_new(line, "unconfirmed", json_true());
    if (descent->candidates.count > 0)
        json_object_set_new(line, "candidates",
                            versions_to_json(examination->scope.task, descent->candidates));
}

static void describe_snapshots(Task *task, json_t *line, const Metadata *table, IdList unreadable)
{
    Map lost = map_new(&task->arena);
    for (size_t i = 0; i < unreadable.count; i++)
        map_put(&lost, key_of_id(unreadable.items[i]), 0);
    json_t *readable = json_array();
    EntryList snapshots = table->lists[LIST_SNAPSHOTS];
    for (size_t i = 0; i < snapshots.count; i++) {
        if (!map_get(&lost, key_of_id(snapshots.items[i].id), NULL))
            json_array_append_new(readable, json_integer(snapshots.items[i].id));
    }
    json_object_set_new(line, "readable-snapshots", readable);
    json_object_set_new(line, "unreadable-snapshots", json_from_ids(unreadable));
    json_object_set_new(line, "current-snapshot-readable",
                        json_boolean(!map_get(&lost, key_of_id(table->current_snapshot_id), NULL)));
}

static void describe_files(json_t *line, Finding *finding)
{
    const Examination *examination = &finding->examination;
    Task *task = examination->scope.task;
    Survey *survey = &finding->survey;
    if ((!examination->next.document || examination->goes_back) &&
        examination->trouble.kind == ERR_NOT_FOUND)
        tally_add(task, &survey->missing, examination->current.pointer.location);
    if (survey->missing.count > 0) {
        json_set_int(line, "files-missing", survey->missing.count);
        json_object_set_new(line, "missing", tally_to_json(&survey->missing));
    }
    if (survey->outside.count > 0) {
        json_set_int(line, "files-outside", survey->outside.count);
        json_object_set_new(line, "outside", tally_to_json(&survey->outside));
    }
    if (lacks_files(finding) && examination->next.document &&
        examination->next.pointer.kind == KIND_TABLE)
        describe_snapshots(task, line, &examination->next.document->metadata, survey->unreadable);
}

static const char *describe(Finding *finding, Verdict verdict)
{
    const Examination *examination = &finding->examination;
    Task *task = examination->scope.task;
    Identifier name = examination->listed->name;
    json_t *line = json_object();
    json_set_text(line, "warehouse", examination->scope.warehouse->name);
    json_set_text(line, "kind", kind_name(examination->current.pointer.kind));
    json_set_text(line, "name", name_as_typed(task, name.namespace_path, name.name));
    json_set_text(line, "verdict", verdict_name(verdict));
    json_set_text(line, "metadata-location", examination->next.pointer.location);
    describe_lineage(line, examination);
    describe_files(line, finding);

    bool is_unusable = !examination->next.document && examination->trouble.kind != ERR_NOT_FOUND;
    const char *problem = is_unusable ? examination->trouble.message : examination->problem;
    json_set_text(line, "problem", problem ? problem : finding->overlap);
    return json_render_text(task, line);
}

static bool examine(Finding *finding, bool is_last_try)
{
    Examination *examination = &finding->examination;
    const Inspector *inspector = examination->inspector;
    bool is_rehearsal = inspector->rewound != NULL;
    bool is_rewound = is_rehearsal &&
                      map_get(inspector->rewound, key_of_id(examination->listed->pointer.id), NULL);
    if (!examination_begin(examination, is_last_try || is_rewound) ||
        (!is_rehearsal && !examination_outwait_commits(examination)) ||
        !examination_choose(examination) || !look_at_files(finding))
        return false;

    /* An engine may have expired files since we read the pointer. */
    bool must_be_sure = inspector->may_be_served && !is_last_try && lacks_files(finding);
    return !must_be_sure || examination_check_unmoved(examination);
}

static Outcome outcome_of(const Finding *finding)
{
    const Examination *examination = &finding->examination;
    return (Outcome){
        .verdict = verdict_of(finding),
        .was_behind = descent_leads_on(&examination->descent),
        .rolled_forward = examination->rolls_forward,
        .shares_folder = examination->shares_folder,
        .was_picked = examination->was_picked,
        .has_files_outside = finding->survey.outside.count > 0,
    };
}

/* The line is in `outer`. */
static const char *try_once(Task *outer, Examination start, bool puts_off, bool is_last_try,
                            Outcome *outcome)
{
    Task task;
    task_begin_inner(&task, outer);
    Finding finding = {.examination = start};
    finding.examination.scope =
        site_scope(start.inspector->site, &task, start.listed->warehouse_id);
    const char *line = NULL;
    if (task_ok(&task) && examine(&finding, is_last_try) && !(puts_off && lacks_files(&finding)) &&
        move_pointer(&finding)) {
        *outcome = outcome_of(&finding);
        line = task_copy_text(outer, span_of(describe(&finding, outcome->verdict)));
    }
    return task_end_inner(&task) ? line : NULL;
}

const char *finding_make(Task *task, Inspector *inspector, const Listed *listed, bool puts_off,
                         Outcome *outcome)
{
    Scope scope = {.task = task};
    int64_t id = listed->pointer.id;
    for (int tries = 0;; tries++) {
        Examination start = {
            .inspector = inspector, .listed = listed, .current.pointer = listed->pointer};
        const char *line = try_once(task, start, puts_off, tries == MOST_TRIES, outcome);
        if (!task_catch(task, ERR_LOST_RACE))
            return line;

        /* It may have moved elsewhere, or have been dropped. */
        Roster fresh = {0};
        inspector_borrow_db(inspector, &scope);
        roster_of_ids(&scope.db, (IdList){&id, 1}, &fresh);
        inspector_return_db(inspector, &scope);
        if (!task_ok(task) || fresh.count == 0)
            return NULL;
        listed = fresh.items;
    }
}
