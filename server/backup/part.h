/* A table or a namespace that is to come back from a backup. Private to backup/. */
#pragma once

#include "backup/put_back.h"
#include "backup/source.h"
#include "catalog/revival.h"

typedef struct {
    Source source;
    const Warehouse *warehouse;
    Identifier from, to; /* without a name for a namespace */
    Roster chosen;
    Buffer namespaces; /* WantedNamespace */
    Buffer functions;  /* Function, under the names that they are to have */

    /* For each that was chosen */
    WantedRelation *wanted;
    Pointer *replaced; /* the catalog's version, if that is given up; otherwise without an id */
    bool *is_live;
} Part;

/* Opens the source, and finds the part in it (part_choice.c). */
bool part_choose(Part *part);

/* Compares that with the catalog, and fills the last three members (part_live.c). */
bool part_compare(Part *part);

/* Refuses to give up a live version that can be read for one that cannot. */
bool part_check_readable(const Part *part, const PutBack *put_back);
