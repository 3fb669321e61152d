#include "backup/manifest_writer.h"

#include "base/json.h"

bool manifest_writer_end_list(Task *outer, ManifestWriter *writer, const char *list)
{
    Task task;
    task_begin_inner(&task, outer);
    Span lines = buffer_span(&writer->lines);
    Checksum key = checksum_of(lines);
    Piece piece;
    if (lines.size > 0 && (stock_reuse(writer->stock, key, &piece) ||
                           stock_add(&task, writer->stock, SHELF_ROWS, key, lines, &piece))) {
        json_t *line = json_pack("{s:s, s:o}", "list", list, "piece", piece_to_json(&piece));
        buffer_append_line(&writer->body, json_render(&task, line));
    }
    writer->lines.size = 0;
    return task_end_inner(&task);
}

/* One line in 256 ends a piece, by its hash, so that a change leaves other pieces as they were. */
bool manifest_writer_add_line(Task *task, ManifestWriter *writer, const char *list, Span line)
{
    buffer_append_line(&writer->lines, line);
    Checksum hash = checksum_of(line);
    bool ends_piece = text_starts_with(hash.text, "00") || writer->lines.size >= PIECE_SIZE;
    return !ends_piece || manifest_writer_end_list(task, writer, list);
}

bool manifest_writer_finish(Task *task, const Destination *destination,
                            const ManifestWriter *writer, const json_t *summary, TextList packs)
{
    Buffer lines = buffer_new(&task->arena);
    buffer_append_line(&lines, json_render(task, summary));
    buffer_append(&lines, buffer_span(&writer->body));
    for (size_t i = 0; i < packs.count; i++)
        buffer_append_line(&lines, json_render(task, json_pack("{s:s}", "pack", packs.items[i])));

    const char *name = backup_manifest_name(task, json_get_text(summary, "id"));
    return destination_write(task, destination, name, seal_lines(task, buffer_span(&lines)));
}
