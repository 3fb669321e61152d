#include "cli/answer.h"
#include "cli/commands.h"
#include "cli/subject.h"
#include "cli/terminal.h"
#include "client/call.h"

static bool set_protection(Task *task, const Options *options, bool protects)
{
    Subject subject;
    if (!subject_read(task, options, "NS or NS.TABLE", &subject) ||
        !subject_connect(task, &subject))
        return false;
    json_t *request = subject_as_json(task, subject.name);
    json_object_set_new(request, "protected", json_boolean(protects));
    json_t *answer = rest_call(task, &subject.client, "POST", "/protection", request);
    if (answer && options->json)
        terminal_print_json(task, answer);
    else if (answer)
        printf("The %s %s %s.\n", answer_text(task, answer, "kind"), subject_display(task, answer),
               protects ? "is protected against drop" : "has no protection of its own");
    return task_ok(task);
}

bool command_protect(Task *task, Options *options)
{
    return set_protection(task, options, true);
}

bool command_unprotect(Task *task, Options *options)
{
    return set_protection(task, options, false);
}
