#include "cli/action.h"

static bool check_operands(Task *task, const Options *options, const Action *action)
{
    size_t given = options->operands.count > 0 ? options->operands.count - 1 : 0;
    size_t expected = 0;
    for (const char *at = action->operands; *at; at++)
        expected += *at == ' ';
    return given == expected ||
           fail(task, ERR_BAD_REQUEST, "expected: %s%s", action->name, action->operands);
}

bool action_run(Task *task, const Options *options, const Action *actions, size_t count)
{
    const char *name = options->operands.count > 0 ? options->operands.items[0] : actions->name;
    for (const Action *action = actions; action < actions + count; action++) {
        if (text_equal(action->name, name))
            return check_operands(task, options, action) && action->run(task, options);
    }
    return fail(task, ERR_BAD_REQUEST, "unknown action '%s'", name);
}

bool action_refuse_dry_run(Task *task, const Options *options)
{
    return !options->dry_run || fail(task, ERR_BAD_REQUEST, "--dry-run is for drop only");
}
