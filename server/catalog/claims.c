#include "catalog/claims.h"

#include "base/clock.h"
#include "catalog/access.h"
#include "iceberg/metadata_file.h"
#include "metastore/jobs.h"

/* The last two are what older engines call the first. */
static const char *const data_path_properties[] = {
    "write.data.path",
    "write.object-storage.path",
    "write.folder-storage.path",
};

bool claims_add(Scope *scope, Claims *claims, const char *location, bool exclusive)
{
    const Storage *storage = &scope->warehouse->storage;
    const char *prefix = storage_admit(scope->task, storage, location);
    if (!prefix)
        return false;
    for (size_t i = 0; i < claims->count; i++) {
        if (claims->items[i].exclusive && text_starts_with(prefix, claims->items[i].prefix))
            return true;
    }

    /* A copy, so that a caller can go back to the claims that it had. */
    Claim *items = task_alloc(scope->task, claims->count + 1, sizeof *items);
    if (!items)
        return false;
    for (size_t i = 0; i < claims->count; i++)
        items[i] = claims->items[i];
    items[claims->count] = (Claim){prefix, exclusive};
    *claims = (Claims){items, claims->count + 1};
    return true;
}

static void add_if_changed(Scope *scope, Claims *claims, const char *location, const char *previous,
                           bool exclusive)
{
    if (location && !text_equal(location, previous))
        claims_add(scope, claims, location, exclusive);
}

bool claims_add_metadata(Scope *scope, Claims *claims, const Metadata *metadata,
                         const Metadata *previous)
{
    Task *task = scope->task;
    add_if_changed(scope, claims, metadata->location, previous ? previous->location : NULL, true);
    add_if_changed(scope, claims, metadata_folder(task, metadata),
                   previous ? metadata_folder(task, previous) : NULL, true);
    for (size_t i = 0; metadata->kind == KIND_TABLE && i < COUNT_OF(data_path_properties); i++) {
        const char *name = data_path_properties[i];
        add_if_changed(scope, claims, metadata_property(task, metadata, name, NULL),
                       previous ? metadata_property(task, previous, name, NULL) : NULL, false);
    }
    return task_ok(task);
}

static bool is_allowed(const Scope *scope, Claim claim)
{
    TextList allowed = scope->warehouse->storage.allowed;
    for (size_t i = 0; i < allowed.count; i++) {
        if (text_starts_with(claim.prefix, allowed.items[i]))
            return true;
    }
    return false;
}

Claims claims_join(Scope *scope, Claims first, Claims second)
{
    Claims all = {task_alloc(scope->task, first.count + second.count, sizeof(Claim)), 0};
    for (size_t i = 0; all.items && i < first.count + second.count; i++) {
        Claim claim = i < first.count ? first.items[i] : second.items[i - first.count];
        if (is_allowed(scope, claim))
            all.items[all.count++] = claim;
    }
    return all;
}

Claims claims_still_allowed(Scope *scope, Claims claims)
{
    return claims_join(scope, claims, (Claims){0});
}

bool claims_check(Scope *scope, Claims claims, int64_t own_id)
{
    for (size_t i = 0; i < claims.count; i++) {
        const char *owner;
        if (!locations_find_overlap(&scope->db, claims.items[i], own_id, &owner))
            return false;
        if (owner)
            return fail(scope->task, ERR_BAD_REQUEST, "The location %s overlaps that of %s",
                        claims.items[i].prefix, access_name_owner(scope, owner));
    }
    return true;
}

bool claims_check_uuid(Scope *scope, Uuid uuid, int64_t own_id)
{
    const Rows *others = relations_list_by_uuid(&scope->db, uuid, own_id);
    if (!others)
        return false;
    const char *owner = rows_count(others) > 0 ? rows_text(others, 0, 3) : NULL;
    if (owner)
        return fail(scope->task, ERR_BAD_REQUEST,
                    "The UUID %s belongs to %s; unregister or drop that first", uuid.text,
                    access_name_owner(scope, owner));
    return access_check_uuid(scope, uuid, others);
}

bool claims_store(Scope *scope, Claims claims, int64_t relation_id)
{
    for (size_t i = 0; i < claims.count; i++) {
        if (!locations_claim(&scope->db, relation_id, claims.items[i]))
            return false;
    }
    return true;
}

static bool fail_deleting(Task *task, const Pointer *pointer)
{
    return fail(task, ERR_COMMIT_FAILED,
                "A job has begun to delete files of this %s, or at its location; see icekeel jobs",
                kind_name(pointer->kind));
}

bool claims_revive_snapshots(Scope *scope, const Pointer *pointer, int64_t read_at)
{
    bool is_deleting;
    return jobs_find_deleting(&scope->db, pointer->uuid, NULL, clock_ticks() - read_at,
                              &is_deleting) &&
           (!is_deleting || fail_deleting(scope->task, pointer));
}

bool claims_revive_files(Scope *scope, const Pointer *pointer, Claims claims, int64_t read_at)
{
    Db *db = &scope->db;
    bool is_deleting;
    const char *owner = NULL;
    if (!jobs_cancel(db, pointer->uuid) ||
        !jobs_find_deleting(db, pointer->uuid, strrchr(pointer->location, '/'),
                            clock_ticks() - read_at, &is_deleting))
        return false;
    for (size_t i = 0; i < claims.count && !owner; i++) {
        if (claims.items[i].exclusive &&
            !locations_find_purging(db, claims.items[i].prefix, &owner))
            return false;
    }
    return !(is_deleting || owner) || fail_deleting(db->task, pointer);
}
