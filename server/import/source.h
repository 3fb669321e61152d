/* Reading the two kinds of source. Each fills an empty inventory. */
#pragma once

#include "base/options.h"
#include "import/round.h"

/* What cannot be read is marked as failed, and the rest is read all the same. */
bool import_read_rest(Inventory *inventory, const Options *options, const char *step,
                      ImportProgress progress);

bool import_read_jdbc(Inventory *inventory, const Options *options);

/* libpq's URL for --from, or NULL if that does not name a database. */
const char *import_database_url(const char *from);

/* The route of a namespace. */
const char *import_namespace_route(Task *task, const RestCatalog *catalog, const char *path);
