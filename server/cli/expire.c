#include "base/quote.h"
#include "cli/answer.h"
#include "cli/clean_up.h"
#include "cli/commands.h"
#include "cli/proposal.h"
#include "cli/terminal.h"

static bool has_changes(const json_t *answer)
{
    return answer_length(answer, "snapshots-removed") + answer_length(answer, "refs-removed") > 0;
}

static void print(Task *task, FILE *output, const Subject *subject, const json_t *answer,
                  bool is_plan)
{
    const char *name = quote_printable(task, subject->typed);
    const char *kept = terminal_count(task, json_get_int(answer, "snapshots-kept"), "snapshot");
    if (!has_changes(answer)) {
        fprintf(output, "Nothing of %s has expired; it has %s.\n", name, kept);
        return;
    }
    fprintf(output, "%s %s of %s, and %s %s.\n", is_plan ? "Would expire" : "Expired",
            terminal_count(task, (long long)answer_length(answer, "snapshots-removed"), "snapshot"),
            name, is_plan ? "keep" : "kept", kept);
    const json_t *refs = json_object_get(answer, "refs-removed");
    for (size_t i = 0; i < json_array_size(refs); i++)
        fprintf(output, "%s the branch or tag %s, which is past its max-ref-age-ms.\n",
                is_plan ? "Would remove" : "Removed",
                quote_printable(task, json_string_value(json_array_get(refs, i))));
    if (!is_plan)
        fputs("A job deletes their files after --deletion-grace; see icekeel jobs. Until then, "
              "icekeel rewind can undo this.\n",
              output);
}

bool command_expire(Task *task, Options *options)
{
    Subject subject;
    if (!subject_read_table(task, options, &subject))
        return false;
    Proposal proposal = {.route = subject_table_route(task, &subject, "expire"),
                         .question = "Expire them?",
                         .has_changes = has_changes,
                         .print = print};
    return proposal_run(task, &subject, &proposal, clean_up_request(options));
}
