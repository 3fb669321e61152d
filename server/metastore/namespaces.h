/* The rows of namespaces, and the locks and pages that all named rows share. */
#pragma once

#include "metastore/change_log.h"
#include "metastore/proof.h"

/* Joins the levels of a namespace into its path. */
#define LEVEL_SEPARATOR '\x1f'

typedef struct {
    int64_t id; /* 0 if there is none */
    const char *location;
    const char *location_prefix;
    const char *properties; /* JSON, with the location in it */
    bool is_protected;
    Writer writer;
} NamespaceRow;

typedef enum {
    ROW_UNLOCKED,
    ROW_SHARED,    /* it stays as it is until the transaction ends */
    ROW_EXCLUSIVE, /* and only we may lock it */
} RowLock;

/* An array of a query's forms, which a RowLock indexes. */
#define FOR_EACH_ROW_LOCK(query)                                     \
    {                                                                \
        [ROW_UNLOCKED] = (query), [ROW_SHARED] = query " FOR SHARE", \
        [ROW_EXCLUSIVE] = query " FOR UPDATE"                        \
    }

/* Names in byte order. */
typedef struct {
    const char *after; /* "" from the start */
    int64_t size;      /* 0 for all */
    const char *only;  /* a db_list() of the names that may be shown; NULL for any */
} Page;

bool namespaces_find(Db *db, int64_t warehouse_id, const char *path, RowLock lock,
                     NamespaceRow *row);

/* The one with this path that was dropped last. */
bool namespaces_find_dropped(Db *db, int64_t warehouse_id, const char *path, NamespaceRow *row);

/* Gives the path of a protected one among it and its ancestors, or NULL. None of them changes until
 * the transaction ends. */
bool namespaces_find_protector(Db *db, int64_t warehouse_id, const char *path,
                               const char **protector);

/* The parent 0 stands for the top level. One column, of names. */
Rows *namespaces_list(Db *db, int64_t warehouse_id, int64_t parent_id, Page page);

/* Sets the row's id. The parent must be locked. */
bool namespaces_insert(Db *db, int64_t warehouse_id, int64_t parent_id, const char *path,
                       NamespaceRow *row, const Change *change);

/* For these the row must be locked. */
bool namespaces_update(Db *db, const NamespaceRow *row, const Change *change);
bool namespaces_drop(Db *db, int64_t id, const Change *change);
bool namespaces_protect(Db *db, int64_t id, bool protects, const Change *change);

/* With the row's properties. The parent must be locked. */
bool namespaces_undrop(Db *db, int64_t parent_id, const NamespaceRow *row, const Change *change);

/* Gives "table", "view", "function" or "namespace" if it holds one, and NULL if it is empty. */
bool namespaces_find_content(Db *db, int64_t warehouse_id, int64_t id, const char **kind);

/* SQL for a page's `only`. */
#define NAME_IS_AMONG(only) " AND name = ANY (ARRAY(SELECT json_array_elements_text(" only ")))"

/* The SQL condition for a live namespace, from two parameters. Adding 0 keeps the planner to the
 * index on the path. */
#define NAMESPACE_MATCHES(warehouse, path) \
    "path = " path " AND warehouse_id + 0 = " warehouse " AND dropped_at IS NULL"
#define DROPPED_NAMESPACE_MATCHES(warehouse, path) \
    "path = " path " AND warehouse_id + 0 = " warehouse " AND dropped_at IS NOT NULL"
