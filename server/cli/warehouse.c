#include "base/quote.h"
#include "cli/action.h"
#include "cli/answer.h"
#include "cli/commands.h"
#include "cli/management.h"
#include "cli/terminal.h"
#include "http/url.h"
#include "storage/settings.h"

static const char *path_of(Task *task, const Options *options)
{
    return task_format(task, "/warehouses/%s", url_encode(task, options->operands.items[1]));
}

static void print_warehouse(Task *task, const json_t *warehouse)
{
    printf("%-20s%s\n", "name", answer_text(task, warehouse, "name"));
    printf("%-20s%s\n", "root", answer_text(task, warehouse, "root"));
    json_t *settings = json_object_get(warehouse, "settings");
    for (void *at = json_object_iter(settings); at; at = json_object_iter_next(settings, at)) {
        const char *name = json_object_iter_key(at);
        printf("%-20s%s\n", quote_printable(task, name), answer_text(task, settings, name));
    }
}

static void print_all(Task *task, const json_t *answer)
{
    const json_t *warehouses = json_object_get(answer, "warehouses");
    for (size_t i = 0; i < json_array_size(warehouses); i++) {
        const json_t *warehouse = json_array_get(warehouses, i);
        printf("%-19s %s\n", answer_text(task, warehouse, "name"),
               answer_text(task, warehouse, "root"));
    }
}

static bool list(Task *task, const Options *options)
{
    json_t *answer = management_call(task, options, "GET", "/warehouses", NULL);
    return answer_print(task, options, answer, print_all);
}

static bool show(Task *task, const Options *options)
{
    json_t *answer = management_call(task, options, "GET", path_of(task, options), NULL);
    return answer_print(task, options, answer, print_warehouse);
}

static bool post(Task *task, const Options *options, const char *path, const json_t *body)
{
    if (!action_refuse_dry_run(task, options))
        return false;
    json_t *answer = management_call(task, options, "POST", path, body);
    return answer_print(task, options, answer, print_warehouse);
}

static bool create(Task *task, const Options *options)
{
    json_t *settings = settings_of_options(options, false);
    json_drop_nulls(settings);
    json_t *body = json_pack("{s:s, s:s, s:o}", "name", options->operands.items[1], "root",
                             options->operands.items[2], "settings", settings);
    if (!body)
        return fail(task, ERR_BAD_REQUEST, "NAME and ROOT must be UTF-8");
    return post(task, options, "/warehouses", body);
}

/* Only flags count: a variable that is left over must not change a warehouse. */
static bool set(Task *task, const Options *options)
{
    json_t *updates = settings_of_options(options, true);
    json_t *removals = json_array();
    if (json_object_size(updates) == 0)
        return fail(task, ERR_BAD_REQUEST, "give a setting to change, such as --s3-region");
    for (void *at = json_object_iter(updates); at; at = json_object_iter_next(updates, at)) {
        if (json_is_null(json_object_iter_value(at)))
            json_array_append_new(removals, json_string(json_object_iter_key(at)));
    }
    json_drop_nulls(updates);
    json_t *body = json_pack("{s:o, s:o}", "updates", updates, "removals", removals);
    return post(task, options, path_of(task, options), body);
}

static bool drop(Task *task, const Options *options)
{
    json_t *warehouse = management_call(task, options, "GET", path_of(task, options), NULL);
    if (!warehouse)
        return false;
    const char *name = answer_text(task, warehouse, "name");
    const char *root = answer_text(task, warehouse, "root");
    const char *question = task_format(task, "Drop the warehouse %s?", name);
    if (!options->dry_run &&
        (!terminal_confirm(task, options, question) ||
         !management_call(task, options, "DELETE", path_of(task, options), NULL)))
        return false;

    if (options->json)
        terminal_print_json(task,
                            json_pack("{s:s, s:b}", "name", name, "dropped", !options->dry_run));
    else if (options->dry_run)
        printf("Would drop the warehouse %s, if it holds no namespace. The files in %s would stay, "
               "except those that queued jobs delete.\n",
               name, root);
    else
        printf("Dropped the warehouse %s. The files in %s stay, except those that queued jobs "
               "delete.\n",
               name, root);
    return true;
}

bool command_warehouse(Task *task, Options *options)
{
    static const Action actions[] = {
        {"list", "", list},    {"show", " NAME", show}, {"create", " NAME ROOT", create},
        {"set", " NAME", set}, {"drop", " NAME", drop},
    };
    return action_run(task, options, actions, COUNT_OF(actions));
}
