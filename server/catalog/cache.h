/* The last version seen under each name, within a byte budget. It may be out of date: only a fresh
 * read of the pointer, or a swap, shows that it is not. */
#pragma once

#include "base/lru.h"
#include "iceberg/document.h"
#include "metastore/relations.h"

/* A pointer and its metadata. The pointer's location lives in the document. */
typedef struct {
    Pointer pointer;
    Document *document;
} Relation;

typedef struct {
    Relation relation;
    int64_t seen_at; /* ticks; the pointer was this or newer by then */
    bool contended;  /* another daemon made the last change that we noticed */
} Cached;

void cache_init(Lru *cache, int64_t budget);

/* The task gets a reference to the document. False if there is none. */
bool cache_get(Lru *cache, Task *task, const char *key, Cached *cached);

/* Does nothing if what is there was seen later, or without memory. */
void cache_put(Lru *cache, const char *key, const Cached *cached);
