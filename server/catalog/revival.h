/* Puts tables, views, functions and namespaces back as they once were, in one transaction. */
#pragma once

#include "catalog/request.h"
#include "metastore/functions.h"
#include "metastore/locations.h"

/* Undropped, or made, if no live one has the path. Parents come first. A dropped namespace that
 * something here needs comes back without being listed. */
typedef struct {
    const char *path;
    const char *properties; /* JSON; without a location it gets the default one */
    bool is_unwanted;       /* drop it instead */
    bool is_new;            /* never undropped: one that had the path has other people's grants */
} WantedNamespace;

/* Matched by UUID. A live row is renamed and rewound, a dropped one is undropped first, and with no
 * row one is inserted. To rewind is to write a child of the current file; if that is gone or
 * damaged, the row gets the wanted file itself. */
typedef struct {
    Identifier name;
    Pointer pointer;  /* its id and version mean nothing */
    Claims claims;    /* places that it had, beside those that its file and its row name */
    bool is_unwanted; /* drop it instead, without a purge */
} WantedRelation;

typedef enum {
    REVIVAL_NONE,
    REVIVAL_REWIND,
    REVIVAL_RENAME,
    REVIVAL_UNDROP,
    REVIVAL_CREATE,
    REVIVAL_DROP
} RevivalAction;

typedef struct {
    RevivalAction action;    /* for one that is renamed and rewound, REVIVAL_REWIND */
    Identifier name;         /* without a name for a namespace */
    Identifier renamed_from; /* if it was live under another name */
    Pointer pointer;         /* a dry run writes no child, and gives the wanted file */
    bool is_function;        /* which has no pointer */
} Revived;

typedef struct {
    Revived *relations; /* one for each that was wanted, in that order */
    size_t relation_count;
    Revived *namespaces; /* those that changed */
    size_t namespace_count;
    Revived *functions; /* likewise */
    size_t function_count;
    int64_t undo_time; /* the last moment before it, by the change log's clock */
} RevivalOutcome;

typedef struct Revival {
    const WantedNamespace *namespaces;
    size_t namespace_count;
    const WantedRelation *relations;
    size_t relation_count;
    /* Matched by name and UUID. One without metadata stands for a name that is to be free. */
    const Function *functions;
    size_t function_count;

    const char *operation; /* in the change log */
    bool dry_run;
    bool accepts_missing_files;
    bool only_undrops;          /* refuses a UUID that is live */
    bool replaces_functions;    /* drops one that has a wanted name and another UUID */
    bool keeps_known_functions; /* one that has a row keeps its metadata */

    /* These may be NULL. The first fills the lists above, and is called again once their rows are
     * locked. The second gives the request's answer, which is stored with its key. */
    bool (*plan)(Scope *scope, struct Revival *revival);
    const char *(*describe)(Task *task, const struct Revival *revival,
                            const RevivalOutcome *outcome);
    const void *context;
} Revival;

/* All or nothing. It refuses a name that another relation keeps, an unregistered table, a drop of
 * what is protected, and whatever a register would. The outcome is in the request's task, whose
 * deadline moves on while files are checked. The request needs no `is_abandoned`. */
bool revival_run(Request *request, const Revival *revival, RevivalOutcome *outcome);

/* Appends the member "changes", as the management API shows it (revival_json.c). */
void revival_append_changes(Task *task, Buffer *out, const RevivalOutcome *outcome);
