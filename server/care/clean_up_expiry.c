/* Expires snapshots, by a commit like any other. */
#include "base/clock.h"
#include "care/clean_up.h"
#include "catalog/behind.h"
#include "catalog/commit.h"
#include "metastore/jobs.h"

enum {
    MOST_TRIES = 20
};

typedef struct {
    Request *request;
    Identifier name;
    Retain retain;
    ExpiryMode mode;
    Expired expired;
    size_t kept;
} Expiry;

static const char *describe_expiry(Task *task, const char *file, const void *context)
{
    const Expiry *expiry = context;
    json_t *refs = json_array();
    for (size_t i = 0; i < expiry->expired.refs.count; i++)
        json_array_append_new(refs, json_string(expiry->expired.refs.items[i].name));
    return json_render_text(task, json_pack("{s:o, s:o, s:I, s:s}", "snapshots-removed",
                                            json_from_ids(expiry->expired.snapshots),
                                            "refs-removed", refs, "snapshots-kept",
                                            (json_int_t)expiry->kept, "metadata-location", file));
}

/* A ref that has moved since is a conflict, and so is a new one on a snapshot that is to go. */
static json_t *commit_that_expires(const Metadata *table, Expired expired)
{
    json_t *requirements = json_array();
    json_t *updates = json_array();
    if (table->uuid)
        json_array_append_new(requirements, commit_assert_uuid(table->uuid));
    for (size_t i = 0; i < expired.refs.count; i++) {
        const Entry *ref = &expired.refs.items[i];
        json_array_append_new(requirements, commit_assert_ref(ref->name, ref->id));
        json_array_append_new(updates, json_pack("{s:s, s:s}", "action", "remove-snapshot-ref",
                                                 "ref-name", ref->name));
    }
    json_array_append_new(updates, json_pack("{s:s, s:o}", "action", "remove-snapshots",
                                             "snapshot-ids", json_from_ids(expired.snapshots)));
    return json_pack("{s:o, s:o}", "requirements", requirements, "updates", updates);
}

static bool try_expiry(Scope *scope, Expiry *expiry)
{
    Task *task = scope->task;
    Relation relation;
    Expired *expired = &expiry->expired;
    if (!clean_up_load_table(scope, expiry->name, &relation))
        return false;
    const Metadata *table = &relation.document->metadata;
    if (!retention_find_expired(task, table, expiry->retain, clock_wall_ms(), expired))
        return false;
    expiry->kept = table->lists[LIST_SNAPSHOTS].count - expired->snapshots.count;

    Request *request = expiry->request;
    if (expiry->mode != EXPIRY_DRY_RUN && expired->snapshots.count + expired->refs.count > 0) {
        if (expiry->mode == EXPIRY_SCHEDULED && !behind_check(scope, &relation))
            return false;
        CommitPart part = {
            .name = expiry->name,
            .kind = KIND_TABLE,
            .only_relation = relation.pointer.id,
            .purpose = &(Purpose){"expire", describe_expiry, expiry, jobs_queue_expired},
        };
        Node commit = node_root(task, commit_that_expires(table, *expired), "");
        if (!commit_parse(&commit, KIND_TABLE, 0, &part.commit) ||
            !commit_submit(request, &part, 1))
            return false;
        relation = request->relation;
    }
    request->body = describe_expiry(task, relation.pointer.location, expiry);
    return task_ok(task);
}

bool clean_up_expire(Request *request, Identifier name, Retain retain, ExpiryMode mode)
{
    Expiry expiry = {.request = request, .name = name, .retain = retain, .mode = mode};
    for (int tries = 1; !try_expiry(&request->scope, &expiry); tries++) {
        if (tries == MOST_TRIES || !task_catch(request->scope.task, ERR_COMMIT_FAILED))
            return false;
    }
    return true;
}
