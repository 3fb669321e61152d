#include "catalog/load.h"

#include "base/clock.h"
#include "base/gzip.h"
#include "catalog/access.h"
#include "catalog/names.h"
#include "iceberg/metadata_file.h"
#include "iceberg/metadata_read.h"

/* The highest --max-type-depth: lowering the option must not make a table unreadable. */
enum {
    DEEPEST_STORED_TYPE = 300
};

bool relation_seal(Scope *scope, Task *task, const Metadata *metadata, Relation *relation)
{
    relation->document = document_new(task, metadata, scope->catalog->options->max_metadata_size);
    if (!relation->document)
        return false;
    Pointer *pointer = &relation->pointer;
    pointer->kind = metadata->kind;
    uuid_from_text(metadata->uuid, &pointer->uuid);
    pointer->location = arena_copy_text(&relation->document->arena, span_of(pointer->location));
    return pointer->location || fail_without_memory(task);
}

static bool parse_file(Scope *scope, Task *task, Span bytes, const Metadata *previous,
                       Relation *relation)
{
    const Options *options = scope->catalog->options;
    Pointer *pointer = &relation->pointer;
    Checksum checksum = checksum_of(bytes);
    if (pointer->id && !text_equal(checksum.text, pointer->checksum.text))
        return fail(
            task, ERR_BAD_REQUEST,
            "it has changed since it was committed (its checksum differs). Put the original "
            "back, or accept it by registering it with overwrite");
    pointer->checksum = checksum;

    bool is_gzip = metadata_file_is_gzip(pointer->location);
    if (is_gzip && !gzip_decompress(task, bytes, options->max_metadata_size, &bytes))
        return false;
    if (!is_gzip && gzip_has_magic(bytes))
        return fail(task, ERR_BAD_REQUEST,
                    "it is compressed with gzip, so its name must end in .gz.metadata.json");
    int depth = pointer->id ? DEEPEST_STORED_TYPE : (int)options->max_type_depth;
    Metadata metadata;
    if (!metadata_read(task, bytes, &(ReadOptions){pointer->kind, depth, previous}, &metadata))
        return false;
    if (!metadata.uuid)
        metadata.uuid = pointer->uuid.text;
    return relation_seal(scope, task, &metadata, relation);
}

#define PAST_LIMIT " (--max-metadata-size)"

/* A fault in a file that the catalog already points to is not the request's. */
static void blame_file(Task *task, const Pointer *pointer)
{
    if (task->error.kind != ERR_BAD_REQUEST && task->error.kind != ERR_TOO_LARGE)
        return;
    Error cause = task_take_error(task);
    bool past_limit = cause.kind == ERR_TOO_LARGE;
    fail(task, pointer->id ? ERR_UNPROCESSABLE : cause.kind,
         "Cannot use the metadata file %s%s: %s", pointer->location, past_limit ? PAST_LIMIT : "",
         cause.message);
}

bool load_met_limit(const Error *error)
{
    return error->kind == ERR_UNPROCESSABLE && strstr(error->message, PAST_LIMIT ": ");
}

/* Gives the relation its document. The file's bytes are held no longer than it takes. */
static bool read_file(Scope *scope, const Metadata *previous, Relation *relation)
{
    Task scratch;
    task_begin_inner(&scratch, scope->task);
    Span bytes;
    bool ok = storage_read(&scratch, &scope->warehouse->storage, relation->pointer.location,
                           scope->catalog->options->max_metadata_size, &bytes) &&
              parse_file(scope, &scratch, bytes, previous, relation);
    if (ok) {
        document_retain(relation->document);
        ok = document_give_to_task(scope->task, relation->document);
    } else {
        blame_file(&scratch, &relation->pointer);
    }
    return task_end_inner(&scratch) && ok;
}

bool load_uncached(Scope *scope, const Pointer *pointer, Relation *relation)
{
    *relation = (Relation){.pointer = *pointer};
    if (!pointer->location)
        return fail(scope->task, ERR_NOT_FOUND,
                    "The table or view was dropped, and has been forgotten");
    return read_file(scope, NULL, relation);
}

bool load_copy(Scope *scope, const Pointer *pointer, Span bytes, Relation *relation)
{
    *relation = (Relation){.pointer = *pointer};
    if (parse_file(scope, scope->task, bytes, NULL, relation))
        return true;
    blame_file(scope->task, pointer);
    return false;
}

bool load_foreign_file(Scope *scope, const char *location, RelationKind kind, Relation *relation)
{
    Pointer pointer = {.kind = kind, .uuid = uuid_random(), .location = location};
    return load_uncached(scope, &pointer, relation);
}

/* Completes `fresh` from the cache if it can. Otherwise `cached` may hold an earlier version. */
static bool take_from_cache(Scope *scope, const char *key, Cached *fresh, Cached *cached)
{
    Lru *cache = &scope->catalog->cache;
    const Pointer *wanted = &fresh->relation.pointer;
    const Pointer *held = &cached->relation.pointer;
    if (!cache_get(cache, scope->task, key, cached) || held->id != wanted->id) {
        *cached = (Cached){0};
        return false;
    }

    /* A commit in this daemon has overtaken our read. */
    if (held->version > wanted->version && cached->seen_at > fresh->seen_at) {
        *fresh = *cached;
        return true;
    }
    if (!text_equal(held->location, wanted->location) ||
        !text_equal(held->checksum.text, wanted->checksum.text))
        return false;

    fresh->relation.pointer.location = held->location;
    fresh->relation.document = cached->relation.document;
    if (cached->contended || held->version != wanted->version)
        cache_put(cache, key, fresh);
    return true;
}

/* One at a time for each name, so that a crowd asking for a cold table parses it once. */
static bool read_into_cache(Scope *scope, const char *key, Cached *fresh)
{
    Catalog *catalog = scope->catalog;
    Waiter waiter = {0};
    if (!queue_enter(scope->task, &catalog->load_queues, key, &waiter))
        return false;

    Cached cached;
    bool ok = take_from_cache(scope, key, fresh, &cached);
    meter_add(ok ? &catalog->cache.hits : &catalog->cache.misses, 1);
    if (!ok) {
        const Document *previous = cached.relation.document;
        fresh->contended = previous != NULL;
        ok = read_file(scope, previous ? &previous->metadata : NULL, &fresh->relation);
        if (ok)
            cache_put(&catalog->cache, key, fresh);
    }
    queue_leave(&catalog->load_queues, &waiter);
    return ok;
}

bool load_pointer(Scope *scope, Identifier name, RelationKind kind, RowLock lock, Pointer *pointer)
{
    int64_t warehouse_id = scope->warehouse->id;
    bool read =
        lock == ROW_UNLOCKED
            ? pointers_read(&scope->catalog->pointer_reads, &scope->db, warehouse_id, name, pointer)
            : relations_find(&scope->db, warehouse_id, name, lock, pointer);
    if (!read)
        return false;
    if (!pointer->id)
        identifier_forget(scope, name);
    if (!pointer->id || pointer->kind != kind)
        return fail_no_relation(scope->task, name, kind);
    return access_check_pointer(scope, scope->only_relation, name, pointer);
}

static bool load_once(Scope *scope, Identifier name, RelationKind kind, RowLock lock,
                      Cached *loaded)
{
    *loaded = (Cached){.seen_at = clock_ticks()};
    if (!load_pointer(scope, name, kind, lock, &loaded->relation.pointer))
        return false;

    const char *key = identifier_key(scope, name);
    Cached cached;
    if (!take_from_cache(scope, key, loaded, &cached))
        return read_into_cache(scope, key, loaded);
    meter_add(&scope->catalog->cache.hits, 1);
    return storage_check_present(scope->task, loaded->relation.pointer.location);
}

bool load_relation(Scope *scope, Identifier name, RelationKind kind, RowLock lock, Cached *loaded)
{
    /* A file can be deleted right after a commit replaces it. It is missing only if the pointer
     * still names it afterwards. */
    const char *missing = NULL;
    while (!load_once(scope, name, kind, lock, loaded)) {
        const char *location = loaded->relation.pointer.location;
        if (text_equal(location, missing) || !task_catch(scope->task, ERR_NOT_FOUND) ||
            !storage_check_mounted(scope->task, &scope->warehouse->storage))
            return false;
        missing = location;
    }
    return true;
}
