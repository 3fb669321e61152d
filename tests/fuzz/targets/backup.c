/* The files of a backup. A fuzzer cannot guess a checksum, so most readers seal their input first,
 * as a writer with a fault would have. */
#include <stdlib.h>

#include "backup/index.h"
#include "backup/segment.h"
#include "fuzz.h"

#define BACKUP_ID "backup"
#define PACK_NAME PACKS "0123456789abcdef" PACK_SUFFIX
#define SEGMENT_NAME JOURNAL "0000000000000001-00000000_first" SEGMENT_SUFFIX

/* Two pieces. They are not compressed, so that their checksums hold with any zstd. */
#define FIRST_LINES "{\"a\":1}\n"
#define SECOND_LINES "{}\n{}\n"
static const char pieces[] =
    "\x28\xB5\x2F\xFD\x20\x08\x41\0\0" FIRST_LINES "\x28\xB5\x2F\xFD\x20\x06\x31\0\0" SECOND_LINES;
#define PIECES ((Span){pieces, sizeof pieces - 1})

static Destination destination_in(Task *task)
{
    return (Destination){.prefix = storage_resolve(task, fuzz_folder())};
}

static bool wants_any(const char *list)
{
    (void)list;
    return true;
}

static bool take_lines(Task *task, const char *list, Span lines, void *context)
{
    (void)list;
    (void)context;
    require(span_equal(lines, span_of(FIRST_LINES)) || span_equal(lines, span_of(SECOND_LINES)));
    require(json_parse(task, span_of(lines_as_array(task, lines)), "The list"));
    return true;
}

static bool open_manifest(Task *task, Span file)
{
    Destination destination = destination_in(task);
    fuzz_write_file(task, PACK_NAME, PIECES);
    fuzz_write_file(task, backup_manifest_name(task, BACKUP_ID), file);

    Summaries summaries;
    require(summaries_read(task, &destination, &summaries));
    require(summaries.count + summaries.damaged.count == 1);
    BackupManifest manifest;
    bool is_sound = backup_manifest_read(task, &destination, BACKUP_ID, &manifest);
    require(is_sound == (summaries.count == 1));
    if (!is_sound)
        return false;

    require(text_equal(manifest.summary.id, BACKUP_ID));
    backup_manifest_packs(task, &manifest);
    return task_ok(task) && backup_manifest_read_lists(task, &destination, &manifest,
                                                       &(ListReader){wants_any, take_lines, NULL});
}

/* A later backup takes over the pieces that a pack lists, and only `verify` reads them. */
static void require_pieces_in_place(Task *task, Span lines)
{
    size_t offset = 0;
    for (Span line; text_next_line(&lines, &line);) {
        Stocked stocked;
        require(pack_parse_line(task, line, &stocked));
        require(text_equal(pack_name(task, stocked.piece.pack), PACK_NAME));
        require(stocked.piece.offset == offset);
        offset += stocked.piece.stored_size;
    }
    require(offset == PIECES.size);
}

static bool open_pack(Task *task, Span end)
{
    Destination destination = destination_in(task);
    Buffer file = buffer_new(&task->arena);
    buffer_append(&file, PIECES);
    buffer_append(&file, end);
    fuzz_write_file(task, PACK_NAME, buffer_span(&file));

    Span lines;
    HeldFile held = {PACK_NAME, (int64_t)file.size};
    if (!pack_read_contents(task, &destination, &held, &lines)) {
        fuzz_take_refusal(task);
        require(!pack_verify(task, &destination, PACK_NAME));
        return false;
    }
    if (!pack_verify(task, &destination, PACK_NAME))
        return false;
    require_pieces_in_place(task, lines);
    return true;
}

static bool open_index(Task *task, Span file)
{
    Destination destination = destination_in(task);
    fuzz_write_file(task, INDEX_FILE, file);
    Index index;
    if (!index_read(task, &destination, &index))
        return false;
    require(index.id && index.catalog_id);
    return true;
}

static bool open_segment(Task *task, Span file)
{
    Destination destination = destination_in(task);
    fuzz_write_file(task, SEGMENT_NAME, file);
    Span lines;
    int64_t lost_through;
    return segment_read(task, &destination, SEGMENT_NAME, &lines, &lost_through);
}

/* Only this kind of error lets `verify` and `restore` go on to the next file or backup. */
static void require_blame(Task *task)
{
    require(task->error.kind == ERR_UNPROCESSABLE && strstr(task->error.message, "/icekeel-fuzz-"));
}

static bool open_sealed(Task *task, Span lines, bool (*open_file)(Task *, Span))
{
    Span file = seal_lines(task, lines);
    if (!open_file(task, file)) {
        require_blame(task);
        return false;
    }

    /* The input's checksum picks a bit to spoil. */
    size_t bit = strtoul(checksum_of(lines).text + 24, NULL, 16) % (8 * file.size);
    char *spoiled = arena_copy_text(&task->arena, file);
    spoiled[bit / 8] ^= (char)(1 << bit % 8);
    require(!open_file(task, (Span){spoiled, file.size}));
    require_blame(task);
    task_take_error(task);
    return true;
}

static bool read_manifest(Task *task, Span input)
{
    return open_sealed(task, input, open_manifest);
}

static bool read_pack(Task *task, Span input)
{
    return open_sealed(task, input, open_pack);
}

static bool read_index(Task *task, Span input)
{
    return open_sealed(task, input, open_index);
}

static bool read_segment(Task *task, Span input)
{
    return open_sealed(task, input, open_segment);
}

/* The end of a pack as it is, with its trailer. */
static bool read_unsealed(Task *task, Span input)
{
    if (open_pack(task, input))
        return true;
    require_blame(task);
    return false;
}

TARGET("backup", {"manifest", read_manifest}, {"pack", read_pack}, {"index", read_index},
       {"segment", read_segment}, {"unsealed", read_unsealed})
