/* What a part from a backup would do to the tables that the catalog still knows. */
#include "backup/part.h"
#include "catalog/load.h"
#include "catalog/names.h"
#include "catalog/survey.h"

/* NULL, without an error, if the file cannot be used. */
static const Metadata *try_to_load(Scope *scope, const Pointer *pointer)
{
    Relation relation;
    if (load_uncached(scope, pointer, &relation))
        return &relation.document->metadata;
    if (error_is_refusal(scope->task->error.kind))
        task_take_error(scope->task);
    return NULL;
}

/* An edit that was registered over the saved file is undone when that is put back. */
static bool can_keep(Scope *scope, const Pointer *known, const Pointer *saved)
{
    return scope->catalog->options->roll_forward && !text_equal(known->location, saved->location) &&
           try_to_load(scope, known);
}

/* With --roll-forward, one that the catalog still knows keeps its own latest version. */
static bool compare_relation(Task *outer, Part *part, size_t index)
{
    const Site *site = part->source.site;
    Pointer *wanted = &part->wanted[index].pointer;
    Task task;
    task_begin_inner(&task, outer);
    Db db = site_db(site, &task);
    Scope scope = scope_new(&task, site->catalog, part->warehouse);
    UuidFate fate = {0};
    Pointer known;
    if (roster_find_uuid(&db, wanted->uuid, &fate) && fate.id &&
        relations_find_by_id(&db, fate.id, &known) && known.id &&
        !pointers_have_same_file(&known, wanted)) {
        known.location = task_copy_text(outer, span_of(known.location));
        if (can_keep(&scope, &known, wanted))
            *wanted = known;
        else
            part->replaced[index] = known;
    }
    part->is_live[index] = fate.is_live;
    return task_end_inner(&task);
}

bool part_compare(Part *part)
{
    Task *task = part->source.site->db.task;
    const Options *options = part->source.site->options;
    Report *report = part->source.report;
    part->replaced = task_alloc(task, part->chosen.count, sizeof *part->replaced);
    part->is_live = task_alloc(task, part->chosen.count, sizeof *part->is_live);

    long long cut_short = 0;
    for (size_t i = 0; i < part->chosen.count && task_ok(task); i++) {
        compare_relation(task, part, i);
        cut_short += part->replaced[i].id && !part->is_live[i];
    }
    if (cut_short > 0)
        report_warn(report,
                    task_format(task,
                                "Dropped tables or views that come back without their commits "
                                "after %s: %lld.%s",
                                json_get_text(report->head, "as-of"), cut_short,
                                options->to ? "" : " With --roll-forward they would keep them."));
    return task_ok(task);
}

static bool is_readable(Scope *scope, Claims claims, const Metadata *metadata,
                        const PutBack *put_back)
{
    return survey_finds_readable(scope, metadata, site_claims(scope, claims, metadata),
                                 put_back->promised);
}

static bool check_readable(Task *outer, const Part *part, size_t index, const PutBack *put_back)
{
    const WantedRelation *wanted = &part->wanted[index];
    Task task;
    task_begin_inner(&task, outer);
    Scope scope = scope_new(&task, part->source.site->catalog, part->warehouse);
    const Metadata *past = try_to_load(&scope, &wanted->pointer);
    if (past && !is_readable(&scope, wanted->claims, past, put_back) && task_ok(&task)) {
        const Metadata *present = try_to_load(&scope, &part->replaced[index]);
        if (present && is_readable(&scope, wanted->claims, present, put_back))
            fail(&task, ERR_UNPROCESSABLE,
                 "%s can be read as it is, but its version in the backup lacks files, so nothing "
                 "is restored. Choose a backup with data, or keep it with --roll-forward",
                 name_as_typed(&task, wanted->name.namespace_path, wanted->name.name));
    }
    return task_end_inner(&task);
}

bool part_check_readable(const Part *part, const PutBack *put_back)
{
    Task *task = part->source.site->db.task;
    for (size_t i = 0; i < part->chosen.count && task_ok(task); i++) {
        if (part->is_live[i] && part->replaced[i].id)
            check_readable(task, part, i, put_back);
    }
    return task_ok(task);
}
