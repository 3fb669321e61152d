/* Values by name, within a byte budget; the least recently used leave first. Threads share it. */
#pragma once

#include <pthread.h>

#include "base/common.h"
#include "base/meters.h"

/* A value is copied in and out. What it points to is shared, and counts its references. */
typedef struct {
    size_t size;
    void (*retain)(const void *value);
    void (*release)(const void *value);
} LruKind;

typedef struct LruSlot LruSlot;

typedef struct {
    const LruKind *kind;
    pthread_mutex_t lock;
    void *tree;
    LruSlot *newest, *oldest; /* by last use */
    int64_t size, budget;
    Meter hits, misses; /* counted by the user, who knows whether a value will do */
    Meter evictions;
} Lru;

void lru_init(Lru *lru, const LruKind *kind, int64_t budget);
void lru_clear(Lru *lru);
int64_t lru_size(Lru *lru);

/* The caller gets a reference. False if there is no value. */
bool lru_get(Lru *lru, const char *key, void *value);

/* `weight` is the memory that the value points to. Does nothing if what is there has a later
 * `stamp`, or without memory. */
void lru_put(Lru *lru, const char *key, const void *value, size_t weight, int64_t stamp);

void lru_forget(Lru *lru, const char *key);
