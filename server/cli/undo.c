#include "cli/undo.h"

#include "base/moment.h"
#include "cli/management.h"
#include "cli/terminal.h"
#include "client/call.h"

/* The time goes into the answer, to show how what was typed was understood. */
static json_t *post(Task *task, Subject *subject, const Undo *undo, json_t *request, bool dry_run)
{
    json_object_set_new(request, "dry-run", json_boolean(dry_run));
    json_t *answer = rest_call(task, &subject->client, "POST", undo->route, request);
    json_object_update_missing(answer,
                               json_pack("{s:O*}", "time", json_object_get(request, "time")));
    return answer;
}

static bool print_result(Task *task, const Subject *subject, const Undo *undo, json_t *answer,
                         bool is_plan)
{
    const char *way_back = undo->way_back && !is_plan && undo->changes(answer)
                               ? undo->way_back(task, subject, answer)
                               : NULL;
    if (subject->options->json) {
        json_object_set_new(answer, "dry-run", json_boolean(subject->options->dry_run));
        if (way_back)
            json_object_set_new(answer, "undo-command", json_string(way_back));
        terminal_print_json(task, answer);
        return task_ok(task);
    }
    undo->print(task, stdout, subject, answer, is_plan);
    if (way_back)
        printf("To undo this:\n  %s\n", way_back);
    return task_ok(task);
}

bool undo_run(Task *task, Subject *subject, const Undo *undo, json_t *request)
{
    const Options *options = subject->options;
    if (!task_ok(task) || !subject_connect(task, subject))
        return false;
    json_object_update(request, subject_as_json(task, subject->name));
    if (options->function)
        json_object_set_new(request, "function", json_true());

    if (options->dry_run || (undo->question && !options->yes)) {
        json_t *plan = post(task, subject, undo, request, true);
        if (!plan || options->dry_run || !undo->changes(plan))
            return plan && print_result(task, subject, undo, plan, true);
        undo->print(task, stderr, subject, plan, true);
        if (!terminal_confirm(task, undo->question))
            return false;
        if (undo->pin)
            undo->pin(request, plan);
    }
    json_t *answer = post(task, subject, undo, request, false);
    return answer && print_result(task, subject, undo, answer, false);
}

json_t *undo_read_time(Task *task, const Options *options)
{
    int64_t moment;
    return moment_from_text(task, options->to, "--to", &moment)
               ? json_string(moment_as_text(task, moment))
               : NULL;
}

bool undo_has_changes(const json_t *answer)
{
    return json_array_size(json_object_get(answer, "changes")) > 0;
}

void undo_print_changes(Task *task, FILE *output, const json_t *answer)
{
    const json_t *changes = json_object_get(answer, "changes");
    for (size_t i = 0; i < json_array_size(changes); i++) {
        const json_t *change = json_array_get(changes, i);
        const json_t *old_name = json_object_get(change, "renamed-from");
        fprintf(output, "  %-6s  %-9s  %s%s%s\n", management_text(task, change, "action"),
                management_text(task, change, "kind"),
                old_name ? subject_display(task, old_name) : "", old_name ? " to " : "",
                subject_display(task, change));
    }
}
