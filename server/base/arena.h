/* Memory that is released in one step. An arena belongs to one thread at a time. */
#pragma once

#include <stdatomic.h>

#include "base/common.h"

/* A limit that arenas share. Each arena's first few pages are free, so that large requests
 * cannot starve small ones. */
typedef struct {
    int64_t limit;
    _Atomic int64_t used;
} Budget;

typedef enum {
    ARENA_OK,
    ARENA_NO_MEMORY,  /* the system or the budget has none to spare just now */
    ARENA_OVER_LIMIT, /* this arena alone wants more than half of the budget */
} ArenaState;

typedef struct ArenaBlock ArenaBlock;
typedef struct ArenaCleanup ArenaCleanup;

/* Ready for use when zeroed. */
typedef struct {
    Budget *budget;   /* may be NULL */
    ArenaState state; /* the first failure stays until release */
    size_t size;      /* taken from the system */
    ArenaBlock *blocks;
    ArenaCleanup *cleanups;
    char *spare;
    size_t spare_size;
} Arena;

/* These return uninitialised memory, or NULL with the reason in `state`. */
void *arena_alloc(Arena *arena, size_t size);
void *arena_grow(Arena *arena, void *memory, size_t old_size, size_t new_size);
char *arena_copy_text(Arena *arena, Span text);

/* A NULL text stays so. */
char *arena_copy_optional(Arena *arena, const char *text);

/* A span without `data` stays so, and that is also the result without memory. */
Span arena_copy_bytes(Arena *arena, Span bytes);

/* Calls `cleanup` on release, latest first; or at once, returning false, without memory. */
bool arena_defer(Arena *arena, void (*cleanup)(void *), void *object);

/* Hands everything to an empty arena. Neither may have a budget. */
void arena_move(Arena *to, Arena *from);

/* Gives back its share of the budget, and goes on without one. */
void arena_leave_budget(Arena *arena);

/* Frees everything, and leaves the arena ready for use. */
void arena_release(Arena *arena);
