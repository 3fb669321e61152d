/* A destination's index says whose it is and which backups it should have. It and the records in
 * the metastore both follow the manifests. */
#pragma once

#include "backup/manifest.h"
#include "metastore/backups.h"

typedef struct {
    const char *id; /* NULL if there is no index */
    const char *catalog_id;
    TextList backups;
} Index;

bool index_read(Task *task, const Destination *destination, Index *index);

/* Takes a damaged one for none. */
bool index_read_if_sound(Task *task, const Destination *destination, Index *index);

/* Fails unless the backup has a manifest, sound or not, or the index says that it should. */
bool index_check_backup(Task *task, const Destination *destination, const char *id);

/* Makes the destination this catalog's if it has no index, and fails if it is another's. */
bool index_claim(Db *db, const Destination *destination, DestinationName *name);

/* Fails likewise, by the newest manifest, and writes nothing. */
bool index_check_owner(Db *db, const Destination *destination, const Summaries *summaries);

/* Brings the index and the records up to date. A backup whose manifest has gone missing stays in
 * the index, for `verify` to name. */
bool index_extend(Db *db, const Destination *destination, DestinationName name,
                  bool none_is_running);

/* Likewise, but it forgets those, and the backups `leaving`. */
bool index_prune(Db *db, const Destination *destination, DestinationName name, TextList leaving,
                 bool none_is_running);

/* The records alone. */
bool index_record(Db *db, DestinationName name, const Summaries *summaries, bool none_is_running);
