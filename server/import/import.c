#include "import/import.h"

#include "catalog/names.h"
#include "import/source.h"

/* No message quotes --from, which may hold a password. */
bool import_check_options(Task *task, const Options *options)
{
    const char *from = options->from;
    if (options->operands.count > 0)
        return fail(task, ERR_BAD_REQUEST, "import takes only options; give the source as --from");
    if (!require_option(task, from, "from") ||
        (options->namespace && !namespace_from_text(task, options->namespace)))
        return false;
    if (import_database_url(from))
        return !(options->from_warehouse || options->from_token || options->from_credential) ||
               fail(task, ERR_BAD_REQUEST,
                    "--from-warehouse, --from-token and --from-credential are for a REST source");
    if (!text_starts_with(from, "http://") && !text_starts_with(from, "https://"))
        return fail(task, ERR_BAD_REQUEST,
                    "--from must start with http://, https:// or postgresql://");
    if (options->from_token && options->from_credential)
        return fail(task, ERR_BAD_REQUEST, "give --from-token or --from-credential, not both");
    return !options->from_catalog ||
           fail(task, ERR_BAD_REQUEST,
                "--from-catalog is for a JDBC source; a REST source has --from-warehouse");
}

static bool read_source(Inventory *inventory, const Options *options, const char *step,
                        ImportProgress progress)
{
    Task *task = inventory->task;
    if (import_database_url(options->from) ? import_read_jdbc(inventory, options)
                                           : import_read_rest(inventory, options, step, progress)) {
        inventory_sort(inventory);
        return task_ok(task);
    }
    Error cause = task_take_error(task);
    return fail(task, cause.kind, "Cannot read the source: %s", cause.message);
}

static const char *change_between(const ImportItem *before, const ImportItem *after)
{
    if (!after)
        return "vanished";
    if (before->location && after->location)
        return text_equal(before->location, after->location) ? NULL : "moved";
    return after->outcome == IMPORT_FAILED && before->outcome != IMPORT_FAILED ? "unreadable"
                                                                               : NULL;
}

/* What lies in a namespace that could not be listed may well be there. */
static bool is_hidden(const Inventory *inventory, const ImportItem *item)
{
    for (const ImportItem *above = item->parent; above; above = above->parent) {
        const ImportItem *seen = inventory_find(inventory, above->name, KIND_ANY);
        if (seen)
            return seen->outcome == IMPORT_FAILED;
    }
    return false;
}

static bool compare(ImportResult *result, const Inventory *after)
{
    const Inventory *before = &result->inventory;
    result->changes =
        task_alloc(after->task, before->count + after->count + 1, sizeof(SourceChange));
    for (size_t i = 0; result->changes && i < before->count; i++) {
        const ImportItem *item = before->items[i];
        const ImportItem *now = inventory_find(after, item->name, item->kind);
        const char *change =
            !now && is_hidden(after, item) ? "unreadable" : change_between(item, now);
        if (change)
            result->changes[result->change_count++] = (SourceChange){item, change};
    }
    for (size_t i = 0; result->changes && i < after->count; i++) {
        const ImportItem *item = after->items[i];
        if (!inventory_find(before, item->name, item->kind))
            result->changes[result->change_count++] = (SourceChange){item, "appeared"};
    }
    return result->was_compared = task_ok(after->task);
}

bool import_run(Task *task, const Options *options, const ImportTarget *target,
                ImportProgress progress, ImportResult *result)
{
    const char *scope = options->namespace ? namespace_from_text(task, options->namespace) : NULL;
    *result = (ImportResult){.inventory = inventory_new(task, scope)};
    if (!read_source(&result->inventory, options, "reading the source", progress))
        return false;
    if (scope && !inventory_find(&result->inventory, (Identifier){scope, NULL}, KIND_ANY))
        return fail(task, ERR_UNAVAILABLE, "The source has no namespace %s", options->namespace);

    result->has_begun = true;
    if (!import_write(&result->inventory, target, progress) || target->dry_run)
        return task_ok(task);
    Inventory after = inventory_new(task, scope);
    return read_source(&after, options, "comparing with the source", progress) &&
           compare(result, &after);
}
