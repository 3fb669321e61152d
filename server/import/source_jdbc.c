#include "base/clock.h"
#include "import/source.h"
#include "metastore/jdbc_catalog.h"

const char *import_database_url(const char *from)
{
    const char *url = text_starts_with(from, "jdbc:") ? from + strlen("jdbc:") : from;
    return text_starts_with(url, "postgresql://") || text_starts_with(url, "postgres://") ? url
                                                                                          : NULL;
}

static int dot_as_separator(int byte)
{
    return byte == '.' ? LEVEL_SEPARATOR : byte;
}

static void add_relation(Inventory *inventory, const Rows *rows, size_t row)
{
    Task *task = inventory->task;
    const char *type = rows_text(rows, row, 3);
    Identifier name = {text_convert(task, rows_text(rows, row, 0), dot_as_separator),
                       rows_text(rows, row, 1)};
    if (!inventory_covers(inventory, name.namespace_path))
        return;
    ImportItem *item =
        inventory_add(inventory, name, text_equal(type, "VIEW") ? KIND_VIEW : KIND_TABLE);
    if (!item)
        return;
    item->location = rows_text(rows, row, 2);
    if (!text_equal(type, "VIEW") && !text_equal(type, "TABLE"))
        inventory_fail(inventory, item,
                       task_format(task, "Its iceberg_type, %s, is unknown", type));
    if (!item->location)
        inventory_fail(inventory, item, "Its row has no metadata_location");
    if (!item->parent)
        inventory_fail(inventory, item, "It has no namespace; move it into one at the source");
}

static Identifier namespace_in(Task *task, const Rows *rows, size_t row)
{
    return (Identifier){text_convert(task, rows_text(rows, row, 0), dot_as_separator), NULL};
}

static void add_namespaces(Inventory *inventory, const Rows *rows)
{
    Task *task = inventory->task;
    for (size_t row = 0; row < rows_count(rows); row++) {
        Identifier name = namespace_in(task, rows, row);
        if (*name.namespace_path && inventory_covers(inventory, name.namespace_path))
            inventory_add(inventory, name, KIND_ANY);
    }
    /* By now those above the scope are there too. */
    for (size_t row = 0; row < rows_count(rows); row++) {
        ImportItem *item = inventory_find(inventory, namespace_in(task, rows, row), KIND_ANY);
        if (item)
            item->properties = json_parse(task, span_of(rows_text(rows, row, 1)), "The properties");
    }
}

bool import_read_jdbc(Inventory *inventory, const Options *options)
{
    Task *task = inventory->task;
    JdbcCatalog catalog;
    task->deadline = clock_ticks() + options->timeout;
    if (!jdbc_catalog_read(task, import_database_url(options->from), options->from_catalog,
                           &catalog))
        return false;

    for (size_t row = 0; row < rows_count(catalog.relations); row++)
        add_relation(inventory, catalog.relations, row);
    if (catalog.namespaces)
        add_namespaces(inventory, catalog.namespaces);
    /* A namespace may exist only through what is in it. */
    for (size_t i = 0; i < inventory->count; i++) {
        ImportItem *item = inventory->items[i];
        if (!item->name.name && !item->properties)
            item->properties = json_object();
    }
    return task_ok(task);
}
