#include "cli/answer.h"
#include "cli/commands.h"
#include "cli/subject.h"
#include "cli/terminal.h"
#include "client/paging.h"
#include "http/url.h"

#define ROW "%-27s  %-10s  %-9s  %s%s\n"
#define DETAIL "    "

enum {
    PAGE_SIZE = 1000,
    MOST_SNAPSHOTS_SHOWN = 3
};

static const char *route_of(Task *task, const Subject *subject)
{
    int64_t id;
    const char *route =
        task_format(task, "/history?namespace=%s", url_encode(task, subject->name.namespace_path));
    if (subject->name.name)
        route = task_format(task, "%s&name=%s", route, url_encode(task, subject->name.name));
    if (subject->options->function)
        route = task_format(task, "%s&function=true", route);
    if (subject->options->snapshot && subject_read_snapshot(task, subject->options, &id))
        route = task_format(task, "%s&snapshot=%lld", route, (long long)id);
    return route;
}

static void print_snapshots(const char *verb, const json_t *ids)
{
    size_t count = json_array_size(ids);
    if (count == 0)
        return;
    printf(DETAIL "%s snapshot%s", verb, count > 1 ? "s" : "");
    for (size_t i = 0; i < count && i < MOST_SNAPSHOTS_SHOWN; i++)
        printf("%s %lld", i > 0 ? "," : "", (long long)json_integer_value(json_array_get(ids, i)));
    if (count > MOST_SNAPSHOTS_SHOWN)
        printf(" and %zu more", count - MOST_SNAPSHOTS_SHOWN);
    putchar('\n');
}

static const char *after_word(Task *task, const char *word, const json_t *change,
                              const char *member)
{
    const char *text = answer_text(task, change, member);
    return *text ? task_format(task, " %s %s", word, text) : "";
}

static void print_change(Task *task, const json_t *change)
{
    const json_t *old_name = json_object_get(change, "renamed-from");
    const char *author = task_format(task, "%s%s", after_word(task, "by", change, "principal"),
                                     after_word(task, "with", change, "client"));
    printf(ROW, answer_text(task, change, "at"), answer_text(task, change, "operation"),
           answer_text(task, change, "kind"), subject_display(task, change), author);
    if (old_name)
        printf(DETAIL "renamed from %s\n", subject_display(task, old_name));
    print_snapshots("added", json_object_get(change, "snapshots-added"));
    print_snapshots("removed", json_object_get(change, "snapshots-removed"));
}

static void print_changes(Task *task, const json_t *changes, bool has_more)
{
    for (size_t i = 0; i < json_array_size(changes); i++)
        print_change(task, json_array_get(changes, i));
    if (json_array_size(changes) == 0)
        puts("The change log has no such change.");
    if (has_more)
        puts("Older changes are left out; raise --limit to see them.");
}

bool command_history(Task *task, Options *options)
{
    Subject subject;
    if (!subject_read(task, options, "NS or NS.TABLE", &subject))
        return false;
    /* One more shows whether there are more. */
    Paging paging = {route_of(task, &subject), "changes", PAGE_SIZE, options->limit + 1};
    json_t *changes = task_ok(task) && subject_connect(task, &subject)
                          ? paging_call(task, &paging, &subject.client)
                          : NULL;
    if (!changes)
        return false;
    bool has_more = json_array_remove(changes, options->limit) == 0;
    if (options->json)
        terminal_print_json(task,
                            json_pack("{s:o, s:b}", "changes", changes, "has-more", has_more));
    else
        print_changes(task, changes, has_more);
    return task_ok(task);
}
