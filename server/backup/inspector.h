/* Compares the metastore with the warehouses, a page of tables at a time, and reports. */
#pragma once

#include <pthread.h>

#include "backup/put_back.h"
#include "backup/report.h"
#include "base/map.h"
#include "base/moment.h"

typedef struct {
    Site *site;
    Report *report;
    bool is_deep;
    bool finds_overlaps;

    bool searches_warehouses; /* for metadata that no table accounts for */
    /* If not 0, a table whose metadata is lost goes back to an earlier version, at the most to the
     * one of this moment. */
    int64_t goes_back_to;
    const PutBack *put_back; /* may be NULL */

    bool has_lagging_table; /* the outcome: one was behind the warehouse, rolled forward or not */

    /* Private to backup/ */
    pthread_mutex_t db_lock;
    bool may_be_served;
    const Map *rewound; /* only in a rehearsal */
    Periods given_up;
    Buffer strays;    /* backup/strays.c */
    Map stray_places; /* of the last stray with each UUID */
    Map searched;     /* folders */
    Map suggested_names;
    int64_t total;
    size_t picks; /* that were followed */
} Inspector;

bool inspector_begin(Inspector *inspector);

typedef struct {
    int64_t id;
    int64_t warehouse_id;
} Troubled;

/* Unless `troubled` is NULL, it gets the relations that lack files, or all of them with --deep.
 * Those are left as they are, without a verdict. */
bool inspector_inspect_all(Inspector *inspector, Buffer *troubled);
bool inspector_inspect_some(Inspector *inspector, IdList ids);

/* For a dry run, whose relations need not be in the metastore. Those whose ids are `rewound` would
 * get a new file, and so have no later one. In the site's task. */
bool inspector_rehearse(Inspector *inspector, Roster roster, const Map *rewound);

/* Warns of a --pick that no table took. */
void inspector_end(const Inspector *inspector);

/* For the threads that inspect, which share one connection. Nothing else may come between them. */
void inspector_borrow_db(Inspector *inspector, Scope *scope);
void inspector_return_db(Inspector *inspector, Scope *scope);
