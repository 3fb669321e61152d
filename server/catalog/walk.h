/* Every file that a table or a view reaches, each once, in memory that grows by some 32 bytes a
 * file. Paths in metadata are a client's word, so nothing is read outside the given places. */
#pragma once

#include "base/text_set.h"
#include "catalog/cache.h"
#include "storage/storage.h"

/* A file is visited after the files that it names, which are of an earlier role. */
typedef enum {
    FILE_DATA, /* delete files too */
    FILE_MANIFEST,
    FILE_MANIFEST_LIST,
    FILE_STATISTICS,
    FILE_OLD_METADATA,
    FILE_METADATA,
    FILE_ROLES,
} FileRole;

typedef struct {
    FileRole role;
    const char *location; /* as the metadata spells it */
    const char *resolved; /* in the spelling of prefixes; NULL if it is outside the places */
    int64_t size;         /* 0 if unknown */
    int64_t snapshot_id;  /* through which it was reached, or NO_SNAPSHOT */
    /* These are known only of manifests and their lists. */
    bool is_missing;
    bool is_damaged; /* cut short; in a thorough walk, also unreadable */
    bool is_repeat;  /* only in a thorough walk, and then of data files too */
} ReachedFile;

/* The file and the task last for this call only. */
typedef bool (*VisitFile)(Task *task, const ReachedFile *file, void *context);

typedef struct {
    const Storage *storage;
    TextList places;  /* prefixes */
    int64_t patience; /* for each read */
    bool skips_snapshots;
    /* Goes on past a manifest that cannot be understood, and visits a file, but not those that it
     * names, each time that it is named. */
    bool is_thorough;
    TextSet *seen; /* may be NULL; walks that share it leave out each other's files */
    VisitFile visit;
    void *context;
    /* Called often, unless it is NULL. It fails if the walk must stop. */
    bool (*keep_going)(Task *task, void *owner);
    void *owner;
} Walk;

/* A manifest that cannot be understood is ERR_UNPROCESSABLE. */
bool walk_relation(Task *outer, const Walk *walk, const Relation *relation);

/* The same, except that no current metadata file is visited. */
bool walk_metadata(Task *outer, const Walk *walk, const Metadata *metadata);

/* The prefix of a location, or NULL if it is outside the places, or is no location at all. */
const char *walk_confine(Task *task, TextList places, const char *location);

/* The `resolved` of any file. A link in its last segment is not followed. */
const char *walk_resolve(Task *task, TextList places, const char *location);

/* The same for a file that is to be read, which would follow such a link. */
const char *walk_resolve_to_read(Task *task, TextList places, const char *location);
