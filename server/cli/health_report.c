#include "cli/health_report.h"

#include <stdio.h>

#include "base/units.h"
#include "cli/answer.h"
#include "cli/subject.h"
#include "cli/terminal.h"

#define LABEL "%-12s"
#define RANKING_ROW "%-8s  %9s  %10s  %-*s  %s\n"
#define BAR "##############################"

enum {
    PARTITIONS_SHOWN = 5,
    TEXT_WIDTH = 96,
    WIDEST_NAME_COLUMN = 40
};

static const char *size_text(Task *task, const json_t *object, const char *name)
{
    return size_as_text(task, json_get_int(object, name));
}

static const char *count_text(Task *task, const json_t *object, const char *name, const char *noun)
{
    return terminal_count(task, json_get_int(object, name), noun);
}

static const json_t *group_of(const json_t *report, const char *group)
{
    return json_object_get(json_object_get(report, "statistics"), group);
}

long long health_figure(const json_t *report, const char *group, const char *name)
{
    return json_get_int(group_of(report, group), name);
}

static void print_history(Task *task, const json_t *snapshots, const json_t *metadata)
{
    printf(LABEL "%lld: %lld from the last day, %lld from the last week, %lld past retention\n",
           "Snapshots", json_get_int(snapshots, "count"), json_get_int(snapshots, "last-day"),
           json_get_int(snapshots, "last-week"), json_get_int(snapshots, "expirable"));
    printf(LABEL "%s: %s for snapshots, of which %s from the last day\n", "Metadata",
           size_text(task, metadata, "bytes"), size_text(task, metadata, "snapshot-bytes"),
           size_text(task, metadata, "snapshot-bytes-last-day"));
}

static void print_files(Task *task, const json_t *files)
{
    bool is_counted = text_equal(answer_text(task, files, "source"), "manifests");
    printf(LABEL "%s, %s, %s%s\n", "Data", count_text(task, files, "data-files", "file"),
           size_text(task, files, "data-bytes"), count_text(task, files, "rows", "row"),
           is_counted ? "" : " (by the snapshot's summary)");
    printf(LABEL "%s, %s", "Deletes", count_text(task, files, "delete-files", "file"),
           count_text(task, files, "deleted-rows", "row"));
    if (is_counted && json_get_int(files, "delete-files") > 0)
        printf(" (position: %lld, equality: %lld, vectors: %lld)",
               json_get_int(files, "position-delete-files"),
               json_get_int(files, "equality-delete-files"),
               json_get_int(files, "deletion-vectors"));
    putchar('\n');
}

static void print_partitions(Task *task, const json_t *partitions, const json_t *specs)
{
    printf(LABEL "%lld: the median has %s and %s\n", "Partitions",
           json_get_int(partitions, "count"), count_text(task, partitions, "median-files", "file"),
           size_text(task, partitions, "median-bytes"));
    const json_t *fullest = json_object_get(partitions, "fullest");
    for (size_t i = 0; i < json_array_size(fullest) && i < PARTITIONS_SHOWN; i++) {
        const json_t *partition = json_array_get(fullest, i);
        const char *name = answer_text(task, partition, "partition");
        if (*name)
            printf(LABEL "%s: %s, %s\n", "", name,
                   count_text(task, partition, "data-files", "file"),
                   size_text(task, partition, "data-bytes"));
    }
    for (size_t i = 0; json_array_size(specs) > 1 && i < json_array_size(specs); i++) {
        const json_t *spec = json_array_get(specs, i);
        printf(LABEL "%lld%s: %s, %s\n", i == 0 ? "Specs" : "", json_get_int(spec, "spec-id"),
               json_get_bool(spec, "is-current") ? " (current)" : "",
               count_text(task, spec, "data-files", "file"), size_text(task, spec, "data-bytes"));
    }
}

static void print_sizes(Task *task, const json_t *report)
{
    const json_t *classes = group_of(report, "file-sizes");
    long long total = health_figure(report, "files", "data-files");
    printf(LABEL "against the target of %s\n", "File sizes",
           size_text(task, json_object_get(report, "statistics"), "target-file-size-bytes"));
    for (size_t i = 0; i < json_array_size(classes); i++) {
        const json_t *size_class = json_array_get(classes, i);
        long long from = json_get_int(size_class, "from-percent");
        long long below = json_get_int(size_class, "below-percent");
        long long files = json_get_int(size_class, "data-files");
        int width = (int)((files * (long long)strlen(BAR) + total - 1) / total);
        printf(LABEL "%8s  %7lld%s%.*s\n", "",
               below ? task_format(task, "%lld-%lld%%", from, below)
                     : task_format(task, "%lld%%+", from),
               files, width > 0 ? "  " : "", width, BAR);
    }
}

static void print_wrapped(Task *task, const char *text)
{
    TextList words = text_split(task, text, ' ');
    size_t used = 0;
    for (size_t i = 0; i < words.count; i++) {
        if (used > 0 && used + strlen(words.items[i]) >= TEXT_WIDTH) {
            putchar('\n');
            used = 0;
        }
        used += printf("%s%s", used == 0 ? "  " : " ", words.items[i]);
    }
    putchar('\n');
}

static void print_finding(Task *task, const json_t *finding)
{
    printf("\n%s: %s%s\n", answer_text(task, finding, "severity"), answer_text(task, finding, "id"),
           json_get_bool(finding, "is-estimate") ? " (an estimate)" : "");
    print_wrapped(task, answer_text(task, finding, "summary"));
    print_wrapped(task, answer_text(task, finding, "why"));

    const json_t *commands = json_object_get(finding, "commands");
    const char *last_tool = "";
    for (size_t i = 0; i < json_array_size(commands); i++) {
        const json_t *command = json_array_get(commands, i);
        const char *tool = answer_text(task, command, "tool");
        bool is_shell = strcmp(tool, "icekeel") == 0;
        if (strcmp(tool, last_tool) != 0)
            printf("  With %s:\n", tool);
        printf("    %s%s\n", answer_text(task, command, "text"), is_shell ? "" : ";");
        last_tool = tool;
    }
}

void health_print_report(Task *task, const json_t *report)
{
    const json_t *manifests = group_of(report, "manifests");
    printf(LABEL "%s\n", "Table", subject_display(task, report));
    print_history(task, group_of(report, "snapshots"), group_of(report, "metadata"));
    if (json_object_get(manifests, "count"))
        printf(LABEL "%lld, %s\n", "Manifests", json_get_int(manifests, "count"),
               size_text(task, manifests, "bytes"));
    else if (manifests)
        printf(LABEL "unknown, since their list could not be read\n", "Manifests");
    if (group_of(report, "files"))
        print_files(task, group_of(report, "files"));
    if (group_of(report, "partitions") && health_figure(report, "files", "data-files") > 0) {
        print_partitions(task, group_of(report, "partitions"), group_of(report, "specs"));
        print_sizes(task, report);
    }

    const json_t *findings = json_object_get(report, "findings");
    for (size_t i = 0; i < json_array_size(findings); i++)
        print_finding(task, json_array_get(findings, i));
    if (json_array_size(findings) == 0)
        puts("\nNo findings.");
}

static const char *list_findings(Task *task, const json_t *findings)
{
    Buffer ids = buffer_new(&task->arena);
    for (size_t i = 0; i < json_array_size(findings); i++) {
        buffer_append_text(&ids, i > 0 ? ", " : "");
        buffer_append_text(&ids, answer_text(task, json_array_get(findings, i), "id"));
    }
    return buffer_text(&ids);
}

void health_print_ranking(Task *task, const json_t *reports)
{
    int64_t width = (int64_t)strlen("TABLE");
    for (size_t i = 0; i < json_array_size(reports); i++)
        width = larger(width, (int64_t)strlen(subject_display(task, json_array_get(reports, i))));
    width = smaller(width, WIDEST_NAME_COLUMN);

    printf(RANKING_ROW, "WORST", "SNAPSHOTS", "DATA FILES", (int)width, "TABLE", "FINDINGS");
    for (size_t i = 0; i < json_array_size(reports); i++) {
        const json_t *report = json_array_get(reports, i);
        const json_t *findings = json_object_get(report, "findings");
        printf(RANKING_ROW, answer_text(task, json_array_get(findings, 0), "severity"),
               answer_text(task, group_of(report, "snapshots"), "count"),
               answer_text(task, group_of(report, "files"), "data-files"), (int)width,
               subject_display(task, report), list_findings(task, findings));
    }
}
