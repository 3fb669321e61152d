/* Decoded manifests and lists of one table, in turn: from a cache, or read a few at a time. */
#pragma once

#include "catalog/request.h"
#include "scan/decoded.h"

void manifest_cache_init(Lru *cache, int64_t budget);

typedef struct ManifestQueue ManifestQueue;

/* For the request's table. It lives in the request's task. */
ManifestQueue *manifest_queue_new(Request *request);

/* With `added_by` other than NOT_GIVEN, only the data manifests that this snapshot added. */
void manifest_queue_add_list(ManifestQueue *queue, const char *location, int64_t added_by,
                             bool may_be_empty);

void manifest_queue_add(ManifestQueue *queue, const ListedManifest *listed,
                        const PartitionType *partition);

/* The result lasts until the next call. A file that is missing, damaged or outside the table's
 * places is ERR_UNPROCESSABLE. */
Decoded *manifest_queue_next(ManifestQueue *queue);

/* Lets go of all that was added. */
void manifest_queue_clear(ManifestQueue *queue);
