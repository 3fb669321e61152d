/* A manifest or a manifest list in storage, as a source for the Avro reader. */
#pragma once

#include "iceberg/avro.h"
#include "storage/storage.h"

typedef struct {
    const Storage *storage;
    const char *location;
    int64_t size; /* as the file that names it says, or 0 */

    bool (*keep_going)(Task *task, void *context);  /* as in AvroSource */
    bool (*before_read)(Task *task, void *context); /* may be NULL; it may move the deadline */
    void *context;

    /* A file that is shorter than `size` fails with ERR_BAD_REQUEST, unless it `may_be_cut`. */
    bool may_be_cut;
    bool is_cut; /* set by the reading */
} AvroFile;

/* The file must outlive the source. */
AvroSource avro_file_source(AvroFile *file);
