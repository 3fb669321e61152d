#include "base/quote.h"
#include "cli/answer.h"
#include "cli/commands.h"
#include "cli/proposal.h"
#include "cli/undo.h"

static json_t *read_goal(Task *task, const Options *options)
{
    int64_t id;
    if ((options->snapshot != NULL) + (options->tag != NULL) + (options->to != NULL) != 1)
        fail(task, ERR_BAD_REQUEST, "give one of --snapshot, --tag and --to");
    else if (options->to)
        return json_pack("{s:o}", "time", undo_read_time(task, options));
    else if (options->snapshot && subject_read_snapshot(task, options, &id))
        return json_pack("{s:I}", "snapshot-id", (json_int_t)id);
    else if (options->tag &&
             (text_is_utf8(options->tag) || fail(task, ERR_BAD_REQUEST, "--tag must be UTF-8")))
        return json_pack("{s:s}", "tag", options->tag);
    return NULL;
}

static bool has_changes(const json_t *answer)
{
    return json_get_bool(answer, "changed");
}

static void print(Task *task, FILE *output, const Subject *subject, const json_t *answer,
                  bool is_plan)
{
    const char *name = quote_printable(task, subject->typed);
    const char *from = answer_text(task, answer, "from-snapshot-id");
    const char *to = answer_text(task, answer, "to-snapshot-id");
    if (json_object_get(answer, "time"))
        fprintf(output, "At %s, %s was at snapshot %s.\n", answer_text(task, answer, "time"), name,
                to);
    if (has_changes(answer))
        fprintf(output, "%s %s from %s%s to snapshot %s.\n",
                is_plan ? "Would roll back" : "Rolled back", name,
                *from ? "snapshot " : "no snapshot", from, to);
    else
        fprintf(output, "%s is at snapshot %s already.\n", name, to);
}

/* A tag may move while the question waits. */
static void pin(json_t *request, const json_t *plan)
{
    json_object_del(request, "tag");
    json_object_del(request, "time");
    json_object_set(request, "snapshot-id", json_object_get(plan, "to-snapshot-id"));
}

static const char *way_back(Task *task, const Subject *subject, const json_t *answer)
{
    const char *from = answer_text(task, answer, "from-snapshot-id");
    return *from ? subject_command(task, subject, "rollback", "snapshot", from) : NULL;
}

bool command_rollback(Task *task, Options *options)
{
    static const Proposal proposal = {.route = "/rollback",
                                      .question = "Roll the table back?",
                                      .has_changes = has_changes,
                                      .print = print,
                                      .pin = pin,
                                      .way_back = way_back};

    Subject subject;
    return subject_read_table(task, options, &subject) &&
           proposal_run(task, &subject, &proposal, read_goal(task, options));
}
