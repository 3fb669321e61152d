/* Stages the part of the journal that continues a backup, and nothing of another history. */
#include "backup/source.h"
#include "base/parallel.h"

enum {
    SEGMENTS_AT_ONCE = 8
};

typedef struct {
    Source *source;
    Segments chain;
    const char *fault; /* that ends the chain, or NULL */
    Fork fork;         /* if the last round starts another branch */
    size_t next;
    int64_t round; /* of the next segment */
    int64_t ends_at;
    bool is_broken;
} Staging;

static void note_break(Source *source, const char *cause)
{
    source->report->has_other_faults = true;
    report_warn(
        source->report,
        task_format(task_current(), "The journal could not be replayed to its end: %s", cause));
}

/* Gives the segment's lines as an array; or else, in words, why they cannot be used. */
static const char *read_segment(Task *task, size_t index, void *context)
{
    const Staging *staging = context;
    const Source *source = staging->source;
    Span lines;
    int64_t lost_through;
    if (!segment_read(task, source->destination, staging->chain.items[staging->next + index].name,
                      &lines, &lost_through))
        return task_catch(task, ERR_UNPROCESSABLE) ? task->error.message : NULL;
    if (lost_through > source->manifest.summary.last_log_id)
        return "changes were pruned from the log (--log-retention) before a daemon shipped them";
    return lines_as_array(task, lines);
}

static bool stage_some(Staging *staging)
{
    Source *source = staging->source;
    Task task;
    task_begin_inner(&task, source->site->db.task);
    Db db = site_db(source->site, &task);
    size_t count = smaller(SEGMENTS_AT_ONCE, (int64_t)(staging->chain.count - staging->next));
    const char **arrays = parallel_collect(&task, count, read_segment, staging);
    for (size_t i = 0; arrays && i < count && !staging->is_broken; i++) {
        const Segment *segment = &staging->chain.items[staging->next++];
        staging->is_broken = *arrays[i] != '[';
        if (staging->is_broken) {
            note_break(source, arrays[i]);
            replay_cut(&db, staging->round);
        } else if (replay_stage(&db, staging->round, arrays[i]) && !segment->goes_on) {
            staging->round++;
            staging->ends_at = segment->moment;
        }
    }
    return task_end_inner(&task);
}

static int64_t rounds_among(const Segment *segments, size_t count)
{
    int64_t rounds = 0;
    for (size_t i = 0; i < count; i++)
        rounds += !segments[i].goes_on;
    return rounds;
}

static bool join_chain(Task *task, Staging *staging, Segments longer)
{
    Segments old = staging->chain;
    size_t shared = 0;
    while (shared < old.count && shared < longer.count &&
           text_equal(old.items[shared].id, longer.items[shared].id))
        shared++;
    if (shared < old.count)
        staging->fork = (Fork){.first_round = rounds_among(old.items, shared) + 1,
                               .last_round = rounds_among(old.items, old.count),
                               .ends_at = old.items[old.count - 1].moment};

    Buffer joined = buffer_new(&task->arena);
    for (size_t i = 0; i < old.count; i++)
        buffer_append_item(&joined, &old.items[i]);
    for (size_t i = shared; i < longer.count; i++)
        buffer_append_item(&joined, &longer.items[i]);
    staging->chain = (Segments){BUFFER_ITEMS(&joined, Segment), BUFFER_COUNT(&joined, Segment)};
    return task_ok(task);
}

/* The newest branch at --to. The round after that time may still have changes from before it. */
static bool find_chain(Staging *staging)
{
    const Source *source = staging->source;
    Task *task = source->site->db.task;
    const Summary *backup = &source->manifest.summary;
    Segments early = segments_until(source->segments, source->until, false);
    Segments more = segments_until(source->segments, source->until, true);
    Chain chain;
    if (!segment_chain(task, source->destination, early, backup, &chain))
        return false;
    staging->chain = chain.segments;
    staging->fault = chain.fault;
    /* All that it has is in the backup, unless it was left behind by a restore before that. */
    if (chain.segments.count > 0 &&
        chain.segments.items[chain.segments.count - 1].moment < backup->taken_at)
        staging->chain.count = 0;

    if (chain.fault || more.count == early.count ||
        !segment_chain(task, source->destination, more, backup, &chain))
        return task_ok(task);
    if (chain.fault && !chain.is_abandoned)
        staging->fault = chain.fault;
    return chain.fault || join_chain(task, staging, chain.segments);
}

static bool keep_to_one_history(Staging *staging)
{
    Source *source = staging->source;
    Db *db = &source->site->db;
    ReplayBounds stretch = {.previous = staging->chain.items[0].previous,
                            .taken_at = source->manifest.summary.taken_at,
                            .until = source->until};
    bool diverges;
    if (!replay_settle_fork(db, staging->fork, source->until) ||
        !replay_diverges(db, source->is_part, stretch, &diverges) || !diverges)
        return task_ok(db->task);
    note_break(source, "the database was recovered to a time before this backup, and went on "
                       "from there. Choose an earlier one with --backup");
    return replay_cut(db, 1);
}

bool source_stage_journal(Source *source)
{
    Db *db = &source->site->db;
    Staging staging = {.source = source, .round = 1};
    if (!find_chain(&staging))
        return false;
    while (staging.next < staging.chain.count && !staging.is_broken && stage_some(&staging))
        site_show_count(source->site, "reading the journal", (int64_t)staging.next,
                        (int64_t)staging.chain.count);

    if (staging.fault && !staging.is_broken)
        note_break(source, staging.fault);
    const char *loss =
        segments_loss(db->task, source->destination, source->segments, &source->manifest.summary);
    if (loss)
        note_break(source, loss);
    else if (source->site->options->to && source->segments.count == 0)
        report_warn(source->report, "There is no journal, so --to only chose the backup. Daemons "
                                    "write one with --journal.");
    /* What breaks off before the backup would only put older rows over its own. */
    if (staging.chain.count == 0 || staging.ends_at < source->manifest.summary.taken_at)
        return task_ok(db->task) && replay_cut(db, 1);
    return task_ok(db->task) && keep_to_one_history(&staging);
}
