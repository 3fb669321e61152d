/* A hash map in an arena, from ids or from names to numbers, such as positions in an array. */
#pragma once

#include "base/arena.h"

/* A key is a name, which is not copied, or an id if there is no name. */
typedef struct {
    const char *name;
    int64_t id;
} Key;

static inline Key key_of_name(const char *name)
{
    return (Key){.name = name};
}

static inline Key key_of_id(int64_t id)
{
    return (Key){.id = id};
}

#define MAP_LARGEST_VALUE (SIZE_MAX - 1)

typedef struct MapSlot MapSlot;

typedef struct {
    Arena *arena;
    MapSlot *slots;
    size_t capacity;
    size_t count;
} Map;

static inline Map map_new(Arena *arena)
{
    return (Map){.arena = arena};
}

/* Makes room for `count` keys in all. */
bool map_reserve(Map *map, size_t count);

/* Returns false if the key was there already, and so only its value changed; or without memory. */
bool map_put(Map *map, Key key, size_t value);

/* `value` may be NULL. */
bool map_get(const Map *map, Key key, size_t *value);
