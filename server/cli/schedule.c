#include "care/schedule.h"
#include "base/clock.h"
#include "base/units.h"
#include "cli/answer.h"
#include "cli/clean_up.h"
#include "cli/commands.h"
#include "cli/management.h"
#include "cli/subject.h"

static const char *seconds_in(Task *task, const json_t *schedule, const char *member)
{
    return duration_as_text(task, json_get_int(schedule, member) * SECOND);
}

static const char *display_target(Task *task, const json_t *schedule)
{
    const char *name = subject_display(task, schedule);
    return task_format(task, "%s on the %s%s%s", answer_text(task, schedule, "action"),
                       answer_text(task, schedule, "kind"), *name ? " " : "", name);
}

static void print_last_run(Task *task, const json_t *run)
{
    printf("  The last run ended at %s: tables %s, changed %s, failed %s.\n",
           answer_text(task, run, "ended-at"), answer_text(task, run, "tables"),
           answer_text(task, run, "changed"), answer_text(task, run, "failed"));
    if (json_object_get(run, "failure"))
        printf("  %s\n", answer_text(task, run, "failure"));
}

static void print_schedule(Task *task, const json_t *schedule)
{
    printf("%s: ", display_target(task, schedule));
    if (!json_object_get(schedule, "due-at")) {
        puts("off");
        return;
    }
    printf("every %s", seconds_in(task, schedule, "every-seconds"));
    if (json_object_get(schedule, "older-than-seconds"))
        printf(", older than %s", seconds_in(task, schedule, "older-than-seconds"));
    if (json_object_get(schedule, "retain-last"))
        printf(", but for the last %s", answer_text(task, schedule, "retain-last"));
    printf("; next at %s\n", answer_text(task, schedule, "due-at"));
    if (json_object_get(schedule, "last-run"))
        print_last_run(task, json_object_get(schedule, "last-run"));
}

static void print_all(Task *task, const json_t *answer)
{
    const json_t *schedules = json_object_get(answer, "schedules");
    if (json_array_size(schedules) == 0)
        puts("There are no schedules.");
    for (size_t i = 0; i < json_array_size(schedules); i++)
        print_schedule(task, json_array_get(schedules, i));
}

static void print_removed(Task *task, const json_t *schedule)
{
    printf("Removed the schedule for %s.\n", display_target(task, schedule));
}

static bool send(Task *task, const Options *options, const char *route, const json_t *request,
                 AnswerPrinter as_text)
{
    const json_t *answer =
        management_call_warehouse(task, options, request ? "POST" : "GET", route, request);
    return answer_print(task, options, answer, as_text);
}

/* Adds the action and its target to the request. */
static bool read_operands(Task *task, const Options *options, json_t *request)
{
    TextList operands = options->operands;
    if (operands.count != (options->on ? 2U : 3U) ||
        (options->on && !text_equal(options->on, "warehouse")))
        return fail(task, ERR_BAD_REQUEST,
                    "expected: %s expire|orphans, and then NS[.TABLE] or --on warehouse",
                    operands.items[0]);
    const char *action = operands.items[1];
    if (!text_equal(action, ACTION_EXPIRE) && !text_equal(action, ACTION_ORPHANS))
        return fail(task, ERR_BAD_REQUEST, "expected expire or orphans, not '%.100s'", action);

    Identifier name = {"", NULL};
    if (!options->on && !subject_parse(task, operands.items[2], &name))
        return false;
    json_object_update(request, subject_as_json(task, name));
    json_set_text(request, "action", action);
    return true;
}

static bool set(Task *task, const Options *options)
{
    json_t *request = clean_up_request(options);
    json_set_int(request, "every-seconds", management_seconds(options->every));
    if (!read_operands(task, options, request))
        return false;
    if (!options->every)
        return fail(task, ERR_BAD_REQUEST, "--every is required, such as 1d");
    if (text_equal(options->operands.items[1], ACTION_ORPHANS))
        clean_up_warn_of_young_orphans(request);
    return send(task, options, "/schedules", request, print_schedule);
}

bool command_schedule(Task *task, Options *options)
{
    TextList operands = options->operands;
    const char *verb = operands.count > 0 ? operands.items[0] : "list";
    json_t *request = json_object();
    if (text_equal(verb, "list") && operands.count <= 1)
        return send(task, options, "/schedules", NULL, print_all);
    if (text_equal(verb, "set"))
        return set(task, options);
    if (text_equal(verb, "unset"))
        return read_operands(task, options, request) &&
               send(task, options, "/schedules/unset", request, print_removed);
    if (!text_equal(verb, "off"))
        return fail(task, ERR_BAD_REQUEST, "expected list alone, or set, off or unset");
    json_set_int(request, "every-seconds", 0);
    return read_operands(task, options, request) &&
           send(task, options, "/schedules", request, print_schedule);
}
