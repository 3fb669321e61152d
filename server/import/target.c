#include "import/target.h"

#include "client/call.h"
#include "import/source.h"

#define STEP "importing"

static json_t *levels_of(Task *task, const ImportItem *item)
{
    return json_from_texts(text_split(task, item->name.namespace_path, LEVEL_SEPARATOR));
}

/* The source's properties that are not set here. Those that are set otherwise are noted. */
static json_t *missing_properties(Task *task, ImportItem *item, const json_t *here)
{
    json_t *missing = json_object();
    Buffer kept = buffer_new(&task->arena);
    for (void *at = json_object_iter(item->properties); at;
         at = json_object_iter_next(item->properties, at)) {
        const char *key = json_object_iter_key(at);
        const json_t *ours = json_object_get(here, key);
        if (!ours)
            json_object_set(missing, key, json_object_iter_value(at));
        else if (!json_equal(ours, json_object_iter_value(at)))
            buffer_append_text(&kept, task_format(task, "%s%s", kept.size > 0 ? ", " : "", key));
    }
    if (kept.size > 0 && !item->note)
        item->note =
            task_format(task, "These properties differ here, and are kept: %s", buffer_text(&kept));
    return missing;
}

static ImportOutcome write_namespace(Task *task, RestClient *client, ImportItem *item, bool dry_run)
{
    const char *route = import_namespace_route(task, client->catalog, item->name.namespace_path);
    const json_t *here = rest_call(task, client, "GET", route, NULL);
    if (client->status == 404 && task_catch(task, ERR_UNAVAILABLE)) {
        json_t *body = json_pack("{s:o, s:O}", "namespace", levels_of(task, item), "properties",
                                 item->properties);
        item->is_here = dry_run || rest_call(task, client, "POST", "/namespaces", body);
        return IMPORT_ADDED;
    }
    item->is_here = here != NULL;
    json_t *missing = missing_properties(task, item, json_object_get(here, "properties"));
    if (json_object_size(missing) == 0)
        return IMPORT_UNCHANGED;
    if (!dry_run)
        rest_call(task, client, "POST", task_format(task, "%s/properties", route),
                  json_pack("{s:o}", "updates", missing));
    return IMPORT_UPDATED;
}

/* One at a time, since a child's default location depends on its parent's. */
static bool write_namespaces(Inventory *inventory, const ImportTarget *target,
                             ImportProgress progress)
{
    Task *task = inventory->task;
    RestClient client;
    int silences = 0;
    rest_open(task, &target->catalog, &client);
    for (size_t i = 0; i < inventory->count && task_ok(task); i++) {
        ImportItem *item = inventory->items[i];
        if (item->parent && !item->parent->is_here) {
            inventory_fail(inventory, item, "Its namespace could not be imported");
        } else if (item->properties) {
            progress(STEP, 0, "namespaces");
            ImportOutcome outcome = write_namespace(task, &client, item, target->dry_run);
            if (!import_is_hopeless(&silences, client.status) && !task_ok(task))
                inventory_take_error(inventory, item, task, "");
            if (item->outcome != IMPORT_FAILED && task_ok(task))
                item->outcome = outcome;
        }
    }
    return task_ok(task);
}

static json_t *send_pointer(Task *task, RestClient *client, const ImportItem *item, bool dry_run)
{
    json_t *body = json_pack("{s:s, s:o, s:s, s:s, s:b}", "kind", kind_name(item->kind),
                             "namespace", levels_of(task, item), "name", item->name.name,
                             "metadata-location", item->location, "dry-run", dry_run);
    return rest_call(task, client, "POST", "/import", body);
}

static json_t *import_relation(Task *task, RestClient *client, const ImportItem *item)
{
    return send_pointer(task, client, item, false);
}

static json_t *rehearse_relation(Task *task, RestClient *client, const ImportItem *item)
{
    return send_pointer(task, client, item, true);
}

static void record_outcome(Task *task, Inventory *inventory, ImportItem *item, const json_t *answer)
{
    (void)inventory;
    const char *name = json_get_text(answer, "outcome");
    for (ImportOutcome outcome = 0; outcome < IMPORT_FAILED; outcome++) {
        if (text_equal(name, import_outcome_name(outcome)))
            item->outcome = outcome;
    }
    if (item->outcome == IMPORT_NOT_TRIED)
        fail(task, ERR_UNAVAILABLE, "The daemon's answer has no outcome that this release knows");
}

bool import_write(Inventory *inventory, const ImportTarget *target, ImportProgress progress)
{
    ImportRound round = {.step = STEP,
                         .preface = "",
                         .catalog = &target->management,
                         .progress = progress,
                         .call = target->dry_run ? rehearse_relation : import_relation,
                         .record = record_outcome};
    return write_namespaces(inventory, target, progress) && import_round_run(inventory, &round);
}
