#include "cli/engines.h"

#include "cli/activity.h"
#include "cli/answer.h"
#include "cli/commands.h"
#include "cli/terminal.h"

#define USE_ROW "%-*s  %-20s  %-20s  %-20s  %s\n"
#define UPGRADE_ROW "%-*s  %-20s  %-7s  %s\n"

static const char *short_title(Task *task, const json_t *engine)
{
    const char *library = answer_text(task, engine, "iceberg-version");
    const char *principal = answer_text(task, engine, "principal");
    const char *title = activity_engine(task, engine);
    if (*library && !text_equal(library, answer_text(task, engine, "engine-version")))
        title = task_format(task, "%s (Iceberg %s)", title, library);
    return *principal ? task_format(task, "%s as %s", title, principal) : title;
}

/* With the client's own text, where nothing else tells what it is. */
static const char *title_of(Task *task, const json_t *engines, size_t place)
{
    const json_t *engine = json_array_get(engines, place);
    const char *title = short_title(task, engine);
    const char *client = answer_text(task, engine, "client");
    bool is_vague = text_equal(answer_text(task, engine, "engine"), "unknown");
    for (size_t i = 0; i < json_array_size(engines) && !is_vague; i++)
        is_vague = i != place && text_equal(title, short_title(task, json_array_get(engines, i)));
    return is_vague && *client ? task_format(task, "%s [%s]", title, client) : title;
}

static int widest_title(Task *task, const json_t *engines)
{
    int64_t width = strlen("ENGINE");
    for (size_t i = 0; i < json_array_size(engines); i++)
        width = larger(width, (int64_t)strlen(title_of(task, engines, i)));
    return (int)width;
}

static const char *retries_of(Task *task, const json_t *engine)
{
    long long commits = json_get_int(engine, "reported-commits");
    long long attempts = json_get_int(engine, "most-attempts");
    if (commits == 0)
        return "-";
    const char *sum = task_format(task, "%s in %s", answer_text(task, engine, "retries"),
                                  terminal_count(task, commits, "commit"));
    return attempts > 1 ? task_format(task, "%s, at most %lld in one", sum, attempts - 1) : sum;
}

static void print_use(Task *task, const json_t *engines)
{
    int width = widest_title(task, engines);
    printf(USE_ROW, width, "ENGINE", "FIRST SEEN", "LAST READ", "LAST WRITE", "RETRIES");
    for (size_t i = 0; i < json_array_size(engines); i++) {
        const json_t *engine = json_array_get(engines, i);
        printf(USE_ROW, width, title_of(task, engines, i), answer_time(task, engine, "first-seen"),
               answer_time(task, engine, "last-read"), answer_time(task, engine, "last-write"),
               retries_of(task, engine));
    }
}

static void print_readability(Task *task, const json_t *engines)
{
    int width = widest_title(task, engines);
    printf(UPGRADE_ROW, width, "ENGINE", "LAST SEEN", "READS", "WHY");
    for (size_t i = 0; i < json_array_size(engines); i++) {
        const json_t *engine = json_array_get(engines, i);
        printf(UPGRADE_ROW, width, title_of(task, engines, i),
               answer_time(task, engine, "last-seen"), answer_text(task, engine, "reads-format"),
               answer_text(task, engine, "reason"));
    }
}

static void print_answer(Task *task, const Options *options, const json_t *answer,
                         void (*print_engines)(Task *, const json_t *))
{
    const json_t *engines = json_object_get(answer, "engines");
    if (options->json) {
        terminal_print_json(task, answer);
        return;
    }
    if (json_array_size(engines) == 0)
        puts("No engine has been seen on this table.");
    else
        print_engines(task, engines);
    if (json_get_bool(answer, "limit-reached"))
        puts("The list is full, so engines that were seen earlier may be missing.");
}

bool command_engines(Task *task, Options *options)
{
    Subject subject;
    const json_t *answer =
        activity_open(task, options, &subject) ? activity_get(task, &subject, "engines") : NULL;
    if (answer)
        print_answer(task, options, answer, print_use);
    return task_ok(task);
}

static long long count_with(Task *task, const json_t *answer, const char *readability)
{
    const json_t *engines = json_object_get(answer, "engines");
    long long count = 0;
    for (size_t i = 0; i < json_array_size(engines); i++)
        count +=
            text_equal(answer_text(task, json_array_get(engines, i), "reads-format"), readability);
    return count;
}

bool engines_print_upgrade(Task *task, Subject *subject)
{
    const Options *options = subject->options;
    long long version = options->upgrade_to;
    if (version > HIGHEST_TABLE_FORMAT)
        return fail(task, ERR_BAD_REQUEST, "--upgrade-to must be a format version, 1 to %d",
                    HIGHEST_TABLE_FORMAT);
    const json_t *answer =
        activity_get(task, subject, task_format(task, "engines?upgrade-to=%lld", version));
    if (!answer)
        return false;

    print_answer(task, options, answer, print_readability);
    long long unknown = count_with(task, answer, "unknown");
    long long unable = count_with(task, answer, "no");
    if (unknown > 0 && !options->json)
        printf("Try %s on another table of version %lld first: an upgrade cannot be undone.\n",
               terminal_count(task, unknown, "unknown engine"), version);
    fflush(stdout);
    if (unable > 0)
        return fail(task, ERR_UNPROCESSABLE,
                    "%s cannot read format version %lld; upgrade engines before the table",
                    terminal_count(task, unable, "engine"), version);
    if (json_get_bool(answer, "limit-reached"))
        return fail(task, ERR_UNPROCESSABLE,
                    "The list of engines is full, so one that cannot read format version %lld may "
                    "be missing",
                    version);
    return task_ok(task);
}
