/* The rows of functions. A row keeps its name, its UUID and the path of its namespace. */
#pragma once

#include "metastore/relations.h"

typedef struct {
    Identifier name;
    const char *uuid;
    const char *metadata; /* JSON */
    const char *location; /* of the file that it was copied from, or NULL */
} Function;

typedef struct {
    int64_t id; /* 0 if there is none */
    Function function;
    Writer writer;
} FunctionRow;

static inline bool functions_have_same_metadata(const Function *a, const Function *b)
{
    return text_equal(a->metadata, b->metadata) && text_equal(a->location, b->location);
}

/* From five columns: the namespace's path, name, UUID, metadata and its location. */
Function functions_in(const Rows *rows, size_t row, int column);

bool functions_find(Db *db, int64_t warehouse_id, Identifier name, RowLock lock, FunctionRow *row);

/* The one with its name and UUID that was dropped last. */
bool functions_find_dropped(Db *db, int64_t warehouse_id, const Function *like, FunctionRow *row);

/* One column, of names. */
Rows *functions_list(Db *db, int64_t namespace_id, Page page);

/* For these LOCK_LOCATIONS must be held, and the namespace locked. An update also brings back a row
 * that was dropped, and its namespace must have the path that the row's had. */
bool functions_insert(Db *db, int64_t namespace_id, const Function *function, const Change *change);
bool functions_update(Db *db, int64_t id, int64_t namespace_id, const Function *function,
                      const Change *change);
bool functions_drop(Db *db, int64_t id, const Change *change);

/* SQL for the path of the namespace of the row "function". */
#define FUNCTION_PATH "(SELECT path FROM icekeel.namespace WHERE id = function.namespace_id)"
