#include "backup/packer.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/json.h"
#include "base/zstandard.h"

enum {
    FULL_PACK = 8 << 20
};

typedef struct {
    PackId id;
    Arena arena;
    Buffer pieces;
    Buffer contents;
} Pack;

struct Packer {
    const Destination *destination;
    pthread_mutex_t lock;
    Pack *open; /* NULL while it would be empty */
    Arena arena;
    Buffer begun; /* PackIds */
    _Atomic int64_t bytes;
};

static void free_pack(Pack *pack)
{
    if (pack)
        arena_release(&pack->arena);
    free(pack);
}

static void free_packer(void *packer)
{
    free_pack(((Packer *)packer)->open);
    arena_release(&((Packer *)packer)->arena);
}

Packer *packer_new(Task *task, const Destination *destination)
{
    Packer *packer = task_alloc(task, 1, sizeof *packer);
    if (!packer)
        return NULL;
    packer->destination = destination;
    packer->begun = buffer_new(&packer->arena);
    pthread_mutex_init(&packer->lock, NULL);
    return arena_defer(&task->arena, free_packer, packer) ? packer : NULL;
}

static Pack *open_pack(Packer *packer)
{
    Pack *pack = calloc(1, sizeof *pack);
    if (!pack)
        return NULL;
    unsigned char random[sizeof pack->id.text / 2];
    arc4random_buf(random, sizeof random);
    hex_encode(random, sizeof random, pack->id.text);
    pack->pieces = buffer_new(&pack->arena);
    pack->contents = buffer_new(&pack->arena);
    buffer_append_item(&packer->begun, &pack->id);
    return pack;
}

static bool write_pack(Task *task, Packer *packer, Pack *pack)
{
    buffer_append(&pack->pieces, seal_lines(task, buffer_span(&pack->contents)));
    packer->bytes += (int64_t)pack->pieces.size;
    bool ok = (pack->arena.state == ARENA_OK || fail_without_memory(task)) &&
              destination_write(task, packer->destination, pack_name(task, pack->id),
                                buffer_span(&pack->pieces));
    free_pack(pack);
    return ok;
}

static void append_piece(Pack *pack, Checksum key, Span stored, Piece *piece)
{
    piece->pack = pack->id;
    piece->offset = (uint32_t)pack->pieces.size;
    buffer_append(&pack->pieces, stored);

    json_t *line = piece_to_json(piece);
    json_array_append_new(line, json_string(key.text));
    json_append(&pack->contents, line);
    buffer_append_char(&pack->contents, '\n');
}

bool packer_add(Task *task, Packer *packer, Checksum key, Span plain, Piece *piece)
{
    Span stored;
    if (!zstandard_compress(task, plain, &stored))
        return false;
    *piece =
        (Piece){.checksum = checksum_of(stored), .stored_size = stored.size, .size = plain.size};

    pthread_mutex_lock(&packer->lock);
    Pack *pack = packer->open ? packer->open : open_pack(packer);
    if (pack)
        append_piece(pack, key, stored, piece);
    bool is_full = pack && pack->pieces.size + pack->contents.size >= FULL_PACK;
    packer->open = is_full ? NULL : pack;
    pthread_mutex_unlock(&packer->lock);

    if (!pack)
        return fail_without_memory(task);
    return is_full ? write_pack(task, packer, pack) : task_ok(task);
}

bool packer_finish(Task *task, Packer *packer, const Buffer **written, int64_t *bytes)
{
    Pack *last = packer->open;
    packer->open = NULL;
    bool ok = !last || write_pack(task, packer, last);
    *written = &packer->begun;
    *bytes = packer->bytes;
    return ok && (packer->arena.state == ARENA_OK || fail_without_memory(task));
}
