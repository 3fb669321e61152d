/* Identifiers and digests. Their text is in lower case. */
#pragma once

#include "base/buffer.h"

typedef struct {
    char text[37];
} Uuid;

Uuid uuid_random(void);

/* Version 7: later ones sort later, which keeps an index on them compact. */
Uuid uuid_ordered(void);

/* Accepts the 36-character form in either letter case. */
bool uuid_from_text(const char *text, Uuid *uuid);

/* XXH3-128. It finds damage and edits at the speed of a copy; it does not resist forgery. */
typedef struct {
    char text[33];
} Checksum;

Checksum checksum_of(Span bytes);

/* SHA-256. */
typedef struct {
    char text[65];
} Digest;

/* Digests the parts one after another. Fails only without memory. */
bool digest_of(const Span *parts, size_t count, Digest *digest);

typedef struct {
    int64_t *items;
    size_t count;
} IdList;

/* Of a buffer that holds an array of int64_t; valid until the next append. */
static inline IdList ids_in_buffer(const Buffer *buffer)
{
    return (IdList){BUFFER_ITEMS(buffer, int64_t), BUFFER_COUNT(buffer, int64_t)};
}

/* Sorts in ascending order, and drops repeats. */
void ids_sort_as_set(IdList *ids);
