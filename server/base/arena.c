#include "base/arena.h"

#include <stdlib.h>

enum {
    ALIGNMENT = 8,
    SMALLEST_BLOCK = 768,
    LARGEST_SHARED_BLOCK = 32 * 1024,
    FREE_OF_CHARGE = 256 * 1024,
};

/* Anything larger gets a block of its own, which can grow without leaving a copy behind.
 * Under AddressSanitizer everything does, or overruns would go unseen. */
#ifdef __SANITIZE_ADDRESS__
static const size_t largest_shared_allocation = 0;
#else
static const size_t largest_shared_allocation = SMALLEST_BLOCK;
#endif

struct ArenaBlock {
    ArenaBlock *next;
    ArenaBlock **link; /* the pointer that points here */
};

struct ArenaCleanup {
    ArenaCleanup *next;
    void (*run)(void *);
    void *object;
};

static int64_t charge_for(size_t size)
{
    return larger((int64_t)size - FREE_OF_CHARGE, 0);
}

static bool refuse(Arena *arena, ArenaState reason)
{
    if (arena->state == ARENA_OK)
        arena->state = reason;
    return false;
}

static bool account(Arena *arena, size_t more)
{
    if (more > SIZE_MAX / 4)
        return refuse(arena, ARENA_OVER_LIMIT);

    Budget *budget = arena->budget;
    int64_t charge = charge_for(arena->size + more) - charge_for(arena->size);
    if (budget && charge > 0) {
        if (charge_for(arena->size + more) > budget->limit / 2)
            return refuse(arena, ARENA_OVER_LIMIT);
        if (atomic_fetch_add(&budget->used, charge) + charge > budget->limit) {
            atomic_fetch_sub(&budget->used, charge);
            return refuse(arena, ARENA_NO_MEMORY);
        }
    }
    arena->size += more;
    return true;
}

/* Resizes `block`, or adds a new one if it is NULL. Returns the usable memory. */
static void *resize_block(Arena *arena, ArenaBlock *block, size_t old_size, size_t new_size)
{
    if (!account(arena, new_size - old_size))
        return NULL;

    ArenaBlock links = block ? *block : (ArenaBlock){arena->blocks, &arena->blocks};
    ArenaBlock *moved = realloc(block, sizeof(ArenaBlock) + new_size);
    if (!moved) {
        refuse(arena, ARENA_NO_MEMORY);
        return NULL;
    }
    *moved = links;
    *moved->link = moved;
    if (moved->next)
        moved->next->link = &moved->next;
    return moved + 1;
}

void *arena_alloc(Arena *arena, size_t size)
{
    if (size == 0)
        size = 1;
    if (size > largest_shared_allocation)
        return resize_block(arena, NULL, 0, size);

    size = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (size > arena->spare_size) {
        size_t block_size =
            larger(SMALLEST_BLOCK, smaller((int64_t)arena->size / 2, LARGEST_SHARED_BLOCK));
        char *block = resize_block(arena, NULL, 0, block_size);
        if (!block)
            return NULL;
        arena->spare = block;
        arena->spare_size = block_size;
    }
    void *memory = arena->spare;
    arena->spare += size;
    arena->spare_size -= size;
    return memory;
}

void *arena_grow(Arena *arena, void *memory, size_t old_size, size_t new_size)
{
    if (old_size > largest_shared_allocation)
        return resize_block(arena, (ArenaBlock *)memory - 1, old_size, new_size);

    void *grown = arena_alloc(arena, new_size);
    if (grown && old_size > 0)
        memcpy(grown, memory, old_size);
    return grown;
}

char *arena_copy_text(Arena *arena, Span text)
{
    char *copy = arena_alloc(arena, text.size + 1);
    if (!copy)
        return NULL;
    if (text.size > 0)
        memcpy(copy, text.data, text.size);
    copy[text.size] = '\0';
    return copy;
}

char *arena_copy_optional(Arena *arena, const char *text)
{
    return text ? arena_copy_text(arena, span_of(text)) : NULL;
}

Span arena_copy_bytes(Arena *arena, Span bytes)
{
    const char *copy = bytes.data ? arena_copy_text(arena, bytes) : NULL;
    return (Span){copy, copy ? bytes.size : 0};
}

bool arena_defer(Arena *arena, void (*cleanup)(void *), void *object)
{
    ArenaCleanup *entry = arena_alloc(arena, sizeof *entry);
    if (!entry) {
        cleanup(object);
        return false;
    }
    *entry = (ArenaCleanup){arena->cleanups, cleanup, object};
    arena->cleanups = entry;
    return true;
}

void arena_move(Arena *to, Arena *from)
{
    *to = *from;
    *from = (Arena){0};
    if (to->blocks)
        to->blocks->link = &to->blocks;
}

void arena_leave_budget(Arena *arena)
{
    if (arena->budget && charge_for(arena->size) > 0)
        atomic_fetch_sub(&arena->budget->used, charge_for(arena->size));
    arena->budget = NULL;
}

void arena_release(Arena *arena)
{
    for (ArenaCleanup *entry = arena->cleanups; entry; entry = entry->next)
        entry->run(entry->object);

    while (arena->blocks) {
        ArenaBlock *block = arena->blocks;
        arena->blocks = block->next;
        free(block);
    }
    Budget *budget = arena->budget;
    arena_leave_budget(arena);
    *arena = (Arena){.budget = budget};
}
