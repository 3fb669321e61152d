#include "base/quote.h"
#include "cli/answer.h"
#include "cli/commands.h"
#include "cli/proposal.h"
#include "cli/undo.h"

static void print(Task *task, FILE *output, const Subject *subject, const json_t *answer,
                  bool is_plan)
{
    const char *name = quote_printable(task, subject->typed);
    const char *time = answer_text(task, answer, "time");
    if (undo_has_changes(answer))
        fprintf(output, "%s %s to %s:\n", is_plan ? "Would rewind" : "Rewound", name, time);
    else
        fprintf(output, "%s is as it was at %s already.\n", name, time);
    undo_print_changes(task, output, answer);
}

static const char *way_back(Task *task, const Subject *subject, const json_t *answer)
{
    return subject_command(task, subject, "rewind", "to", answer_text(task, answer, "undo-time"));
}

bool command_rewind(Task *task, Options *options)
{
    static const Proposal proposal = {.route = "/rewind",
                                      .question = "Make these changes?",
                                      .has_changes = undo_has_changes,
                                      .print = print,
                                      .way_back = way_back};

    Subject subject;
    return subject_read(task, options, "NS or NS.TABLE", &subject) &&
           require_option(task, options->to, "to") &&
           proposal_run(task, &subject, &proposal,
                        json_pack("{s:o}", "time", undo_read_time(task, options)));
}
