/* A line of a backup's list of files, and the contents that it leads to. Private to backup/. */
#pragma once

#include "backup/pack.h"

#define ROLE_METADATA "metadata"
#define ROLE_MANIFEST "manifest"
#define ROLE_DATA "data"

typedef struct {
    const Destination *destination;
    int64_t relation_id;
    const char *role;
    const char *location;
    size_t size;
    Piece *pieces;
    size_t piece_count;
} SavedFile;

bool saved_file_parse(Task *task, const Destination *destination, Span line, SavedFile *file);

/* `file` is a SavedFile; the form is that of a Content's reader. */
bool saved_file_read(Task *task, size_t offset, size_t size, Span *bytes, void *file);

/* Whether the file at its location has the same bytes. Also false after a failure. */
bool saved_file_matches(Task *task, const Storage *storage, const SavedFile *file);
