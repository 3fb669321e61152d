#include "backup/create.h"
#include "backup/prune.h"
#include "backup/segment.h"
#include "backup/verify.h"
#include "base/moment.h"
#include "base/units.h"
#include "cli/action.h"
#include "cli/answer.h"
#include "cli/commands.h"
#include "cli/terminal.h"

#define ROW "%-25s  %-20s  %-9s  %8s  %9s  %10s  %s\n"

typedef struct {
    Site site;
    Destination destination;
} Opened;

/* Variables and the --config file serve every action, so only flags are refused. */
static bool check_flags(Task *task, const Options *options)
{
    const struct {
        const void *field;
        const char *flag;
        const char *actions;
    } flags[] = {
        {&options->with_data, "--with-data", "create"},
        {&options->backup, "--backup", "verify prune"},
        {&options->keep_last, "--keep-last", "prune"},
        {&options->older_than, "--older-than", "prune"},
        {&options->forget_missing, "--forget-missing", "prune"},
        {&options->dry_run, "--dry-run", "prune"},
    };
    const char *action = options->operands.items[0];
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        if (options_source(options, flags[i].field) == FROM_FLAG &&
            !strstr(flags[i].actions, action))
            return fail(task, ERR_BAD_REQUEST, "%s is not for backup %s", flags[i].flag, action);
    }
    return true;
}

static bool open_destination(Task *task, const Options *options, bool needs_database,
                             Opened *opened)
{
    return check_flags(task, options) &&
           site_open(task, options, terminal_show_progress, needs_database, &opened->site) &&
           (!needs_database || site_check_standby(&opened->site)) &&
           destination_open(task, opened->site.catalog, options->operands.items[1],
                            &opened->destination);
}

static long long files_lacking(const json_t *summary)
{
    return json_get_int(summary, "files-missing") + json_get_int(summary, "files-outside");
}

static void print_created(Task *task, const json_t *summary)
{
    printf("Made the backup %s of %s, %s data.\n", answer_text(task, summary, "id"),
           terminal_count_relations(task, json_get_int(summary, "tables")),
           json_get_bool(summary, "with-data") ? "with" : "without");
    printf("It has %s (%s), %lld of them new. %s were written.\n",
           terminal_count(task, json_get_int(summary, "files"), "file"),
           size_as_text(task, json_get_int(summary, "bytes")),
           json_get_int(summary, "files-copied"),
           size_as_text(task, json_get_int(summary, "bytes-written")));
    if (json_get_int(summary, "files-outside") > 0)
        printf("%s outside the tables' places could be copied only with --allow-location:\n",
               terminal_count(task, json_get_int(summary, "files-outside"), "file"));
    terminal_print_list(task, "  ", json_object_get(summary, "outside"));
    if (json_get_int(summary, "files-missing") > 0)
        printf("%s could not be copied:\n",
               terminal_count(task, json_get_int(summary, "files-missing"), "file"));
    terminal_print_list(task, "  ", json_object_get(summary, "missing"));
    terminal_print_list(task, "Warning: ", json_object_get(summary, "warnings"));
}

static bool create(Task *task, const Options *options)
{
    Opened opened;
    if (!open_destination(task, options, true, &opened))
        return false;
    const json_t *summary = backup_create(&opened.site, &opened.destination);
    if (!summary)
        return false;
    answer_print(task, options, summary, print_created);
    return files_lacking(summary) == 0 ||
           fail(task, ERR_UNPROCESSABLE, "The backup is incomplete; see icekeel check --deep");
}

static void print_backups(Task *task, const json_t *answer)
{
    const json_t *backups = json_object_get(answer, "backups");
    if (json_array_size(backups) > 0)
        printf(ROW, "id", "taken", "holds", "tables", "files", "size", "");
    for (size_t i = 0; i < json_array_size(backups); i++) {
        const json_t *backup = json_array_get(backups, i);
        long long missing = files_lacking(backup);
        printf(ROW, answer_text(task, backup, "id"), answer_time(task, backup, "taken-at"),
               json_get_bool(backup, "with-data") ? "data" : "metadata",
               answer_text(task, backup, "tables"), answer_text(task, backup, "files"),
               size_as_text(task, json_get_int(backup, "bytes")),
               missing > 0 ? task_format(task, "lacks %s", terminal_count(task, missing, "file"))
                           : "");
    }
    terminal_print_list(task, "Damaged: ", json_object_get(answer, "damaged"));
    if (json_array_size(backups) + answer_length(answer, "damaged") == 0)
        puts("There are no backups.");
    if (json_object_get(answer, "journal-until"))
        printf("The journal's last entry is from %s.\n",
               answer_text(task, answer, "journal-until"));
}

static bool list(Task *task, const Options *options)
{
    Opened opened;
    Summaries summaries;
    Segments segments;
    if (!open_destination(task, options, false, &opened) ||
        !summaries_read(task, &opened.destination, &summaries) ||
        !segment_list(task, &opened.destination, &segments))
        return false;

    json_t *backups = json_array();
    for (size_t i = 0; i < summaries.count; i++)
        json_array_append_new(backups,
                              json_parse(task, span_of(summaries.items[i].json), "A summary"));
    json_t *answer =
        json_pack("{s:o, s:o}", "backups", backups, "damaged", json_from_texts(summaries.damaged));
    if (segments.count > 0)
        json_set_text(answer, "journal-until",
                      moment_as_text(task, segments.items[segments.count - 1].moment));
    answer_print(task, options, answer, print_backups);
    return summaries.damaged.count == 0 ||
           fail(task, ERR_UNPROCESSABLE,
                "Not all manifests can be read; see icekeel backup verify");
}

static bool verify(Task *task, const Options *options)
{
    Opened opened;
    Verification result;
    if (!open_destination(task, options, false, &opened) ||
        !backup_verify(&opened.site, &opened.destination, &result))
        return false;

    size_t faults = json_array_size(result.faults);
    if (options->json) {
        terminal_print_json(task,
                            json_pack("{s:I, s:I, s:o, s:o}", "backups", (json_int_t)result.backups,
                                      "files", (json_int_t)result.files, "faults", result.faults,
                                      "damaged", result.spoiled));
    } else if (faults == 0) {
        printf("Verified %s in %s.\n", terminal_count(task, result.backups, "backup"),
               terminal_count(task, result.files, "file"));
    } else {
        terminal_print_list(task, "", result.faults);
        terminal_print_list(task, "This spoils the backup ", result.spoiled);
    }
    return faults == 0 || fail(task, ERR_UNPROCESSABLE,
                               "Found %s. Delete the damaged files, and make a new backup: "
                               "it copies what is then lacking",
                               terminal_count(task, (long long)faults, "fault"));
}

static void print_pruning(Task *task, const Options *options, const Pruning *pruning)
{
    if (options->json) {
        terminal_print_json(
            task,
            json_pack("{s:b, s:o, s:o, s:o, s:I, s:I, s:b}", "dry-run", options->dry_run, "missing",
                      json_from_texts(pruning->missing), "deleted",
                      json_from_texts(pruning->leaving), "spared", json_from_texts(pruning->spared),
                      "files-deleted", (json_int_t)pruning->files_deleted, "bytes-freed",
                      (json_int_t)pruning->bytes_freed, "held-up", pruning->was_held_up));
        return;
    }
    terminal_print_list(task, options->dry_run ? "Would delete the backup " : "Deleted the backup ",
                        json_from_texts(pruning->leaving));
    terminal_print_list(task,
                        "Kept, as no later one replaces it: ", json_from_texts(pruning->spared));
    if (options->forget_missing)
        terminal_print_list(task,
                            options->dry_run ? "Would forget the backup " : "Forgot the backup ",
                            json_from_texts(pruning->missing));
    else if (pruning->missing.count > 0)
        printf("Warning: %s\n", backup_describe_missing(task, pruning->missing));
    if (pruning->leaving.count == 0)
        puts("No backup is due for deletion.");
    if (pruning->was_held_up)
        puts("A backup is running, so the room is freed by the next prune.");
    else if (!options->dry_run)
        printf("Freed %s.\n", size_as_text(task, pruning->bytes_freed));
}

static bool confirm_pruning(Task *task, const Options *options, const Pruning *pruning)
{
    size_t leaving = pruning->leaving.count;
    size_t all = pruning->summaries.count + pruning->summaries.damaged.count;
    const char *question =
        task_format(task, "Delete %zu of the %zu backups for good?", leaving, all);
    if (leaving > 0 && !terminal_confirm(task, options, question))
        return false;

    long long forgotten = options->forget_missing ? (long long)pruning->missing.count : 0;
    question = task_format(task, "Forget %s, and let jobs delete the files that they spare?",
                           terminal_count(task, forgotten, "missing backup"));
    return forgotten == 0 || terminal_confirm(task, options, question);
}

static bool says_what_to_prune(const Options *options)
{
    if (!options->backup)
        return prune_has_rule(options) || options->forget_missing;
    return options_source(options, &options->keep_last) != FROM_FLAG &&
           options_source(options, &options->older_than) != FROM_FLAG;
}

static bool prune(Task *task, const Options *options)
{
    if (!says_what_to_prune(options))
        return fail(task, ERR_BAD_REQUEST,
                    "give --keep-last N or --older-than TIME, or else --backup ID");

    Opened opened;
    Pruning pruning;
    if (!open_destination(task, options, true, &opened) ||
        !prune_plan(&opened.site, &opened.destination, &pruning))
        return false;
    if (!options->dry_run && (!confirm_pruning(task, options, &pruning) ||
                              !prune_run(&opened.site, &opened.destination, &pruning)))
        return false;
    print_pruning(task, options, &pruning);
    return true;
}

bool command_backup(Task *task, Options *options)
{
    static const Action actions[] = {{"create", " DEST", create},
                                     {"list", " DEST", list},
                                     {"verify", " DEST", verify},
                                     {"prune", " DEST", prune}};
    return action_run(task, options, actions, COUNT_OF(actions));
}
