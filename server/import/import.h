/* Moves in from another catalog: reads it, follows its pointers here, and reads it again. */
#pragma once

#include "base/options.h"
#include "import/target.h"

typedef struct {
    const ImportItem *item;
    const char *change; /* "moved", "appeared", "vanished" or "unreadable" */
} SourceChange;

typedef struct {
    Inventory inventory;
    bool has_begun; /* the source was read, so that the inventory says something */
    bool was_compared;
    SourceChange *changes; /* in the source, during the import */
    size_t change_count;
} ImportResult;

/* Fails for a missing --from, and for options that do not go with its kind of source. */
bool import_check_options(Task *task, const Options *options);

/* An item's failure is in the result, and is not a failure of the run. */
bool import_run(Task *task, const Options *options, const ImportTarget *target,
                ImportProgress progress, ImportResult *result);
