#include "care/health.h"

#include "care/checkup.h"
#include "catalog/load.h"

#define DEFAULT_TARGET_SIZE (512 * MIB)

static const struct {
    const char *name;
    int weight;
} severities[SEVERITIES] = {
    [SEVERITY_CRITICAL] = {"critical", 100},
    [SEVERITY_WARNING] = {"warning", 10},
    [SEVERITY_NOTICE] = {"notice", 1},
};

const char *severity_name(Severity severity)
{
    return severities[severity].name;
}

static Checkup checkup_new(Task *task)
{
    Checkup checkup = {.task = task};
    for (Severity severity = 0; severity < SEVERITIES; severity++)
        checkup.findings[severity] = json_array();
    return checkup;
}

static json_t *conclude(const Checkup *checkup, Identifier name, json_t *statistics)
{
    Task *task = checkup->task;
    json_t *findings = json_array();
    json_int_t score = 0;
    for (Severity severity = 0; severity < SEVERITIES; severity++) {
        json_array_extend(findings, checkup->findings[severity]);
        score +=
            (json_int_t)json_array_size(checkup->findings[severity]) * severities[severity].weight;
    }
    json_t *levels = json_from_texts(text_split(task, name.namespace_path, LEVEL_SEPARATOR));
    json_t *report = json_pack("{s:o, s:s, s:I, s:o, s:o*}", "namespace", levels, "name", name.name,
                               "score", score, "findings", findings, "statistics", statistics);
    return task_ok(task) ? report : NULL;
}

static Node open_entry(const Checkup *checkup, ListId list, int64_t id)
{
    const Entry *entry = entry_find(checkup->metadata->lists[list], key_of_id(id));
    return entry ? entry_open(checkup->task, entry) : node_root(checkup->task, NULL, "");
}

static bool read_metadata(Checkup *checkup, const Document *document)
{
    const Metadata *metadata = checkup->metadata = &document->metadata;
    Node spec = open_entry(checkup, LIST_SPECS, metadata->default_spec_id);
    checkup->spec = partition_spec_parse(&spec);
    checkup->schema =
        entry_schema(checkup->task, entry_find(metadata->lists[LIST_SCHEMAS],
                                               key_of_id(metadata->current_schema_id)));
    checkup->snapshot = open_entry(checkup, LIST_SNAPSHOTS, metadata->current_snapshot_id);
    checkup->metadata_bytes = (int64_t)document->text.size;
    checkup->target_size =
        checkup_setting(checkup, "write.target-file-size-bytes", DEFAULT_TARGET_SIZE);
    if (!task_ok(checkup->task) || !timeline_read(checkup->task, metadata, &checkup->timeline))
        return false;
    checkup->overdue = timeline_expirable(checkup->task, &checkup->timeline, metadata,
                                          (Retain){AS_THE_TABLE_SAYS, AS_THE_TABLE_SAYS});
    return task_ok(checkup->task);
}

/* An encrypted list would pass for a damaged one. The earliest writers made no list at all. */
static bool has_plain_manifest_list(const Checkup *checkup)
{
    return json_object_get(checkup->snapshot.json, "manifest-list") &&
           !json_object_get(checkup->snapshot.json, "key-id") &&
           !metadata_has_property(checkup->metadata, "encryption.key-id");
}

/* Within a severity, in the order in which their commands are best run. */
static void run_checks(Checkup *checkup)
{
    const Census *census = checkup_whole_census(checkup);
    check_columns(checkup);
    if (census) {
        check_partitioning(checkup);
        check_files(checkup, census);
        check_old_specs(checkup, census);
    } else {
        estimate_files(checkup);
    }
    if (checkup->census)
        check_manifests(checkup);
    check_snapshots(checkup);
    check_metadata_size(checkup);
}

json_t *health_report(Request *request, Identifier name, const Relation *table,
                      const HealthQuery *query)
{
    Checkup checkup = checkup_new(request->scope.task);
    checkup.request = request;
    checkup.table_id = table->pointer.id;
    checkup.remedies = remedies_new(&request->scope, query->engine_catalog, name);
    if (!read_metadata(&checkup, table->document))
        return NULL;
    if (query->reads_manifests && has_plain_manifest_list(&checkup))
        checkup.census =
            census_take(request, table, checkup.schema, &checkup.snapshot, checkup.target_size);
    if (!task_ok(checkup.task))
        return NULL;
    run_checks(&checkup);
    return conclude(&checkup, name, checkup_statistics(&checkup, query->most_partitions));
}

static Symptom symptom_of(const Error *cause)
{
    if (cause->kind == ERR_TOO_LARGE)
        return (Symptom){.id = "not-examined",
                         .severity = SEVERITY_WARNING,
                         .why =
                             "It has more partitions, manifests or snapshots than the daemon has "
                             "memory for. Raise --request-memory, or rank without --manifests."};
    if (load_met_limit(cause))
        return (Symptom){.id = "oversized-metadata",
                         .severity = SEVERITY_CRITICAL,
                         .why = "The file may be sound, but this daemon loads it for no engine. "
                                "Raise the limit, and then ask again what makes it so large."};
    return (Symptom){.id = "unreadable-metadata",
                     .severity = SEVERITY_CRITICAL,
                     .why = "No engine can load the table. icekeel check says how to get it back."};
}

json_t *health_report_failure(Task *task, Identifier name, const Error *cause)
{
    Checkup checkup = checkup_new(task);
    Symptom symptom = symptom_of(cause);
    symptom.summary = cause->message;
    checkup_add_finding(&checkup, symptom);
    return conclude(&checkup, name, NULL);
}
