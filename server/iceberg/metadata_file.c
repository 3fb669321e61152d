#include "iceberg/metadata_file.h"

#include <limits.h>
#include <stdlib.h>
#include <strings.h>

#include "base/ids.h"

enum {
    DEFAULT_PREVIOUS_VERSIONS = 100
};

const char *metadata_folder(Task *task, const Metadata *metadata)
{
    const char *path = metadata_property(task, metadata, "write.metadata.path", NULL);
    return path ? location_trim(task, path) : task_format(task, "%s/metadata", metadata->location);
}

static bool wants_gzip(Task *task, const Metadata *metadata)
{
    static const char name[] = "write.metadata.compression-codec";
    const char *codec =
        metadata_property(task, metadata, name, metadata->kind == KIND_VIEW ? "gzip" : "none");
    if (strcasecmp(codec, "gzip") == 0)
        return true;
    if (strcasecmp(codec, "none") != 0)
        fail(task, ERR_BAD_REQUEST, "The property %s must be none or gzip, not '%.100s'", name,
             codec);
    return false;
}

static size_t log_capacity(Task *task, const Metadata *table)
{
    return larger(1, metadata_int_property(task, table, "write.metadata.previous-versions-max",
                                           DEFAULT_PREVIOUS_VERSIONS));
}

static long next_file_number(const char *previous_file)
{
    if (!previous_file)
        return 0;
    const char *slash = strrchr(previous_file, '/');
    const char *name = slash ? slash + 1 : previous_file;
    char *end;
    long number = strtol(name, &end, 10);
    return end != name && *end == '-' && number >= 0 && number < INT_MAX ? number + 1 : 0;
}

const char *metadata_file_new(Task *task, const Metadata *metadata, const char *previous_file)
{
    Uuid uuid = uuid_random();
    return task_format(task, "%s/%05ld-%s%s.metadata.json", metadata_folder(task, metadata),
                       next_file_number(previous_file), uuid.text,
                       wants_gzip(task, metadata) ? ".gz" : "");
}

bool metadata_file_has_suffix(const char *file)
{
    return text_ends_with(file, ".metadata.json") || text_ends_with(file, ".metadata.json.gz");
}

bool metadata_file_is_gzip(const char *file)
{
    return text_ends_with(file, ".gz.metadata.json") || text_ends_with(file, ".metadata.json.gz");
}

bool metadata_file_check_settings(Task *task, const Metadata *metadata)
{
    wants_gzip(task, metadata);
    if (metadata->kind == KIND_TABLE)
        log_capacity(task, metadata);
    return task_ok(task);
}

static TextList files_of(Task *task, EntryList log)
{
    TextList files = {task_alloc(task, log.count, sizeof(char *)), 0};
    for (size_t i = 0; files.items && i < log.count; i++) {
        Node entry = entry_open(task, &log.items[i]);
        files.items[files.count++] = member_text(&entry, "metadata-file");
    }
    return files;
}

bool metadata_file_is_in_log(Task *task, const Metadata *metadata, const char *file)
{
    return text_list_has(files_of(task, metadata->lists[LIST_METADATA_LOG]), file);
}

static Entry log_entry_for(Task *task, const char *file, int64_t timestamp_ms)
{
    Buffer json = buffer_new(&task->arena);
    buffer_append_char(&json, '{');
    buffer_append_json_int(&json, "timestamp-ms", timestamp_ms);
    buffer_append_json_text(&json, "metadata-file", file);
    buffer_append_char(&json, '}');
    return (Entry){.json = buffer_span(&json), .timestamp_ms = timestamp_ms};
}

bool metadata_file_log_previous(Task *task, Metadata *next, const Metadata *previous,
                                const char *previous_file, TextList *to_delete)
{
    *to_delete = (TextList){0};
    if (next->kind != KIND_TABLE)
        return true;

    ListEditor editor = editor_new(task, previous->lists[LIST_METADATA_LOG], false);
    editor_append(&editor, log_entry_for(task, previous_file, previous->last_updated_ms));
    EntryList log = editor_list(&editor);
    size_t capacity = log_capacity(task, next);
    if (!task_ok(task))
        return false;

    size_t surplus = log.count > capacity ? log.count - capacity : 0;
    next->lists[LIST_METADATA_LOG] = (EntryList){log.items + surplus, log.count - surplus};
    if (metadata_flag_property(task, next, "write.metadata.delete-after-commit.enabled"))
        *to_delete = files_of(task, (EntryList){log.items, surplus});
    return task_ok(task);
}
