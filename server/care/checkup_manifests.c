/* Findings about the manifests of the current snapshot. */
#include "base/units.h"
#include "care/checkup.h"
#include "catalog/snapshot_files.h"

#define DEFAULT_MANIFEST_SIZE (8 * MIB)

enum {
    /* Java merges manifests by itself at this number. */
    MANY_MANIFESTS = 100,
    VERY_MANY_MANIFESTS = 1000,
    MOST_GOALS_TRIED = 10
};

static const char *first_and_rest(Task *task, const FileTally *tally)
{
    if (tally->count == 1)
        return task_format(task, "%.1200s", tally->named[0]);
    return task_format(task, "%.1200s (and %lld more)", tally->named[0],
                       (long long)tally->count - 1);
}

/* The newest snapshot of main from before all that is unreadable, or NULL. */
static const Step *find_unspoiled(const Checkup *checkup)
{
    const Map *spoilers = &checkup->census->spoilers;
    size_t met = 0;
    const Step *step = checkup->timeline.current;
    for (; step && met < spoilers->count; step = step->parent)
        met += map_get(spoilers, key_of_id(step->id), NULL);
    return step;
}

/* Earlier snapshots may have lost files of their own, so each gets the check of a rollback. */
static const Step *find_rollback_goal(const Checkup *checkup)
{
    Scope *scope = &checkup->request->scope;
    Claims claims;
    const Step *step = find_unspoiled(checkup);
    if (!step || !locations_list(&scope->db, checkup->table_id, &claims))
        return NULL;
    for (int tries = 0; step && tries < MOST_GOALS_TRIED; tries++, step = step->parent) {
        Entry *snapshot =
            &checkup->metadata->lists[LIST_SNAPSHOTS].items[step - checkup->timeline.steps];
        if (request_renew(checkup->request) &&
            snapshots_check_files(scope, (EntryList){snapshot, 1}, claims))
            return step;
        if (!task_catch(scope->task, ERR_UNPROCESSABLE))
            break;
    }
    return NULL;
}

static void report_unreadable(Checkup *checkup)
{
    Task *task = checkup->task;
    Symptom symptom = {
        .id = "unreadable-manifests",
        .severity = SEVERITY_CRITICAL,
        .summary = task_format(task, "Cannot read %s.",
                               first_and_rest(task, &checkup->census->unreadable)),
        .why = "Queries that need such a file fail. If a backup made with --with-data has it, "
               "icekeel restore with --table and --roll-forward can put it back. A rollback gives "
               "up the commits since it was written.",
    };
    json_t *commands = checkup_add_finding(checkup, symptom);
    const Step *goal = find_rollback_goal(checkup);
    if (goal)
        remedy_icekeel(&checkup->remedies, commands, "rollback",
                       task_format(task, " --snapshot %lld", (long long)goal->id));
}

static void report_outside(Checkup *checkup)
{
    Task *task = checkup->task;
    Symptom symptom = {
        .id = "outside-manifests",
        .severity = SEVERITY_NOTICE,
        .summary = task_format(task, "Outside the table's locations, and so not read: %s.",
                               first_and_rest(task, &checkup->census->outside)),
        .why = "The catalog cannot check or back up what such a file names. An admin can add its "
               "place to the warehouse's allow-location.",
    };
    checkup_add_finding(checkup, symptom);
}

static void report_many(Checkup *checkup, const SpecUse *use)
{
    Task *task = checkup->task;
    Files manifests = use->live_manifests;
    Symptom symptom = {
        .id = "many-manifests",
        .severity = manifests.count >= VERY_MANY_MANIFESTS ? SEVERITY_CRITICAL : SEVERITY_WARNING,
        .summary = task_format(task, "%lld manifests of the partition spec %d have %s on average.",
                               (long long)manifests.count, use->spec->id,
                               size_as_text(task, manifests.bytes / manifests.count)),
        .why = "Planning a query opens them one by one, before any data is read.",
    };
    json_t *commands = checkup_add_finding(checkup, symptom);
    bool is_current = use->spec->id == checkup->spec->id;
    remedy_spark_call(&checkup->remedies, commands, "rewrite_manifests",
                      is_current ? "" : task_format(task, ", spec_id => %d", use->spec->id));
    remedy_trino_alter(&checkup->remedies, commands, " EXECUTE optimize_manifests");
}

void check_manifests(Checkup *checkup)
{
    const Census *census = checkup->census;
    if (census->unreadable.count > 0)
        report_unreadable(checkup);
    if (census->outside.count > 0)
        report_outside(checkup);

    int64_t target =
        checkup_setting(checkup, "commit.manifest.target-size-bytes", DEFAULT_MANIFEST_SIZE);
    for (size_t i = 0; census_is_whole(census) && i < census->spec_count; i++) {
        Files manifests = census->specs[i].live_manifests;
        if (manifests.count >= MANY_MANIFESTS && manifests.bytes / manifests.count < target / 4)
            report_many(checkup, &census->specs[i]);
    }
}
