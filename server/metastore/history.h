/* What the change log and the dropped rows tell of the past. Times are in microseconds since 1970.
 * A transaction counts as one moment, that of its first row. */
#pragma once

#include "metastore/functions.h"

/* The tables, views and functions that are or were in some namespaces, live or dropped. */
typedef struct {
    IdList namespaces;
    const char *name; /* NULL for all of them, and the namespaces themselves */
    bool is_function; /* the name is a function's */
} Members;

/* Every namespace that has or had the path. With `nested`, also those under them. */
bool history_find_namespaces(Db *db, int64_t warehouse_id, const char *path, bool nested,
                             IdList *ids);

/* Whether anything of that sort has or had the name. */
bool history_knows_name(Db *db, Members members, bool *known);

/* Two columns: the id, and the change as the management API shows it. Newest first. A relation that
 * has left is followed until it left. `snapshot_id` may be NULL. */
Rows *history_list(Db *db, Members members, const int64_t *snapshot_id, int64_t below_id,
                   int64_t count);

/* A page of the relation's changes after `last_id`. Two columns: the id, and the metadata file from
 * before the change. */
Rows *history_list_files(Db *db, int64_t relation_id, int64_t last_id);

typedef struct {
    Identifier name_now;  /* without members if it is dropped */
    Identifier name_then; /* likewise, or if it did not exist */
    Pointer pointer_then;
} PastRelation;

PastRelation *history_relations_at(Db *db, Members members, int64_t moment, size_t *count);

/* One for each name that a function has or had: what had it at the moment, or else one without
 * metadata. */
Function *history_functions_at(Db *db, Members members, int64_t moment, size_t *count);

typedef struct {
    const char *path;
    bool is_live;
    const char *properties_then; /* NULL if it was not there */
} PastNamespace;

/* Parents come first. */
PastNamespace *history_namespaces_at(Db *db, IdList ids, int64_t moment, size_t *count);

typedef struct {
    Identifier name;        /* without a name for a namespace */
    Pointer pointer;        /* of a relation */
    const char *properties; /* of a namespace */
    Function function;      /* has metadata if this is one */
    bool has_moved_on;      /* it was unregistered, or its UUID is live again */
    int64_t created_at;     /* 0 if the log no longer knows */
    int64_t dropped_at;
} Dropped;

/* The relation of that name that was dropped last. Gives no id if there is none. */
bool history_find_dropped(Db *db, Members members, Pointer *pointer);

/* Likewise a function. Gives no metadata if there is none. */
bool history_find_dropped_function(Db *db, Members members, Function *function);

/* A dropped namespace and all that was dropped under it, newest first. */
Dropped *history_list_dropped(Db *db, int64_t namespace_id, size_t *count);
