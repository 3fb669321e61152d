/* Packs hold what is backed up, as compressed pieces, so that many small files cost one write. A
 * pack ends in its own table of contents, from which an interrupted backup resumes. */
#pragma once

#include "backup/destination.h"

#define PACK_SUFFIX ".pack"

enum {
    PIECE_SIZE = 4 << 20 /* of every piece of a file but its last */
};

typedef struct {
    char text[17];
} PackId;

typedef struct {
    PackId pack;
    Checksum checksum; /* of the stored bytes */
    uint32_t offset;
    uint32_t stored_size;
    uint32_t size;
} Piece;

const char *pack_name(Task *task, PackId pack);

json_t *piece_to_json(const Piece *piece);
bool piece_from_json(const Node *array, Piece *piece);

bool piece_read(Task *task, const Destination *destination, const Piece *piece, Span *plain);

/* A line of a table of contents. The key says what the piece is of. */
typedef struct {
    Checksum key;
    Piece piece;
} Stocked;

/* Gives the lines of the table of contents, and reads no piece. */
bool pack_read_contents(Task *task, const Destination *destination, const HeldFile *file,
                        Span *lines);
bool pack_parse_line(Task *task, Span line, Stocked *stocked);

/* Checks every byte. */
bool pack_verify(Task *task, const Destination *destination, const char *name);
