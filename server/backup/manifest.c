#include "backup/manifest.h"

#include "base/json.h"
#include "base/moment.h"

const char *backup_manifest_name(Task *task, const char *id)
{
    return task_format(task, MANIFESTS "%s" MANIFEST_SUFFIX, id);
}

static bool parse_summary(Task *task, Span line, Summary *summary)
{
    Node node = node_root(task, json_parse(task, line, "The summary"), "");
    int64_t missing = member_long(&node, "files-missing");
    int64_t outside = member_long(&node, "files-outside");
    *summary = (Summary){
        .id = member_text(&node, "id"),
        .json = task_copy_text(task, line),
        .catalog_id = member_text(&node, "catalog-id"),
        .destination_id = member_text(&node, "destination-id"),
        .schema_version = member_int(&node, "schema-version"),
        .last_log_id = member_long(&node, "last-log-id"),
        .journal_segment = member_text_or(&node, "journal-segment", NULL),
        .files = member_long(&node, "files"),
        .with_data = member_bool(&node, "with-data"),
        .with_journal = member_bool_or(&node, "with-journal", false),
        .is_complete = missing == 0 && outside == 0,
    };
    return moment_from_text(task, member_text(&node, "taken-at"), "taken-at", &summary->taken_at);
}

bool backup_manifest_read(Task *task, const Destination *destination, const char *id,
                          BackupManifest *manifest)
{
    const char *name = backup_manifest_name(task, id);
    const char *file = destination_file(task, destination, name);
    Span first = {0};
    manifest->file = file;
    if (!destination_read_lines(task, destination, name, &manifest->body))
        return false;
    text_next_line(&manifest->body, &first);
    if (parse_summary(task, first, &manifest->summary) && !text_equal(manifest->summary.id, id))
        fail_damaged(task, file, "it has the contents of another manifest");
    return blame_backup_file(task, file);
}

/* Only the summary stays in memory. NULL, without an error, if the manifest is damaged. */
static const char *read_summary(Task *outer, const Destination *destination, const char *id)
{
    Task task;
    task_begin_inner(&task, outer);
    BackupManifest manifest;
    const char *line = backup_manifest_read(&task, destination, id, &manifest)
                           ? task_copy_text(outer, span_of(manifest.summary.json))
                           : NULL;
    task_catch(&task, ERR_UNPROCESSABLE);
    task_end_inner(&task);
    return line;
}

bool backup_manifest_exists(Task *task, const Destination *destination, const char *id)
{
    const char *file = destination_file(task, destination, backup_manifest_name(task, id));
    FileState state;
    return storage_inspect(task, &destination->storage, file, 0, &state) &&
           state != FILE_IS_MISSING;
}

bool summaries_read(Task *task, const Destination *destination, Summaries *summaries)
{
    HeldFiles files;
    destination_list(task, destination, MANIFESTS, MANIFEST_SUFFIX, &files);
    *summaries = (Summaries){.items = task_alloc(task, files.count, sizeof(Summary)),
                             .damaged.items = task_alloc(task, files.count, sizeof(char *))};

    for (size_t i = 0; i < files.count && task_ok(task); i++) {
        const char *start = files.items[i].name + strlen(MANIFESTS);
        const char *id =
            task_copy_text(task, (Span){start, strlen(start) - strlen(MANIFEST_SUFFIX)});
        /* Copies to other systems gain files such as ._name. */
        if (*id == '.')
            continue;
        const char *line = read_summary(task, destination, id);
        if (line)
            parse_summary(task, span_of(line), &summaries->items[summaries->count++]);
        else if (backup_manifest_exists(task, destination, id)) /* or else it was pruned just now */
            summaries->damaged.items[summaries->damaged.count++] = id;
    }
    return task_ok(task);
}

/* Only the name stays in memory. NULL for another kind of line. */
static const char *pack_in(Task *outer, const BackupManifest *manifest, Span line)
{
    Task task;
    task_begin_inner(&task, outer);
    Node node = node_root(&task, json_parse(&task, line, "A line of the manifest"), "");
    const char *name = member_text_or(&node, "pack", NULL);
    name = name ? task_copy_text(outer, span_of(name)) : NULL;
    blame_backup_file(&task, manifest->file);
    task_end_inner(&task);
    return name;
}

TextList backup_manifest_packs(Task *task, const BackupManifest *manifest)
{
    Buffer names = buffer_new(&task->arena);
    Span body = manifest->body;
    for (Span line; task_ok(task) && text_next_line(&body, &line);) {
        const char *name = pack_in(task, manifest, line);
        if (name)
            buffer_append_item(&names, &name);
    }
    return (TextList){BUFFER_ITEMS(&names, const char *), BUFFER_COUNT(&names, const char *)};
}

static bool read_list_piece(Task *outer, const Destination *destination,
                            const BackupManifest *manifest, Span line, const ListReader *reader)
{
    Task task;
    task_begin_inner(&task, outer);
    Node node = node_root(&task, json_parse(&task, line, "A line of the manifest"), "");
    Node array = node_member(&node, "piece");
    const char *list = member_text_or(&node, "list", NULL);
    Piece piece;
    Span lines;
    bool is_wanted = list && reader->wants(list) && piece_from_json(&array, &piece);
    if (blame_backup_file(&task, manifest->file) && is_wanted &&
        piece_read(&task, destination, &piece, &lines))
        reader->take(&task, list, lines, reader->context);
    return task_end_inner(&task);
}

bool backup_manifest_read_lists(Task *task, const Destination *destination,
                                const BackupManifest *manifest, const ListReader *reader)
{
    Span body = manifest->body;
    for (Span line; text_next_line(&body, &line);) {
        if (!read_list_piece(task, destination, manifest, line, reader))
            return false;
    }
    return true;
}

const char *lines_as_array(Task *task, Span lines)
{
    Buffer array = buffer_new(&task->arena);
    buffer_append_char(&array, '[');
    for (Span line; text_next_line(&lines, &line);) {
        buffer_append_json_comma(&array);
        buffer_append(&array, line);
    }
    buffer_append_char(&array, ']');
    return buffer_text(&array);
}
