#include "care/conflicts.h"

#include "metastore/activity.h"

static void copy_member(json_t *to, const json_t *from, const char *name)
{
    json_t *value = json_object_get(from, name);
    if (value)
        json_object_set(to, name, value);
}

/* What stays the same from one run of a job to the next. */
static json_t *identity_of(const json_t *writer)
{
    static const char *const members[] = {"principal", "client", "engine", "engine-version"};

    json_t *identity = writer ? json_object() : NULL;
    for (size_t i = 0; identity && i < COUNT_OF(members); i++)
        copy_member(identity, writer, members[i]);
    return identity;
}

static bool compacts(const json_t *writer)
{
    return text_equal(json_get_text(writer, "snapshot-operation"), "replace");
}

static const char *advice_on(const json_t *refusal)
{
    const char *requirement = json_get_text(refusal, "requirement");
    const json_t *loser = json_object_get(refusal, "loser");
    const json_t *winner = json_object_get(refusal, "winner");
    if (text_equal(requirement, "assert-table-uuid"))
        return "The table was replaced by another of its name, and the loser still holds the old "
               "one. Restart the loser.";
    if (requirement && !json_object_get(refusal, "ref"))
        return "The schema, partitioning or sort order changed under the loser. Make such changes "
               "from one place, and while other writers rest.";
    if (compacts(loser) || compacts(winner))
        return "Compaction races with a writer. Compact only partitions that are no longer "
               "written, or at a quiet time.";
    if (!requirement && !json_get_text(loser, "snapshot-operation"))
        return "The loser's updates no longer fit the table, as when an expiry meets a new tag. "
               "Run it again.";
    if (!requirement)
        return "Even writers on different branches share the table's sequence numbers and row "
               "ids. Commit less often, or raise the table's commit.retry.num-retries.";
    if (json_equal(identity_of(loser), identity_of(winner)))
        return "Several jobs or threads of one kind commit at once. Gather their files into fewer "
               "commits, and give each job a principal of its own to tell them apart.";
    return "Both commit to one branch at once. If the loser's jobs fail, raise the table's "
           "commit.retry.num-retries; to waste less work, commit less often or at other times.";
}

static json_t *pair_of(const json_t *refusal)
{
    json_t *pair = json_pack("{s:o, s:o*}", "loser", identity_of(json_object_get(refusal, "loser")),
                             "winner", identity_of(json_object_get(refusal, "winner")));
    copy_member(pair, refusal, "requirement");
    json_set_text(pair, "advice", advice_on(refusal));
    return pair;
}

static int64_t count_of(const json_t *pair)
{
    return json_get_int(pair, "count");
}

/* The most frequent first, and among equals the order stays. */
static json_t *ranked(json_t *pairs_by_key)
{
    json_t *pairs = json_array();
    for (void *at = json_object_iter(pairs_by_key); at;
         at = json_object_iter_next(pairs_by_key, at)) {
        json_t *pair = json_object_iter_value(at);
        size_t place = json_array_size(pairs);
        while (place > 0 && count_of(json_array_get(pairs, place - 1)) < count_of(pair))
            place--;
        json_array_insert(pairs, place, pair);
    }
    return pairs;
}

/* The refusals are newest first. */
static json_t *pairs_in(Task *task, const json_t *refusals)
{
    json_t *pairs_by_key = json_object();
    for (size_t i = 0; i < json_array_size(refusals); i++) {
        const json_t *refusal = json_array_get(refusals, i);
        json_t *fresh = pair_of(refusal);
        const char *key = json_render_text(task, fresh);
        if (!json_object_get(pairs_by_key, key)) {
            json_set_text(fresh, "last-at", json_get_text(refusal, "at"));
            json_object_set(pairs_by_key, key, fresh);
        }
        json_t *pair = json_object_get(pairs_by_key, key);
        json_set_int(pair, "count", count_of(pair) + 1);
    }
    return ranked(pairs_by_key);
}

json_t *conflicts_describe(Db *db, int64_t table_id)
{
    Task *task = db->task;
    const Rows *rows = activity_list_refusals(db, table_id);
    json_t *refusals = json_array();
    for (size_t row = 0; rows && row < rows_count(rows); row++)
        json_array_append(refusals,
                          json_parse(task, span_of(rows_text(rows, row, 0)), "A refusal"));
    json_t *answer =
        json_pack("{s:o, s:o}", "pairs", pairs_in(task, refusals), "refusals", refusals);
    return task_ok(task) ? answer : NULL;
}
