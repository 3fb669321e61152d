#include "iceberg/commit.h"

#include "base/clock.h"

static bool parse_requirements(const Node *node, RelationKind kind, CommitRequest *request)
{
    Node array = node_member(node, "requirements");
    size_t count = node_length_or_0(&array);
    request->requirements = task_alloc(node->task, count, sizeof(Requirement));
    if (!request->requirements)
        return false;

    size_t creates = 0;
    for (size_t i = 0; i < count; i++) {
        Node item = node_item(&array, i);
        if (!requirement_parse(&item, kind, &request->requirements[i]))
            return false;
        creates += requirement_is_create(&request->requirements[i]);
    }
    request->requirement_count = count;
    request->creates = creates > 0;
    if (request->creates && creates < count)
        return node_fail(&array, "assert-create cannot be combined with other requirements");
    return task_ok(node->task);
}

static bool parse_updates(const Node *node, RelationKind kind, int max_type_depth,
                          CommitRequest *request)
{
    Node array = node_member(node, "updates");
    size_t count = node_length_or_0(&array);
    request->updates = task_alloc(node->task, count, sizeof(Update));
    if (!request->updates)
        return false;

    for (size_t i = 0; i < count; i++) {
        Node item = node_item(&array, i);
        if (!update_parse(&item, kind, max_type_depth, &request->updates[i]))
            return false;
        const char *action = update_name(&request->updates[i]);
        request->adds_snapshot |= text_equal(action, "add-snapshot");
        request->adds_schema |= text_equal(action, "add-schema");
    }
    request->update_count = count;
    return task_ok(node->task);
}

bool commit_parse(const Node *node, RelationKind kind, int max_type_depth, CommitRequest *request)
{
    *request = (CommitRequest){0};
    return parse_requirements(node, kind, request) &&
           parse_updates(node, kind, max_type_depth, request);
}

const Update *commit_find_update(const CommitRequest *request, const char *action)
{
    for (size_t i = 0; i < request->update_count; i++) {
        if (text_equal(update_name(&request->updates[i]), action))
            return &request->updates[i];
    }
    return NULL;
}

bool commit_repeats_snapshot(const CommitRequest *request, const Metadata *table)
{
    /* One is enough to know a resend by, and keeps the cost linear. */
    const Update *first = commit_find_update(request, "add-snapshot");
    if (!first)
        return false;
    const Entry *added = &first->snapshot.entry;
    const Entry *held = entry_find(table->lists[LIST_SNAPSHOTS], key_of_id(added->id));
    return held && span_equal(held->json, added->json);
}

static bool has_time_left(Task *task)
{
    return clock_ticks() < task->deadline ||
           fail(task, ERR_OVERLOADED, "The commit was not done within --request-timeout");
}

bool commit_finish(Draft *draft, const Metadata *base, CommitOutcome *outcome)
{
    if (!draft_finish(draft, base))
        return false;
    *outcome = (CommitOutcome){draft->metadata, draft->changed, ids_in_buffer(&draft->added_ids),
                               ids_in_buffer(&draft->removed_ids)};
    return task_ok(draft->task);
}

bool commit_apply(Task *task, const Metadata *base, const CommitRequest *request, int64_t now_ms,
                  CommitOutcome *outcome)
{
    Draft draft;
    draft_begin(&draft, task, base, now_ms);

    RequirementBase present = requirement_base(task, base);
    for (size_t i = 0; i < request->requirement_count && !draft.creating; i++) {
        if (!has_time_left(task) || !requirement_check(task, &request->requirements[i], &present))
            return false;
    }
    for (size_t i = 0; i < request->update_count; i++) {
        if (!has_time_left(task) || !update_apply(&draft, &request->updates[i]))
            return false;
    }
    return commit_finish(&draft, base, outcome);
}
