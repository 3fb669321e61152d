#include "backup/saved_file.h"

#include "base/json.h"

bool saved_file_parse(Task *task, const Destination *destination, Span line, SavedFile *file)
{
    Node node = node_root(task, json_parse(task, line, "A line of the list of files"), "");
    Node pieces = node_member(&node, "pieces");
    *file = (SavedFile){
        .destination = destination,
        .relation_id = member_long(&node, "relation"),
        .role = member_text(&node, "role"),
        .location = member_text(&node, "location"),
        .size = member_long(&node, "size"),
        .pieces = task_alloc(task, node_length(&pieces), sizeof(Piece)),
        .piece_count = node_length(&pieces),
    };
    for (size_t i = 0; i < file->piece_count && task_ok(task); i++) {
        Node piece = node_item(&pieces, i);
        piece_from_json(&piece, &file->pieces[i]);
    }
    return task_ok(task) && (file->piece_count == file->size / PIECE_SIZE + 1 ||
                             node_fail(&pieces, "do not add up"));
}

static bool append_from_piece(Task *outer, const SavedFile *file, size_t offset, size_t most,
                              Buffer *out)
{
    Task task;
    task_begin_inner(&task, outer);
    size_t skipped = offset % PIECE_SIZE;
    Span plain;
    if (piece_read(&task, file->destination, &file->pieces[offset / PIECE_SIZE], &plain) &&
        (plain.size > skipped || fail_damaged(&task, file->location, "its copy is cut short")))
        buffer_append(out, (Span){plain.data + skipped,
                                  smaller((int64_t)most, (int64_t)(plain.size - skipped))});
    return task_end_inner(&task) && task_ok(outer);
}

bool saved_file_read(Task *task, size_t offset, size_t size, Span *bytes, void *file)
{
    Buffer out = buffer_new(&task->arena);
    buffer_reserve(&out, size);
    while (out.size < size &&
           append_from_piece(task, file, offset + out.size, size - out.size, &out))
        continue;
    *bytes = buffer_span(&out);
    return task_ok(task);
}

static bool is_same_piece(Task *outer, const Storage *storage, const SavedFile *file, size_t index)
{
    Task task;
    task_begin_inner(&task, outer);
    Span saved;
    Span found;
    bool is_same =
        piece_read(&task, file->destination, &file->pieces[index], &saved) &&
        storage_read_part(&task, storage, file->location, index * PIECE_SIZE, PIECE_SIZE, &found) &&
        span_equal(saved, found);
    return task_end_inner(&task) && is_same;
}

bool saved_file_matches(Task *task, const Storage *storage, const SavedFile *file)
{
    for (size_t i = 0; i < file->piece_count; i++) {
        if (!is_same_piece(task, storage, file, i))
            return false;
    }
    return true;
}
