#include <signal.h>
#include <unistd.h>

#include "base/quote.h"
#include "cli/bench_report.h"
#include "cli/commands.h"
#include "cli/terminal.h"

static _Atomic bool interrupted;

static void note_interruption(int signal_number)
{
    static const char notice[] =
        "\nStopping, checking and cleaning up. Interrupt again to quit at once.\n";

    (void)signal_number;
    interrupted = true;
    (void)!write(STDERR_FILENO, notice, sizeof notice - 1);
}

/* The first signal ends the workloads in good order, and a second one ends the process. */
static void catch_interruption(void)
{
    struct sigaction action = {.sa_handler = note_interruption,
                               .sa_flags = SA_RESTART | (int)SA_RESETHAND};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

static void announce(const char *namespace)
{
    fprintf(stderr, "Working in the namespace %s.\n", namespace);
}

static bool judge(Task *task, const BenchResult *result)
{
    if (result->findings.fault_count > 0)
        return fail(task, ERR_UNAVAILABLE, "The catalog gave answers that were not true");
    if (result->measurement_count == 0)
        return fail(task, ERR_UNAVAILABLE, "Interrupted before anything was measured");
    for (size_t i = 0; i < result->measurement_count; i++) {
        const Tally *tally = &result->measurements[i].tally;
        if (tally->accepted == 0 && tally->errors > 0)
            return fail(task, ERR_UNAVAILABLE,
                        "The catalog accepted no operation of the workload %s",
                        result->measurements[i].workload);
    }
    return true;
}

bool command_bench(Task *task, Options *options)
{
    BenchResult *result = task_alloc(task, 1, sizeof *result);
    if (!result || !require_option(task, options->uri.count ? options->uri.items[0] : NULL, "uri"))
        return false;

    catch_interruption();
    bench_run(task, options, &(BenchWatcher){announce, terminal_show_progress, &interrupted},
              result);
    Error error = task_take_error(task);
    if (result->measurement_count > 0)
        (options->json ? bench_report_json : bench_report_text)(task, options, result);
    fflush(stdout);
    if (result->namespace && options->keep)
        fprintf(stderr, "The namespace %s is kept.\n", result->namespace);
    else if (result->location)
        fprintf(stderr, "Old metadata files may be left in and beside %s\n",
                quote_printable(task, result->location));
    if (result->clean_up.kind != ERR_NONE)
        fprintf(stderr, "icekeel: the namespace %s is left behind: %s\n", result->namespace,
                quote_printable(task, result->clean_up.message));
    return task_adopt_error(task, &error) && judge(task, result);
}
