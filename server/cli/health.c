#include "care/health.h"

#include <stdio.h>

#include "care/remedy.h"
#include "catalog/subject.h"
#include "cli/answer.h"
#include "cli/commands.h"
#include "cli/engines.h"
#include "cli/health_report.h"
#include "cli/shortlist.h"
#include "cli/terminal.h"
#include "client/call.h"
#include "client/paging.h"
#include "http/url.h"

enum {
    PAGE_SIZE = 200,
    NOT_FOUND = 404
};

/* The daemon cannot know how it was reached. It names any warehouse but the default one itself. */
static void complete_commands(Task *task, const Subject *subject, const json_t *report)
{
    Options options = *subject->options;
    if (!text_ends_with(subject->management.base, "/" DEFAULT_WAREHOUSE))
        options.warehouse = NULL;
    const json_t *findings = json_object_get(report, "findings");
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *commands = json_object_get(json_array_get(findings, i), "commands");
        for (size_t k = 0; k < json_array_size(commands); k++) {
            json_t *command = json_array_get(commands, k);
            if (text_equal(answer_text(task, command, "tool"), "icekeel"))
                json_set_text(command, "text",
                              task_format(task, "%s%s", answer_text(task, command, "text"),
                                          subject_flags(task, &options)));
        }
    }
}

/* A notice alone is no fault. */
static bool has_fault(Task *task, const json_t *report)
{
    const json_t *worst = json_array_get(json_object_get(report, "findings"), 0);
    return worst &&
           !text_equal(answer_text(task, worst, "severity"), severity_name(SEVERITY_NOTICE));
}

static const char *end_of_route(Task *task, const Subject *subject)
{
    return task_format(task, "health?engineCatalog=%s",
                       url_encode(task, subject->options->engine_catalog));
}

static json_t *ask_about_table(Task *task, Subject *subject)
{
    const char *route = subject_table_route(task, subject, end_of_route(task, subject));
    return rest_call(task, &subject->client, "GET", route, NULL);
}

static bool show_table(Task *task, const Subject *subject, const json_t *report)
{
    complete_commands(task, subject, report);
    answer_print(task, subject->options, report, health_print_report);
    fflush(stdout);
    return !has_fault(task, report) ||
           fail(task, ERR_UNPROCESSABLE, "%s needs care", subject_display(task, report));
}

typedef struct {
    Shortlist *worst;
    int64_t examined, with_findings, with_faults;
} Ranking;

static void take_page(Task *task, const Subject *subject, Ranking *ranking, const json_t *reports)
{
    for (size_t i = 0; i < json_array_size(reports); i++, ranking->examined++) {
        const json_t *report = json_array_get(reports, i);
        if (json_get_int(report, "score") == 0)
            continue;
        ranking->with_findings++;
        ranking->with_faults += has_fault(task, report);
        complete_commands(task, subject, report);
        shortlist_offer(task, ranking->worst, report);
    }
}

/* Gives the token of the next page, or NULL. */
static const char *read_page(Task *outer, Subject *subject, Ranking *ranking, const char *path)
{
    Task task;
    task_begin_inner(&task, outer);
    json_t *page = rest_call(&task, &subject->client, "GET", path, NULL);
    take_page(&task, subject, ranking, json_object_get(page, "tables"));
    const char *token = json_get_text(page, "next-page-token");
    token = token ? task_copy_text(outer, span_of(token)) : NULL;
    return task_end_inner(&task) ? token : NULL;
}

static json_t *rank(Task *task, Subject *subject, Ranking *ranking)
{
    const Options *options = subject->options;
    const char *root = subject_as_namespace(task, subject->name).namespace_path;
    const char *route =
        task_format(task, "/%s&namespace=%s&manifests=%s", end_of_route(task, subject),
                    url_encode(task, root), options->manifests ? "true" : "false");
    for (const char *token = ""; token;)
        token = read_page(task, subject, ranking, paging_path(task, route, token, PAGE_SIZE));
    return shortlist_finish(task, ranking->worst);
}

static void print_ranking(Task *task, const Options *options, const Ranking *ranking,
                          const json_t *reports)
{
    size_t shown = json_array_size(reports);
    if (shown > 0)
        health_print_ranking(task, reports);
    printf("%s%s examined, %lld with findings.\n", shown > 0 ? "\n" : "",
           terminal_count(task, ranking->examined, "table"), (long long)ranking->with_findings);
    if (ranking->with_findings > (int64_t)shown)
        puts("Only the worst are shown; raise --limit to see more.");
    if (!options->manifests)
        puts("No manifests were read; --manifests finds more, and takes longer.");
    if (shown > 0)
        puts("icekeel health NS.TABLE explains a table's findings, and how to mend them.");
}

static bool show_ranking(Task *task, Subject *subject)
{
    Ranking ranking = {.worst = shortlist_new(task, subject->options->limit)};
    json_t *reports = ranking.worst ? rank(task, subject, &ranking) : NULL;
    if (!reports)
        return false;
    if (subject->options->json)
        terminal_print_json(task, json_pack("{s:o, s:I, s:I}", "tables", reports, "examined",
                                            (json_int_t)ranking.examined, "with-findings",
                                            (json_int_t)ranking.with_findings));
    else
        print_ranking(task, subject->options, &ranking, reports);
    fflush(stdout);
    return ranking.with_faults == 0 || fail(task, ERR_UNPROCESSABLE, "Tables that need care: %lld",
                                            (long long)ranking.with_faults);
}

/* A name means the table if there is one, and otherwise the namespace. */
static bool show_table_or_namespace(Task *task, Subject *subject)
{
    const json_t *report = ask_about_table(task, subject);
    if (report || subject->client.status != NOT_FOUND)
        return report && show_table(task, subject, report);
    Error no_table = task_take_error(task);
    if (!show_ranking(task, subject) && subject->client.status == NOT_FOUND)
        task->error = no_table;
    return task_ok(task);
}

bool command_health(Task *task, Options *options)
{
    Subject subject = {.options = options, .name.namespace_path = ""};
    if (options->operands.count > 0 && !subject_read(task, options, "NS or NS.TABLE", &subject))
        return false;
    if (options->upgrade_to && !subject.name.name)
        return fail(task, ERR_BAD_REQUEST, "--upgrade-to needs a table, as in sales.orders");
    if (!remedy_check_catalog(task, options->engine_catalog, "--engine-catalog") ||
        !subject_connect(task, &subject))
        return false;
    if (options->upgrade_to)
        return engines_print_upgrade(task, &subject);
    return subject.name.name ? show_table_or_namespace(task, &subject)
                             : show_ranking(task, &subject);
}
