#include "catalog/target.h"

#include "base/clock.h"
#include "base/gzip.h"
#include "catalog/access.h"
#include "catalog/guardrails.h"
#include "catalog/load.h"
#include "catalog/names.h"
#include "catalog/namespace.h"
#include "catalog/warehouse.h"
#include "iceberg/metadata_file.h"
#include "metastore/idempotency.h"

static const char *default_folder(Task *task, const char *name, const char *uuid)
{
    return task_format(task, "%s-%s", name_as_folder(task, name), uuid);
}

const char *target_default_location(Task *task, const NamespaceRow *namespace, const char *name,
                                    const char *uuid)
{
    return task_format(task, "%s/%s", location_trim(task, namespace->location),
                       default_folder(task, name, uuid));
}

bool target_has_default_place(Task *task, const Target *target)
{
    if (!target->creates || target->claims.count != 1)
        return false;
    const char *folder = default_folder(task, target->name.name, target->metadata.uuid);
    return text_equal(target->claims.items[0].prefix,
                      task_format(task, "%s%s/", target->namespace.location_prefix, folder));
}

static bool open_free_name(Scope *scope, const CommitPart *part, Target *target)
{
    Pointer occupant;
    if (!identifier_check_new(scope, part->name, part->kind) ||
        !namespace_find(scope, part->name.namespace_path, ROW_UNLOCKED, &target->namespace) ||
        !relations_find(&scope->db, scope->warehouse->id, part->name, ROW_UNLOCKED, &occupant))
        return false;
    if (!occupant.id)
        return true;
    if (!part->created && occupant.kind == KIND_TABLE)
        return fail(scope->task, ERR_COMMIT_FAILED, "Requirement failed: table already exists");
    return fail_name_taken(scope->task, part->name, part->kind, occupant.kind);
}

static bool recall(Scope *scope, const CommitPart *part, Cached *cached)
{
    return cache_get(&scope->catalog->cache, scope->task, identifier_key(scope, part->name),
                     cached) &&
           !cached->contended && cached->relation.pointer.kind == part->kind;
}

bool target_open(Scope *scope, const CommitPart *part, ReadMode mode, Target *target)
{
    *target = (Target){
        .name = part->name,
        .creates = part->created || part->commit.creates,
        .contributions = buffer_new(&scope->task->arena),
    };
    target->operation = part->purpose     ? part->purpose->operation
                        : target->creates ? "create"
                                          : "commit";
    if (target->creates)
        return open_free_name(scope, part, target);

    target->remembered = mode == READ_REMEMBERED && recall(scope, part, &target->base);
    RowLock lock = mode == READ_LOCKED ? ROW_EXCLUSIVE : ROW_UNLOCKED;
    if (!target->remembered && !load_relation(scope, part->name, part->kind, lock, &target->base))
        return false;
    target->metadata = target->base.relation.document->metadata;
    return true;
}

/* The commit that closes a staged create. */
static bool apply_to_nothing(Scope *scope, const Target *target, const CommitRequest *commit,
                             CommitOutcome *outcome)
{
    static const char undecided[] = "";

    Task *task = scope->task;
    Guardrails rules;
    if (!warehouse_guardrails(scope, &rules))
        return false;
    /* A new table starts at the first version that it names, or version 1 would be a downgrade. */
    const Update *named = commit_find_update(commit, "upgrade-format-version");
    int version = named ? (int)named->number : guardrails_default_format(rules);

    Uuid uuid = uuid_random();
    Metadata nothing = metadata_empty(KIND_TABLE, version);
    nothing.uuid = task_copy_text(task, span_of(uuid.text));
    nothing.location = undecided;
    if (!format_version_check(task, KIND_TABLE, nothing.format_version) ||
        !commit_apply(task, &nothing, commit, clock_wall_ms(), outcome))
        return false;

    Metadata *table = &outcome->metadata;
    if (table->location == undecided)
        table->location =
            target_default_location(task, &target->namespace, target->name.name, table->uuid);
    return true;
}

static bool apply_updates(Scope *scope, const Target *target, const CommitPart *part,
                          CommitOutcome *outcome)
{
    if (part->created) {
        *outcome = (CommitOutcome){.metadata = *part->created, .changed = true};
        return true;
    }
    if (target->creates)
        return apply_to_nothing(scope, target, &part->commit, outcome);
    return commit_apply(scope->task, &target->metadata, &part->commit, clock_wall_ms(), outcome);
}

static bool check_room(Scope *scope, const Target *target, const Metadata *metadata, Claims claims)
{
    if (!target->creates)
        return claims_check(scope, claims, target->base.relation.pointer.id);

    Uuid uuid;
    uuid_from_text(metadata->uuid, &uuid);
    if (claims_check_uuid(scope, uuid, 0) && claims_check(scope, claims, 0))
        return true;
    if (scope->task->error.kind != ERR_BAD_REQUEST)
        return false;

    /* What is in the way may have just taken this very name, and that is reported first. */
    Error overlap = task_take_error(scope->task);
    Pointer occupant;
    if (relations_find(&scope->db, scope->warehouse->id, target->name, ROW_UNLOCKED, &occupant) &&
        occupant.id)
        return fail(scope->task, ERR_LOST_RACE, "The name has been taken");
    return task_adopt_error(scope->task, &overlap);
}

bool target_apply(Scope *scope, Target *target, const CommitPart *part, const Origin *origin,
                  bool *changed)
{
    CommitOutcome outcome;
    const Pointer *base = &target->base.relation.pointer;
    if (!access_check_pointer(scope, part->only_relation, part->name, base) ||
        !apply_updates(scope, target, part, &outcome))
        return false;
    if (!outcome.changed)
        return true;
    const Metadata *before = target->creates ? NULL : &target->metadata;
    if (!guardrails_check_commit(scope, part, before, &outcome.metadata))
        return false;

    /* Checked now as well as in the transaction, so that no file goes into another's folder. */
    Claims claims = target->claims;
    if (!claims_add_metadata(scope, &claims, &outcome.metadata, before))
        return false;
    size_t known = target->claims.count;
    if (claims.count > known &&
        !(access_check_place(scope, part->name.namespace_path,
                             (Claims){claims.items + known, claims.count - known}, base->id) &&
          check_room(scope, target, &outcome.metadata, claims)))
        return false;

    Contribution contribution = {origin, outcome.snapshots_added, outcome.snapshots_removed};
    buffer_append_item(&target->contributions, &contribution);
    target->metadata = outcome.metadata;
    target->claims = claims;
    *changed = true;
    return task_ok(scope->task);
}

static WriteMode write_mode(const char *file, const char *previous_file)
{
    size_t folder_length = strrchr(file, '/') + 1 - file;
    bool same_folder = previous_file && strncmp(file, previous_file, folder_length) == 0 &&
                       !strchr(previous_file + folder_length, '/');
    return same_folder ? WRITE_NEXT : WRITE_FIRST;
}

/* Without the file before it, the new one may lie under the mount point of storage that is away.
 * A fresh load tells that from a commit that has replaced the file. */
static bool check_predecessor(Scope *scope, const Target *target)
{
    const char *file = target->base.relation.pointer.location;
    if (target->creates || storage_check_present(scope->task, file))
        return true;
    task_catch(scope->task, ERR_NOT_FOUND);
    return fail(scope->task, ERR_LOST_RACE, "The current metadata file is gone");
}

bool target_write_file(Scope *scope, Target *target)
{
    Task *task = scope->task;
    const Relation *base = &target->base.relation;
    if (!target->creates &&
        !metadata_file_log_previous(task, &target->metadata, &base->document->metadata,
                                    base->pointer.location, &target->to_delete))
        return false;

    Relation next = {.pointer = base->pointer};
    next.pointer.version++;
    next.pointer.writer = 0;
    next.pointer.location = metadata_file_new(task, &target->metadata, base->pointer.location);
    if (!relation_seal(scope, task, &target->metadata, &next))
        return false;

    Span bytes = next.document->text;
    if (metadata_file_is_gzip(next.pointer.location) && !gzip_compress(task, bytes, &bytes))
        return false;
    next.pointer.checksum = checksum_of(bytes);
    if (!storage_write(task, &scope->warehouse->storage, next.pointer.location, bytes,
                       write_mode(next.pointer.location, base->pointer.location)))
        return false;
    target->next = next;
    return check_predecessor(scope, target);
}

static bool insert_pointer(Scope *scope, Target *target, const Change *change, bool stores_key)
{
    NamespaceRow namespace;
    if (!namespace_find(scope, target->name.namespace_path, ROW_SHARED, &namespace))
        return false;
    if (!text_equal(namespace.location_prefix, target->namespace.location_prefix))
        return fail(scope->task, ERR_LOST_RACE, "The namespace has moved");

    Pointer *pointer = &target->next.pointer;
    return relations_insert(&scope->db, namespace.id, target->name.name, pointer, change) &&
           (!stores_key || idempotency_store(&scope->db, change->items->origin, pointer->id, NULL));
}

bool target_store(Scope *scope, Target *target, bool stores_keys)
{
    const Pointer *from = &target->base.relation.pointer;
    if (!target_is_changed(target))
        return relations_hold(&scope->db, from);

    Change change = {
        .operation = target->operation,
        .items = BUFFER_ITEMS(&target->contributions, Contribution),
        .count = BUFFER_COUNT(&target->contributions, Contribution),
    };
    Swap swap = {from, &target->next.pointer, stores_keys, target->to_delete};
    return check_room(scope, target, &target->metadata, target->claims) &&
           (target->creates ? insert_pointer(scope, target, &change, stores_keys)
                            : relations_swap(&scope->db, &swap, &change)) &&
           claims_store(scope, target->claims, target->next.pointer.id);
}

void target_publish(Scope *scope, const Target *target)
{
    const char *key = identifier_key(scope, target->name);
    if (!target->next.document || !task_ok(scope->task))
        return;
    cache_put(&scope->catalog->cache, key,
              &(Cached){target->next, clock_ticks(), target->base.contended});
    if (!target->creates)
        storage_retire(scope->task, target->base.relation.pointer.location);
}

void target_discard(Scope *scope, const Target *target)
{
    if (target->next.document)
        storage_discard(&scope->warehouse->storage, target->next.pointer.location);
}
