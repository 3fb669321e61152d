/* What must hold for all metadata that the server accepts. */
#pragma once

#include "fuzz.h"
#include "iceberg/document.h"

enum {
    FUZZ_TYPE_DEPTH = 100
};

#define FUZZ_UUID "0b5e3f0c-7a41-4c0e-9d55-3f1f4c2a9e01"

/* As a load does it, which gives a UUID to an old table that has none. */
bool read_metadata(Task *task, Span text, RelationKind kind, const Document *previous,
                   Metadata *metadata);

/* The same JSON, and the same facts beside each entry. */
void require_same_metadata(Task *task, const Metadata *one, const Metadata *other);

/* Renders it, and requires that another daemon reads the same from the text. That daemon may know
 * an earlier version. */
const Document *require_read_back(Task *task, const Metadata *metadata, const Document *previous);

/* A table that lasts as long as the process, since making one takes longer than an input does. Its
 * only snapshot is 2, whose parent is 1. */
const Metadata *lasting_table(Task *task, const json_t *columns, const json_t *specs);
