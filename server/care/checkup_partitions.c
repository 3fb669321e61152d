/* Findings about how a table is partitioned. */
#include "base/units.h"
#include "care/coarsening.h"
#include "care/figures.h"

enum {
    TINY_PARTITION_PERCENT = 1, /* of the target size */
    VERY_MANY_PARTITIONS = 10000
};

static const char *const time_transforms[TRANSFORM_UNKNOWN + 1] = {
    [TRANSFORM_YEAR] = "year",
    [TRANSFORM_MONTH] = "month",
    [TRANSFORM_DAY] = "day",
    [TRANSFORM_HOUR] = "hour",
};

/* Spark cannot pick files by their spec, so a large one among them takes a rewrite of all. */
static void rewrite_in_spark(Checkup *checkup, json_t *commands, int64_t largest_file)
{
    bool are_all_taken = is_under_percent(largest_file, REWRITTEN_PERCENT, checkup->target_size);
    remedy_spark_call(&checkup->remedies, commands, "rewrite_data_files",
                      are_all_taken ? "" : ", options => map('rewrite-all', 'true')");
}

static void rewrite_in_trino(Checkup *checkup, json_t *commands, int64_t largest_file)
{
    checkup_advise_optimize(checkup, commands, (largest_file / MIB + 1) * MIB);
}

void check_old_specs(Checkup *checkup, const Census *census)
{
    Task *task = checkup->task;
    Files old = {0};
    int64_t largest_file = 0;
    for (const SpecUse *use = census->specs; use < census->specs + census->spec_count; use++) {
        if (use->spec->id == checkup->spec->id)
            continue;
        old.count += use->data.count;
        figure_add(&old.bytes, use->data.bytes);
        largest_file = larger(largest_file, use->largest_file);
    }
    if (old.count < FEWEST_REWRITTEN)
        return;

    Symptom symptom = {
        .id = "old-partition-specs",
        .severity = SEVERITY_NOTICE,
        .summary = task_format(task, "%lld of %lld data files, with %s, have an earlier spec.",
                               (long long)old.count, (long long)census->data.count,
                               size_as_text(task, old.bytes)),
        .why = "A change of partitioning moves no data. Queries are correct, but cannot skip these "
               "files by the new partition fields.",
    };
    json_t *commands = checkup_add_finding(checkup, symptom);
    rewrite_in_spark(checkup, commands, largest_file);
    rewrite_in_trino(checkup, commands, largest_file);
}

static const char *spark_column(Task *task, const Field *field)
{
    const char *name = sql_quote(task, field->name, '`');
    return field->parent ? task_format(task, "%s.%s", spark_column(task, field->parent), name)
                         : name;
}

static const char *spark_change(const Checkup *checkup, const PartitionField *field,
                                TransformKind kind)
{
    Task *task = checkup->task;
    const char *name = sql_quote(task, field->name, '`');
    if (kind == TRANSFORM_VOID)
        return task_format(task, " DROP PARTITION FIELD %s", name);
    const Field *source = schema_field(checkup->schema, field->transform.source_id);
    return task_format(task, " REPLACE PARTITION FIELD %s WITH %ss(%s)", name,
                       time_transforms[kind], spark_column(task, source));
}

static bool repartition_in_spark(Checkup *checkup, json_t *commands, const TransformKind *kinds)
{
    Task *task = checkup->task;
    const PartitionSpec *spec = checkup->spec;
    TextList changes = {task_alloc(task, spec->count, sizeof(char *)), 0};
    for (size_t i = 0; changes.items && i < spec->count; i++) {
        if (kinds[i] != spec->fields[i].transform.kind)
            changes.items[changes.count++] = spark_change(checkup, &spec->fields[i], kinds[i]);
    }
    if (!changes.items || !spark_can_name(task, text_join(task, changes, ' ')))
        return false;
    for (size_t i = 0; i < changes.count; i++)
        remedy_spark_alter(&checkup->remedies, commands, changes.items[i]);
    return true;
}

static const char *trino_field(const Checkup *checkup, const Transform *old, TransformKind kind)
{
    Task *task = checkup->task;
    const Field *source = schema_field(checkup->schema, old->source_id);
    const char *column = sql_quote(task, source->full_name, '"');
    if (kind == TRANSFORM_IDENTITY)
        return column;
    if (time_transforms[kind])
        return task_format(task, "%s(%s)", time_transforms[kind], column);
    /* Such as bucket[16] */
    const char *width = strchr(old->name, '[') + 1;
    return task_format(task, "%.*s(%s, %.*s)", (int)(width - 1 - old->name), old->name, column,
                       (int)strlen(width) - 1, width);
}

static bool repartition_in_trino(Checkup *checkup, json_t *commands, const TransformKind *kinds)
{
    Task *task = checkup->task;
    Buffer fields = buffer_new(&task->arena);
    for (size_t i = 0; i < checkup->spec->count; i++) {
        if (kinds[i] == TRANSFORM_VOID)
            continue;
        const char *field = trino_field(checkup, &checkup->spec->fields[i].transform, kinds[i]);
        buffer_append_text(&fields, fields.size > 0 ? ", " : "");
        buffer_append_text(&fields, sql_quote(task, field, '\''));
    }
    if (!trino_can_name(task, buffer_text(&fields)))
        return false;
    remedy_trino_alter(
        &checkup->remedies, commands,
        task_format(task, " SET PROPERTIES partitioning = ARRAY[%s]", buffer_text(&fields)));
    return true;
}

static void repartition(Checkup *checkup, json_t *commands, const TransformKind *kinds)
{
    int64_t largest_file = 0;
    for (size_t i = 0; i < checkup->census->spec_count; i++)
        largest_file = larger(largest_file, checkup->census->specs[i].largest_file);
    if (repartition_in_spark(checkup, commands, kinds))
        rewrite_in_spark(checkup, commands, largest_file);
    if (repartition_in_trino(checkup, commands, kinds))
        rewrite_in_trino(checkup, commands, largest_file);
}

void check_partitioning(Checkup *checkup)
{
    Task *task = checkup->task;
    Spread now = coarsening_spread(checkup);
    if (now.partitions < MANY_PARTITIONS ||
        !is_under_percent(now.median_bytes, TINY_PARTITION_PERCENT, checkup->target_size))
        return;

    Coarsening coarser;
    bool has_advice = coarsening_find(checkup, &coarser);
    const char *outlook = has_advice ? task_format(task, " A coarser spec would leave %lld.",
                                                   (long long)coarser.spread.partitions)
                                     : "";
    Symptom symptom = {
        .id = "over-partitioned",
        .severity = now.partitions >= VERY_MANY_PARTITIONS ? SEVERITY_CRITICAL : SEVERITY_WARNING,
        .summary =
            task_format(task, "Half of the %lld partitions have at most %s.%s",
                        (long long)now.partitions, size_as_text(task, now.median_bytes), outlook),
        .why =
            "No file spans two partitions, so no compaction can make these files larger. "
            "Beware: under a coarser spec, a dynamic INSERT OVERWRITE replaces the whole larger "
            "partition, and so deletes rows that it leaves alone today. Change such writers first.",
    };
    json_t *commands = checkup_add_finding(checkup, symptom);
    if (has_advice)
        repartition(checkup, commands, coarser.kinds);
}
