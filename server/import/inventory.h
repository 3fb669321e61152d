/* What a source holds, and what became of each item. */
#pragma once

#include "base/buffer.h"
#include "base/map.h"
#include "metastore/relations.h"

typedef enum {
    IMPORT_ADDED,
    IMPORT_UPDATED,
    IMPORT_UNCHANGED,
    IMPORT_AHEAD, /* it has commits here, and the source has none since */
    IMPORT_FAILED,
    IMPORT_NOT_TRIED, /* the import stopped early */
    IMPORT_OUTCOMES
} ImportOutcome;

const char *import_outcome_name(ImportOutcome outcome);

typedef struct ImportItem {
    const struct ImportItem *parent; /* NULL at the top */
    Identifier name;                 /* a namespace has a path only */
    RelationKind kind;               /* of a relation */
    const char *location;            /* of a relation's metadata; NULL if it could not be read */
    json_t *properties;              /* of a namespace; NULL likewise */
    ImportOutcome outcome;
    const char *note; /* why it failed, or what else to know */
    bool is_here;     /* of a namespace: its contents can be imported */
} ImportItem;

/* "namespace", "table" or "view". */
const char *import_item_kind(const ImportItem *item);

typedef struct {
    Task *task;        /* owns the items and their texts */
    const char *scope; /* the path of the one namespace that is wanted, or NULL */
    ImportItem **items;
    size_t count;
    Buffer memory; /* of `items` */
    Map places;    /* in `items`, by kind and name */
} Inventory;

Inventory inventory_new(Task *task, const char *scope);

/* Whether a namespace is the scope, or lies in it. */
bool inventory_covers(const Inventory *inventory, const char *path);

/* Adds a copy of the name, and the namespaces above it, unless they are there. `kind` is ignored
 * for a namespace. NULL without memory. */
ImportItem *inventory_add(Inventory *inventory, Identifier name, RelationKind kind);

/* NULL if it is absent. */
ImportItem *inventory_find(const Inventory *inventory, Identifier name, RelationKind kind);

/* Marks an item as failed. The first reason stays. */
void inventory_fail(Inventory *inventory, ImportItem *item, const char *reason);

/* The same, with the error that it takes from `task`. */
void inventory_take_error(Inventory *inventory, ImportItem *item, Task *task, const char *preface);

/* Puts the items in order of name, each namespace before its contents. */
void inventory_sort(Inventory *inventory);
