/* Updates of a view's versions. */
#include "iceberg/draft.h"
#include "iceberg/validate.h"

enum {
    DEFAULT_HISTORY_SIZE = 10
};

static bool check_dialects_differ(Task *task, const ViewVersion *version)
{
    Map seen = map_new(&task->arena);
    for (size_t i = 0; i < version->dialects.count; i++) {
        if (!map_put(&seen, key_of_name(version->dialects.items[i]), i))
            return fail(task, ERR_ILLEGAL_ARGUMENT,
                        "Invalid view version: Cannot add multiple queries for dialect %s",
                        version->dialects.items[i]);
    }
    return true;
}

bool draft_add_view_version(Draft *draft, const ViewVersion *requested)
{
    Task *task = draft->task;
    ViewVersion version = *requested;
    if (!draft_resolve_id(draft, LIST_SCHEMAS, "schema", &version.schema_id) ||
        !check_dialects_differ(task, &version))
        return false;

    if (draft_choose_id(draft, LIST_VIEW_VERSIONS, view_version_name(task, &version),
                        (int)larger(requested->id, 0), &version.id)) {
        editor_append(&draft->editors[LIST_VIEW_VERSIONS], view_version_entry(task, &version));
        map_put(&draft->added, key_of_id(version.id), 0);
    }
    return task_ok(task);
}

bool draft_set_view_version(Draft *draft, int id)
{
    if (!draft_resolve_id(draft, LIST_VIEW_VERSIONS, "view version", &id))
        return false;
    if (id == draft->metadata.current_version_id && !draft->creating)
        return true;

    const Entry *version = editor_find(&draft->editors[LIST_VIEW_VERSIONS], key_of_id(id));
    bool just_added = version && map_get(&draft->added, key_of_id(id), NULL);
    draft->version_log_entry = log_entry_new(draft->task, "version-id", id,
                                             just_added ? version->timestamp_ms : draft->now_ms);
    draft->metadata.current_version_id = id;
    draft->changed = true;
    return true;
}

static bool check_no_dialect_is_lost(Task *task, const Metadata *base, const Metadata *view)
{
    static const char permission[] = "replace.drop-dialect.allowed";
    if (metadata_flag_property(task, view, permission))
        return true;

    const ViewVersion *before =
        view_version_find(task, base->lists[LIST_VIEW_VERSIONS], base->current_version_id);
    const ViewVersion *after =
        view_version_find(task, view->lists[LIST_VIEW_VERSIONS], view->current_version_id);
    if (!before || !after)
        return false;

    Map kept = map_new(&task->arena);
    for (size_t i = 0; i < after->dialects.count; i++)
        map_put(&kept, key_of_name(after->dialects.items[i]), i);
    for (size_t i = 0; i < before->dialects.count; i++) {
        if (!map_get(&kept, key_of_name(before->dialects.items[i]), NULL))
            return fail(task, ERR_BAD_REQUEST,
                        "Cannot replace view due to loss of view dialects (%s=false): %s",
                        permission, before->dialects.items[i]);
    }
    return true;
}

/* Keeps the current version and those with the highest ids. */
static void expire_versions(Draft *draft, size_t to_keep)
{
    ListEditor *versions = &draft->editors[LIST_VIEW_VERSIONS];
    EntryList all = editor_list(versions);
    if (all.count <= to_keep)
        return;

    IdList ids = {task_alloc(draft->task, all.count, sizeof(int64_t)), 0};
    for (size_t i = 0; ids.items && i < all.count; i++) {
        if (all.items[i].id != draft->metadata.current_version_id)
            ids.items[ids.count++] = all.items[i].id;
    }
    ids_sort_as_set(&ids);
    for (size_t i = 0; i + to_keep <= ids.count; i++)
        editor_remove(versions, key_of_id(ids.items[i]));

    EntryList log = editor_list(&draft->editors[LIST_VERSION_LOG]);
    size_t start = log.count;
    while (start > 0 && editor_find(versions, key_of_id(log.items[start - 1].id)))
        start--;
    if (start > 0)
        draft->editors[LIST_VERSION_LOG] =
            editor_new(draft->task, (EntryList){log.items + start, log.count - start}, false);
}

bool draft_finish_view(Draft *draft, const Metadata *base)
{
    static const char history_property[] = "version.history.num-entries";
    Task *task = draft->task;
    Metadata *view = &draft->metadata;

    if (draft->version_log_entry.json.data)
        editor_append(&draft->editors[LIST_VERSION_LOG], draft->version_log_entry);
    draft_close_lists(draft);
    if (!draft->creating && !check_no_dialect_is_lost(task, base, view))
        return false;

    int history_size = metadata_int_property(task, view, history_property, DEFAULT_HISTORY_SIZE);
    if (history_size <= 0)
        return fail(task, ERR_BAD_REQUEST, "%s must be positive but was %d", history_property,
                    history_size);

    /* Nothing that this request added expires with it. */
    map_put(&draft->added, key_of_id(view->current_version_id), 0);
    expire_versions(draft, larger(history_size, (int64_t)draft->added.count));
    draft_close_lists(draft);
    /* A registered file may hold an old version whose schema is gone. */
    return task_ok(task) && validate_metadata(task, view);
}
