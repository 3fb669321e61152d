#include "cli/activity.h"
#include "cli/answer.h"
#include "cli/commands.h"
#include "cli/terminal.h"

#define DETAIL "    "

enum {
    MOST_REFUSALS_SHOWN = 5
};

/* Such as "etl with spark 4.1.4 (application-17)". */
static const char *name_of(Task *task, const json_t *writer)
{
    if (!writer)
        return "a commit that was not found in the change log";
    const char *principal = answer_text(task, writer, "principal");
    const char *application = answer_text(task, writer, "application");
    const char *name = activity_engine(task, writer);
    if (!*name)
        name = answer_text(task, writer, "client");
    if (!*name)
        name = "an unnamed client";
    if (*principal)
        name = task_format(task, "%s with %s", principal, name);
    return *application ? task_format(task, "%s (%s)", name, application) : name;
}

static void print_pair(Task *task, const json_t *pair)
{
    long long count = json_get_int(pair, "count");
    const char *requirement = answer_text(task, pair, "requirement");
    printf("\n%s lost to %s\n", name_of(task, json_object_get(pair, "loser")),
           name_of(task, json_object_get(pair, "winner")));
    printf(DETAIL "%s%s%s, last at %s\n", terminal_count(task, count, "time"),
           *requirement ? " on " : "", requirement, answer_time(task, pair, "last-at"));
    printf(DETAIL "%s\n", answer_text(task, pair, "advice"));
}

static void print_winner(Task *task, const json_t *winner)
{
    const char *snapshot = answer_text(task, winner, "snapshot-id");
    printf(DETAIL "%slost to the %s of %s by %s%s%s\n",
           json_get_bool(winner, "certain") ? "" : "probably ",
           answer_text(task, winner, "operation"), answer_time(task, winner, "at"),
           name_of(task, winner), *snapshot ? ", which added snapshot " : "", snapshot);
}

static void print_refusal(Task *task, const json_t *refusal)
{
    const json_t *winner = json_object_get(refusal, "winner");
    printf("%s  %s%s\n", answer_time(task, refusal, "at"),
           name_of(task, json_object_get(refusal, "loser")),
           json_get_bool(refusal, "in-transaction") ? ", in a transaction" : "");
    printf(DETAIL "%s\n", answer_text(task, refusal, "message"));
    if (winner)
        print_winner(task, winner);
}

static void print_conflicts(Task *task, const json_t *answer)
{
    const json_t *pairs = json_object_get(answer, "pairs");
    const json_t *refusals = json_object_get(answer, "refusals");
    size_t count = json_array_size(refusals);
    if (count == 0) {
        puts("No refused commit is on record for this table.");
        return;
    }
    printf("%s on record, since %s.\n", terminal_count(task, (long long)count, "refused commit"),
           answer_time(task, json_array_get(refusals, count - 1), "at"));
    for (size_t i = 0; i < json_array_size(pairs); i++)
        print_pair(task, json_array_get(pairs, i));

    puts(count > MOST_REFUSALS_SHOWN ? "\nThe latest (--json shows all):" : "\nThe latest:");
    for (size_t i = 0; i < count && i < MOST_REFUSALS_SHOWN; i++)
        print_refusal(task, json_array_get(refusals, i));
}

bool command_conflicts(Task *task, Options *options)
{
    Subject subject;
    const json_t *answer =
        activity_open(task, options, &subject) ? activity_get(task, &subject, "conflicts") : NULL;
    return answer_print(task, options, answer, print_conflicts);
}
