/* Inspects one table or view, and moves its pointer where that is asked. Private to backup/. */
#pragma once

#include "backup/inspector.h"

typedef struct {
    Verdict verdict;
    bool was_behind; /* the warehouse, even if it has now rolled forward */
    bool rolled_forward;
    bool shares_folder; /* with another UUID's metadata */
    bool was_picked;
    bool has_files_outside;
} Outcome;

/* Returns its line of the report. It is NULL on failure, for one that has been dropped meanwhile,
 * and for one that lacks files if that `puts_off` the verdict. */
const char *finding_make(Task *task, Inspector *inspector, const Listed *listed, bool puts_off,
                         Outcome *outcome);
