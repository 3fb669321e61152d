#include "base/moment.h"
#include "catalog/access.h"
#include "catalog/names.h"
#include "catalog/revival.h"
#include "catalog/subject.h"
#include "catalog/undo.h"

typedef struct {
    Identifier subject;
    int64_t moment;
} Rewind;

static bool check_moment(Scope *scope, int64_t moment)
{
    Task *task = scope->task;
    LogTimes times;
    if (!change_log_times(&scope->db, &times))
        return false;
    if (moment > times.now)
        return fail(task, ERR_BAD_REQUEST, "%s is in the future; the database's clock says %s",
                    moment_as_text(task, moment), moment_as_text(task, times.now));
    int64_t earliest =
        larger(times.pruned_until, times.now - scope->catalog->options->log_retention);
    return moment >= earliest ||
           fail(task, ERR_BAD_REQUEST,
                "The change log reaches back only to %s (--log-retention); restore from a backup",
                moment_as_text(task, earliest));
}

static bool lies_in(Identifier subject, Identifier name)
{
    if (!name.name)
        return false;
    if (!subject.name)
        return namespace_lies_in(name.namespace_path, subject.namespace_path);
    return text_equal(name.namespace_path, subject.namespace_path) &&
           text_equal(name.name, subject.name);
}

/* A relation may have moved in from elsewhere, or out. */
static bool check_may_move(Scope *scope, Identifier name)
{
    return !name.name || access_insist_unnamed(scope, PRIVILEGE_MANAGE, name.namespace_path);
}

/* A table that was dropped and registered again has two rows, and only the one of that time counts.
 */
static bool plan_relations(Scope *scope, Revival *revival, Rewind rewind, Members members)
{
    size_t count;
    const PastRelation *rows = history_relations_at(&scope->db, members, rewind.moment, &count);
    WantedRelation *wanted = task_alloc(scope->task, count, sizeof *wanted);
    if (!rows || !wanted)
        return false;

    Map by_uuid = map_new(&scope->task->arena);
    revival->relations = wanted;
    revival->relation_count = 0;
    for (const PastRelation *row = rows; row < rows + count; row++) {
        if (!lies_in(rewind.subject, row->name_then) && !lies_in(rewind.subject, row->name_now))
            continue;
        if (!check_may_move(scope, row->name_then) || !check_may_move(scope, row->name_now))
            return false;
        bool existed = row->name_then.name != NULL;
        Key uuid = key_of_name(row->pointer_then.uuid.text);
        size_t place;
        if (!map_get(&by_uuid, uuid, &place)) {
            place = revival->relation_count++;
            map_put(&by_uuid, uuid, place);
        } else if (!existed) {
            continue;
        }
        wanted[place] = (WantedRelation){.name = existed ? row->name_then : row->name_now,
                                         .pointer = row->pointer_then,
                                         .is_unwanted = !existed};
    }
    return task_ok(scope->task);
}

/* Namespaces go by path, so one that was dropped and made again stays. */
static bool plan_namespaces(Scope *scope, Revival *revival, IdList ids, int64_t moment)
{
    size_t count;
    const PastNamespace *rows = history_namespaces_at(&scope->db, ids, moment, &count);
    WantedNamespace *wanted = task_alloc(scope->task, count, sizeof *wanted);
    if (!rows || !wanted)
        return false;

    size_t planned = 0;
    for (const PastNamespace *row = rows; row < rows + count; row++) {
        if (!row->is_live && !row->properties_then)
            continue;
        bool is_repeat = planned > 0 && text_equal(wanted[planned - 1].path, row->path);
        planned += !is_repeat;
        if (!is_repeat || row->properties_then)
            wanted[planned - 1] = (WantedNamespace){.path = row->path,
                                                    .properties = row->properties_then,
                                                    .is_unwanted = !row->properties_then};
    }
    revival->namespaces = wanted;
    revival->namespace_count = planned;
    return true;
}

static bool plan_functions(Scope *scope, Revival *revival, Members members, int64_t moment)
{
    revival->functions =
        history_functions_at(&scope->db, members, moment, &revival->function_count);
    return revival->functions != NULL;
}

static bool plan_one_function(Scope *scope, Revival *revival)
{
    const Rewind *rewind = revival->context;
    Members members;
    return subject_resolve_function(scope, rewind->subject, &members) &&
           plan_functions(scope, revival, members, rewind->moment) &&
           check_moment(scope, rewind->moment);
}

static bool plan(Scope *scope, Revival *revival)
{
    Rewind rewind = *(const Rewind *)revival->context;
    Members members;
    revival->namespace_count = revival->function_count = 0;
    /* The time is checked last, since the log may be pruned while it is read. */
    return subject_resolve(scope, &rewind.subject, true, &members) &&
           plan_relations(scope, revival, rewind, members) &&
           (rewind.subject.name ||
            (plan_namespaces(scope, revival, members.namespaces, rewind.moment) &&
             plan_functions(scope, revival, members, rewind.moment))) &&
           check_moment(scope, rewind.moment);
}

static const char *describe(Task *task, const Revival *revival, const RevivalOutcome *outcome)
{
    const Rewind *rewind = revival->context;
    Buffer out = buffer_new(&task->arena);
    buffer_append_char(&out, '{');
    buffer_append_json_text(&out, "time", moment_as_text(task, rewind->moment));
    buffer_append_json_text(&out, "undo-time", moment_as_text(task, outcome->undo_time));
    revival_append_changes(task, &out, outcome);
    buffer_append_char(&out, '}');
    return buffer_text(&out);
}

bool undo_rewind(Request *request, Identifier subject, bool is_function, int64_t moment,
                 bool dry_run)
{
    Revival revival = {
        .operation = "rewind",
        .dry_run = dry_run,
        .replaces_functions = true,
        .plan = is_function ? plan_one_function : plan,
        .describe = describe,
        .context = &(Rewind){subject, moment},
    };
    RevivalOutcome outcome;
    return revival_run(request, &revival, &outcome);
}
