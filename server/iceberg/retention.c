#include "iceberg/retention.h"

#define PREFIX "history.expire."
#define MAX_AGE PREFIX "max-snapshot-age-ms"
#define MIN_SNAPSHOTS PREFIX "min-snapshots-to-keep"
#define MAX_REF_AGE PREFIX "max-ref-age-ms"

#define DEFAULT_MAX_AGE_MS ((int64_t)5 * 24 * 3600 * 1000)

typedef struct Link {
    const Entry *snapshot;
    struct Link *parent;
    bool is_kept;
    bool was_passed;
    Retain passed_with; /* what the last branch to come by still had to keep */
    bool is_on_a_ref;   /* a ref names it, or a branch descends from it */
    bool has_marked_ancestors;
} Link;

typedef struct {
    Task *task;
    int64_t now_ms;
    Retain retain;
    int64_t max_ref_age_ms;
    Link *links;
    size_t count;
    Map places;
} History;

static int64_t read_setting(Task *task, const Metadata *table, const char *name, int64_t fallback)
{
    const char *text = metadata_property(task, table, name, NULL);
    int64_t value = fallback;
    if (!text || (text_to_int(text, &value) && value >= 0))
        return value;
    fail(task, ERR_BAD_REQUEST, "The property %s must be a whole number from 0 on, not '%.100s'",
         name, text);
    return fallback;
}

static void read_settings(History *history, const Metadata *table)
{
    Task *task = history->task;
    Retain *retain = &history->retain;
    if (retain->max_age_ms == AS_THE_TABLE_SAYS)
        retain->max_age_ms = read_setting(task, table, MAX_AGE, DEFAULT_MAX_AGE_MS);
    if (retain->min_snapshots == AS_THE_TABLE_SAYS)
        retain->min_snapshots = read_setting(task, table, MIN_SNAPSHOTS, 1);
    history->max_ref_age_ms = read_setting(task, table, MAX_REF_AGE, INT64_MAX);
}

static Link *link_of(const History *history, int64_t id)
{
    size_t place;
    return map_get(&history->places, key_of_id(id), &place) ? &history->links[place] : NULL;
}

static bool link_snapshots(History *history, EntryList snapshots)
{
    history->links = task_alloc(history->task, snapshots.count, sizeof(Link));
    history->count = history->links ? snapshots.count : 0;
    for (size_t i = 0; i < history->count; i++) {
        history->links[i].snapshot = &snapshots.items[i];
        map_put(&history->places, key_of_id(snapshots.items[i].id), i);
    }
    for (size_t i = 0; i < history->count && task_ok(history->task); i++) {
        Task task;
        task_begin_inner(&task, history->task);
        Node snapshot = entry_open(&task, &snapshots.items[i]);
        if (member_present(&snapshot, "parent-snapshot-id"))
            history->links[i].parent =
                link_of(history, member_long(&snapshot, "parent-snapshot-id"));
        task_end_inner(&task);
    }
    return task_ok(history->task);
}

static bool is_young(const History *history, const Link *link, int64_t max_age_ms)
{
    return link->snapshot->timestamp_ms >= history->now_ms - max_age_ms;
}

/* This keeps branches from walking a common past again, and ends a circle of parents. */
static bool is_covered(const Link *link, Retain rest)
{
    return link->was_passed && link->passed_with.max_age_ms >= rest.max_age_ms &&
           link->passed_with.min_snapshots >= rest.min_snapshots;
}

static void keep_branch(const History *history, const Node *branch, Link *head)
{
    Retain rest = {
        member_long_or(branch, "max-snapshot-age-ms", history->retain.max_age_ms),
        member_long_or(branch, "min-snapshots-to-keep", history->retain.min_snapshots),
    };
    for (Link *link = head; link && !is_covered(link, rest); link = link->parent) {
        if (rest.min_snapshots <= 0 && !is_young(history, link, rest.max_age_ms))
            break;
        link->is_kept = link->was_passed = true;
        link->passed_with = rest;
        rest.min_snapshots = larger(rest.min_snapshots - 1, 0);
    }
    for (Link *link = head; link && !link->has_marked_ancestors; link = link->parent)
        link->is_on_a_ref = link->has_marked_ancestors = true;
}

/* Returns false if the ref expires. */
static bool keep_ref(const History *history, const Entry *ref)
{
    Node settings = entry_open(history->task, ref);
    Link *head = link_of(history, ref->id);
    int64_t max_age_ms = member_long_or(&settings, "max-ref-age-ms", history->max_ref_age_ms);
    if (!head || !(text_equal(ref->name, MAIN_BRANCH) || is_young(history, head, max_age_ms)))
        return false;
    head->is_kept = head->is_on_a_ref = true;
    if (text_equal(member_text(&settings, "type"), "branch"))
        keep_branch(history, &settings, head);
    return true;
}

bool retention_find_expired(Task *task, const Metadata *table, Retain retain, int64_t now_ms,
                            Expired *expired)
{
    History history = {
        .task = task, .now_ms = now_ms, .retain = retain, .places = map_new(&task->arena)};
    read_settings(&history, table);
    if (!link_snapshots(&history, table->lists[LIST_SNAPSHOTS]))
        return false;

    EntryList refs = table->lists[LIST_REFS];
    Buffer old_refs = buffer_new(&task->arena);
    for (size_t i = 0; i < refs.count; i++) {
        if (!keep_ref(&history, &refs.items[i]))
            buffer_append_item(&old_refs, &refs.items[i]);
    }
    Buffer ids = buffer_new(&task->arena);
    for (size_t i = 0; i < history.count; i++) {
        const Link *link = &history.links[i];
        if (!link->is_kept &&
            (link->is_on_a_ref || !is_young(&history, link, history.retain.max_age_ms)))
            buffer_append_item(&ids, &link->snapshot->id);
    }
    *expired = (Expired){ids_in_buffer(&ids),
                         {BUFFER_ITEMS(&old_refs, Entry), BUFFER_COUNT(&old_refs, Entry)}};
    return task_ok(task);
}

bool retention_check_names(Task *task, const Metadata *table)
{
    EntryList properties = table->lists[LIST_PROPERTIES];
    for (size_t i = 0; i < properties.count; i++) {
        const char *name = properties.items[i].name;
        if (text_starts_with(name, PREFIX) && !text_equal(name, MAX_AGE) &&
            !text_equal(name, MIN_SNAPSHOTS) && !text_equal(name, MAX_REF_AGE))
            return fail(task, ERR_BAD_REQUEST, "Iceberg has no property %.200s", name);
    }
    return true;
}

bool retention_allows_deletion(Task *task, const Metadata *table)
{
    return !metadata_has_property(table, "gc.enabled") ||
           metadata_flag_property(task, table, "gc.enabled");
}
