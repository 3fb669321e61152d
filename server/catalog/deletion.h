/* What jobs do. What may be deleted is worked out now, not when the job was queued, and every step
 * can be repeated. Private to catalog/. */
#pragma once

#include "catalog/catalog.h"
#include "catalog/walk.h"
#include "metastore/jobs.h"

typedef struct {
    Scope scope;
    Lease *lease; /* its jobs get their counts */
    /* These fail if the job must stop. */
    bool (*keep_going)(Task *task, void *runner);
    bool (*announce_batch)(Task *task, void *runner);
    void *runner;

    bool skipped; /* with the reason in the note */
    const char *note;
} Deletion;

/* ERR_UNPROCESSABLE means that trying again would not help. */
bool deletion_run(Deletion *deletion);

/* A walk for this job, without places yet. */
static inline Walk deletion_walk(const Deletion *deletion, const Storage *storage, VisitFile visit,
                                 void *context)
{
    return (Walk){
        .storage = storage,
        .patience = deletion->scope.catalog->options->request_timeout,
        .visit = visit,
        .context = context,
        .keep_going = deletion->keep_going,
        .owner = deletion->runner,
    };
}
