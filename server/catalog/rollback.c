#include "base/clock.h"
#include "base/moment.h"
#include "catalog/commit.h"
#include "catalog/load.h"
#include "catalog/snapshot_files.h"
#include "catalog/undo.h"

typedef struct {
    Request *request;
    Identifier name;
    RollbackGoal goal;
    bool dry_run;
    int64_t from, to;
    int64_t checked; /* the snapshot whose files were found */
    const char *file;
} Rollback;

static int64_t snapshot_at(Task *task, const Metadata *table, int64_t moment)
{
    EntryList log = table->lists[LIST_SNAPSHOT_LOG];
    for (size_t i = log.count; i-- > 0;) {
        if (log.items[i].timestamp_ms <= moment / MILLISECOND)
            return log.items[i].id;
    }
    fail(task, ERR_BAD_REQUEST,
         "The table's snapshot log has nothing at or before %s; a rewind may reach further",
         moment_as_text(task, moment));
    return NO_SNAPSHOT;
}

static const Entry *find_goal(Task *task, const Metadata *table, RollbackGoal goal)
{
    int64_t id = goal.is_time ? snapshot_at(task, table, goal.moment) : goal.snapshot_id;
    if (goal.tag) {
        const Entry *ref = entry_find(table->lists[LIST_REFS], key_of_name(goal.tag));
        if (!ref)
            fail(task, ERR_BAD_REQUEST, "The table has no tag '%.200s'", goal.tag);
        id = ref ? ref->id : NO_SNAPSHOT;
    }
    const Entry *snapshot = entry_find(table->lists[LIST_SNAPSHOTS], key_of_id(id));
    if (!snapshot)
        fail(task, ERR_BAD_REQUEST,
             "The table has no snapshot-id %lld; if it has expired, a rewind may bring it back",
             (long long)id);
    return snapshot;
}

static bool check_files(Scope *scope, Rollback *rollback, int64_t table_id, Entry snapshot)
{
    Claims claims;
    if (rollback->checked == snapshot.id)
        return true;
    if (!locations_list(&scope->db, table_id, &claims))
        return false;
    if (!snapshots_check_files(scope, (EntryList){&snapshot, 1}, claims)) {
        Error cause = task_take_error(scope->task);
        return fail(scope->task, cause.kind, "Cannot roll back to snapshot %lld: %s",
                    (long long)snapshot.id, cause.message);
    }
    rollback->checked = snapshot.id;
    return request_renew(rollback->request);
}

/* As a client would send it. Main keeps its retention settings. */
static json_t *word_commit(Task *task, const Rollback *rollback, const Metadata *table)
{
    const Entry *main = entry_find(table->lists[LIST_REFS], key_of_name(MAIN_BRANCH));
    json_t *update = main ? entry_open(task, main).json : json_object();
    json_object_update(update, json_pack("{s:s, s:s, s:s, s:I}", "action", "set-snapshot-ref",
                                         "ref-name", MAIN_BRANCH, "type", "branch", "snapshot-id",
                                         (json_int_t)rollback->to));
    json_t *requirements = json_pack("[o, o]", commit_assert_uuid(table->uuid),
                                     commit_assert_ref(MAIN_BRANCH, rollback->from));
    if (rollback->goal.tag)
        json_array_append_new(requirements, commit_assert_ref(rollback->goal.tag, rollback->to));
    return json_pack("{s:o, s:[o]}", "requirements", requirements, "updates", update);
}

static const char *describe(Task *task, const char *file, const void *context)
{
    const Rollback *rollback = context;
    Buffer out = buffer_new(&task->arena);
    buffer_append_char(&out, '{');
    if (rollback->from != NO_SNAPSHOT)
        buffer_append_json_int(&out, "from-snapshot-id", rollback->from);
    buffer_append_json_int(&out, "to-snapshot-id", rollback->to);
    buffer_append_json_bool(&out, "changed", rollback->from != rollback->to);
    buffer_append_json_text(&out, "metadata-location", file);
    buffer_append_char(&out, '}');
    return buffer_text(&out);
}

static bool move_main(Scope *scope, const Rollback *rollback, const Metadata *table)
{
    CommitPart part = {
        .name = rollback->name,
        .kind = KIND_TABLE,
        .only_relation = scope->only_relation,
        .purpose = &(Purpose){"rollback", describe, rollback, NULL},
    };
    Node commit = node_root(scope->task, word_commit(scope->task, rollback, table), "");
    return commit_parse(&commit, KIND_TABLE, 0, &part.commit) &&
           commit_submit(rollback->request, &part, 1);
}

static bool try_rollback(Scope *scope, Rollback *rollback)
{
    Cached loaded;
    if (!load_relation(scope, rollback->name, KIND_TABLE, ROW_UNLOCKED, &loaded))
        return false;
    const Metadata *table = &loaded.relation.document->metadata;
    const Entry *snapshot = find_goal(scope->task, table, rollback->goal);
    if (!snapshot)
        return false;

    rollback->from = table->current_snapshot_id;
    rollback->to = snapshot->id;
    rollback->file = loaded.relation.pointer.location;
    if (rollback->from == rollback->to)
        return true;
    if (!check_files(scope, rollback, loaded.relation.pointer.id, *snapshot))
        return false;
    if (rollback->dry_run)
        return true;
    if (!move_main(scope, rollback, table))
        return false;
    rollback->file = rollback->request->relation.pointer.location;
    return true;
}

bool undo_rollback(Request *request, Identifier name, RollbackGoal goal, bool dry_run)
{
    enum {
        MOST_TRIES = 20
    };

    Scope *scope = &request->scope;
    Rollback rollback = {request, name, goal, dry_run, .checked = NO_SNAPSHOT};
    /* A commit that got in first is rolled back too, and the answer says from where. */
    for (int tries = 1; !try_rollback(scope, &rollback); tries++) {
        if (tries == MOST_TRIES || !task_catch(scope->task, ERR_COMMIT_FAILED))
            return false;
    }
    request->body = describe(scope->task, rollback.file, &rollback);
    return task_ok(scope->task);
}
