#include "cli/terminal.h"

#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/quote.h"

#define LINE_INTERVAL (2 * SECOND)
#define CLEAR_LINE "\r\033[K"

enum {
    BAR_WIDTH = 20
};

const char *terminal_count(Task *task, long long count, const char *noun)
{
    return task_format(task, "%lld %s%s", count, noun, count == 1 ? "" : "s");
}

const char *terminal_count_relations(Task *task, long long count)
{
    return count == 1 ? "1 table or view" : task_format(task, "%lld tables and views", count);
}

void terminal_print_json(Task *task, const json_t *value)
{
    puts(quote_printable_json(task, json_render_text(task, value)));
    fflush(stdout);
}

void terminal_print_list(Task *task, const char *before, const json_t *strings)
{
    for (size_t i = 0; i < json_array_size(strings); i++) {
        const char *text = json_string_value(json_array_get(strings, i));
        printf("%s%s\n", before, quote_printable(task, text ? text : ""));
    }
}

static void show_bar(const char *step, int percent, const char *detail)
{
    fputs(CLEAR_LINE, stderr);
    if (step)
        fprintf(stderr, "%s [%-*.*s] %s", step, BAR_WIDTH, percent * BAR_WIDTH / 100,
                "####################", detail);
}

static void show_line(const char *step, int percent, const char *detail)
{
    static int64_t shown_at;

    if (shown_at == 0)
        shown_at = clock_ticks();
    if (step && clock_ticks() >= shown_at + LINE_INTERVAL) {
        shown_at = clock_ticks();
        fprintf(stderr, "%s: %d%%, %s\n", step, percent, detail);
    }
}

void terminal_show_progress(const char *step, double share, const char *detail)
{
    int percent = share < 1 ? (int)(100 * share) : 100;
    (isatty(STDERR_FILENO) ? show_bar : show_line)(step, percent, detail);
}

void terminal_end_progress(void)
{
    terminal_show_progress(NULL, 1, NULL);
}

bool terminal_confirm(Task *task, const Options *options, const char *question)
{
    if (options->yes)
        return true;
    if (!isatty(STDIN_FILENO))
        return fail(task, ERR_BAD_REQUEST, "%s There is no terminal to ask on, so pass --yes",
                    question);
    char answer[16] = "";
    fprintf(stderr, "%s [y/N] ", question);
    bool agrees = fgets(answer, sizeof answer, stdin) && (*answer == 'y' || *answer == 'Y');
    return agrees || fail(task, ERR_UNAVAILABLE, "Nothing was changed");
}
