/* The rows of warehouses, with their guardrails. */
#pragma once

#include "iceberg/guardrails.h"
#include "metastore/namespaces.h"

typedef struct {
    int64_t id; /* 0 if there is none */
    const char *name;
    const char *root;
    const char *settings;    /* JSON */
    bool marked;             /* the marker has been written at its root */
    const char *root_prefix; /* the root, resolved; NULL until a daemon has recorded it */
} WarehouseRow;

typedef struct {
    WarehouseRow *items;
    size_t count;
} WarehouseRows;

/* The id that the marker of each warehouse carries. */
const char *warehouses_catalog_id(Db *db);

bool warehouses_find(Db *db, const char *name, WarehouseRow *row);

/* Also finds one that was dropped. */
bool warehouses_find_by_id(Db *db, int64_t id, WarehouseRow *row);

/* By name. */
bool warehouses_list(Db *db, WarehouseRows *list);

/* Adds the warehouse, or changes the one of that name. Sets the row's id. Only a daemon that
 * records its default warehouse has no `change` to log. */
bool warehouses_put(Db *db, WarehouseRow *row, const Change *change);

bool warehouses_drop(Db *db, int64_t id, const Change *change);

/* Finds none for a warehouse that was dropped. */
bool warehouses_find_guardrails(Db *db, int64_t id, RowLock lock, Guardrails *rules, bool *found);
bool warehouses_set_guardrails(Db *db, int64_t id, Guardrails rules, const Change *change);
