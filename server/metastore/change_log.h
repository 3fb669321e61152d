/* The record of every change, written in the change's own transaction. */
#pragma once

#include "base/buffer.h"
#include "metastore/db.h"

/* The request behind a change. Any member may be NULL. */
typedef struct {
    const char *principal;
    const char *client;
    const char *request_id;
    const char *request_hash; /* of route, caller and body, in hexadecimal */
    const char *idempotency_key;
} Origin;

/* One request's part in a change of one row. */
typedef struct {
    const Origin *origin;
    IdList snapshots_added;
    IdList snapshots_removed;
} Contribution;

typedef struct {
    const char *operation;
    const Contribution *items;
    size_t count;
} Change;

#define CHANGE_BY(origin_, operation_) \
    (&(Change){operation_, &(Contribution){.origin = (origin_)}, 1})

#define READ_ONLY_REFUSAL "The catalog is read-only; icekeel read-only off ends that"

/* A condition that is true, or else raises the refusal of a guard of PoolSettings. */
#define PASSES_GUARDS                                                                            \
    "CASE WHEN heeds_read_only AND (SELECT read_only FROM icekeel.catalog WHERE only_row)"       \
    " THEN icekeel.refuse('" READ_ONLY_REFUSAL "')"                                              \
    " WHEN requires_synchronous AND (current_setting('synchronous_standby_names') = ''"          \
    "  OR current_setting('fsync') = 'off')"                                                     \
    " THEN icekeel.refuse('A commit could be lost: the database has no synchronous standby, or'" \
    "  || ' fsync is off (--require-synchronous)') ELSE true END"

/* The rest of a statement that has a query named "changed", with the columns id, kind, old_state
 * and new_state. Its first parameter is change_log_parameter(). It logs each contribution, and
 * makes them available as "contribution". */
#define AND_LOG_IT                                                                                \
    ", contribution AS (SELECT * FROM jsonb_to_recordset($1) AS (attempt uuid, place integer,"    \
    "  operation text, principal text, client text, request_id text, hash text, key uuid,"        \
    "  added bigint[], removed bigint[], heeds_read_only boolean, requires_synchronous boolean))" \
    ", logged AS (INSERT INTO icekeel.change_log (attempt, place, operation, object_kind,"        \
    "  object_id, principal, client, request_id, request_hash, old_state, new_state,"             \
    "  snapshots_added, snapshots_removed)"                                                       \
    " SELECT attempt, place, operation, kind, id, principal, client, request_id,"                 \
    "  decode(hash, 'hex'), old_state, new_state, added, removed FROM changed, contribution"      \
    " WHERE " PASSES_GUARDS ") "

/* Whole statements that change one row, named "new", log that, and give its id. `kind` is SQL for
 * its kind in the log. An update takes the id as $2. */
#define LOGGED_INSERT(table, kind, columns, values)                                           \
    "WITH changed AS (INSERT INTO icekeel." table " AS new (" columns ") VALUES (" values ")" \
    " RETURNING id, " kind " AS kind, NULL::jsonb AS old_state,"                              \
    " to_jsonb(new) AS new_state)" AND_LOG_IT "SELECT id FROM changed"
#define LOGGED_UPDATE(table, kind, assignments)                                             \
    "WITH changed AS (UPDATE icekeel." table " new SET " assignments " FROM icekeel." table \
    " old WHERE new.id = $2 AND old.id = $2"                                                \
    " RETURNING new.id, " kind " AS kind, to_jsonb(old) AS old_state,"                      \
    " to_jsonb(new) AS new_state)" AND_LOG_IT "SELECT id FROM changed"

/* A statement that sets a column of the catalog's row to $2. */
#define SET_IN_CATALOG(column)                                                                 \
    "WITH changed AS (UPDATE icekeel.catalog new SET " column " = $2 FROM icekeel.catalog old" \
    " RETURNING 0 AS id, 'catalog' AS kind, to_jsonb(old) AS old_state, to_jsonb(new) AS "     \
    "new_state)" AND_LOG_IT "SELECT id FROM changed"

/* Gives the contributions their places in the write. If the statement then changes no row, the
 * write must fail. */
const char *change_log_parameter(Db *db, const Change *change);

/* As a parameter of the type bigint[]. */
const char *ids_parameter(Db *db, IdList ids);

/* By the clock that stamps the log, in microseconds since 1970. */
typedef struct {
    int64_t now;
    int64_t pruned_until; /* every later change is still there */
} LogTimes;

bool change_log_times(Db *db, LogTimes *times);

/* Finds the table that a request with this hash has added a snapshot to, or gives 0. Once the write
 * is durable, so is that commit. */
bool change_log_find_resent(Db *db, const char *request_hash, int64_t *table_id);

/* Likewise, gives the table's id if it has ever been rolled forward. */
bool change_log_find_rolled_forward(Db *db, int64_t table_id, int64_t *found_id);
