#include "cli/bench_report.h"

#include "base/clock.h"
#include "base/quote.h"
#include "cli/terminal.h"

enum {
    BAR_WIDTH = 40
};

static double in_ms(int64_t ticks)
{
    return (double)ticks / MILLISECOND;
}

static double rate_of(const Measurement *measurement)
{
    return (double)measurement->tally.accepted * SECOND / (double)measurement->duration;
}

/* The histogram is shown in bands that double. Each holds the latencies below its limit. */
static int64_t first_band(const Histogram *latency)
{
    int64_t limit = 1;
    while (limit <= histogram_quantile(latency, 1e-12))
        limit *= 2;
    return limit;
}

static bool has_band(const Histogram *latency, int64_t limit)
{
    return latency->total > 0 && limit / 2 <= latency->highest;
}

static int64_t count_in_band(const Histogram *latency, int64_t limit)
{
    return histogram_count_below(latency, limit) - histogram_count_below(latency, limit / 2);
}

static void print_details(Task *task, const Measurement *measurement)
{
    const Tally *tally = &measurement->tally;
    const Histogram *latency = &tally->latency;
    printf("\n%s: %lld accepted in %.1f s, %lld to %lld for each client; longest pause %.1f ms\n",
           measurement->workload, (long long)tally->accepted, in_ms(measurement->duration) / 1000,
           (long long)measurement->fewest, (long long)measurement->most,
           in_ms(measurement->longest_pause));
    if (measurement->never_begun > 0)
        printf("  %lld were due and never begun: the catalog, or this many clients, fell behind "
               "--rate\n",
               (long long)measurement->never_begun);
    if (measurement->warm_up_errors > 0)
        printf("  %lld more errors came during the warm-up\n",
               (long long)measurement->warm_up_errors);
    if (tally->errors > 0)
        printf("  first error: %s\n", quote_printable(task, tally->first_error));

    for (int64_t limit = first_band(latency); has_band(latency, limit); limit *= 2) {
        int64_t count = count_in_band(latency, limit);
        int width = (int)((count * BAR_WIDTH + latency->total - 1) / latency->total);
        printf("  under %9.2f ms %9lld%s%.*s\n", in_ms(limit), (long long)count, count ? "  " : "",
               width, "########################################");
    }
}

static void print_summary(const BenchResult *result)
{
    printf("%-12s %11s %9s %9s %9s %10s %8s %7s\n", "workload", "accepted/s", "p50 ms", "p99 ms",
           "max ms", "conflicts", "retries", "errors");
    for (size_t i = 0; i < result->measurement_count; i++) {
        const Measurement *measurement = &result->measurements[i];
        const Tally *tally = &measurement->tally;
        printf("%-12s %11.1f %9.2f %9.2f %9.2f %10lld %8lld %7lld\n", measurement->workload,
               rate_of(measurement), in_ms(histogram_quantile(&tally->latency, 0.5)),
               in_ms(histogram_quantile(&tally->latency, 0.99)), in_ms(tally->latency.highest),
               (long long)tally->conflicts, (long long)tally->retries, (long long)tally->errors);
    }
}

static const char *verdict_of(const Options *options, const BenchResult *result)
{
    if (result->findings.fault_count > 0)
        return "failed";
    if (result->checked)
        return "passed";
    return options->unchecked ? "skipped" : "incomplete";
}

static int64_t example_count(const Findings *findings)
{
    return smaller(findings->fault_count, MOST_EXAMPLES);
}

void bench_report_text(Task *task, const Options *options, const BenchResult *result)
{
    const Findings *findings = &result->findings;
    print_summary(result);
    for (size_t i = 0; i < result->measurement_count; i++)
        print_details(task, &result->measurements[i]);

    if (result->interrupted)
        puts("\nThe run was interrupted.");
    printf("\nCommits, with set-up and warm-up: %lld acknowledged, %lld refused, %lld left in "
           "doubt.\n",
           (long long)findings->answers[ANSWER_ACCEPTED],
           (long long)findings->answers[ANSWER_REFUSED],
           (long long)findings->answers[ANSWER_IN_DOUBT]);
    if (findings->failed_tries > 0)
        printf("%lld tries met no answer, a 429 or a 5xx; a resend settled %lld commits.\n",
               (long long)findings->failed_tries, (long long)findings->settled_by_resend);
    if (options->unchecked) {
        puts("Check skipped.");
        return;
    }
    printf("Check %s: %lld lost, %lld refused but landed, %lld stale reads.\n",
           verdict_of(options, result), (long long)findings->faults[FAULT_LOST],
           (long long)findings->faults[FAULT_REFUSED_BUT_LANDED],
           (long long)findings->faults[FAULT_STALE_READ]);
    for (int64_t i = 0; i < example_count(findings); i++)
        printf("  %s\n", findings->examples[i]);
}

static json_t *latency_as_json(const Histogram *latency)
{
    json_t *bands = json_array();
    for (int64_t limit = first_band(latency); has_band(latency, limit); limit *= 2)
        json_array_append_new(bands, json_pack("{s:I, s:I}", "under", (json_int_t)limit, "count",
                                               (json_int_t)count_in_band(latency, limit)));
    return json_pack("{s:I, s:I, s:I, s:o}", "p50", (json_int_t)histogram_quantile(latency, 0.5),
                     "p99", (json_int_t)histogram_quantile(latency, 0.99), "max",
                     (json_int_t)latency->highest, "histogram", bands);
}

static json_t *measurement_as_json(Task *task, const Measurement *measurement)
{
    const Tally *tally = &measurement->tally;
    json_t *object = json_pack("{s:s, s:f}", "workload", measurement->workload,
                               "accepted_per_second", rate_of(measurement));
    json_set_int(object, "duration_us", measurement->duration);
    json_set_int(object, "accepted", tally->accepted);
    json_set_int(object, "conflicts", tally->conflicts);
    json_set_int(object, "retries", tally->retries);
    json_set_int(object, "errors", tally->errors);
    json_set_int(object, "warm_up_errors", measurement->warm_up_errors);
    json_set_int(object, "never_begun", measurement->never_begun);
    json_set_int(object, "fewest_for_a_client", measurement->fewest);
    json_set_int(object, "most_for_a_client", measurement->most);
    json_set_int(object, "longest_pause_us", measurement->longest_pause);
    json_set_int(object, "mean_response_bytes",
                 tally->response_bytes / larger(tally->responses, 1));
    json_object_set_new(object, "latency_us", latency_as_json(&tally->latency));
    json_object_set_new(object, "first_error",
                        tally->errors ? json_string(quote_printable(task, tally->first_error))
                                      : json_null());
    return object;
}

static json_t *check_as_json(const Options *options, const BenchResult *result)
{
    const Findings *findings = &result->findings;
    json_t *examples = json_array();
    for (int64_t i = 0; i < example_count(findings); i++)
        json_array_append_new(examples, json_string(findings->examples[i]));

    json_t *object = json_pack("{s:s}", "verdict", verdict_of(options, result));
    json_set_int(object, "acknowledged", findings->answers[ANSWER_ACCEPTED]);
    json_set_int(object, "refused", findings->answers[ANSWER_REFUSED]);
    json_set_int(object, "in_doubt", findings->answers[ANSWER_IN_DOUBT]);
    json_set_int(object, "settled_by_resend", findings->settled_by_resend);
    json_set_int(object, "failed_tries", findings->failed_tries);
    json_set_int(object, "lost", findings->faults[FAULT_LOST]);
    json_set_int(object, "refused_but_landed", findings->faults[FAULT_REFUSED_BUT_LANDED]);
    json_set_int(object, "stale_reads", findings->faults[FAULT_STALE_READ]);
    json_object_set_new(object, "examples", examples);
    return object;
}

void bench_report_json(Task *task, const Options *options, const BenchResult *result)
{
    json_t *workloads = json_array();
    for (size_t i = 0; i < result->measurement_count; i++)
        json_array_append_new(workloads, measurement_as_json(task, &result->measurements[i]));
    terminal_print_json(task, json_pack("{s:s, s:b, s:I, s:I, s:o, s:o}", "namespace",
                                        result->namespace, "interrupted", result->interrupted,
                                        "clients", (json_int_t)options->clients, "snapshots",
                                        (json_int_t)options->snapshots, "workloads", workloads,
                                        "check", check_as_json(options, result)));
}
