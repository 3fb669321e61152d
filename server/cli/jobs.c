#include "cli/action.h"
#include "cli/answer.h"
#include "cli/commands.h"
#include "cli/management.h"
#include "cli/terminal.h"
#include "http/url.h"

#define ROW "%8s  %-15s  %-9s  %-20s  %9s  %8s  %s\n"

static void print_job(Task *task, const json_t *job)
{
    const char *owner = task_format(task, "%s: %s", answer_text(task, job, "warehouse"),
                                    answer_text(task, job, "relation"));
    printf(ROW, answer_text(task, job, "id"), answer_text(task, job, "kind"),
           answer_text(task, job, "state"), answer_text(task, job, "due-at"),
           answer_text(task, job, "files-deleted"), answer_text(task, job, "files-spared"), owner);
    if (json_object_get(job, "held-by-backup"))
        printf("%10sIt waits until the backup %s is pruned.\n", "",
               answer_text(task, job, "held-by-backup"));
    if (json_object_get(job, "note"))
        printf("%10s%s\n", "", answer_text(task, job, "note"));
}

static void print_jobs(Task *task, const json_t *answer)
{
    const json_t *jobs = json_object_get(answer, "jobs");
    if (json_array_size(jobs) > 0)
        printf(ROW, "id", "kind", "state", "due", "deleted", "spared", "table or view");
    else
        puts("There are no jobs.");
    for (size_t i = 0; i < json_array_size(jobs); i++)
        print_job(task, json_array_get(jobs, i));
    if (json_is_string(json_object_get(answer, "next-page-token")))
        puts("Older jobs are left out; narrow the list with --state.");
    if (json_get_bool(answer, "paused"))
        puts("Jobs are paused: no file is deleted until icekeel jobs resume.");
}

static bool list(Task *task, const Options *options)
{
    const char *path = options->state
                           ? task_format(task, "/jobs?state=%s", url_encode(task, options->state))
                           : "/jobs";
    json_t *answer = management_call(task, options, "GET", path, NULL);
    return answer_print(task, options, answer, print_jobs);
}

static bool switch_jobs(Task *task, const Options *options, const char *path, const char *result)
{
    json_t *answer = management_call(task, options, "POST", path, json_object());
    if (answer && options->json)
        terminal_print_json(task, answer);
    else if (answer)
        puts(result);
    return answer != NULL;
}

static bool pause_all(Task *task, const Options *options)
{
    return switch_jobs(task, options, "/jobs/pause",
                       "Jobs are paused. One that is running stops after its batch.");
}

static bool resume_all(Task *task, const Options *options)
{
    return switch_jobs(task, options, "/jobs/resume", "Jobs are resumed.");
}

static bool cancel(Task *task, const Options *options)
{
    const char *path =
        task_format(task, "/jobs/%s/cancel", url_encode(task, options->operands.items[1]));
    return switch_jobs(
        task, options, path,
        "The job is cancelled. Files that it has deleted, or is deleting now, are gone.");
}

bool command_jobs(Task *task, Options *options)
{
    static const Action actions[] = {{"list", "", list},
                                     {"pause", "", pause_all},
                                     {"resume", "", resume_all},
                                     {"cancel", " ID", cancel}};
    return action_run(task, options, actions, COUNT_OF(actions));
}
