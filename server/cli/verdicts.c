#include "cli/verdicts.h"
#include "base/quote.h"

#include "backup/manifest.h"
#include "catalog/catalog.h"
#include "cli/answer.h"
#include "cli/terminal.h"
#include "cli/undo.h"

#define INDENT "    "

enum {
    /* With more tables than this, a line for each that is intact would bury the others. */
    MOST_LISTED_IN_FULL = 50,
    MOST_SNAPSHOTS_SHOWN = 10
};

long long verdicts_count(const Report *report, Verdict lowest)
{
    long long count = 0;
    for (Verdict verdict = lowest; verdict < VERDICTS; verdict++)
        count += report->counts[verdict];
    return count;
}

static const char *word_in(Task *task, const json_t *object, const char *name)
{
    const char *text = json_get_text(object, name);
    return quote_shell_word(task, text ? text : "");
}

static const char *register_command(Task *task, const json_t *table, const json_t *version)
{
    bool is_default = text_equal(json_get_text(table, "warehouse"), DEFAULT_WAREHOUSE);
    return task_format(task, "icekeel register%s%s%s %s%s %s",
                       text_equal(json_get_text(table, "kind"), "view") ? " --view" : "",
                       is_default ? "" : " --warehouse ",
                       is_default ? "" : word_in(task, table, "warehouse"),
                       text_starts_with(answer_text(task, table, "name"), "-") ? "-- " : "",
                       word_in(task, table, "name"), word_in(task, version, "metadata-location"));
}

static void add_commands(Task *task, json_t *table)
{
    bool is_known = json_object_get(table, "verdict") != NULL;
    json_t *candidates = json_object_get(table, "candidates");
    for (size_t i = 0; i < json_array_size(candidates); i++) {
        json_t *candidate = json_array_get(candidates, i);
        json_set_text(candidate, "command",
                      is_known ? task_format(task, "icekeel check --roll-forward --pick %s",
                                             word_in(task, candidate, "metadata-location"))
                               : register_command(task, table, candidate));
    }
    if (!is_known)
        json_set_text(table, "command", register_command(task, table, table));
}

static void print_member(Task *task, const json_t *table, const char *name, const char *before,
                         const char *after)
{
    if (json_object_get(table, name))
        printf(INDENT "%s%s%s\n", before, answer_text(task, table, name), after);
}

static void print_candidates(const json_t *table)
{
    const json_t *candidates = json_object_get(table, "candidates");
    if (candidates)
        puts(INDENT "Which of these files was committed cannot be told. Pick it, if any was:");
    for (size_t i = 0; i < json_array_size(candidates); i++) {
        const json_t *candidate = json_array_get(candidates, i);
        printf(INDENT "  %s  # written %.19sZ\n", json_get_text(candidate, "command"),
               json_get_text(candidate, "written-at"));
    }
}

static void print_snapshots(const json_t *table)
{
    const json_t *readable = json_object_get(table, "readable-snapshots");
    size_t count = json_array_size(readable);
    if (!readable)
        return;
    printf(INDENT "%zu of %zu snapshots can be read%s", count,
           count + answer_length(table, "unreadable-snapshots"),
           json_get_bool(table, "current-snapshot-readable") ? "" : ", but not the current one");
    for (size_t shown = 0; shown < count && shown < MOST_SNAPSHOTS_SHOWN; shown++)
        printf("%s%lld", shown == 0 ? "; newest first: " : ", ",
               json_integer_value(json_array_get(readable, count - 1 - shown)));
    puts(count > MOST_SNAPSHOTS_SHOWN ? ", ..." : "");
}

static void print_table(Task *task, const json_t *table)
{
    const char *verdict = json_get_text(table, "verdict");
    const char *doubt =
        json_object_get(table, "unconfirmed")
            ? " (unconfirmed: nothing descends from it, so its client may not have had an answer)"
            : "";
    bool is_default = text_equal(json_get_text(table, "warehouse"), DEFAULT_WAREHOUSE);
    printf("%-14s %s%s%s\n", verdict ? verdict : "unknown",
           is_default ? "" : answer_text(task, table, "warehouse"), is_default ? "" : ": ",
           answer_text(task, table, "name"));

    if (json_object_get(table, "rolled-forward-from"))
        print_member(task, table, "metadata-location", "Rolled forward to ", doubt);
    if (json_object_get(table, "went-back-from"))
        print_member(task, table, "metadata-location",
                     "Its latest commits are lost with their metadata. It went back to ", "");
    print_member(task, table, "newer", "The warehouse has the newer ", doubt);
    print_member(task, table, "problem", "", "");
    print_member(task, table, "files-missing", "Files missing or damaged: ", "");
    terminal_print_list(task, INDENT "  ", json_object_get(table, "missing"));
    print_snapshots(table);
    print_member(task, table, "files-outside",
                 "Files outside its places, and not looked at (see --allow-location): ", "");
    terminal_print_list(task, INDENT "  ", json_object_get(table, "outside"));
    print_member(task, table, "command", "", "");
    print_candidates(table);
}

static bool is_unremarkable(const json_t *table)
{
    return text_equal(json_get_text(table, "verdict"), verdict_name(VERDICT_INTACT)) &&
           !json_object_get(table, "rolled-forward-from") && !json_object_get(table, "outside");
}

/* A line at a time, since there may be very many. */
static void print_tables(Task *outer, const Options *options, const Buffer *tables, bool in_full)
{
    Span lines = buffer_span(tables);
    for (Span line; text_next_line(&lines, &line);) {
        Task task;
        task_begin_inner(&task, outer);
        json_t *table = json_parse(&task, line, "A verdict");
        add_commands(&task, table);
        if (options->json)
            printf("%s%s", quote_printable_json(&task, json_render_text(&task, table)),
                   lines.size > 0 ? "," : "");
        else if (in_full || !is_unremarkable(table))
            print_table(&task, table);
        task_end_inner(&task);
    }
}

static json_t *warnings_of(Task *task, const Report *report)
{
    return json_parse(task, span_of(lines_as_array(task, buffer_span(&report->warnings))),
                      "The warnings");
}

static void print_json(Task *task, const Options *options, const Report *report)
{
    json_t *counts = json_object();
    for (Verdict verdict = 0; verdict < VERDICTS; verdict++)
        json_set_int(counts, verdict_name(verdict), report->counts[verdict]);
    json_t *head = json_copy(report->head);
    json_object_set_new(head, "dry-run", json_boolean(options->dry_run));
    json_object_set_new(head, "jobs-paused", json_boolean(json_object_get(head, "jobs-paused")));
    json_object_set_new(head, "verdicts", counts);
    json_set_int(head, "rolled-forward", report->rolled_forward);
    json_set_int(head, "partly-checked", report->partly_seen);
    json_object_set_new(head, "warnings", warnings_of(task, report));

    const char *text = quote_printable_json(task, json_render_text(task, head));
    /* Without its closing brace, since the tables follow. */
    printf("%.*s,\"tables\":[", (int)larger((int64_t)strlen(text) - 1, 0), text);
    print_tables(task, options, &report->tables, true);
    fputs("],\"unknown-tables\":[", stdout);
    print_tables(task, options, &report->unknown, true);
    puts("]}");
}

static void print_origin(Task *task, const Options *options, const json_t *head)
{
    if (options->dry_run)
        puts("This is a dry run: nothing has been changed.");
    if (!json_object_get(head, "backup"))
        return;
    long long replayed = json_get_int(head, "changes-replayed");
    printf("From the backup %s and %s of the journal, as of %s.\n",
           answer_text(task, head, "backup"), terminal_count(task, replayed, "change"),
           answer_text(task, head, "as-of"));
    printf("Files put back: %s.\n", answer_text(task, head, "files-put-back"));
    if (json_object_get(head, "changes"))
        undo_print_changes(task, stdout, head);
    if (json_get_text(head, "undo-command"))
        printf("To undo this:\n  %s\n", json_get_text(head, "undo-command"));
}

static void print_purges(Task *task, const json_t *purges)
{
    if (json_array_size(purges) == 0)
        return;
    puts("Once jobs are resumed, these are purged for good. Undrop any that had been undropped\n"
         "since; icekeel jobs list --state queued shows all.");
    for (size_t i = 0; i < json_array_size(purges); i++) {
        const json_t *purge = json_array_get(purges, i);
        printf(INDENT "%s: %s\n", answer_text(task, purge, "warehouse"),
               answer_text(task, purge, "relation"));
    }
}

/* They get no verdict, since they have no files. */
static long long count_functions_put_back(const json_t *head)
{
    const json_t *changes = json_object_get(head, "changes");
    long long count = 0;
    for (size_t i = 0; i < json_array_size(changes); i++)
        count += text_equal(json_get_text(json_array_get(changes, i), "kind"), "function");
    return count;
}

static void print_totals(Task *task, const Options *options, const Report *report)
{
    long long functions = count_functions_put_back(report->head);
    if (functions > 0)
        printf("%s, and ", terminal_count(task, functions, "function"));
    fputs(terminal_count_relations(task, verdicts_count(report, VERDICT_INTACT)), stdout);
    const char *separator = ": ";
    for (Verdict verdict = 0; verdict < VERDICTS; verdict++) {
        if (report->counts[verdict] > 0) {
            printf("%s%lld %s", separator, (long long)report->counts[verdict],
                   verdict_name(verdict));
            separator = ", ";
        }
    }
    if (options->roll_forward)
        printf("; %lld rolled forward", (long long)report->rolled_forward);
    puts(".");

    if (report->partly_seen > 0)
        printf("Of those, with files that were not looked at: %lld.\n",
               (long long)report->partly_seen);
    if (report->counts[VERDICT_BEHIND] > 0 && !options->roll_forward && !options->to)
        puts(
            "To recover the later commits, run icekeel check --roll-forward before anyone writes.");
    if (json_object_get(report->head, "jobs-paused") && !options->dry_run)
        puts("Jobs that delete files are paused. Once all is well, run icekeel jobs resume.");
}

void verdicts_print(Task *task, const Options *options, const Report *report)
{
    if (options->json) {
        print_json(task, options, report);
    } else {
        print_origin(task, options, report->head);
        print_tables(task, options, &report->tables,
                     verdicts_count(report, VERDICT_INTACT) <= MOST_LISTED_IN_FULL);
        print_tables(task, options, &report->unknown, true);
        terminal_print_list(task, "Warning: ", warnings_of(task, report));
        print_purges(task, json_object_get(report->head, "queued-purges"));
        print_totals(task, options, report);
    }
    fflush(stdout);
}
