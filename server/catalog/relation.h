/* Renaming and dropping tables and views, which writes no metadata. */
#pragma once

#include "catalog/request.h"

bool relation_rename(Request *request, RelationKind kind, Identifier from, Identifier to);

/* The files stay. A purge queues a job to delete them. */
bool relation_drop(Request *request, RelationKind kind, Identifier name, bool purge);

/* Hands a table over to another catalog. Answers with its last metadata. */
bool relation_unregister(Request *request, Identifier name);
