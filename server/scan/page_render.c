#include "iceberg/datum_json.h"
#include "scan/page.h"

static void append_if_given(Buffer *out, const char *name, int64_t value)
{
    if (value != NOT_GIVEN)
        buffer_append_json_int(out, name, value);
}

static void append_numbers(Buffer *out, const char *name, IdList numbers)
{
    if (numbers.count == 0)
        return;
    buffer_append_json_key(out, name);
    buffer_append_char(out, '[');
    for (size_t i = 0; i < numbers.count; i++) {
        buffer_append_json_comma(out);
        buffer_append_int(out, numbers.items[i]);
    }
    buffer_append_char(out, ']');
}

static void append_partition(Buffer *out, Scan *scan, const ScanFile *file)
{
    const ScanSpec *spec = scan_spec(scan, file->spec_id);
    buffer_append_text(out, ",\"partition\":[");
    for (size_t i = 0; spec && i < file->partition_size; i++) {
        buffer_append_json_comma(out);
        datum_append_json(scan->task, out, spec->type.types[i],
                          spec->is_hidden[i] ? &(Datum){0} : &file->partition[i]);
    }
    buffer_append_char(out, ']');
}

static Span bound_of(const ColumnStats *stats, StatKind kind)
{
    return kind == STAT_LOWER ? stats->lower : stats->upper;
}

static bool has_stat(const ColumnStats *stats, StatKind kind)
{
    return kind < STAT_LOWER ? stats->counts[kind] != NOT_GIVEN
                             : bound_of(stats, kind).data != NULL;
}

/* Bounds are in their binary form, as hexadecimal, which is the only form that Java reads. */
static void append_stat(Buffer *out, Span packed, IdList ids, StatKind kind)
{
    static const char *const names[STAT_KINDS] = {"column-sizes",      "value-counts",
                                                  "null-value-counts", "nan-value-counts",
                                                  "lower-bounds",      "upper-bounds"};
    buffer_append_json_key(out, names[kind]);
    for (int pass = 0; pass < 2; pass++) {
        bool lists_keys = pass == 0;
        buffer_append_text(out, lists_keys ? "{\"keys\":[" : "],\"values\":[");
        for (size_t i = 0; i < ids.count; i++) {
            ColumnStats stats = stats_find(packed, (int)ids.items[i]);
            if (!has_stat(&stats, kind))
                continue;
            buffer_append_json_comma(out);
            if (lists_keys || kind < STAT_LOWER)
                buffer_append_int(out, lists_keys ? stats.id : stats.counts[kind]);
            else
                append_json_hex(out, bound_of(&stats, kind));
        }
    }
    buffer_append_text(out, "]}");
}

static void append_stats(Buffer *out, const Scan *scan, const ScanFile *file)
{
    if (file->content == CONTENT_DATA) {
        for (StatKind kind = 0; scan->stats_ids.count > 0 && kind < STAT_KINDS; kind++)
            append_stat(out, file->stats, scan->stats_ids, kind);
    } else if (!file->referenced_file && scan_file_target(out->arena, file)) {
        /* By these, a writer knows that it may replace the file. */
        IdList path = {&(int64_t){DELETED_PATH_FIELD_ID}, 1};
        append_stat(out, file->stats, path, STAT_LOWER);
        append_stat(out, file->stats, path, STAT_UPPER);
    }
}

static void append_file(Buffer *out, Scan *scan, const ScanFile *file)
{
    static const char *const contents[] = {"data", "position-deletes", "equality-deletes"};
    buffer_append_char(out, '{');
    buffer_append_json_text(out, "content", contents[file->content]);
    buffer_append_json_text(out, "file-path", file->location);
    buffer_append_json_text(out, "file-format", file->format);
    buffer_append_json_int(out, "spec-id", file->spec_id);
    append_partition(out, scan, file);
    buffer_append_json_int(out, "file-size-in-bytes", file->size);
    buffer_append_json_int(out, "record-count", file->record_count);
    if (file->key_metadata.data) {
        buffer_append_json_key(out, "key-metadata");
        append_json_hex(out, file->key_metadata);
    }
    append_numbers(out, "split-offsets", file->split_offsets);
    append_if_given(out, "sort-order-id", file->sort_order_id);
    append_if_given(out, "first-row-id", file->first_row_id);
    append_numbers(out, "equality-ids", file->equality_ids);
    buffer_append_json_text(out, "referenced-data-file", file->referenced_file);
    append_if_given(out, "content-offset", file->vector_offset);
    append_if_given(out, "content-size-in-bytes", file->vector_size);
    append_stats(out, scan, file);
    buffer_append_char(out, '}');
}

/* Delete files are numbered as they are first referred to, so none is listed without a use. */
typedef struct {
    const ScanPage *page;
    Buffer json;
    Map numbers; /* by place in the page */
} DeleteList;

static void append_reference(Buffer *out, DeleteList *list, size_t place)
{
    size_t number = list->numbers.count;
    if (!map_get(&list->numbers, key_of_id((int64_t)place), &number)) {
        map_put(&list->numbers, key_of_id((int64_t)place), number);
        buffer_append_json_comma(&list->json);
        append_file(&list->json, list->page->scan,
                    &BUFFER_ITEMS(&list->page->deletes, ScanFile)[place]);
    }
    buffer_append_json_comma(out);
    buffer_append_int(out, (int64_t)number);
}

/* A deletion vector holds all that position delete files had for its data file. */
static void append_references(Buffer *out, DeleteList *list, const ScanTask *task)
{
    const ScanFile *files = BUFFER_ITEMS(&list->page->deletes, ScanFile);
    buffer_append_text(out, ",\"delete-file-references\":[");
    for (size_t i = 0; i < BUFFER_COUNT(&task->deletes, size_t); i++) {
        size_t place = BUFFER_ITEMS(&task->deletes, size_t)[i];
        if (task->vector == NO_FILE || files[place].content == CONTENT_EQUALITY_DELETES)
            append_reference(out, list, place);
    }
    if (task->vector != NO_FILE)
        append_reference(out, list, task->vector);
    buffer_append_char(out, ']');
}

void page_append_json(Buffer *out, const ScanPage *page)
{
    DeleteList list = {page, buffer_new(out->arena), map_new(out->arena)};
    buffer_append_json_key(out, "file-scan-tasks");
    buffer_append_char(out, '[');
    for (size_t i = 0; i < page_count(page) && task_ok(page->scan->task); i++) {
        const ScanTask *task = &BUFFER_ITEMS(&page->tasks, ScanTask)[i];
        buffer_append_json_comma(out);
        buffer_append_text(out, "{\"data-file\":");
        append_file(out, page->scan, &task->file);
        if (task->deletes.size > 0 || task->vector != NO_FILE)
            append_references(out, &list, task);
        /* Without it, Java has a null expression, and PyIceberg counts every row of the file. */
        buffer_append_json_key(out, "residual-filter");
        buffer_append(out, page->scan->residual);
        buffer_append_char(out, '}');
    }
    buffer_append_text(out, "],\"delete-files\":[");
    buffer_append(out, buffer_span(&list.json));
    buffer_append_char(out, ']');
}
