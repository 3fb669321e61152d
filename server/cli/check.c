#include "backup/check.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "cli/verdicts.h"

bool command_check(Task *task, Options *options)
{
    if (options->pick.count > 0 && !options->roll_forward)
        return fail(task, ERR_BAD_REQUEST, "--pick needs --roll-forward");

    Site site;
    Report report = report_new(task);
    bool ok = site_open(task, options, terminal_show_progress, true, &site) &&
              (!options->roll_forward || site_check_standby(&site)) &&
              check_catalog(&site, &report);
    terminal_end_progress();
    if (!ok)
        return false;
    verdicts_print(task, options, &report);

    long long faulty = verdicts_count(&report, VERDICT_BEHIND);
    if (faulty > 0)
        return fail(task, ERR_UNPROCESSABLE, "Tables or views with faults: %lld", faulty);
    return !report.has_other_faults ||
           fail(task, ERR_UNPROCESSABLE, "A warehouse is not as it should be");
}
