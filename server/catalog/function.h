/* Operations on SQL functions. The catalog keeps their metadata itself, and points to no file. */
#pragma once

#include "base/node.h"
#include "catalog/request.h"
#include "metastore/functions.h"

/* Answers with its metadata. */
bool function_load(Request *request, Identifier name);

typedef struct {
    Identifier name;
    const char *location; /* of a file to read; NULL if the metadata is given */
    Node metadata;
    bool overwrite;
    bool dry_run;
} FunctionArrival;

/* Answers with what it did. */
bool function_register(Request *request, const FunctionArrival *arrival);

bool function_drop(Request *request, Identifier name);

/* Unless it is protected. The row must be locked, as must LOCK_LOCATIONS. */
bool function_drop_row(Scope *scope, const FunctionRow *row, const Change *change);
