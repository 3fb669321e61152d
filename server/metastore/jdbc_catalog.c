#include "metastore/jdbc_catalog.h"

#include "base/buffer.h"
#include "metastore/connection.h"

/* The oldest catalogs have no table of properties. */
static bool find_tables(Task *task, Connection *connection, bool *has_properties)
{
    static const char sql[] = "SELECT to_regclass('iceberg_tables') IS NOT NULL,"
                              " to_regclass('iceberg_namespace_properties') IS NOT NULL";

    Rows *rows = connection_run(task, connection, sql, NO_PARAMETERS);
    if (!rows)
        return false;
    *has_properties = rows_bool(rows, 0, 1);
    return rows_bool(rows, 0, 0) ||
           fail(task, ERR_UNAVAILABLE,
                "The source has no table iceberg_tables on its search path; for another schema, "
                "add ?options=-csearch_path%%3DSCHEMA to --from");
}

#define CATALOG_NAMES "SELECT DISTINCT catalog_name FROM iceberg_tables"

static const char *choose_catalog(Task *task, Connection *connection, bool has_properties,
                                  const char *wanted)
{
    const char *sql = has_properties ? CATALOG_NAMES
                          " UNION SELECT catalog_name FROM iceberg_namespace_properties ORDER BY 1"
                                     : CATALOG_NAMES " ORDER BY 1";
    Rows *rows = connection_run(task, connection, sql, NO_PARAMETERS);
    Buffer names = buffer_new(&task->arena);
    for (size_t row = 0; rows && row < rows_count(rows); row++) {
        const char *name = rows_text(rows, row, 0);
        if (wanted ? text_equal(name, wanted) : rows_count(rows) == 1)
            return name;
        buffer_append_text(&names, task_format(task, "%s%s", row > 0 ? ", " : "", name));
    }
    if (names.size == 0)
        fail(task, ERR_UNAVAILABLE, "The source's tables hold no catalog");
    else
        fail(task, ERR_BAD_REQUEST, "--from-catalog must be one of: %s", buffer_text(&names));
    return NULL;
}

static bool read_catalog(Task *task, Connection *connection, const char *name, JdbcCatalog *catalog)
{
    /* Schema V0 lacks the column, and its rows keep a NULL there after a move to V1. */
    static const char relations[] = "SELECT table_namespace, table_name, metadata_location,"
                                    " coalesce(to_jsonb(entry) ->> 'iceberg_type', 'TABLE')"
                                    " FROM iceberg_tables entry WHERE catalog_name = $1";
    /* The property "exists" is only there to give a namespace a row. */
    static const char namespaces[] =
        "SELECT namespace, coalesce(json_object_agg(property_key, property_value) FILTER"
        " (WHERE property_value IS NOT NULL AND (property_key, property_value) <> ('exists', "
        "'true')), '{}')"
        " FROM iceberg_namespace_properties WHERE catalog_name = $1 GROUP BY 1";

    bool has_properties;
    if (!connection_run_script(task, connection,
                               "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY") ||
        !find_tables(task, connection, &has_properties))
        return false;
    name = choose_catalog(task, connection, has_properties, name);
    catalog->relations = connection_run(task, connection, relations, PARAMETERS(name));
    if (has_properties)
        catalog->namespaces = connection_run(task, connection, namespaces, PARAMETERS(name));
    return connection_run_script(task, connection, "COMMIT");
}

bool jdbc_catalog_read(Task *task, const char *url, const char *name, JdbcCatalog *catalog)
{
    *catalog = (JdbcCatalog){0};
    Connection *connection = connection_open_foreign(task, url, "--from");
    if (!connection)
        return false;
    bool ok = read_catalog(task, connection, name, catalog);
    connection_close(connection);
    return ok;
}
