/* The one rule for what a job may delete: a file in the relation's own places that no other
 * relation with a claim there reaches, nor, for a clean-up, the table itself. Private to catalog/.
 */
#pragma once

#include "catalog/deletion.h"

typedef struct {
    Deletion *deletion;
    TextList places; /* prefixes */
    bool has_rivals;
    TextSet *spared; /* resolved files, and "/name" for a name in any folder */
    TextSet *walked; /* versions, and their manifests */
} Sparing;

bool sparing_begin(Deletion *deletion, Sparing *sparing);

/* Takes in the tables that have come or committed since. Call before each batch. */
bool sparing_refresh(Task *task, Sparing *sparing);

/* Spares what the relation itself reaches. */
bool sparing_add_own(Sparing *sparing, const Relation *relation);

/* Spares what is left of an earlier version of the table. */
bool sparing_add_version(Sparing *sparing, const char *metadata_file);

/* Likewise for the versions before expiries whose jobs are yet to run. A rewind may bring those
 * back, and a backup may have them. */
bool sparing_add_waiting_versions(Sparing *sparing);

/* Spares the metadata files that the change log names, which are what a rewind goes back to. */
bool sparing_add_logged_files(Sparing *sparing);

bool sparing_allows(const Sparing *sparing, const char *resolved);
