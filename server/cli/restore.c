#include "backup/restore.h"
#include "base/json.h"
#include "cli/commands.h"
#include "cli/subject.h"
#include "cli/terminal.h"
#include "cli/undo.h"
#include "cli/verdicts.h"

static bool check_usage(Task *task, const Options *options)
{
    bool is_part = options->table || options->namespace;
    if (options->operands.count != 1)
        return fail(task, ERR_BAD_REQUEST,
                    "expected one DEST: the folder or s3:// prefix with the backups");
    if (options->table && options->namespace)
        return fail(task, ERR_BAD_REQUEST, "give --table or --namespace, not both");
    if (options->as && !is_part)
        return fail(task, ERR_BAD_REQUEST, "--as needs --table or --namespace");
    if (options_source(options, &options->warehouse) == FROM_FLAG && !is_part)
        return fail(task, ERR_BAD_REQUEST,
                    "--warehouse needs --table or --namespace: a whole restore puts every "
                    "warehouse back where it was");
    if (options->to && options->roll_forward)
        return fail(task, ERR_BAD_REQUEST, "--roll-forward would undo --to; give one of them");
    return options->pick.count == 0 || options->roll_forward ||
           fail(task, ERR_BAD_REQUEST, "--pick needs --roll-forward");
}

static bool confirm(Task *task, const Options *options, const json_t *plan, const char *question)
{
    terminal_end_progress();
    if (!options->yes)
        undo_print_changes(task, stderr, plan);
    return terminal_confirm(task, options, question);
}

static void add_way_back(Task *task, const Options *options, json_t *head)
{
    const char *time = json_get_text(head, "undo-time");
    if (!time || !undo_has_changes(head))
        return;
    const char *name = options->table ? options->table : options->namespace;
    Subject subject = {.options = options, .typed = options->as ? options->as : name};
    json_set_text(head, "undo-command", subject_command(task, &subject, "rewind", "to", time));
}

bool command_restore(Task *task, Options *options)
{
    Site site;
    Destination destination;
    Report report = report_new(task);
    if (!check_usage(task, options) ||
        !site_open(task, options, terminal_show_progress, true, &site) ||
        !site_check_standby(&site) ||
        !destination_open(task, site.catalog, options->operands.items[0], &destination))
        return false;

    bool ok = options->table || options->namespace
                  ? restore_part(&site, &destination, confirm, &report)
                  : restore_whole(&site, &destination, &report);
    terminal_end_progress();
    if (!ok)
        return false;
    add_way_back(task, options, report.head);
    verdicts_print(task, options, &report);

    const char *done = options->dry_run ? "The restore would succeed" : "The restore is done";
    if (report.counts[VERDICT_FILES_MISSING] > 0)
        return fail(task, ERR_UNPROCESSABLE, "%s, but tables lack files: %lld", done,
                    (long long)report.counts[VERDICT_FILES_MISSING]);
    return !report.has_other_faults ||
           fail(task, ERR_UNPROCESSABLE, "%s, but without the end of the journal", done);
}
