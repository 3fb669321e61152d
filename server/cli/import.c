#include "import/import.h"

#include "base/quote.h"
#include "catalog/names.h"
#include "cli/commands.h"
#include "cli/management.h"
#include "cli/terminal.h"

#define ROW "%-10s  %-9s  %s\n"

static size_t count_of(const Inventory *inventory, ImportOutcome outcome)
{
    size_t count = 0;
    for (size_t i = 0; i < inventory->count; i++)
        count += inventory->items[i]->outcome == outcome;
    return count;
}

static void print_row(Task *task, const char *verdict, const ImportItem *item)
{
    printf(ROW, verdict, import_item_kind(item),
           quote_printable(task, name_as_typed(task, item->name.namespace_path, item->name.name)));
}

static void print_totals(const Inventory *inventory, bool dry_run)
{
    printf("%s", dry_run ? "Dry run, nothing was changed. " : "");
    printf("Of %zu namespaces, tables and views:", inventory->count);
    for (ImportOutcome outcome = 0; outcome < IMPORT_OUTCOMES; outcome++) {
        size_t count = count_of(inventory, outcome);
        if (count > 0 || outcome == IMPORT_ADDED)
            printf("%s %zu %s", outcome == IMPORT_ADDED ? "" : ",", count,
                   import_outcome_name(outcome));
    }
    puts(".");
}

static void print_text(Task *task, const Options *options, const ImportResult *result)
{
    for (size_t i = 0; i < result->inventory.count; i++) {
        const ImportItem *item = result->inventory.items[i];
        if (item->note || (item->outcome != IMPORT_UNCHANGED && item->outcome != IMPORT_NOT_TRIED))
            print_row(task, import_outcome_name(item->outcome), item);
        if (item->note)
            printf("%12s%s\n", "", quote_printable(task, item->note));
    }
    print_totals(&result->inventory, options->dry_run);
    if (result->was_compared)
        puts(result->change_count > 0 ? "Meanwhile, in the source:"
                                      : "The source has not changed meanwhile.");
    for (size_t i = 0; i < result->change_count; i++)
        print_row(task, result->changes[i].change, result->changes[i].item);
}

/* Not through jansson, which would drop a note that was cut in the middle of a character. */
static void open_item(Task *task, Buffer *out, const ImportItem *item)
{
    buffer_append_json_comma(out);
    buffer_append_char(out, '{');
    buffer_append_json_text(out, "kind", import_item_kind(item));
    identifier_append_json(task, out, item->name);
    buffer_append_json_text(out, "metadata-location", item->location);
}

static void print_json(Task *task, const Options *options, const ImportResult *result)
{
    Buffer out = buffer_new(&task->arena);
    buffer_append_char(&out, '{');
    buffer_append_json_bool(&out, "dry-run", options->dry_run);
    buffer_append_json_bool(&out, "compared", result->was_compared);
    buffer_append_text(&out, ",\"items\":[");
    for (size_t i = 0; i < result->inventory.count; i++) {
        const ImportItem *item = result->inventory.items[i];
        open_item(task, &out, item);
        buffer_append_json_text(&out, "outcome", import_outcome_name(item->outcome));
        buffer_append_json_text(&out, "note", item->note);
        buffer_append_char(&out, '}');
    }
    buffer_append_text(&out, "],\"source-changes\":[");
    for (size_t i = 0; i < result->change_count; i++) {
        open_item(task, &out, result->changes[i].item);
        buffer_append_json_text(&out, "change", result->changes[i].change);
        buffer_append_char(&out, '}');
    }
    printf("%s]}\n", quote_printable_json(task, buffer_text(&out)));
}

static bool judge(Task *task, const Options *options, const ImportResult *result)
{
    size_t failures = count_of(&result->inventory, IMPORT_FAILED);
    if (result->change_count > 0)
        return fail(
            task, ERR_UNAVAILABLE,
            "The source did not stay as it was; stop its writers, and run the import again");
    if (failures > 0)
        return fail(task, ERR_UNAVAILABLE,
                    "%zu of %zu %s; mend the causes, and run the import again", failures,
                    result->inventory.count, options->dry_run ? "would fail" : "failed");
    return task_ok(task);
}

bool command_import(Task *task, Options *options)
{
    ImportTarget target = {.dry_run = options->dry_run};
    if (!import_check_options(task, options) ||
        !management_find_warehouse(task, options, &target.catalog, &target.management))
        return false;

    ImportResult result;
    import_run(task, options, &target, terminal_show_progress, &result);
    terminal_end_progress();
    Error error = task_take_error(task);
    if (result.has_begun)
        (options->json ? print_json : print_text)(task, options, &result);
    fflush(stdout);
    return task_adopt_error(task, &error) && judge(task, options, &result);
}
