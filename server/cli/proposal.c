#include "cli/proposal.h"

#include "cli/terminal.h"
#include "client/call.h"

/* The time goes into the answer, to show how what was typed was understood. */
static json_t *post(Task *task, Subject *subject, const Proposal *proposal, json_t *request,
                    bool dry_run)
{
    json_object_set_new(request, "dry-run", json_boolean(dry_run));
    json_t *answer = rest_call(task, &subject->client, "POST", proposal->route, request);
    json_object_update_missing(answer,
                               json_pack("{s:O*}", "time", json_object_get(request, "time")));
    return answer;
}

static bool print_result(Task *task, const Subject *subject, const Proposal *proposal,
                         json_t *answer, bool is_plan)
{
    const char *way_back = proposal->way_back && !is_plan && proposal->has_changes(answer)
                               ? proposal->way_back(task, subject, answer)
                               : NULL;
    if (subject->options->json) {
        json_object_set_new(answer, "dry-run", json_boolean(subject->options->dry_run));
        if (way_back)
            json_object_set_new(answer, "undo-command", json_string(way_back));
        terminal_print_json(task, answer);
        return task_ok(task);
    }
    proposal->print(task, stdout, subject, answer, is_plan);
    if (way_back)
        printf("To undo this:\n  %s\n", way_back);
    return task_ok(task);
}

bool proposal_run(Task *task, Subject *subject, const Proposal *proposal, json_t *request)
{
    const Options *options = subject->options;
    if (!task_ok(task) || !subject_connect(task, subject))
        return false;
    json_object_update(request, subject_as_json(task, subject->name));
    if (options->function)
        json_object_set_new(request, "function", json_true());

    if (options->dry_run || (proposal->question && !options->yes)) {
        json_t *plan = post(task, subject, proposal, request, true);
        if (!plan || options->dry_run || !proposal->has_changes(plan))
            return plan && print_result(task, subject, proposal, plan, true);
        proposal->print(task, stderr, subject, plan, true);
        if (!terminal_confirm(task, options, proposal->question))
            return false;
        if (proposal->pin)
            proposal->pin(request, plan);
    }
    json_t *answer = post(task, subject, proposal, request, false);
    return answer && print_result(task, subject, proposal, answer, false);
}
