/* Puts the lists of a new backup into packs, and then writes its manifest. Private to backup/. */
#pragma once

#include "backup/manifest.h"
#include "backup/stock.h"

typedef struct {
    Stock *stock;
    Buffer body;
    Buffer lines; /* of the piece that is being filled */
} ManifestWriter;

bool manifest_writer_add_line(Task *task, ManifestWriter *writer, const char *list, Span line);

/* Stores the lines that are waiting. Call it before the first line of another list. */
bool manifest_writer_end_list(Task *task, ManifestWriter *writer, const char *list);

/* Writes the manifest, under the id that the summary has. */
bool manifest_writer_finish(Task *task, const Destination *destination,
                            const ManifestWriter *writer, const json_t *summary, TextList packs);
