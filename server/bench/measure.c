#include "bench/measure.h"

#include "base/clock.h"
#include "bench/crew.h"

#define LONGEST_NAP (100 * MILLISECOND)

enum {
    MOST_BACKLOG_SAMPLES = 10000
};

typedef struct {
    Bench *bench;
    const Workload *workload;
    const char *step;
    int64_t began_at, duration;
    _Atomic int64_t tickets; /* with --rate: operations handed out so far */
    _Atomic int64_t accepted, errors;
    _Atomic int64_t last_accepted_at, longest_pause;
} Run;

static int64_t due_time(const Run *run, int64_t ticket)
{
    return run->began_at + ticket * SECOND / run->bench->options->rate;
}

/* Gives the time that the next operation's latency counts from. With --rate that is when it was
 * due, however late a client comes to it: a stall then shows in every operation that it delays. */
static bool await_turn(Run *run, int64_t *began_at)
{
    const Bench *bench = run->bench;
    *began_at = clock_ticks();
    if (*began_at >= bench->stop_at || bench->options->rate == 0)
        return *began_at < bench->stop_at;

    *began_at = due_time(run, run->tickets++);
    while (*began_at < bench->stop_at && clock_ticks() < *began_at)
        clock_sleep(smaller(*began_at - clock_ticks(), LONGEST_NAP));
    return *began_at < bench->stop_at;
}

static void note_progress(Run *run, int64_t now)
{
    raise_to(&run->longest_pause, now - atomic_exchange(&run->last_accepted_at, now));
}

static void work(Worker *worker, void *context)
{
    Run *run = context;
    Tally *tally = &worker->tally;
    memset(tally, 0, sizeof *tally);
    for (int64_t began_at; await_turn(run, &began_at);) {
        Task task;
        task_begin(&task, NULL, NO_DEADLINE);
        bool accepted = run->workload->run(&task, worker);
        int64_t now = clock_ticks();
        /* A quick failure must not flatter the latency. */
        if (task_ok(&task))
            histogram_add(&tally->latency, now - began_at, 1);
        if (accepted) {
            tally->accepted++;
            run->accepted++;
            note_progress(run, now);
        } else if (!task_ok(&task)) {
            run->errors++;
            if (tally->errors++ == 0)
                snprintf(tally->first_error, sizeof tally->first_error, "%.500s",
                         task.error.message);
        }
        task_end(&task);
    }
}

static void watch(void *context)
{
    Run *run = context;
    Bench *bench = run->bench;
    int64_t now = clock_ticks();
    if (*bench->watcher->interrupted && now < bench->stop_at)
        bench->stop_at = now;

    double elapsed = (double)(now - run->began_at);
    char detail[128];
    snprintf(detail, sizeof detail, "%.0f a second, %lld errors%s",
             (double)run->accepted * SECOND / elapsed, (long long)run->errors,
             now > bench->stop_at ? "; waiting for the last answers" : "");
    bench->watcher->show_progress(run->step, elapsed / (double)run->duration, detail);
}

static bool run_for(Task *task, Run *run, int64_t duration)
{
    run->began_at = clock_ticks();
    run->last_accepted_at = run->began_at;
    run->duration = duration;
    run->bench->stop_at = run->began_at + duration;
    return crew_run(task, run->bench, &(Shift){work, watch, run});
}

static void add_tally(Tally *sum, const Tally *tally)
{
    sum->accepted += tally->accepted;
    sum->conflicts += tally->conflicts;
    sum->retries += tally->retries;
    sum->errors += tally->errors;
    sum->responses += tally->responses;
    sum->response_bytes += tally->response_bytes;
    histogram_merge(&sum->latency, &tally->latency);
    if (!*sum->first_error)
        memcpy(sum->first_error, tally->first_error, sizeof sum->first_error);
}

/* Operations that were due and never begun have waited at least until the end. */
static void add_backlog(const Run *run, Measurement *measurement)
{
    int64_t stop_at = run->bench->stop_at;
    int64_t due = (stop_at - run->began_at) * run->bench->options->rate / SECOND;
    measurement->never_begun = larger(due - run->tickets, 0);
    int64_t stride = measurement->never_begun / MOST_BACKLOG_SAMPLES + 1;
    for (int64_t ticket = run->tickets; ticket < due; ticket += stride)
        histogram_add(&measurement->tally.latency, stop_at - due_time(run, ticket),
                      smaller(stride, due - ticket));
}

bool measure_workload(Task *task, Bench *bench, const Workload *workload, Measurement *measurement)
{
    const Options *options = bench->options;
    Run warm_up = {.bench = bench,
                   .workload = workload,
                   .step = task_format(task, "warming up %s", workload->name)};
    Run run = {.bench = bench, .workload = workload, .step = workload->name};
    if (options->warm_up > 0 && !run_for(task, &warm_up, options->warm_up))
        return false;
    if (*bench->watcher->interrupted)
        return true;
    if (!run_for(task, &run, options->duration))
        return false;

    int64_t ended_at = larger(clock_ticks(), bench->stop_at);
    note_progress(&run, ended_at);
    measurement->workload = workload->name;
    measurement->duration = ended_at - run.began_at;
    measurement->longest_pause = run.longest_pause;
    measurement->warm_up_errors = warm_up.errors;
    measurement->fewest = INT64_MAX;
    for (size_t i = 0; i < bench->worker_count; i++) {
        const Tally *tally = &bench->workers[i].tally;
        add_tally(&measurement->tally, tally);
        measurement->fewest = smaller(measurement->fewest, tally->accepted);
        measurement->most = larger(measurement->most, tally->accepted);
    }
    add_backlog(&run, measurement);
    return true;
}
