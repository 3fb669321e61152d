/* Findings about small files and delete files: exact ones from manifests, and estimates from the
 * summaries of snapshots. */
#include "base/units.h"
#include "care/checkup.h"
#include "care/figures.h"

#define WHY_SMALL_FILES                                                                          \
    "A query opens each file that it reads, and plans with an entry for each. Small files also " \
    "compress badly."

enum {
    SOME_SMALL_FILES = 20,
    CROWDED_PARTITION = 100,
    VERY_MANY_FILES = 1000,
    SOME_DELETE_FILES = 10,
    MANY_DELETED_ROWS = 100000,
    NOTABLE_PERCENT = 10
};

static void report_small_files(Checkup *checkup, Symptom symptom)
{
    symptom.id = "small-files";
    symptom.why = WHY_SMALL_FILES;
    json_t *commands = checkup_add_finding(checkup, symptom);
    remedy_spark_call(&checkup->remedies, commands, "rewrite_data_files", "");
    checkup_advise_optimize(checkup, commands, checkup->target_size * REWRITTEN_PERCENT / 100);
}

static void check_small_files(Checkup *checkup, const Census *census)
{
    Task *task = checkup->task;
    const Partition *partitions = BUFFER_ITEMS(&census->partitions, Partition);
    int64_t small = 0;
    int64_t most = 0;
    for (size_t i = 0; i < BUFFER_COUNT(&census->partitions, Partition); i++) {
        small += partitions[i].small_files >= FEWEST_REWRITTEN ? partitions[i].small_files : 0;
        most = larger(most, partitions[i].small_files);
    }
    bool are_few = is_under_percent(small, NOTABLE_PERCENT, census->data.count);
    if (small < SOME_SMALL_FILES || (are_few && most < CROWDED_PARTITION))
        return;

    Symptom symptom = {
        .severity = most >= VERY_MANY_FILES ? SEVERITY_CRITICAL : SEVERITY_WARNING,
        .summary = task_format(
            task, "%lld of %lld data files are under %s and can be merged; one partition has %lld.",
            (long long)small, (long long)census->data.count,
            size_as_text(task, checkup->target_size * SMALL_FILE_PERCENT / 100), (long long)most),
    };
    report_small_files(checkup, symptom);
}

static void advise_on_deletes(Checkup *checkup, json_t *commands, Deletes deletes)
{
    remedy_spark_call(&checkup->remedies, commands, "rewrite_data_files",
                      ", options => map('delete-file-threshold', '1',"
                      " 'remove-dangling-deletes', 'true')");
    /* That leaves the newest files of positions behind, though their data files are gone. */
    if (deletes.position_files > 0)
        remedy_spark_call(&checkup->remedies, commands, "rewrite_position_delete_files",
                          ", options => map('rewrite-all', 'true')");
    checkup_advise_optimize(checkup, commands, checkup->target_size * REWRITTEN_PERCENT / 100);
}

/* A data file has at most one deletion vector, so their number is no burden. */
static void check_deletes(Checkup *checkup, Deletes deletes, int64_t data_files, int64_t records)
{
    int64_t files = deletes.position_files + deletes.equality_files;
    bool has_many_files =
        files >= SOME_DELETE_FILES && !is_under_percent(files, NOTABLE_PERCENT, data_files);
    bool has_many_rows = deletes.rows >= MANY_DELETED_ROWS &&
                         !is_under_percent(deletes.rows, NOTABLE_PERCENT, records);
    if (!has_many_files && !has_many_rows)
        return;

    Symptom symptom = {
        .id = "delete-files",
        .severity =
            has_many_files && files >= VERY_MANY_FILES ? SEVERITY_CRITICAL : SEVERITY_WARNING,
        .is_estimate = !checkup_whole_census(checkup),
        .summary = task_format(
            checkup->task,
            "Delete files and vectors: %lld, for %lld data files. They delete %lld of %lld rows.",
            (long long)files + deletes.vectors, (long long)data_files, (long long)deletes.rows,
            (long long)records),
        .why = "Every query reads the deleted rows and the delete files, and merges them. The "
               "rows stay in storage until their data files are rewritten.",
    };
    advise_on_deletes(checkup, checkup_add_finding(checkup, symptom), deletes);
}

void check_files(Checkup *checkup, const Census *census)
{
    check_small_files(checkup, census);
    check_deletes(checkup, census->deletes, census->data.count, census->records);
}

static bool is_partitioned(const PartitionSpec *spec)
{
    for (size_t i = 0; i < spec->count; i++) {
        if (spec->fields[i].transform.kind != TRANSFORM_VOID)
            return true;
    }
    return false;
}

/* Summaries do not say how files are spread over partitions. Each may have just one. */
static void estimate_small_files(Checkup *checkup, int64_t files, int64_t uncompacted)
{
    Task *task = checkup->task;
    int64_t bytes = summary_figure(&checkup->snapshot, "total-files-size");
    if (bytes == 0 || files < SOME_SMALL_FILES ||
        !is_under_percent(bytes / files, SMALL_FILE_PERCENT / 2, checkup->target_size))
        return;
    Symptom symptom = {
        .id = "small-files",
        .severity = files >= VERY_MANY_FILES ? SEVERITY_CRITICAL : SEVERITY_WARNING,
        .is_estimate = true,
        .summary = task_format(task, "%lld data files have %s on average, with a target of %s.",
                               (long long)files, size_as_text(task, bytes / files),
                               size_as_text(task, checkup->target_size)),
        .why = WHY_SMALL_FILES " Only the manifests tell whether a compaction would merge them.",
    };
    if (!is_partitioned(checkup->spec)) {
        report_small_files(checkup, symptom);
    } else if (uncompacted >= CROWDED_PARTITION) {
        symptom.severity = uncompacted >= VERY_MANY_FILES ? SEVERITY_WARNING : SEVERITY_NOTICE;
        remedy_icekeel(&checkup->remedies, checkup_add_finding(checkup, symptom), "health", "");
    }
}

/* Summaries also count what applies to no data file any more, as a compaction leaves it. */
static void estimate_deletes(Checkup *checkup, int64_t data_files, int64_t uncompacted)
{
    const Node *snapshot = &checkup->snapshot;
    int64_t files = smaller(summary_figure(snapshot, "total-delete-files"), uncompacted);
    int64_t equality_rows = summary_figure(snapshot, "total-equality-deletes");
    Deletes deletes = {.rows = equality_rows + summary_figure(snapshot, "total-position-deletes")};
    if (checkup->metadata->format_version < 3)
        deletes.position_files = files;
    else if (equality_rows > 0)
        deletes.equality_files = files;
    else
        deletes.vectors = files;
    if (files > 0)
        check_deletes(checkup, deletes, data_files, summary_figure(snapshot, "total-records"));
}

void estimate_files(Checkup *checkup)
{
    int64_t added_data = 0;
    int64_t added_deletes = 0;
    const Step *step = checkup->timeline.current;
    for (; step && !step->is_compaction; step = step->parent) {
        figure_add(&added_data, step->added_data_files);
        figure_add(&added_deletes, step->added_delete_files);
    }
    /* Where no compaction is on record, all files count. */
    int64_t files = summary_figure(&checkup->snapshot, "total-data-files");
    estimate_small_files(checkup, files, step ? smaller(added_data, files) : files);
    estimate_deletes(checkup, files, step ? added_deletes : LARGEST_FIGURE);
}
