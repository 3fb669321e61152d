/* Which metadata files descend from which, by UUID and metadata log, and never by file number. */
#pragma once

#include "base/moment.h"
#include "catalog/catalog.h"

typedef struct Lineage Lineage;

/* It lives in the scope's task. */
Lineage *lineage_new(Scope *scope);

/* A relation's version, whose file may be gone. */
typedef struct {
    const char *location;
    RelationKind kind;
    Uuid uuid;
    int64_t updated_ms;  /* 0 if unknown */
    int64_t modified_ms; /* of the file */
} Version;

/* Takes in the metadata files under the folder. */
bool lineage_add_folder(Lineage *lineage, const char *folder);

/* Takes in the current version and its folders. `metadata` is NULL if the file cannot be read. */
bool lineage_add_current(Lineage *lineage, const Version *current, const Metadata *metadata);

/* Saves reading a long past: leaves out files that are that much older than the current one. For a
 * table, lineage_add_current() does so with a day. */
void lineage_forget_old_files(Lineage *lineage, int64_t slack_ms);

/* Whether there is any file that the current version does not account for. */
bool lineage_has_unknown_files(const Lineage *lineage);

/* Reads as few files as will place them all. One that is not valid metadata is left out. */
bool lineage_read(Lineage *lineage);

typedef struct {
    Version *items;
    size_t count;
} Versions;

typedef struct {
    Uuid *items;
    size_t count;
} UuidList;

/* Of all the files that were read. */
UuidList lineage_uuids(Lineage *lineage);

typedef struct {
    Version newest;      /* that can be taken for committed; no location if that is the start */
    bool is_unconfirmed; /* nothing descends from it, so its commit may never have been answered */
    Versions candidates; /* heads beyond it */
    bool has_certain;    /* some file after the start was built on, and so was committed */
} Descent;

/* Takes the head for committed, in place of the candidates. */
void descent_adopt(Descent *descent, const Version *head, bool is_unconfirmed);

/* Files that were written in those periods are not followed. */
void lineage_give_up(Lineage *lineage, Periods periods);

/* What is certain to follow the current version, without children from before `not_before_ms`. */
Descent lineage_follow(Lineage *lineage, int64_t not_before_ms);

/* The same from the earliest version with the UUID, which is the newest if nothing follows it. A
 * sole candidate is adopted. */
Descent lineage_follow_origin(Lineage *lineage, Uuid uuid);

static inline bool descent_leads_on(const Descent *descent)
{
    return descent->newest.location || descent->candidates.count > 0;
}
