#include "backup/examination.h"

#include <stdio.h>

#include "backup/strays.h"
#include "base/clock.h"
#include "catalog/claims.h"
#include "catalog/load.h"
#include "metastore/pointer_moves.h"

/* Gives no document, and the cause, if the file cannot be used. */
static bool try_to_load(Examination *examination, const Pointer *pointer, Relation *relation,
                        Error *cause)
{
    Scope *scope = &examination->scope;
    const PutBack *put_back = examination->inspector->put_back;
    Span copy;
    if (put_back && put_back_read_promised(scope->task, put_back, pointer->location, &copy))
        load_copy(scope, pointer, copy, relation);
    else if (task_ok(scope->task))
        load_uncached(scope, pointer, relation);

    if (error_is_refusal(scope->task->error.kind)) {
        *cause = task_take_error(scope->task);
        *relation = (Relation){.pointer = *pointer};
    }
    return task_ok(scope->task);
}

static bool find_last_move(Examination *examination, PointerMove *move)
{
    Scope *scope = &examination->scope;
    inspector_borrow_db(examination->inspector, scope);
    bool ok = pointer_moves_find_last(&scope->db, examination->current.pointer.id, move);
    inspector_return_db(examination->inspector, scope);
    return ok;
}

static bool is_known_snapshot(const Examination *examination, int64_t id)
{
    const Document *current = examination->current.document;
    EntryList known = current ? current->metadata.lists[LIST_SNAPSHOTS] : (EntryList){0};
    for (size_t i = 0; i < known.count; i++) {
        if (known.items[i].id == id)
            return true;
    }
    return false;
}

/* That of the last snapshot, unless the current version has that too. */
static const char *new_manifest_list(Examination *examination, const Metadata *metadata)
{
    EntryList snapshots = metadata->lists[LIST_SNAPSHOTS];
    const Entry *last = snapshots.count > 0 ? &snapshots.items[snapshots.count - 1] : NULL;
    if (!last || is_known_snapshot(examination, last->id))
        return NULL;
    Node snapshot = entry_open(examination->scope.task, last);
    return member_text_or(&snapshot, "manifest-list", NULL);
}

/* A client deletes the manifest list of a commit that was refused. */
static bool looks_refused(Examination *examination, const Version *version)
{
    Scope *scope = &examination->scope;
    Task *task = scope->task;
    Relation relation;
    FileState state = FILE_IS_WHOLE;
    if (load_foreign_file(scope, version->location, version->kind, &relation)) {
        const char *list = new_manifest_list(examination, &relation.document->metadata);
        if (list && walk_confine(task, scope->warehouse->storage.allowed, list))
            storage_inspect(task, &scope->warehouse->storage, list, 0, &state);
    }
    return task_catch(task, ERR_NOT_FOUND) || state != FILE_IS_WHOLE;
}

static void choose_among_heads(Examination *examination)
{
    Descent *descent = &examination->descent;
    const Version *chosen = NULL;
    size_t plausible = 0;
    for (size_t i = 0; i < descent->candidates.count; i++) {
        const Version *candidate = &descent->candidates.items[i];
        if (text_list_has(examination->scope.catalog->options->pick, candidate->location)) {
            descent_adopt(descent, candidate, false);
            examination->was_picked = true;
            return;
        }
        if (!looks_refused(examination, candidate)) {
            chosen = candidate;
            plausible++;
        }
    }
    if (plausible == 1)
        descent_adopt(descent, chosen, true);
}

static bool look_for_descendants(Examination *examination)
{
    const Pointer *pointer = &examination->current.pointer;
    const Document *document = examination->current.document;
    PointerMove move = {0};
    if (!document && !find_last_move(examination, &move))
        return false;

    Version current = {pointer->location, pointer->kind, pointer->uuid, move.at / MILLISECOND, 0};
    Lineage *lineage = lineage_new(&examination->scope);
    if (!lineage ||
        !lineage_add_current(lineage, &current, document ? &document->metadata : NULL) ||
        !strays_add_folders(examination->inspector, pointer->uuid, lineage) ||
        !lineage_has_unknown_files(lineage) || !lineage_read(lineage) ||
        !find_last_move(examination, &move))
        return task_ok(examination->scope.task);

    /* Whoever registers an earlier version over a table has given up what followed it. And without
     * its file, only the time tells a view's later versions from its earlier ones. */
    bool goes_by_time = move.was_set_by_hand || (!document && pointer->kind == KIND_VIEW);
    lineage_give_up(lineage, examination->inspector->given_up);
    examination->descent =
        lineage_follow(lineage, goes_by_time ? move.at / MILLISECOND : INT64_MIN);
    examination->shares_folder = lineage_uuids(lineage).count > 1;
    choose_among_heads(examination);
    return task_ok(examination->scope.task);
}

bool examination_begin(Examination *examination, bool skips_lineage)
{
    Pointer pointer = examination->current.pointer;
    return try_to_load(examination, &pointer, &examination->current, &examination->trouble) &&
           (skips_lineage || look_for_descendants(examination));
}

static bool go_forward(Examination *examination)
{
    Scope *scope = &examination->scope;
    const Pointer *from = &examination->current.pointer;
    Relation next;
    Claims claims = examination->listed->claims;
    if (load_foreign_file(scope, examination->descent.newest.location, from->kind, &next) &&
        (text_equal(next.pointer.uuid.text, from->uuid.text) ||
         fail(scope->task, ERR_UNPROCESSABLE, "%s has another UUID", next.pointer.location)) &&
        claims_add_metadata(scope, &claims, &next.document->metadata, NULL)) {
        examination->next = next;
        examination->rolls_forward = true;
    } else if (error_is_refusal(scope->task->error.kind)) {
        Error cause = task_take_error(scope->task);
        examination->problem = task_copy_text(scope->task, span_of(cause.message));
    }
    return task_ok(scope->task);
}

static bool is_readable(Examination *examination, const Metadata *metadata)
{
    Scope *scope = &examination->scope;
    const PutBack *put_back = examination->inspector->put_back;
    return survey_finds_readable(scope, metadata,
                                 site_claims(scope, examination->listed->claims, metadata),
                                 put_back ? put_back->promised : NULL);
}

/* To the newest version that can be read, or else to the newest that loads. */
static bool go_back(Examination *examination)
{
    Scope *scope = &examination->scope;
    Pointer pointer = examination->current.pointer;
    inspector_borrow_db(examination->inspector, scope);
    const Rows *rows =
        pointer_moves_list_earlier(&scope->db, pointer.id, examination->inspector->goes_back_to);
    inspector_return_db(examination->inspector, scope);

    bool can_be_read = false;
    for (size_t row = 0; task_ok(scope->task) && row < rows_count(rows) && !can_be_read; row++) {
        Relation earlier = {0};
        Error cause;
        pointer.location = rows_text(rows, row, 0);
        snprintf(pointer.checksum.text, sizeof pointer.checksum.text, "%s",
                 rows_text(rows, row, 1));
        if (!try_to_load(examination, &pointer, &earlier, &cause) || !earlier.document)
            continue;
        can_be_read = is_readable(examination, &earlier.document->metadata);
        if (can_be_read || !examination->goes_back)
            examination->next = earlier;
        examination->goes_back = true;
    }
    return task_ok(scope->task);
}

bool examination_choose(Examination *examination)
{
    examination->next = examination->current;
    if (examination->descent.newest.location && examination->scope.catalog->options->roll_forward)
        return go_forward(examination);
    bool is_lost = !examination->current.document && !descent_leads_on(&examination->descent);
    return !is_lost || !examination->inspector->goes_back_to || go_back(examination);
}
