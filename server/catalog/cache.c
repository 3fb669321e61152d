#include "catalog/cache.h"

static void retain(const void *cached)
{
    document_retain(((const Cached *)cached)->relation.document);
}

static void release(const void *cached)
{
    document_release(((const Cached *)cached)->relation.document);
}

void cache_init(Lru *cache, int64_t budget)
{
    static const LruKind kind = {sizeof(Cached), retain, release};
    lru_init(cache, &kind, budget);
}

bool cache_get(Lru *cache, Task *task, const char *key, Cached *cached)
{
    return lru_get(cache, key, cached) && document_give_to_task(task, cached->relation.document);
}

void cache_put(Lru *cache, const char *key, const Cached *cached)
{
    size_t weight = sizeof(Document) + cached->relation.document->arena.size;
    lru_put(cache, key, cached, weight, cached->seen_at);
}
