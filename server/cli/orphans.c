#include "base/quote.h"
#include "base/units.h"
#include "cli/answer.h"
#include "cli/clean_up.h"
#include "cli/commands.h"
#include "cli/subject.h"
#include "cli/terminal.h"
#include "client/call.h"

static void print_files(Task *task, const json_t *listing)
{
    const json_t *files = json_object_get(listing, "files");
    for (size_t i = 0; i < json_array_size(files); i++)
        puts(answer_text(task, json_array_get(files, i), "location"));
    fflush(stdout);
}

/* On standard error, so that the list can be piped. */
static void print_total(Task *task, const Subject *subject, const json_t *listing)
{
    size_t named = answer_length(listing, "files");
    fprintf(stderr, "%s has %s from before %s, of %s.\n", quote_printable(task, subject->typed),
            terminal_count(task, json_get_int(listing, "count"), "orphan file"),
            answer_text(task, listing, "modified-before"),
            size_as_text(task, json_get_int(listing, "bytes")));
    if ((long long)named < json_get_int(listing, "count"))
        fprintf(stderr, "Only %zu of them are listed.\n", named);
}

static bool queue_job(Task *task, Subject *subject, json_t *request, json_t *listing)
{
    clean_up_warn_of_young_orphans(request);
    if (!terminal_confirm(task, subject->options, "Delete them?"))
        return false;
    json_object_set(request, "modified-before", json_object_get(listing, "modified-before"));
    json_t *job = rest_call(task, &subject->client, "POST",
                            subject_table_route(task, subject, "orphans"), request);
    if (!job)
        return false;
    json_object_update(listing, job);
    fprintf(stderr, "Job %s deletes them after --deletion-grace; see icekeel jobs.\n",
            answer_text(task, job, "job-id"));
    return true;
}

bool command_orphans(Task *task, Options *options)
{
    Subject subject;
    if (!subject_read_table(task, options, &subject) || !subject_connect(task, &subject))
        return false;
    json_t *request = clean_up_request(options);
    const char *age = answer_text(task, request, "older-than-seconds");
    const char *route = task_format(task, "%s%s%s", subject_table_route(task, &subject, "orphans"),
                                    *age ? "?older-than-seconds=" : "", age);
    json_t *listing = rest_call(task, &subject.client, "GET", route, NULL);
    if (!listing)
        return false;

    if (!options->json)
        print_files(task, listing);
    print_total(task, &subject, listing);
    bool deletes = options_source(options, &options->delete) == FROM_FLAG && options->delete;
    if (deletes && !options->dry_run && json_get_int(listing, "count") > 0 &&
        !queue_job(task, &subject, request, listing))
        return false;
    if (options->json)
        terminal_print_json(task, listing);
    return task_ok(task);
}
