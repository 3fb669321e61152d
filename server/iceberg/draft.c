#include "iceberg/draft.h"

#include <limits.h>

#include "iceberg/metadata_file.h"
#include "iceberg/validate.h"

void draft_begin(Draft *draft, Task *task, const Metadata *base, int64_t now_ms)
{
    Arena *arena = &task->arena;
    *draft = (Draft){
        .task = task,
        .metadata = *base,
        /* Another daemon's clock may be ahead of ours, and the logs must not step back. */
        .now_ms = larger(now_ms, base->last_updated_ms),
        .creating = base->lists[LIST_SCHEMAS].count == 0,
        .added = map_new(arena),
        .removed = map_new(arena),
        .main_snapshots = map_new(arena),
        .added_ids = buffer_new(arena),
        .removed_ids = buffer_new(arena),
    };
    draft->changed = draft->layout_changed = draft->creating;
    for (ListId list = 0; list < LIST_COUNT; list++) {
        draft->editors[list] =
            editor_new(task, base->lists[list], list_formats[list].keying == KEYED_BY_NAME);
        draft->last_added[list] = LAST_ADDED;
    }
}

void draft_close_lists(Draft *draft)
{
    for (ListId list = 0; list < LIST_COUNT; list++)
        draft->metadata.lists[list] = editor_list(&draft->editors[list]);
}

bool draft_resolve_id(Draft *draft, ListId list, const char *what, int *id)
{
    if (*id == LAST_ADDED)
        *id = draft->last_added[list];
    if (*id == LAST_ADDED)
        return fail(draft->task, ERR_BAD_REQUEST, "Cannot set last added %s: no %s has been added",
                    what, what);
    if (!editor_find(&draft->editors[list], key_of_id(*id)))
        return fail(draft->task, ERR_BAD_REQUEST, "There is no %s with the id %d", what, *id);
    return true;
}

bool draft_choose_id(Draft *draft, ListId list, const char *name, int lowest, int *id)
{
    ListEditor *editor = &draft->editors[list];
    const Entry *equal = editor_find(editor, key_of_name(name));
    int64_t chosen = equal ? equal->id : editor_highest_id(editor, (int64_t)lowest - 1) + 1;
    if (chosen > INT_MAX)
        return fail(draft->task, ERR_BAD_REQUEST, "No id is left in %s", list_formats[list].name);

    *id = draft->last_added[list] = (int)chosen;
    draft->changed |= !equal;
    return !equal;
}

static bool finish_table(Draft *draft)
{
    Metadata *table = &draft->metadata;
    /* The old time goes into the metadata log, and readers subtract it from the new one. */
    int64_t age;
    if (__builtin_sub_overflow(draft->now_ms, table->last_updated_ms, &age))
        return fail(draft->task, ERR_BAD_REQUEST,
                    "last-updated-ms is %lld, which is too long ago for Iceberg's readers",
                    (long long)table->last_updated_ms);
    table->last_updated_ms = draft->now_ms;
    if (!draft_finish_snapshots(draft))
        return false;
    draft_close_lists(draft);
    return task_ok(draft->task) &&
           (!draft->layout_changed || validate_layout(draft->task, table)) &&
           validate_clocks(draft->task, table);
}

bool draft_finish(Draft *draft, const Metadata *base)
{
    if (!task_ok(draft->task))
        return false;
    if (!draft->changed)
        return true;
    bool valid = base->kind == KIND_TABLE ? finish_table(draft) : draft_finish_view(draft, base);
    return valid && metadata_file_check_settings(draft->task, &draft->metadata);
}
