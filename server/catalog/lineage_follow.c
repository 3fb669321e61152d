/* Which of the files that descend from a version were committed. */
#include "base/clock.h"
#include "catalog/lineage_tree.h"

typedef struct {
    Lineage *lineage;
    Uuid uuid;
    int64_t not_before_ms;
} Follower;

static bool was_given_up(const Lineage *lineage, const Version *version)
{
    int64_t written_ms = version->modified_ms ? version->modified_ms : version->updated_ms;
    for (size_t i = 0; i < lineage->given_up.count; i++) {
        Period period = lineage->given_up.items[i];
        if (written_ms * MILLISECOND > period.after &&
            larger(written_ms, version->updated_ms) <= period.until / MILLISECOND)
            return true;
    }
    return false;
}

/* Whether the file could be a commit on the line that is followed. */
static bool counts(const Follower *follower, const Kin *kin)
{
    return kin_has_uuid(kin, follower->uuid) && !was_given_up(follower->lineage, &kin->version) &&
           kin->version.updated_ms >= follower->not_before_ms;
}

/* The next file at or under `top`, parents before children; or NULL. */
static const Kin *next_under(const Kin *top, const Kin *kin)
{
    if (kin->first_child)
        return kin->first_child;
    while (kin != top && !kin->next_sibling)
        kin = kin->parent;
    return kin == top ? NULL : kin->next_sibling;
}

static const Kin *newest_under(const Follower *follower, const Kin *top)
{
    const Kin *newest = top;
    for (const Kin *kin = top; kin; kin = next_under(top, kin)) {
        if (counts(follower, kin) && kin->version.updated_ms >= newest->version.updated_ms)
            newest = kin;
    }
    return newest;
}

/* Where the log was trimmed and the files deleted, the line goes on from the earliest file that has
 * no known parent, is no older than `last`, and was built on. */
static Kin *bridge_gap(const Follower *follower, const Kin *last)
{
    Kin *next = NULL;
    int64_t last_ms = last->version.updated_ms;
    for (size_t i = 0; i < lineage_count(follower->lineage); i++) {
        Kin *root = lineage_at(follower->lineage, i);
        int64_t root_ms = root->version.updated_ms;
        if (!root->parent && root->first_child && counts(follower, root) && root_ms >= last_ms &&
            !kin_is_at_or_under(last, root) && (!next || root_ms < next->version.updated_ms) &&
            newest_under(follower, root)->version.updated_ms >
                newest_under(follower, last)->version.updated_ms)
            next = root;
    }
    return next;
}

/* A commit that loses a race writes its file within its deadline. A file from long after the whole
 * line is rather from a catalog that was restored to their common parent. */
static bool has_late_sibling(const Follower *follower, const Kin *line)
{
    int64_t race_ms = follower->lineage->scope->catalog->options->request_timeout / MILLISECOND;
    const Version *end = &newest_under(follower, line)->version;
    for (const Kin *other = line->parent->first_child; other; other = other->next_sibling) {
        if (other != line && counts(follower, other) &&
            other->version.updated_ms > end->updated_ms + race_ms &&
            other->version.modified_ms > end->modified_ms + race_ms)
            return true;
    }
    return false;
}

/* NULL at the end of what is certain, and also where two lines may both have been committed. */
static Kin *step(const Follower *follower, const Kin *kin)
{
    Kin *next = NULL;
    size_t lines = 0;
    for (Kin *child = kin->first_child; child; child = child->next_sibling) {
        if (child->first_child && counts(follower, child)) {
            next = child;
            lines++;
        }
    }
    if (lines == 0)
        return bridge_gap(follower, kin);
    return lines == 1 && !has_late_sibling(follower, next) ? next : NULL;
}

static Versions heads_under(const Follower *follower, const Kin *kin)
{
    Buffer heads = buffer_new(&follower->lineage->scope->task->arena);
    for (Kin *child = kin->first_child; child; child = child->next_sibling) {
        const Version *head = &newest_under(follower, child)->version;
        if (counts(follower, child) && head->location)
            buffer_append_item(&heads, head);
    }
    return (Versions){BUFFER_ITEMS(&heads, Version), BUFFER_COUNT(&heads, Version)};
}

static int compare_views(const Kin *a, const Kin *b)
{
    int64_t difference = a->view_version != b->view_version
                             ? a->view_version - b->view_version
                             : a->version.updated_ms - b->version.updated_ms;
    return (difference > 0) - (difference < 0);
}

/* A view's file names no earlier one, so its versions are all there is to go by. */
static Versions newest_views(const Follower *follower, const Kin *start)
{
    Buffer heads = buffer_new(&follower->lineage->scope->task->arena);
    const Kin *newest = start;
    for (size_t i = 0; i < lineage_count(follower->lineage); i++) {
        const Kin *kin = lineage_at(follower->lineage, i);
        if (!counts(follower, kin) || compare_views(kin, start) <= 0 ||
            compare_views(kin, newest) < 0)
            continue;
        if (compare_views(kin, newest) > 0)
            heads.size = 0;
        newest = kin;
        buffer_append_item(&heads, &kin->version);
    }
    return (Versions){BUFFER_ITEMS(&heads, Version), BUFFER_COUNT(&heads, Version)};
}

static Descent follow(Lineage *lineage, const Kin *start, int64_t not_before_ms)
{
    Follower follower = {
        .lineage = lineage, .uuid = start->version.uuid, .not_before_ms = not_before_ms};
    Descent descent = {0};
    const Kin *last = start;
    for (size_t steps = 0; steps < lineage_count(lineage); steps++) {
        const Kin *next = step(&follower, last);
        if (!next)
            break;
        last = next;
        descent.has_certain = true;
        descent.newest = last->version.location ? last->version : descent.newest;
    }

    descent.candidates = start->version.kind == KIND_VIEW ? newest_views(&follower, start)
                                                          : heads_under(&follower, last);
    return descent;
}

void descent_adopt(Descent *descent, const Version *head, bool is_unconfirmed)
{
    descent->newest = *head;
    descent->is_unconfirmed = is_unconfirmed;
    descent->candidates.count = 0;
}

void lineage_give_up(Lineage *lineage, Periods periods)
{
    lineage->given_up = periods;
}

Descent lineage_follow(Lineage *lineage, int64_t not_before_ms)
{
    return follow(lineage, lineage->current, not_before_ms);
}

static Kin *find_origin(const Lineage *lineage, Uuid uuid)
{
    Kin *origin = NULL;
    for (size_t i = 0; i < lineage_count(lineage); i++) {
        Kin *kin = lineage_at(lineage, i);
        bool is_earlier = !origin || kin->version.updated_ms < origin->version.updated_ms;
        if (kin_has_uuid(kin, uuid) && !kin->parent && is_earlier)
            origin = kin;
    }
    return origin;
}

Descent lineage_follow_origin(Lineage *lineage, Uuid uuid)
{
    const Kin *origin = find_origin(lineage, uuid);
    Descent descent = origin ? follow(lineage, origin, INT64_MIN) : (Descent){0};
    if (descent.candidates.count == 1)
        descent_adopt(&descent, descent.candidates.items, true);
    if (origin && !descent.newest.location)
        descent.newest = origin->version;
    return descent;
}
