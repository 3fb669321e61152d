/* Fills one pack after another. Threads share it. Private to backup/. */
#pragma once

#include "backup/pack.h"

typedef struct Packer Packer;

/* It is freed when the task ends. NULL without memory. */
Packer *packer_new(Task *task, const Destination *destination);

/* Says where the piece will be. It is stored only once its pack is full, or the packer finishes. */
bool packer_add(Task *task, Packer *packer, Checksum key, Span plain, Piece *piece);

/* Writes the last pack, once nothing else is adding. Gives all that it has written, as PackIds. */
bool packer_finish(Task *task, Packer *packer, const Buffer **written, int64_t *bytes);
