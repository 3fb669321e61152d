#include "catalog/names.h"
#include "cli/commands.h"
#include "cli/proposal.h"
#include "cli/undo.h"

/* A lone level goes as a name outside any namespace, which only a namespace can have. */
static json_t *read_new_name(Task *task, const char *typed)
{
    Identifier name = {"", namespace_from_text(task, typed)};
    if (name.name && strchr(name.name, LEVEL_SEPARATOR))
        identifier_from_text(task, typed, &name);
    return json_pack("{s:o}", "as", subject_as_json(task, name));
}

static void print(Task *task, FILE *output, const Subject *subject, const json_t *answer,
                  bool is_plan)
{
    (void)subject;
    fputs(is_plan ? "Would bring back:\n" : "Brought back:\n", output);
    undo_print_changes(task, output, answer);
}

bool command_undrop(Task *task, Options *options)
{
    static const Proposal proposal = {
        .route = "/undrop", .has_changes = undo_has_changes, .print = print};

    Subject subject;
    return subject_read(task, options, "NS or NS.TABLE", &subject) &&
           proposal_run(task, &subject, &proposal,
                        options->as ? read_new_name(task, options->as) : json_object());
}
