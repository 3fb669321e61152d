/* What the change log tells of the files that one relation has pointed to. */
#pragma once

#include "metastore/relations.h"

/* The last time that the log saw the relation's pointer move. */
typedef struct {
    int64_t at;           /* a moment; the latest it can have been, if that was pruned */
    bool was_set_by_hand; /* by a register over an earlier version */
} PointerMove;

bool pointer_moves_find_last(Db *db, int64_t id, PointerMove *move);

/* Two columns, the location and checksum of earlier versions, newest first: a few of the latest,
 * and the one that was current at the moment `then`. */
Rows *pointer_moves_list_earlier(Db *db, int64_t id, int64_t then);

typedef struct {
    bool only_registered; /* the log has its whole life, and nothing else has moved its pointer */
    bool had_file;        /* it has pointed to the file that was asked about */
} RelationPast;

bool pointer_moves_find_past(Db *db, const Pointer *pointer, const char *file, RelationPast *past);
