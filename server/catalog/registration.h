/* Taking in a table or a view by its metadata file. */
#pragma once

#include "catalog/request.h"

/* Points a name at an existing metadata file. Answers with that. */
bool relation_register(Request *request, RelationKind kind, Identifier name, const char *location,
                       bool overwrite);

typedef struct {
    RelationKind kind;
    Identifier name;
    const char *location;
    const char *replaces; /* the one file that the name may point to now; NULL if it must be free */
    bool dry_run;         /* which needs no namespace */
} Arrival;

/* The same, as a compare-and-swap. A resend gets the request's body. */
bool relation_register_arrival(Request *request, const Arrival *arrival);
