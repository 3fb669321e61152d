/* Takes a manifest list or a manifest through scan planning, for a table with columns of many
 * types. Its specs have the ids 0 to SPEC_COUNT - 1, and the last has no fields. */
#pragma once

#include "fuzz.h"
#include "scan/scan.h"

enum {
    SPEC_COUNT = 4
};

/* With a filter on each column, and a wish for statistics. */
Scan *planning_begin(Task *task);

/* Each gives the number of entries that planning has decoded. */
bool planning_take_list(Scan *scan, const AvroSource *source, size_t *count);
bool planning_take_manifest(Scan *scan, const AvroSource *source, const Manifest *manifest,
                            size_t *count);
