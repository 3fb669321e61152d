#include "care/witness.h"

#include "base/clock.h"
#include "care/recorder.h"
#include "catalog/access.h"
#include "catalog/names.h"
#include "iceberg/metrics_report.h"
#include "iceberg/requirement.h"

enum {
    LONGEST_TEXT = 200,
    MOST_ATTEMPTS = 1000000,
    MOST_GENERATIONS = 32
};

/* Clients choose these texts, so a long one is cut. An empty one is none. */
static const char *clip(Task *task, const char *text)
{
    if (!text || !*text)
        return NULL;
    return strnlen(text, LONGEST_TEXT + 1) <= LONGEST_TEXT
               ? text
               : task_copy_text(task, (Span){text, LONGEST_TEXT});
}

static const char *text_in(Task *task, const json_t *object, const char *name)
{
    return clip(task, json_get_text(object, name));
}

static Signature signature_in(Task *task, const json_t *map)
{
    const char *application = text_in(task, map, "app-id");
    const char *engine = text_in(task, map, "engine-name");
    /* An older Trino, such as 434, leaves only this. */
    const char *unnamed = json_object_get(map, "trino_query_id") ? "trino" : NULL;
    return (Signature){
        .engine = engine ? engine : unnamed,
        .engine_version = engine ? text_in(task, map, "engine-version") : NULL,
        .application = application ? application : text_in(task, map, "flink.job-id"),
        .operation = text_in(task, map, "operation"),
    };
}

static Signature signature_of_snapshot(Task *task, const json_t *snapshot)
{
    return signature_in(task, json_object_get(snapshot, "summary"));
}

/* The first one, or NULL. */
static json_t *added_snapshot(const json_t *commit)
{
    const json_t *updates = json_object_get(commit, "updates");
    for (size_t i = 0; i < json_array_size(updates); i++) {
        const json_t *update = json_array_get(updates, i);
        if (text_equal(json_get_text(update, "action"), "add-snapshot"))
            return json_object_get(update, "snapshot");
    }
    return NULL;
}

static Recorder *recorder_of(const Visit *visit)
{
    return visit->request->scope.catalog->recorder;
}

/* `signature` is NULL if the request has no place for one. */
static Sighting sighting_of(const Visit *visit, const Signature *signature, bool writes)
{
    int64_t now = clock_wall_ms();
    return (Sighting){
        .client = clip(visit->task, visit->client),
        .engine = signature ? signature->engine : NULL,
        .engine_version = signature ? signature->engine_version : NULL,
        .could_name_engine = signature != NULL,
        .principal = clip(visit->task, visit->request->origin.principal),
        .first_seen_ms = now,
        .last_read_ms = writes ? 0 : now,
        .last_write_ms = writes ? now : 0,
    };
}

static void record(const Visit *visit, const Pointer *table, const Sighting *sighting)
{
    if (table->id)
        recorder_add_sighting(recorder_of(visit), &table->uuid, sighting);
}

void witness_load(const Visit *visit)
{
    Sighting sighting = sighting_of(visit, NULL, false);
    record(visit, &visit->request->relation.pointer, &sighting);
}

static void record_write(const Visit *visit, const Pointer *table, const json_t *commit)
{
    const json_t *snapshot = added_snapshot(commit);
    Signature signature = signature_of_snapshot(visit->task, snapshot);
    Sighting sighting = sighting_of(visit, snapshot ? &signature : NULL, true);
    record(visit, table, &sighting);
}

void witness_write(const Visit *visit, json_t *commit)
{
    record_write(visit, &visit->request->relation.pointer, commit);
}

void witness_report(const Visit *visit, Identifier name, json_t *report)
{
    const Request *request = visit->request;
    ReportKind kind = metrics_report_kind(report);
    /* The route takes a report from anyone who sees the table. */
    Privilege needed = kind == REPORT_COMMIT ? PRIVILEGE_WRITE : PRIVILEGE_READ;
    if (kind == REPORT_OTHER ||
        !access_holds_on_row(&request->scope, needed, name, request->relation.pointer.id))
        return;
    Signature signature = signature_in(visit->task, json_object_get(report, "metadata"));
    Sighting sighting = sighting_of(visit, &signature, kind == REPORT_COMMIT);
    if (kind == REPORT_COMMIT) {
        sighting.reported_commits = 1;
        sighting.most_attempts = smaller(metrics_report_attempts(report), MOST_ATTEMPTS);
        sighting.retries = sighting.most_attempts - 1;
    }
    record(visit, &visit->request->relation.pointer, &sighting);
}

/* False unless it is a table, and in the cache. */
static bool find_cached(const Visit *visit, Identifier name, Relation *table)
{
    Task *task = visit->task;
    const Scope *own = &visit->request->scope;
    Scope scope = scope_new(task, own->catalog, own->warehouse);
    Cached cached;
    if (!cache_get(&scope.catalog->cache, task, identifier_key(&scope, name), &cached))
        return false;
    *table = cached.relation;
    return table->pointer.kind == KIND_TABLE;
}

void witness_transaction(const Visit *visit, const TableChange *changes, size_t count)
{
    for (const TableChange *change = changes; change < changes + count; change++) {
        Relation table;
        if (json_array_size(json_object_get(change->body, "updates")) > 0 &&
            find_cached(visit, change->name, &table))
            record_write(visit, &table.pointer, change->body);
    }
}

static bool find_failed_requirement(Task *task, const TableChange *change, const Metadata *table,
                                    Requirement *requirement)
{
    Node commit = node_root(task, change->body, "");
    Node requirements = node_member(&commit, "requirements");
    RequirementBase base = requirement_base(task, table);
    for (size_t i = 0; i < node_length_or_0(&requirements); i++) {
        Node item = node_item(&requirements, i);
        if (!requirement_parse(&item, KIND_TABLE, requirement))
            return false;
        if (!requirement_check(task, requirement, &base))
            return task_catch(task, ERR_COMMIT_FAILED);
    }
    return false;
}

/* The snapshot that took the place which the loser wanted, or else the head. The head alone will
 * not do, since the branch may have moved again after the refusal. */
static int64_t find_rival(Task *task, const Metadata *table, int64_t head, int64_t expected)
{
    int64_t id = head;
    for (int generation = 0; generation < MOST_GENERATIONS; generation++) {
        const Entry *entry = entry_find(table->lists[LIST_SNAPSHOTS], key_of_id(id));
        if (!entry)
            break;
        Node snapshot = entry_open(task, entry);
        int64_t parent = member_long_or(&snapshot, "parent-snapshot-id", NO_SNAPSHOT);
        if (parent == expected)
            return id;
        id = parent;
    }
    return head;
}

static void blame_requirement(Task *task, const Requirement *requirement, const Metadata *table,
                              Refusal *refusal)
{
    refusal->requirement = requirement_type(requirement);
    if (!requirement_is_on_ref(requirement))
        return;
    const Entry *ref = entry_find(table->lists[LIST_REFS], key_of_name(requirement->text));
    refusal->ref = clip(task, requirement->text);
    refusal->expected_snapshot = requirement->number;
    if (ref)
        refusal->found_snapshot = find_rival(task, table, ref->id, requirement->number);
}

/* Writers on different branches meet no requirement of each other's, but share these numbers. */
static bool blame_sequence_number(const json_t *snapshot, const Metadata *table, Refusal *refusal)
{
    EntryList snapshots = table->lists[LIST_SNAPSHOTS];
    int64_t number = json_get_int(snapshot, "sequence-number");
    const json_t *parent = json_object_get(snapshot, "parent-snapshot-id");
    if (number == 0 || number > table->last_sequence_number || snapshots.count == 0 ||
        !json_is_integer(parent))
        return false;
    refusal->expected_snapshot = json_integer_value(parent);
    refusal->found_snapshot = snapshots.items[snapshots.count - 1].id;
    return true;
}

/* Judges the change again, and returns whether it found why it cannot apply. */
static bool find_cause(Task *task, const TableChange *change, const Metadata *table,
                       Refusal *refusal)
{
    Requirement requirement;
    if (!find_failed_requirement(task, change, table, &requirement))
        return blame_sequence_number(added_snapshot(change->body), table, refusal);
    blame_requirement(task, &requirement, table, refusal);
    return true;
}

static void record_refusal(const Visit *visit, const TableChange *change, const Relation *table,
                           Refusal *refusal)
{
    Task *task = visit->task;
    const Request *request = visit->request;
    refusal->table = table->pointer.uuid;
    refusal->table_version = table->pointer.version;
    refusal->at_ms = clock_wall_ms();
    refusal->request_id = request->origin.request_id;
    refusal->principal = clip(task, request->origin.principal);
    refusal->client = clip(visit->task, visit->client);
    refusal->message = clip(task, request->scope.task->error.message);
    refusal->signature = signature_of_snapshot(task, added_snapshot(change->body));

    EntryList snapshots = table->document->metadata.lists[LIST_SNAPSHOTS];
    const Entry *found = refusal->found_snapshot == NO_SNAPSHOT
                             ? NULL
                             : entry_find(snapshots, key_of_id(refusal->found_snapshot));
    if (found)
        refusal->found_signature = signature_of_snapshot(task, entry_open(task, found).json);
    recorder_add_refusal(recorder_of(visit), task, refusal);
}

void witness_refusal(const Visit *visit, const TableChange *changes, size_t count,
                     bool in_transaction)
{
    for (const TableChange *change = changes; change < changes + count; change++) {
        Relation table;
        Refusal refusal = {.in_transaction = in_transaction,
                           .expected_snapshot = NO_SNAPSHOT,
                           .found_snapshot = NO_SNAPSHOT};
        if (!find_cached(visit, change->name, &table) ||
            (!find_cause(visit->task, change, &table.document->metadata, &refusal) && count > 1))
            continue;
        /* A create whose name is taken reads no table, so the cached one may be gone. */
        if (!text_equal(refusal.requirement, "assert-create") &&
            access_holds_on_row(&visit->request->scope, PRIVILEGE_WRITE, change->name,
                                table.pointer.id))
            record_refusal(visit, change, &table, &refusal);
        return;
    }
}
