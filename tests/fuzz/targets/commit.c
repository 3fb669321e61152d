/* The life of a table or a view. The first line of JSON makes it: a create request, a commit that
 * creates, or a metadata file. Each further line is a commit on top of the one before. */
#include "iceberg/create.h"
#include "iceberg/metadata_file.h"
#include "iceberg/retention.h"
#include "iceberg/rewind.h"
#include "iceberg/schema_evolution.h"
#include "read_back.h"

#define LOCATION "file:/fuzz"

static bool parse_body(Task *task, Span line, Node *body)
{
    *body = node_root(task, json_parse(task, line, "The request body"), "");
    return node_is_object(body);
}

static bool create_by_commit(const Node *body, Metadata *table)
{
    Task *task = body->task;
    CommitRequest request;
    if (!commit_parse(body, KIND_TABLE, FUZZ_TYPE_DEPTH, &request))
        return false;
    const Update *named = commit_find_update(&request, "upgrade-format-version");
    Metadata nothing =
        metadata_empty(KIND_TABLE, named ? (int)named->number : DEFAULT_TABLE_FORMAT);
    nothing.uuid = FUZZ_UUID;
    nothing.location = LOCATION;

    CommitOutcome outcome;
    if (!format_version_check(task, KIND_TABLE, nothing.format_version) ||
        !commit_apply(task, &nothing, &request, FUZZ_NOW_MS, &outcome))
        return false;
    *table = outcome.metadata;
    return true;
}

static bool make_first(Task *task, RelationKind kind, Span line, Metadata *first)
{
    CreateSettings settings = {FUZZ_UUID, LOCATION, FUZZ_TYPE_DEPTH, FUZZ_NOW_MS, {0}};
    Node body;
    if (!parse_body(task, line, &body))
        return false;
    if (member_present(&body, "format-version"))
        return read_metadata(task, line, kind, NULL, first);
    if (kind == KIND_VIEW)
        return create_view_metadata(&body, &settings, first);
    return member_present(&body, "updates") ? create_by_commit(&body, first)
                                            : create_table_metadata(&body, &settings, first);
}

/* An id or a number that was given out once must never be given out again. */
static void require_no_step_back(const Metadata *before, const Metadata *after)
{
    require(text_equal(after->uuid, before->uuid));
    require(after->format_version >= before->format_version);
    require(after->last_sequence_number >= before->last_sequence_number);
    require(after->last_updated_ms >= before->last_updated_ms);
    require(after->next_row_id >= before->next_row_id);
    require(after->last_column_id >= before->last_column_id);
    require(after->last_partition_id >= before->last_partition_id);
}

static const Document *store(Task *task, const Document *base, CommitOutcome *outcome)
{
    if (!outcome->changed) {
        require_same_metadata(task, &outcome->metadata, &base->metadata);
        return base;
    }
    TextList to_delete;
    require(metadata_file_log_previous(task, &outcome->metadata, &base->metadata,
                                       LOCATION "/metadata/00001-a.metadata.json", &to_delete));
    require_no_step_back(&base->metadata, &outcome->metadata);
    return require_read_back(task, &outcome->metadata, base);
}

/* NULL if it is refused. */
static const Document *commit(Task *task, const Document *base, Span line)
{
    const Metadata *before = &base->metadata;
    Node body;
    CommitRequest request;
    CommitOutcome outcome;
    if (!parse_body(task, line, &body) ||
        !commit_parse(&body, before->kind, FUZZ_TYPE_DEPTH, &request) ||
        !commit_apply(task, before, &request, FUZZ_NOW_MS, &outcome))
        return NULL;

    /* The change log names these, and files are deleted by them. */
    require(outcome.metadata.lists[LIST_SNAPSHOTS].count + outcome.snapshots_removed.count ==
            before->lists[LIST_SNAPSHOTS].count + outcome.snapshots_added.count);
    if (before->kind == KIND_TABLE &&
        !schema_evolution_check_commit(task, before, &request, &outcome.metadata))
        fuzz_take_refusal(task);
    return store(task, base, &outcome);
}

static void try_rewind(Task *task, const Document *current, const Document *past)
{
    CommitOutcome outcome;
    if (metadata_rewind(task, &current->metadata, &past->metadata, (IdList){0}, FUZZ_NOW_MS,
                        &outcome))
        store(task, current, &outcome);
    else
        fuzz_take_refusal(task);
}

static void try_expiry(Task *task, const Metadata *table)
{
    Retain retain = {AS_THE_TABLE_SAYS, AS_THE_TABLE_SAYS};
    Expired expired;
    if (!retention_find_expired(task, table, retain, 2 * FUZZ_NOW_MS, &expired)) {
        fuzz_take_refusal(task);
        return;
    }
    for (size_t i = 0; i < expired.snapshots.count; i++)
        require(expired.snapshots.items[i] != table->current_snapshot_id);
}

static bool live(Task *task, RelationKind kind, Span input)
{
    Span line = {"", 0};
    Metadata metadata;
    text_next_line(&input, &line);
    if (!make_first(task, kind, line, &metadata))
        return false;

    const Document *first = require_read_back(task, &metadata, NULL);
    const Document *current = first;
    while (current && text_next_line(&input, &line))
        current = commit(task, current, line);
    if (!current)
        return false;
    if (current != first)
        try_rewind(task, current, first);
    if (kind == KIND_TABLE)
        try_expiry(task, &current->metadata);
    return true;
}

static bool live_as_table(Task *task, Span input)
{
    return live(task, KIND_TABLE, input);
}

static bool live_as_view(Task *task, Span input)
{
    return live(task, KIND_VIEW, input);
}

TARGET("commit", {"table", live_as_table}, {"view", live_as_view})
