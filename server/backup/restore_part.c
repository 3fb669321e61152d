#include "backup/inspector.h"
#include "backup/part.h"
#include "backup/restore.h"
#include "base/clock.h"
#include "catalog/names.h"

static bool revive(Part *part, bool dry_run, RevivalOutcome *outcome)
{
    Site *site = part->source.site;
    Task *task = site->db.task;
    Request request = {.scope = scope_new(task, site->catalog, part->warehouse),
                       .origin = command_origin};
    Revival revival = {
        .namespaces = BUFFER_ITEMS(&part->namespaces, WantedNamespace),
        .namespace_count = BUFFER_COUNT(&part->namespaces, WantedNamespace),
        .relations = part->wanted,
        .relation_count = part->chosen.count,
        .functions = BUFFER_ITEMS(&part->functions, Function),
        .function_count = BUFFER_COUNT(&part->functions, Function),
        .operation = "restore",
        .dry_run = dry_run,
        .accepts_missing_files = true,
        .keeps_known_functions = site->options->roll_forward,
    };
    if (!revival_run(&request, &revival, outcome)) {
        /* A name or a place that is taken is no fault of the command line. */
        if (task->error.kind == ERR_BAD_REQUEST)
            task->error.kind = ERR_UNPROCESSABLE;
        return false;
    }
    task->deadline = NO_DEADLINE;

    Buffer changes = buffer_new(&task->arena);
    buffer_append_char(&changes, '{');
    revival_append_changes(task, &changes, outcome);
    buffer_append_char(&changes, '}');
    json_object_update(part->source.report->head,
                       json_parse(task, buffer_span(&changes), "The changes"));
    return task_ok(task);
}

/* A name is given to take a place beside a newer table, never to move one that is in use. */
static bool check_none_is_moved(const Part *part, const RevivalOutcome *plan)
{
    Task *task = part->source.site->db.task;
    for (size_t i = 0; part->source.site->options->as && i < plan->relation_count; i++) {
        Identifier old = plan->relations[i].renamed_from;
        if (old.name)
            return fail(task, ERR_ALREADY_EXISTS,
                        "%s still exists, and a copy would share its UUID and its files. Leave out "
                        "--as to rewind it, or drop it first",
                        name_as_typed(task, old.namespace_path, old.name));
    }
    return true;
}

static bool is_agreed(const Part *part, const RevivalOutcome *plan, Confirm confirm)
{
    const Site *site = part->source.site;
    Task *task = site->db.task;
    const json_t *head = part->source.report->head;
    long long changed = 0;
    for (size_t i = 0; i < plan->relation_count; i++)
        changed +=
            part->is_live[i] && (part->replaced[i].id || plan->relations[i].renamed_from.name);
    for (size_t i = 0; i < plan->function_count; i++)
        changed += plan->functions[i].action == REVIVAL_REWIND;
    if (changed == 0 || site->options->dry_run)
        return true;
    const char *question = task_format(
        task,
        "Tables, views or functions that have changed since %s: %lld. Put them back as they were?",
        json_get_text(head, "as-of"), changed);
    return confirm(task, site->options, head, question);
}

static bool rehearse(Part *part, Inspector *inspector)
{
    Map rewound = map_new(&inspector->site->db.task->arena);
    for (size_t i = 0; i < part->chosen.count; i++) {
        const WantedRelation *wanted = &part->wanted[i];
        part->chosen.items[i] =
            (Listed){wanted->pointer, wanted->name, part->warehouse->id, wanted->claims};
        if (part->replaced[i].id)
            map_put(&rewound, key_of_id(wanted->pointer.id), 0);
    }
    return inspector_rehearse(inspector, part->chosen, &rewound);
}

static bool carry_out(Part *part, Inspector *inspector)
{
    Task *task = inspector->site->db.task;
    RevivalOutcome outcome;
    IdList ids = {task_alloc(task, part->chosen.count, sizeof(int64_t)), 0};
    if (!ids.items || !revive(part, false, &outcome))
        return false;
    json_set_text(inspector->report->head, "undo-time", moment_as_text(task, outcome.undo_time));
    for (; ids.count < outcome.relation_count; ids.count++)
        ids.items[ids.count] = outcome.relations[ids.count].pointer.id;
    return inspector_inspect_some(inspector, ids);
}

bool restore_part(Site *site, const Destination *destination, Confirm confirm, Report *report)
{
    Part part = {
        .source = {.site = site, .destination = destination, .report = report, .is_part = true}};
    /* No file is written before its place is known to be free: it may be another table's now. */
    RevivalOutcome plan;
    if (!part_choose(&part) || !part_compare(&part) || !revive(&part, true, &plan) ||
        !check_none_is_moved(&part, &plan) || !is_agreed(&part, &plan, confirm))
        return false;

    PutBack put_back = put_back_new(site, destination, &part.source.manifest, report);
    for (size_t i = 0; i < part.chosen.count; i++)
        map_put(&put_back.owners, key_of_id(part.chosen.items[i].pointer.id), part.warehouse->id);
    Inspector inspector = {.site = site, .report = report, .is_deep = true, .put_back = &put_back};
    if (!put_back_run(&put_back) || !part_check_readable(&part, &put_back) ||
        !inspector_begin(&inspector) ||
        !(site->options->dry_run ? rehearse : carry_out)(&part, &inspector))
        return false;
    inspector_end(&inspector);
    source_suggest_data(&part.source);
    return !inspector.has_lagging_table || site_pause_jobs(site, report);
}
