/* Splits a metadata file into its lists and its other members, one entry at a time, so that no
 * JSON tree of the whole file is ever built. */
#pragma once

#include "iceberg/metadata.h"

typedef struct {
    RelationKind kind;
    int max_type_depth;
    /* May be NULL. An earlier version of the same table: entries whose bytes have not changed
     * are taken from it unparsed, so it must outlive the result. */
    const Metadata *previous;
} ReadOptions;

/* Fills the lists that are arrays. Returns the other members, among which each of those arrays
 * stands as `true`. */
json_t *metadata_split(Task *task, Span text, const ReadOptions *options, EntryList *lists);
