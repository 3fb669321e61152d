/* Advisory locks, held until the transaction ends. A relation's row can stay locked for long,
 * so it is locked before these; a namespace's row is locked after them. */
#pragma once

#include "metastore/db.h"

/* Daemons of different releases share a database, so the numbers must not change. */
typedef enum {
    LOCK_SET_UP = 1,
    LOCK_LOCATIONS = 2,    /* for claiming a place, and for changing a function */
    LOCK_DESTINATIONS = 3, /* for changing the index of any backup destination */
    LOCK_JOURNAL = 4,
} Lock;

bool lock_take(Db *db, Lock lock);
bool lock_share(Db *db, Lock lock);

/* Without waiting, and only for `name`, so far as its hash tells it from others. */
bool lock_try(Db *db, Lock lock, const char *name, bool *taken);
