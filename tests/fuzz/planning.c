#include "planning.h"

#include "read_back.h"
#include "scan/choice.h"
#include "scan/page.h"

/* Matching is quadratic, and a few compressed bytes may hold a great many files. */
enum {
    MOST_FILES = 20
};

/* Each column has its type's name. The filter asks for at least this value. */
static const struct {
    const char *type;
    const char *value;
} columns[] = {
    {"long", "1"},
    {"timestamp", "\"2024-01-01T00:00:00\""},
    {"string", "\"b\""},
    {"boolean", "false"},
    {"decimal(9,2)", "\"1.50\""},
    {"double", "0.5"},
    {"uuid", "\"" FUZZ_UUID "\""},
    {"binary", "\"0A\""},
    {"time", "\"12:00:00\""},
    {"date", "\"2024-01-01\""},
};

static const struct {
    int spec_id;
    int source_id;
    const char *transform;
} partition_fields[] = {
    {0, 2, "day"},       {0, 3, "identity"},    {0, 4, "identity"}, {0, 9, "identity"},
    {0, 1, "bucket[4]"}, {1, 5, "identity"},    {1, 6, "identity"}, {1, 7, "identity"},
    {1, 2, "identity"},  {1, 8, "truncate[2]"}, {2, 2, "hour"},     {2, 10, "month"},
    {2, 10, "identity"},
};

static json_t *make_specs(Task *task)
{
    json_t *specs = json_array();
    for (int id = 0; id < SPEC_COUNT; id++)
        json_array_append_new(specs, json_pack("{s:i, s:[]}", "spec-id", id, "fields"));
    for (int i = 0; i < (int)COUNT_OF(partition_fields); i++) {
        json_t *field =
            json_pack("{s:i, s:s, s:i, s:s}", "field-id", FIRST_PARTITION_FIELD_ID + i, "name",
                      task_format(task, "p%d", i), "source-id", partition_fields[i].source_id,
                      "transform", partition_fields[i].transform);
        json_t *spec = json_array_get(specs, partition_fields[i].spec_id);
        json_array_append_new(json_object_get(spec, "fields"), field);
    }
    return specs;
}

static const Metadata *the_table(Task *task)
{
    static const Metadata *table;
    if (table)
        return table;
    json_t *fields = json_array();
    for (int i = 0; i < (int)COUNT_OF(columns); i++)
        json_array_append_new(fields, json_pack("{s:i, s:s, s:s, s:b}", "id", i + 1, "name",
                                                columns[i].type, "type", columns[i].type,
                                                "required", false));
    table = lasting_table(task, fields, make_specs(task));
    return table;
}

Scan *planning_begin(Task *task)
{
    const char *filter = "{\"type\":\"not-nan\",\"term\":\"double\"}";
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        filter = task_format(task,
                             "{\"type\":\"and\",\"left\":%s,"
                             "\"right\":{\"type\":\"gt-eq\",\"term\":\"%s\",\"value\":%s}}",
                             filter, columns[i].type, columns[i].value);
    const char *text =
        task_format(task, "{\"filter\":%s,\"stats-fields\":[\"long\",\"string\"]}", filter);
    Node request = node_root(task, json_parse(task, span_of(text), "The request"), "");
    Scan *scan = scan_parse(&request, the_table(task), (IdList){0});
    require(scan);
    scan->residual = span_of("true");
    return scan;
}

static void release(void *decoded)
{
    decoded_release(decoded);
}

static const Decoded *kept(Task *task, Decoded *decoded)
{
    require(!decoded != task_ok(task));
    return decoded && arena_defer(&task->arena, release, decoded) ? decoded : NULL;
}

/* Each field alone, since a filter stops at the first that may match. */
static void measure_summaries(const ScanSpec *spec, const ListedManifest *listed)
{
    for (size_t i = 0; i < listed->summary_count && i < spec->type.spec->count; i++) {
        Extent extent = listed_extent(listed, i, spec->type.types[i]->kind);
        require(extent.may_be_null || extent.may_be_nan || extent.may_be_other);
    }
    scan_needs_data_manifest(spec, listed);
}

bool planning_take_list(Scan *scan, const AvroSource *source, size_t *count)
{
    const Decoded *list = kept(scan->task, decoded_list(scan->task, source, NOT_GIVEN, true));
    if (!list)
        return false;
    *count = BUFFER_COUNT(&list->manifests, ListedManifest);
    for (size_t i = 0; i < *count && i < MOST_FILES; i++) {
        for (int id = 0; id < SPEC_COUNT; id++)
            measure_summaries(scan_spec(scan, id),
                              &BUFFER_ITEMS(&list->manifests, ListedManifest)[i]);
    }

    const Decoded *added = kept(scan->task, decoded_list(scan->task, source, 7, true));
    require(!added || added->manifests.size <= list->manifests.size);
    return added;
}

/* An older data file that the deletes may be for. */
static ScanFile data_file_for(Task *task, const ScanFile *deletes)
{
    const char *target = scan_file_target(&task->arena, deletes);
    return (ScanFile){
        .location = target ? target : "file:/t/data",
        .format = "parquet",
        .record_count = deletes->record_count,
        .stats = deletes->stats,
        .spec_id = deletes->spec_id,
        .partition = deletes->partition,
        .partition_size = deletes->partition_size,
    };
}

static bool render(Task *task, const ScanPage *page)
{
    Buffer out = buffer_new(&task->arena);
    buffer_append_char(&out, '{');
    page_append_json(&out, page);
    buffer_append_char(&out, '}');
    /* That stands for infinity, and our own parser refuses it. */
    if (!task_ok(task) || strstr(buffer_text(&out), "1e999"))
        return task_ok(task);

    json_t *answer = json_parse(task, buffer_span(&out), "The answer");
    require(answer);
    require(json_array_size(json_object_get(answer, "file-scan-tasks")) == page_count(page));
    return true;
}

bool planning_take_manifest(Scan *scan, const AvroSource *source, const Manifest *manifest,
                            size_t *count)
{
    Task *task = scan->task;
    const ScanSpec *spec = scan_spec(scan, manifest->spec_id);
    ListedManifest listed = {.manifest = *manifest, .first_row_id = 100};
    const Decoded *decoded = kept(task, decoded_manifest(task, source, &listed, &spec->type));
    if (!decoded)
        return false;

    ScanPage page = page_new(scan);
    *count = BUFFER_COUNT(&decoded->files, ScanFile);
    for (size_t i = 0; i < *count && i < MOST_FILES; i++) {
        const ScanFile *entry = &BUFFER_ITEMS(&decoded->files, ScanFile)[i];
        ScanFile file = manifest->has_deletes ? data_file_for(task, entry) : *entry;
        scan_needs_data_file(scan, spec, &file);
        page_add(&page, &file, (ScanPlace){0});
    }
    return (!manifest->has_deletes || page_attach_deletes(&page, decoded)) && render(task, &page);
}
