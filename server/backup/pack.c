#include "backup/pack.h"

#include "base/json.h"
#include "base/zstandard.h"

const char *pack_name(Task *task, PackId pack)
{
    return task_format(task, PACKS "%s" PACK_SUFFIX, pack.text);
}

json_t *piece_to_json(const Piece *piece)
{
    return json_pack("[s, I, I, I, s]", piece->pack.text, (json_int_t)piece->offset,
                     (json_int_t)piece->stored_size, (json_int_t)piece->size, piece->checksum.text);
}

static void read_hex(const Node *array, size_t index, char *text, size_t size)
{
    Node item = node_item(array, index);
    const char *hex = node_text(&item);
    if (strlen(hex) == size - 1 && strspn(hex, "0123456789abcdef") == size - 1)
        memcpy(text, hex, size);
    else
        node_fail(&item, "must be %zu hexadecimal digits", size - 1);
}

static uint32_t read_number(const Node *array, size_t index)
{
    Node item = node_item(array, index);
    int number = node_int(&item);
    if (number < 0)
        node_fail(&item, "must not be negative");
    return (uint32_t)number;
}

bool piece_from_json(const Node *array, Piece *piece)
{
    *piece = (Piece){0};
    read_hex(array, 0, piece->pack.text, sizeof piece->pack.text);
    piece->offset = read_number(array, 1);
    piece->stored_size = read_number(array, 2);
    piece->size = read_number(array, 3);
    read_hex(array, 4, piece->checksum.text, sizeof piece->checksum.text);
    return task_ok(array->task);
}

static bool check_piece(Task *task, const char *file, const Piece *piece, Span stored)
{
    Checksum checksum = checksum_of(stored);
    return text_equal(checksum.text, piece->checksum.text) ||
           fail_damaged(task, file,
                        task_format(task, "the checksum at byte %u differs", piece->offset));
}

bool piece_read(Task *task, const Destination *destination, const Piece *piece, Span *plain)
{
    const char *file = destination_file(task, destination, pack_name(task, piece->pack));
    Span stored;
    if (storage_read_part(task, &destination->storage, file, piece->offset, piece->stored_size,
                          &stored) &&
        check_piece(task, file, piece, stored) &&
        zstandard_decompress(task, stored, piece->size, plain) && plain->size != piece->size)
        fail_damaged(task, file, "a piece has the wrong size");
    return blame_backup_file(task, file);
}

bool pack_parse_line(Task *task, Span line, Stocked *stocked)
{
    Node array = node_root(task, json_parse(task, line, "A line"), "piece");
    read_hex(&array, 5, stocked->key.text, sizeof stocked->key.text);
    return piece_from_json(&array, &stocked->piece);
}

static bool check_is_own(Task *task, const char *file, const Piece *piece)
{
    return text_ends_with(file, pack_name(task, piece->pack)) ||
           fail_damaged(task, file, "it has the contents of another pack");
}

/* The last piece must be this pack's, and end where the table of contents begins. */
static bool check_ending(Task *task, const char *file, Span lines, size_t pieces_size)
{
    Stocked last;
    if (!pack_parse_line(task, text_last_line(lines), &last) ||
        !check_is_own(task, file, &last.piece))
        return false;
    return (size_t)last.piece.offset + last.piece.stored_size == pieces_size ||
           fail_damaged(task, file, "it has the wrong size");
}

static bool read_end(Task *task, const Destination *destination, const char *file, size_t file_size,
                     size_t size, Span *bytes)
{
    if (size > file_size)
        return fail_damaged(task, file, "it is cut short");
    return storage_read_part(task, &destination->storage, file, file_size - size, size, bytes);
}

bool pack_read_contents(Task *task, const Destination *destination, const HeldFile *held,
                        Span *lines)
{
    const char *file = destination_file(task, destination, held->name);
    Span end;
    size_t size;
    if (read_end(task, destination, file, held->size, TRAILER_SIZE, &end) &&
        seal_measure(task, file, end, &size) &&
        read_end(task, destination, file, held->size, size, &end) &&
        seal_open(task, file, end, lines))
        check_ending(task, file, *lines, held->size - size);
    return blame_backup_file(task, file);
}

static bool verify_bytes(Task *task, const char *file, Span bytes)
{
    size_t size;
    Span lines;
    if (!seal_measure(task, file, bytes, &size))
        return false;
    if (size > bytes.size)
        return fail_damaged(task, file, "it is cut short");
    size_t pieces_size = bytes.size - size;
    if (!seal_open(task, file, (Span){bytes.data + pieces_size, size}, &lines) ||
        !check_ending(task, file, lines, pieces_size))
        return false;

    size_t offset = 0;
    Stocked stocked;
    for (Span line; text_next_line(&lines, &line) && pack_parse_line(task, line, &stocked);) {
        const Piece *piece = &stocked.piece;
        if (piece->offset != offset || piece->stored_size > pieces_size - offset)
            return fail_damaged(task, file, "a piece is not where its line says");
        if (!check_is_own(task, file, piece) ||
            !check_piece(task, file, piece, (Span){bytes.data + offset, piece->stored_size}))
            return false;
        offset += piece->stored_size;
    }
    return task_ok(task);
}

bool pack_verify(Task *task, const Destination *destination, const char *name)
{
    const char *file = destination_file(task, destination, name);
    Span bytes;
    if (storage_read(task, &destination->storage, file, 2 * GIB, &bytes))
        verify_bytes(task, file, bytes);
    return blame_backup_file(task, file);
}
