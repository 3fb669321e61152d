/* Findings about the metadata file, which every load sends and every commit writes. */
#include "base/units.h"
#include "care/checkup.h"

#define LARGE_METADATA (4 * MIB) /* without the snapshots */
#define WORTH_REMOVING MIB

enum {
    OLD_SNAPSHOTS = 50,
    MANY_SNAPSHOTS = 1000,
    VERY_MANY_SNAPSHOTS = 10000,
    DEFAULT_METADATA_LOG = 100,
    MOST_NAMED_REFS = 10
};

static const char *name_refs(Task *task, EntryList refs)
{
    Buffer text = buffer_new(&task->arena);
    for (size_t i = 0; i < refs.count && i < MOST_NAMED_REFS; i++) {
        Node ref = entry_open(task, &refs.items[i]);
        buffer_append_text(&text, i == 0 ? " Past their max-ref-age-ms, these go too: " : ", ");
        buffer_append_text(&text, task_format(task, "the %s %.200s", member_text(&ref, "type"),
                                              refs.items[i].name));
    }
    if (refs.count > MOST_NAMED_REFS)
        buffer_append_text(&text, task_format(task, " and %zu more", refs.count - MOST_NAMED_REFS));
    buffer_append_text(&text, refs.count > 0 ? "." : "");
    return buffer_text(&text);
}

static void report_expiry(Checkup *checkup, Symptom symptom, Expirable expirable, const char *flags)
{
    Task *task = checkup->task;
    SnapshotSum snapshots = expirable.snapshots;
    symptom.severity =
        snapshots.count >= VERY_MANY_SNAPSHOTS ? SEVERITY_CRITICAL : SEVERITY_WARNING;
    symptom.summary =
        task_format(task, "%lld of %zu snapshots can expire. They take %s of metadata.%s",
                    (long long)snapshots.count, checkup->timeline.count,
                    size_as_text(task, snapshots.bytes), name_refs(task, expirable.refs));
    /* With flags, it keeps less than the table's own settings do. */
    bool needs_no_question = !*flags && expirable.refs.count <= MOST_NAMED_REFS;
    remedy_icekeel(&checkup->remedies, checkup_add_finding(checkup, symptom), "expire",
                   needs_no_question ? " --yes" : flags);
}

static void report_obstacle(Checkup *checkup)
{
    Symptom symptom = {
        .id = "invalid-retention",
        .severity = SEVERITY_WARNING,
        .summary = task_format(checkup->task, "%s.", checkup->overdue.obstacle),
        .why = "An expiry would fail, or keep less than was meant. None is advised until the "
               "property is corrected or removed.",
    };
    checkup_add_finding(checkup, symptom);
}

static void check_flood(Checkup *checkup)
{
    static const Symptom many = {
        .id = "many-snapshots",
        .why = "Commits come so often that the table's retention keeps thousands, and every load "
               "and commit carries them. Expiring them early gives up time travel to them, and "
               "breaks a streaming reader that is that far behind."};

    Task *task = checkup->task;
    int64_t wanted = checkup_setting(checkup, "history.expire.min-snapshots-to-keep", 1);
    Retain tight = {HOUR_MS, larger(wanted, MANY_SNAPSHOTS)};
    Expirable spare = timeline_expirable(task, &checkup->timeline, checkup->metadata, tight);
    if (spare.snapshots.count - checkup->overdue.snapshots.count >= MANY_SNAPSHOTS)
        report_expiry(checkup, many, spare,
                      task_format(task, " --older-than 1h --retain-last %lld",
                                  (long long)tight.min_snapshots));
}

void check_snapshots(Checkup *checkup)
{
    static const Symptom old = {
        .id = "old-snapshots",
        .why = "They are past the table's retention. Every load and commit carries them, and "
               "files that were replaced or deleted stay in storage for their sake."};

    if (!retention_allows_deletion(checkup->task, checkup->metadata))
        return;
    if (checkup->overdue.obstacle) {
        report_obstacle(checkup);
        return;
    }
    if (checkup->overdue.snapshots.count >= OLD_SNAPSHOTS)
        report_expiry(checkup, old, checkup->overdue, "");
    if (checkup->timeline.count > MANY_SNAPSHOTS)
        check_flood(checkup);
}

static int64_t bytes_of(EntryList list)
{
    int64_t bytes = 0;
    for (size_t i = 0; i < list.count; i++)
        bytes += (int64_t)list.items[i].json.size;
    return bytes;
}

static int64_t unused_schema_bytes(const Checkup *checkup)
{
    Map used = map_new(&checkup->task->arena);
    map_put(&used, key_of_id(checkup->metadata->current_schema_id), 0);
    for (size_t i = 0; i < checkup->timeline.count; i++)
        map_put(&used, key_of_id(checkup->timeline.steps[i].schema_id), 0);

    EntryList schemas = checkup->metadata->lists[LIST_SCHEMAS];
    int64_t bytes = 0;
    for (size_t i = 0; i < schemas.count; i++) {
        if (!map_get(&used, key_of_id(schemas.items[i].id), NULL))
            bytes += (int64_t)schemas.items[i].json.size;
    }
    return bytes;
}

/* Whatever older_than says, Spark applies the retention of branches and the ages of refs, and
 * deletes files at once. */
static void remove_unused_schemas(Checkup *checkup, json_t *commands)
{
    Expirable overdue = checkup->overdue;
    if (retention_allows_deletion(checkup->task, checkup->metadata) && !overdue.obstacle &&
        overdue.snapshots.count == 0 && overdue.refs.count == 0 &&
        unused_schema_bytes(checkup) >= WORTH_REMOVING)
        remedy_spark_call(&checkup->remedies, commands, "expire_snapshots",
                          ", older_than => TIMESTAMP '1970-01-02 00:00:00',"
                          " clean_expired_metadata => true");
}

static void shorten_log(Checkup *checkup, json_t *commands)
{
    EntryList surplus = checkup->metadata->lists[LIST_METADATA_LOG];
    surplus.count = surplus.count > DEFAULT_METADATA_LOG ? surplus.count - DEFAULT_METADATA_LOG : 0;
    if (bytes_of(surplus) >= WORTH_REMOVING)
        remedy_spark_alter(
            &checkup->remedies, commands,
            task_format(checkup->task,
                        " SET TBLPROPERTIES ('write.metadata.previous-versions-max' = '%d')",
                        DEFAULT_METADATA_LOG));
}

void check_metadata_size(Checkup *checkup)
{
    Task *task = checkup->task;
    const EntryList *lists = checkup->metadata->lists;
    ListId largest = LIST_SCHEMAS;
    int64_t bytes = 0;
    for (ListId list = 0; list < LIST_UNKNOWN_FIELDS; list++) {
        if (list == LIST_SNAPSHOTS || list == LIST_SNAPSHOT_LOG)
            continue;
        bytes += bytes_of(lists[list]);
        largest = bytes_of(lists[list]) > bytes_of(lists[largest]) ? list : largest;
    }
    if (bytes < LARGE_METADATA)
        return;

    Symptom symptom = {
        .id = "large-metadata",
        .severity = SEVERITY_WARNING,
        .summary = task_format(task, "The metadata has %s, of which %s are in %s, %zu in number.",
                               size_as_text(task, checkup->metadata_bytes),
                               size_as_text(task, bytes_of(lists[largest])),
                               list_formats[largest].name, lists[largest].count),
        .why = "Every load sends the whole file and every commit writes it. Remove what is no "
               "longer used; a schema stays as long as a snapshot has it, so expire what is past "
               "retention first.",
    };
    json_t *commands = checkup_add_finding(checkup, symptom);
    remove_unused_schemas(checkup, commands);
    shorten_log(checkup, commands);
}
