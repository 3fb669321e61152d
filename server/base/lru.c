#include "base/lru.h"

#include <search.h>
#include <stdlib.h>

struct LruSlot {
    const char *key; /* first, so that a pointer to a key can be searched for */
    LruSlot *newer, *older;
    int64_t size;
    int64_t stamp;
    char value[]; /* and then the key's text */
};

static int compare_keys(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static LruSlot *find(Lru *lru, const char *key)
{
    LruSlot **node = tfind(&key, &lru->tree, compare_keys);
    return node ? *node : NULL;
}

static void link_as_newest(Lru *lru, LruSlot *slot)
{
    slot->newer = NULL;
    slot->older = lru->newest;
    *(slot->older ? &slot->older->newer : &lru->oldest) = slot;
    lru->newest = slot;
}

static void unlink_slot(Lru *lru, LruSlot *slot)
{
    *(slot->newer ? &slot->newer->older : &lru->newest) = slot->older;
    *(slot->older ? &slot->older->newer : &lru->oldest) = slot->newer;
}

/* Moves the slot to a list of those to free once the lock is released. */
static void evict(Lru *lru, LruSlot *slot, LruSlot **evicted)
{
    tdelete(slot, &lru->tree, compare_keys);
    unlink_slot(lru, slot);
    lru->size -= slot->size;
    slot->older = *evicted;
    *evicted = slot;
}

static void free_slots(const Lru *lru, LruSlot *slot)
{
    while (slot) {
        LruSlot *next = slot->older;
        lru->kind->release(slot->value);
        free(slot);
        slot = next;
    }
}

static LruSlot *new_slot(const Lru *lru, const char *key, const void *value, size_t weight)
{
    size_t key_size = strlen(key) + 1;
    size_t size = sizeof(LruSlot) + lru->kind->size + key_size;
    LruSlot *slot = malloc(size);
    if (!slot)
        return NULL;
    *slot = (LruSlot){.size = (int64_t)(size + weight)};
    memcpy(slot->value, value, lru->kind->size);
    slot->key = memcpy(slot->value + lru->kind->size, key, key_size);
    lru->kind->retain(value);
    return slot;
}

static bool insert(Lru *lru, LruSlot *slot, LruSlot **evicted)
{
    LruSlot *old = find(lru, slot->key);
    if (old && old->stamp > slot->stamp)
        return false;
    if (old)
        evict(lru, old, evicted);

    if (slot->size > lru->budget || !tsearch(slot, &lru->tree, compare_keys))
        return false;
    link_as_newest(lru, slot);
    lru->size += slot->size;
    while (lru->size > lru->budget) {
        evict(lru, lru->oldest, evicted);
        meter_add(&lru->evictions, 1);
    }
    return true;
}

void lru_init(Lru *lru, const LruKind *kind, int64_t budget)
{
    *lru = (Lru){.kind = kind, .budget = budget};
    pthread_mutex_init(&lru->lock, NULL);
}

void lru_clear(Lru *lru)
{
    LruSlot *evicted = NULL;
    pthread_mutex_lock(&lru->lock);
    while (lru->oldest)
        evict(lru, lru->oldest, &evicted);
    pthread_mutex_unlock(&lru->lock);
    free_slots(lru, evicted);
}

int64_t lru_size(Lru *lru)
{
    pthread_mutex_lock(&lru->lock);
    int64_t size = lru->size;
    pthread_mutex_unlock(&lru->lock);
    return size;
}

bool lru_get(Lru *lru, const char *key, void *value)
{
    pthread_mutex_lock(&lru->lock);
    LruSlot *slot = find(lru, key);
    if (slot) {
        unlink_slot(lru, slot);
        link_as_newest(lru, slot);
        memcpy(value, slot->value, lru->kind->size);
        lru->kind->retain(value);
    }
    pthread_mutex_unlock(&lru->lock);
    return slot != NULL;
}

void lru_put(Lru *lru, const char *key, const void *value, size_t weight, int64_t stamp)
{
    LruSlot *slot = new_slot(lru, key, value, weight);
    if (!slot)
        return;
    slot->stamp = stamp;
    LruSlot *evicted = NULL;
    pthread_mutex_lock(&lru->lock);
    bool inserted = insert(lru, slot, &evicted);
    pthread_mutex_unlock(&lru->lock);
    free_slots(lru, evicted);
    if (!inserted)
        free_slots(lru, slot);
}

void lru_forget(Lru *lru, const char *key)
{
    LruSlot *evicted = NULL;
    pthread_mutex_lock(&lru->lock);
    LruSlot *slot = find(lru, key);
    if (slot)
        evict(lru, slot, &evicted);
    pthread_mutex_unlock(&lru->lock);
    free_slots(lru, evicted);
}
