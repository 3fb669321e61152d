/* Columns that were dropped and added again under one name. */
#include "care/checkup.h"

/* Field ids only grow, so one number accepts all such columns so far, and none to come. */
#define ACCEPTED_UP_TO "icekeel.health.accepted-field-id"

enum {
    MOST_NAMED_COLUMNS = 10
};

/* The past of a column of the current schema. */
typedef struct {
    bool had_namesake;
    bool met_namesake;         /* in one schema, so it was renamed to take the other's place */
    const Step *last_snapshot; /* with the namesake; may be NULL */
} Past;

typedef struct {
    const Checkup *checkup;
    Map last_snapshots; /* from the ids of schemas to places in the timeline */
    Past *pasts;        /* in the order of the schema's fields */
} Search;

static Past *past_of(const Search *search, const Field *field)
{
    size_t place = 0;
    map_get(&search->checkup->schema->index, key_of_id(field->id), &place);
    return &search->pasts[place];
}

static const Step *last_snapshot_with(const Search *search, int64_t schema_id)
{
    size_t place;
    bool is_used = map_get(&search->last_snapshots, key_of_id(schema_id), &place);
    return is_used ? &search->checkup->timeline.steps[place] : NULL;
}

static bool compare_with(Search *search, const Entry *entry)
{
    Task task;
    task_begin_inner(&task, search->checkup->task);
    const Schema *current = search->checkup->schema;
    const Schema *earlier = entry_schema(&task, entry);
    const Step *snapshot = last_snapshot_with(search, entry->id);
    for (size_t i = 0; earlier && i < earlier->all_field_count; i++) {
        const Field *old = earlier->all_fields[i];
        const Field *field = schema_field_named(current, old->full_name);
        if (!field || field->id <= old->id || schema_field(current, old->id))
            continue;
        Past *past = past_of(search, field);
        past->had_namesake = true;
        past->met_namesake |= schema_field(earlier, field->id) != NULL;
        if (snapshot && (!past->last_snapshot || snapshot > past->last_snapshot))
            past->last_snapshot = snapshot;
    }
    return task_end_inner(&task);
}

/* Whether the snapshots show every schema under which rows were written. */
static bool is_whole_story(const Timeline *timeline)
{
    for (size_t i = 0; i < timeline->count; i++) {
        const Step *step = &timeline->steps[i];
        if (step->schema_id == UNKNOWN_SCHEMA || (!step->parent && step->parent_id != NO_SNAPSHOT))
            return false;
    }
    return true;
}

static const char *describe(Task *task, const Field *field, const Past *past)
{
    const char *values = past->last_snapshot ? task_format(task, "are in the snapshot %lld",
                                                           (long long)past->last_snapshot->id)
                                             : "are in no snapshot that is known";
    return task_format(task, "The column %.200s was dropped and added again; its old values %s.",
                       field->full_name, values);
}

static void report(Checkup *checkup, TextList sentences, size_t count, bool can_recover)
{
    Task *task = checkup->task;
    const char *more = count > sentences.count
                           ? task_format(task, " So were %zu more.", count - sentences.count)
                           : "";
    Symptom symptom = {
        .id = "readded-column",
        .severity = can_recover ? SEVERITY_WARNING : SEVERITY_NOTICE,
        .summary = task_format(task, "%s%s", text_join(task, sentences, ' '), more),
        .why = "Iceberg goes by field ids, so it is a new column, and earlier rows have lost their "
               "values in it. If those are needed, copy them back by time travel before the "
               "snapshot expires. Then accept the new column.",
    };
    remedy_spark_alter(&checkup->remedies, checkup_add_finding(checkup, symptom),
                       task_format(task, " SET TBLPROPERTIES ('" ACCEPTED_UP_TO "' = '%d')",
                                   checkup->schema->highest_field_id));
}

static void judge(Checkup *checkup, const Search *search)
{
    int64_t accepted = checkup_setting(checkup, ACCEPTED_UP_TO, 0);
    bool is_all_known = is_whole_story(&checkup->timeline);
    const char *sentences[MOST_NAMED_COLUMNS];
    size_t count = 0;
    bool can_recover = false;
    for (size_t i = 0; i < checkup->schema->all_field_count; i++) {
        const Field *field = checkup->schema->all_fields[i];
        const Past *past = &search->pasts[i];
        bool came_with_parent = field->parent && past_of(search, field->parent)->had_namesake;
        bool never_had_rows = is_all_known && !past->last_snapshot;
        if (!past->had_namesake || past->met_namesake || came_with_parent || never_had_rows ||
            field->id <= accepted)
            continue;
        if (count < MOST_NAMED_COLUMNS)
            sentences[count] = describe(checkup->task, field, past);
        count++;
        can_recover |= past->last_snapshot != NULL;
    }
    if (count > 0)
        report(checkup, (TextList){sentences, smaller((int64_t)count, MOST_NAMED_COLUMNS)}, count,
               can_recover);
}

void check_columns(Checkup *checkup)
{
    Task *task = checkup->task;
    Search search = {checkup, map_new(&task->arena),
                     task_alloc(task, checkup->schema->all_field_count, sizeof(Past))};
    if (!search.pasts)
        return;
    for (size_t i = 0; i < checkup->timeline.count; i++)
        map_put(&search.last_snapshots, key_of_id(checkup->timeline.steps[i].schema_id), i);

    EntryList schemas = checkup->metadata->lists[LIST_SCHEMAS];
    for (size_t i = 0; i < schemas.count; i++) {
        if (schemas.items[i].id != checkup->metadata->current_schema_id &&
            !compare_with(&search, &schemas.items[i]))
            return;
    }
    judge(checkup, &search);
}
