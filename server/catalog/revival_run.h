/* What the parts of a revival share. Private to catalog/. */
#pragma once

#include "catalog/revival.h"

/* The work on one relation's files. It outlasts attempts, and holds while the row has `base`. */
typedef struct {
    Pointer base;
    const char *wanted_file;

    Pointer next;
    bool is_child;  /* `next` is a file that we wrote, and not the wanted one or the row's */
    bool is_in_use; /* by the last attempt */
    Claims claims;  /* to add to the row's */
    IdList snapshots_added, snapshots_removed;
    TextList to_delete;
} Groundwork;

typedef struct {
    const WantedRelation *wanted;
    RelationRow *row;       /* without an id if there is none */
    Groundwork *groundwork; /* NULL if its files do not matter */
    bool is_in_the_way;     /* it moves, and another wants its name */
} Step;

typedef struct {
    Request *request;
    Task *task; /* the request's, while its scope has an inner one */
    Revival revival;
    int64_t began_at;
    Step *steps; /* one for each wanted relation */

    Map groundwork_by_uuid;
    Buffer groundwork; /* pointers */
    pthread_mutex_t task_lock;
} RevivalRun;

static inline bool step_is_rename(const Step *step)
{
    return !text_equal(step->row->name.namespace_path, step->wanted->name.namespace_path) ||
           !text_equal(step->row->name.name, step->wanted->name.name);
}

/* Puts the relation's name before a refusal. */
void step_blame(Task *task, const Step *step);

/* Checks files and writes children, for the steps that have no groundwork that still holds. It does
 * not use the database (revival_files.c). */
bool revival_prepare_files(RevivalRun *run);

/* Deletes the children that no row points to. Not while the transaction is in doubt. */
void revival_discard_files(RevivalRun *run, bool has_landed);

/* Changes the rows, which must be locked, as must LOCK_LOCATIONS (revival_rows.c). */
bool revival_store_rows(RevivalRun *run, RevivalOutcome *outcome);

/* A part of that, once their namespaces are there (revival_functions.c). */
bool revival_store_functions(RevivalRun *run, const Change *change, RevivalOutcome *outcome);
