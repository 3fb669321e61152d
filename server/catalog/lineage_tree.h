/* The tree that lineage.c builds and lineage_follow.c goes down. Private to those. */
#pragma once

#include "base/map.h"
#include "catalog/lineage.h"

/* A file that was listed, or that a log names. Names are unique within a table, and the same under
 * every spelling of a folder. */
typedef struct Kin {
    Version version; /* without a location unless it was listed, and without a UUID until placed */
    int64_t view_version;
    bool is_placed; /* its parent is known, or that it has none */
    struct Kin *parent, *first_child, *next_sibling;
} Kin;

struct Lineage {
    Scope *scope;
    Map places;  /* of each name, in `kin` */
    Buffer kin;  /* pointers */
    Map folders; /* that have been listed */
    Kin *current;
    Periods given_up;
};

static inline size_t lineage_count(const Lineage *lineage)
{
    return BUFFER_COUNT(&lineage->kin, Kin *);
}

static inline Kin *lineage_at(const Lineage *lineage, size_t place)
{
    return BUFFER_ITEMS(&lineage->kin, Kin *)[place];
}

static inline bool kin_has_uuid(const Kin *kin, Uuid uuid)
{
    return text_equal(kin->version.uuid.text, uuid.text);
}

static inline bool kin_is_at_or_under(const Kin *kin, const Kin *top)
{
    while (kin && kin != top)
        kin = kin->parent;
    return kin != NULL;
}
