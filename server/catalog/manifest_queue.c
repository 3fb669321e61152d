#include "catalog/manifest_queue.h"

#include "base/clock.h"
#include "base/parallel.h"
#include "catalog/avro_file.h"
#include "catalog/survey.h"

enum {
    MOST_AT_ONCE = 16,
    /* A manifest takes some ten times its size when decoded. */
    MOST_BYTES_AT_ONCE = 16 << 20
};

typedef struct {
    const ListedManifest *listed;   /* for a list, only what it was added with */
    const PartitionType *partition; /* NULL for a list */
    bool may_be_empty;              /* for a list */
    const char *key;
    const char *resolved; /* NULL if it may not be read */
    Decoded *decoded;
} Item;

struct ManifestQueue {
    Request *request;
    Task *task;
    Catalog *catalog;
    Buffer items;
    size_t next;
    size_t at_once;  /* grows, so that a page that is soon full has read little in vain */
    TextList places; /* the table's own come first */
    size_t own_place_count;
};

static void retain(const void *decoded)
{
    decoded_retain(*(Decoded *const *)decoded);
}

static void release(const void *decoded)
{
    decoded_release(*(Decoded *const *)decoded);
}

void manifest_cache_init(Lru *cache, int64_t budget)
{
    static const LruKind kind = {sizeof(Decoded *), retain, release};
    lru_init(cache, &kind, budget);
}

static Item *item_at(const ManifestQueue *queue, size_t place)
{
    return &BUFFER_ITEMS(&queue->items, Item)[place];
}

static void let_go(Item *item)
{
    decoded_release(item->decoded);
    item->decoded = NULL;
}

void manifest_queue_clear(ManifestQueue *queue)
{
    for (size_t i = 0; i < BUFFER_COUNT(&queue->items, Item); i++)
        let_go(item_at(queue, i));
    queue->items.size = queue->next = 0;
}

static void clear(void *queue)
{
    manifest_queue_clear(queue);
}

ManifestQueue *manifest_queue_new(Request *request)
{
    Task *task = request->scope.task;
    ManifestQueue *queue = task_alloc(task, 1, sizeof *queue);
    if (!queue)
        return NULL;
    *queue = (ManifestQueue){request, task, request->scope.catalog, buffer_new(&task->arena),
                             .at_once = 1};
    return arena_defer(&task->arena, clear, queue) ? queue : NULL;
}

void manifest_queue_add(ManifestQueue *queue, const ListedManifest *listed,
                        const PartitionType *partition)
{
    buffer_append_item(&queue->items, (&(Item){.listed = listed, .partition = partition}));
}

void manifest_queue_add_list(ManifestQueue *queue, const char *location, int64_t added_by,
                             bool may_be_empty)
{
    ListedManifest *list = task_alloc(queue->task, 1, sizeof *list);
    if (!list)
        return;
    list->manifest = (Manifest){.location = location, .added_by = added_by};
    buffer_append_item(&queue->items, (&(Item){.listed = list, .may_be_empty = may_be_empty}));
}

/* It has the table, since only that table's places vouch for what was read; and all that entries
 * inherit. */
static const char *key_of(const ManifestQueue *queue, const Item *item)
{
    const Pointer *table = &queue->request->relation.pointer;
    const Manifest *manifest = &item->listed->manifest;
    return task_format(queue->task, "%lld %s %lld %lld %lld %lld %lld %d %s %s",
                       (long long)table->id, table->uuid.text, (long long)manifest->added_by,
                       (long long)manifest->sequence_number, (long long)item->listed->first_row_id,
                       (long long)manifest->spec_id, (long long)manifest->size,
                       manifest->has_deletes, item->partition ? item->partition->signature : "list",
                       manifest->location);
}

/* Each item is looked for once. */
static bool is_at_hand(ManifestQueue *queue, Item *item)
{
    Lru *cache = &queue->catalog->manifests;
    if (!item->key) {
        item->key = key_of(queue, item);
        meter_add(lru_get(cache, item->key, &item->decoded) ? &cache->hits : &cache->misses, 1);
    }
    return item->decoded != NULL;
}

static bool keep_going(Task *task, void *context)
{
    (void)context;
    return clock_ticks() < task->deadline ||
           fail(task, ERR_UNAVAILABLE, "Decoding a manifest took longer than --request-timeout");
}

static void decode(Task *task, const ManifestQueue *queue, Item *item)
{
    const Manifest *manifest = &item->listed->manifest;
    AvroFile file = {
        .storage = &queue->request->scope.warehouse->storage,
        .location = item->resolved,
        .size = manifest->size,
        .keep_going = keep_going,
    };
    AvroSource source = avro_file_source(&file);
    if (!file.location)
        fail(task, ERR_BAD_REQUEST,
             "it is outside the table's locations, and is another table's or under no "
             "--allow-location");
    else if (item->partition)
        item->decoded = decoded_manifest(task, &source, item->listed, item->partition);
    else
        item->decoded = decoded_list(task, &source, manifest->added_by, item->may_be_empty);

    /* On storage that is away, every file seems to be gone. */
    if (task_catch(task, ERR_NOT_FOUND) && storage_check_mounted(task, file.storage))
        fail(task, ERR_BAD_REQUEST, "it is missing");
    if (task->error.kind == ERR_BAD_REQUEST) {
        Error cause = task_take_error(task);
        fail(task, ERR_UNPROCESSABLE, "Cannot read %.1000s: %s", manifest->location, cause.message);
    }
}

typedef struct {
    ManifestQueue *queue;
    Item *items[MOST_AT_ONCE];
} Batch;

static bool load(Task *task, size_t index, void *context)
{
    const Batch *batch = context;
    Catalog *catalog = batch->queue->catalog;
    Item *item = batch->items[index];
    task->arena.budget = &catalog->request_memory;
    decode(task, batch->queue, item);
    if (item->decoded && (int64_t)item->decoded->arena.size < catalog->manifests.budget) {
        arena_leave_budget(&item->decoded->arena);
        lru_put(&catalog->manifests, item->key, &item->decoded,
                sizeof(Decoded) + item->decoded->arena.size, 0);
    }
    return task_ok(task);
}

static bool find_places(ManifestQueue *queue)
{
    Scope *scope = &queue->request->scope;
    Claims claims;
    if (!queue->places.items &&
        locations_list(&scope->db, queue->request->relation.pointer.id, &claims)) {
        queue->places = survey_places(scope, claims);
        queue->own_place_count = claims.count;
    }
    return task_ok(queue->task);
}

/* A plan shows paths and bounds, so a table must not pass off another's manifests as its own. */
static const char *resolve(ManifestQueue *queue, const char *location)
{
    Task *task = queue->task;
    TextList own_places = {queue->places.items, queue->own_place_count};
    const char *resolved = walk_resolve_to_read(task, own_places, location);
    if (resolved)
        return resolved;

    resolved = walk_resolve_to_read(task, queue->places, location);
    const char *prefix = resolved ? storage_resolve(task, resolved) : NULL;
    Rivals rivals;
    bool is_free = prefix &&
                   locations_list_rivals(&queue->request->scope.db, prefix,
                                         queue->request->relation.pointer.id, 1, &rivals) &&
                   rivals.count == 0;
    return is_free ? resolved : NULL;
}

/* Reads the next item, and those soon after it that are not at hand either. */
static bool load_ahead(ManifestQueue *queue)
{
    Batch batch = {.queue = queue};
    size_t count = 0;
    int64_t room = MOST_BYTES_AT_ONCE;
    int64_t end = smaller((int64_t)(queue->next + queue->at_once),
                          (int64_t)BUFFER_COUNT(&queue->items, Item));
    for (size_t place = queue->next; (int64_t)place < end; place++) {
        Item *item = item_at(queue, place);
        int64_t size = larger(item->listed->manifest.size, 0);
        if (count > 0 && size > room)
            break;
        if (!is_at_hand(queue, item)) {
            item->resolved = resolve(queue, item->listed->manifest.location);
            batch.items[count++] = item;
            room = larger(room - size, 0);
        }
    }
    queue->at_once = smaller(2 * (int64_t)queue->at_once, MOST_AT_ONCE);
    return parallel_run(queue->task, count, queue->catalog->options->request_timeout, load,
                        &batch) &&
           request_renew(queue->request);
}

Decoded *manifest_queue_next(ManifestQueue *queue)
{
    if (!task_ok(queue->task))
        return NULL;
    if (queue->next > 0)
        let_go(item_at(queue, queue->next - 1));
    Item *item = item_at(queue, queue->next);
    if (!is_at_hand(queue, item) && !(find_places(queue) && load_ahead(queue)))
        return NULL;
    queue->next++;
    return item->decoded;
}
