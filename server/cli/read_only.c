#include "cli/action.h"
#include "cli/answer.h"
#include "cli/commands.h"
#include "cli/management.h"

static void print_mode(Task *task, const json_t *answer)
{
    (void)task;
    if (json_get_bool(answer, "catalog"))
        puts("The catalog is read-only, on every daemon.");
    else if (json_get_bool(answer, "daemon"))
        puts("This daemon is read-only, since it was started so. The catalog is not.");
    else
        puts("The catalog takes changes.");
}

static bool show(Task *task, const Options *options)
{
    json_t *answer = management_call(task, options, "GET", "/read-only", NULL);
    return answer_print(task, options, answer, print_mode);
}

static bool turn(Task *task, const Options *options)
{
    json_t *body = json_pack("{s:b}", "read-only", text_equal(options->operands.items[0], "on"));
    json_t *answer = management_call(task, options, "POST", "/read-only", body);
    return answer_print(task, options, answer, print_mode);
}

bool command_read_only(Task *task, Options *options)
{
    static const Action actions[] = {{"show", "", show}, {"on", "", turn}, {"off", "", turn}};
    return action_run(task, options, actions, COUNT_OF(actions));
}
