/* The tables of Iceberg's JDBC catalog, for an import. */
#pragma once

#include "metastore/db.h"

typedef struct {
    Rows *relations;  /* namespace, name, metadata location, and TABLE or VIEW */
    Rows *namespaces; /* namespace, and its properties as JSON; NULL if there is no such table */
} JdbcCatalog;

/* Reads someone else's database as of one moment, and writes nothing there. `name` may be NULL if
 * it holds one catalog only. Namespaces have dots between their levels. */
bool jdbc_catalog_read(Task *task, const char *url, const char *name, JdbcCatalog *catalog);
