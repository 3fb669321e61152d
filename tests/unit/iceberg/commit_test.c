#include "iceberg/samples.h"

#include "base/clock.h"
#include "iceberg/metadata_read.h"

static const char *mixed_updates(void)
{
    return task_format(
        task,
        "{'action':'add-schema','schema':{'type':'struct','fields':["
        " {'id':1,'name':'key','required':true,'type':'long'},"
        " {'id':2,'name':'ratio','required':false,'type':'decimal(9,2)','write-default':'1.00'}]}},"
        "{'action':'set-current-schema','schema-id':-1},"
        "{'action':'add-spec','spec':{'fields':[{'name':'q','transform':'void','source-id':1}]}},"
        "{'action':'add-sort-order','sort-order':{'order-id':0,'fields':[]}},"
        "{'action':'set-properties','updates':{'owner':'me'}},"
        "{'action':'remove-snapshots','snapshot-ids':[1,77]},%s,%s",
        append_updates(4), append_updates(5));
}

START_TEST(a_request_can_be_applied_again_to_an_untouched_base)
{
    const Document *base = sample_table(3);
    Node node = parsed(task_format(task, "{'updates':[%s]}", mixed_updates()));
    CommitRequest request;
    CommitOutcome first;
    CommitOutcome second;
    assert_ok(commit_parse(&node, KIND_TABLE, SAMPLE_DEPTH, &request));
    assert_ok(commit_apply(task, &base->metadata, &request, SAMPLE_NOW_MS, &first));
    assert_ok(commit_apply(task, &base->metadata, &request, SAMPLE_NOW_MS, &second));

    assert_same_metadata(&second.metadata, &first.metadata);
    assert_same_metadata(&base->metadata, &sample_table(3)->metadata);
}
END_TEST

START_TEST(the_outcome_lists_what_came_and_went)
{
    CommitOutcome outcome;
    assert_ok(try_commit(&sample_table(3)->metadata, mixed_updates(), &outcome));
    ck_assert(outcome.snapshots_added.count == 2 && outcome.snapshots_added.items[1] == 5);
    ck_assert(outcome.snapshots_removed.count == 1 && outcome.snapshots_removed.items[0] == 1);
    ck_assert_str_eq(ids_of(&outcome.metadata, LIST_SNAPSHOTS), "2 3 4 5");
    ck_assert_str_eq(ids_of(&outcome.metadata, LIST_SNAPSHOT_LOG), "2 3 5");
    ck_assert_str_eq(ids_of(&outcome.metadata, LIST_STATISTICS), "");
}
END_TEST

START_TEST(a_commit_past_its_deadline_is_given_up)
{
    const Document *base = sample_table(2);
    CommitOutcome outcome;
    task->deadline = 0;
    assert_fails(try_commit(&base->metadata, append_updates(4), &outcome), ERR_OVERLOADED,
                 "--request-timeout");
}
END_TEST

START_TEST(no_counter_wraps_around)
{
    const Metadata *table = &sample_table(3)->metadata;
    CommitOutcome outcome;
    const char *last_rows =
        "{'action':'add-snapshot','snapshot':{'snapshot-id':4,'sequence-number':4,"
        "'timestamp-ms':1700000000004,'manifest-list':'file:/list',"
        "'first-row-id':9223372036854775807,'added-rows':1}}";
    assert_fails(try_commit(table, last_rows, &outcome), ERR_BAD_REQUEST, "over 64 bits");

    const char *last_field = "{'action':'add-spec','spec':{'fields':["
                             "{'name':'a','transform':'void','source-id':1,'field-id':2147483647},"
                             "{'name':'b','transform':'void','source-id':1}]}}";
    assert_fails(try_commit(table, last_field, &outcome), ERR_BAD_REQUEST, "id is left");
}
END_TEST

static bool try_default(const char *value)
{
    Metadata metadata;
    const char *request =
        task_format(task,
                    "{'name':'t','properties':{'format-version':'3'},'schema':{'type':'struct',"
                    "'fields':[{'id':1,'name':'price','required':false,'type':'decimal(9,2)',"
                    "'write-default':'%s'}]}}",
                    value);
    return try_create(KIND_TABLE, request, &metadata);
}

START_TEST(an_exponent_counts_in_the_scale_of_a_default)
{
    assert_ok(try_default("125E-2"));
    assert_ok(try_default("1.250E+1"));
    assert_fails(try_default("1.25E+1"), ERR_BAD_REQUEST, "write-default");
}
END_TEST

/* All that a daemon does between a stored file and the next one. */
static Document *read_and_commit(Task *work, Span file, Span body)
{
    Metadata base;
    if (!metadata_read(work, file, &(ReadOptions){KIND_TABLE, SAMPLE_DEPTH, NULL}, &base))
        return NULL;
    Node node = node_root(work, json_parse(work, body, "The body"), "");
    CommitRequest request;
    CommitOutcome outcome;
    if (!commit_parse(&node, KIND_TABLE, SAMPLE_DEPTH, &request) ||
        !commit_apply(work, &base, &request, SAMPLE_NOW_MS, &outcome))
        return NULL;
    return document_new(work, &outcome.metadata, GIB);
}

/* Begins a task that gets only about `room` more bytes. */
static void begin_cramped(Task *work, Budget *budget, int64_t room)
{
    *budget = (Budget){.limit = GIB};
    task_begin(work, budget, NO_DEADLINE);
    arena_alloc(&work->arena, 300 * KIB);
    budget->used = budget->limit - room;
}

START_TEST(running_out_of_memory_anywhere_is_overload)
{
    const Document *base = sample_table(3);
    Span body = span_of(quoted(task_format(task, "{'updates':[%s]}", mixed_updates())));
    Span expected = read_and_commit(task, base->text, body)->text;

    bool done = false;
    int64_t room = 0;
    for (; !done; room += 24) {
        Budget budget;
        Task work;
        begin_cramped(&work, &budget, room);
        const Document *document = read_and_commit(&work, base->text, body);
        done = document != NULL;
        ck_assert_msg(done ? span_equal(document->text, expected)
                           : task_take_error(&work).kind == ERR_OVERLOADED,
                      "with %lld bytes: %s", (long long)room, work.error.message);
        task_end(&work);
    }
    ck_assert_int_gt(room, 10 * KIB);
}
END_TEST

SUITE("commit", a_request_can_be_applied_again_to_an_untouched_base,
      the_outcome_lists_what_came_and_went, a_commit_past_its_deadline_is_given_up,
      no_counter_wraps_around, an_exponent_counts_in_the_scale_of_a_default,
      running_out_of_memory_anywhere_is_overload)
