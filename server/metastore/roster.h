/* All live tables and views, a page at a time, for the commands that go through them. */
#pragma once

#include "metastore/locations.h"
#include "metastore/relations.h"

typedef struct {
    Pointer pointer;
    Identifier name;
    int64_t warehouse_id;
    Claims claims;
} Listed;

typedef struct {
    Listed *items;
    size_t count; /* 0 after the last page */
} Roster;

enum {
    ROSTER_PAGE = 500
};

bool roster_count(Db *db, int64_t *count);

/* In the order of their ids. */
bool roster_after(Db *db, int64_t id, Roster *page);
bool roster_of_ids(Db *db, IdList ids, Roster *page);

/* Keeps the roster as the open transaction sees it, for pages that are fetched after its end on the
 * same connection. A transaction that stayed open would keep PostgreSQL from cleaning up. */
bool roster_freeze(Db *db);
bool roster_next_frozen(Db *db, Roster *page);

/* From the columns id, kind, uuid, metadata location, checksum, version, namespace path, name,
 * warehouse id, and a JSON object that says of each prefix whether it is exclusive. */
bool roster_from_rows(Task *task, const Rows *rows, Roster *page);

typedef struct {
    int64_t id; /* of the live row, or else of the last that was dropped; or 0 */
    bool is_live;
    int64_t dropped_at; /* the last time, as a moment; or 0 */
} UuidFate;

bool roster_find_uuid(Db *db, Uuid uuid, UuidFate *fate);

/* Whether another icekeel process, and so maybe a daemon, is connected to the database. */
bool roster_may_be_served(Db *db, bool *may);
