#include "metastore/activity.h"

#include "base/clock.h"
#include "iceberg/metadata.h"
#include "metastore/connection.h"

#define CONNECTION_PATIENCE SECOND

/* The statements are laid out by hand. LATERAL and OFFSET 0 fix the order of their joins. */
/* clang-format off */

#define TIME_OF(milliseconds) "to_timestamp(" milliseconds " / 1000.0)"
#define LAST_SEEN "greatest(last_read, last_write)"

#define AND_ITS_RELATION \
    ", LATERAL (SELECT id FROM icekeel.relation WHERE uuid = given.uuid AND dropped_at IS NULL" \
    " OFFSET 0) relation"

/* Texts that are not UTF-8 may have become equal, hence the groups. Their order keeps two daemons
 * from a deadlock. A row without an xmax is new. */
static const char add_sightings[] = BY_THE_CLOCK
    "WITH added AS (INSERT INTO icekeel.sighting AS known (relation_id, client, engine,"
    "  engine_version, could_name_engine, principal, first_seen, last_read, last_write,"
    "  reported_commits, retries, most_attempts)"
    " SELECT relation.id, coalesce(client, '') COLLATE \"C\", coalesce(engine, '') COLLATE \"C\","
    "  coalesce(version, '') COLLATE \"C\", bool_or(could_name),"
    "  coalesce(principal, '') COLLATE \"C\","
    "  " TIME_OF("min(first)") ", " TIME_OF("nullif(max(read), 0)") ","
    "  " TIME_OF("nullif(max(write), 0)") ", sum(commits), sum(retries), max(most)"
    " FROM json_to_recordset($1) given (uuid uuid, client text, engine text, version text,"
    "  could_name boolean, principal text, first bigint, read bigint, write bigint,"
    "  commits bigint, retries bigint, most bigint)" AND_ITS_RELATION
    " GROUP BY 1, 2, 3, 4, 6 ORDER BY 1, 2, 3, 4, 6"
    " ON CONFLICT (relation_id, client, engine, engine_version, principal) DO UPDATE SET"
    "  could_name_engine = known.could_name_engine OR excluded.could_name_engine,"
    "  first_seen = least(known.first_seen, excluded.first_seen),"
    "  last_read = greatest(known.last_read, excluded.last_read),"
    "  last_write = greatest(known.last_write, excluded.last_write),"
    "  reported_commits = known.reported_commits + excluded.reported_commits,"
    "  retries = known.retries + excluded.retries,"
    "  most_attempts = greatest(known.most_attempts, excluded.most_attempts)"
    " RETURNING relation_id, xmax = 0 AS is_new)"
    " SELECT array_agg(DISTINCT relation_id) FROM added WHERE is_new";

/* The log has no index on versions or snapshots, so a search of it is bounded. With "=" on the
 * object, the planner could go through the whole log by id. */
#define LATEST_CHANGES_AFTER(id) \
    "(SELECT * FROM icekeel.change_log WHERE (object_id, id) > (relation.id, " id ")" \
    "  AND (object_id, id) <= (relation.id, 9223372036854775807)" \
    "  ORDER BY object_id DESC, id DESC LIMIT 1000) latest"

/* The change that added the snapshot which the loser built on, or 0. */
#define LOSERS_BASE \
    "coalesce((SELECT id FROM " LATEST_CHANGES_AFTER("0") \
    " WHERE expected IS NOT NULL AND expected = ANY (snapshots_added) LIMIT 1), 0)"

#define CHANGES_THAT_THE_LOSER_MISSED \
    "SELECT * FROM " LATEST_CHANGES_AFTER(LOSERS_BASE) \
    " WHERE object_kind = 'table' AND (new_state ->> 'version')::bigint <= given.version" \
    " AND new_state -> 'metadata_location' IS DISTINCT FROM old_state -> 'metadata_location'" \
    " LIMIT 100"

/* The log knows which snapshots a commit added, but not what else it changed. So the winner is the
 * commit that added the snapshot which was in the way, or else the last one that added none. */
#define WINNER \
    "SELECT CASE WHEN added_found THEN signature ELSE '{}' END ||" \
    " jsonb_strip_nulls(jsonb_build_object('at', " EXACT_TIME_AS_TEXT("changed_at") "," \
    "  'operation', operation, 'principal', principal, 'client', client," \
    "  'request-id', request_id, 'certain', added_found AND NOT may_have_moved," \
    "  'snapshot-id', CASE WHEN added_found THEN found" \
    "   ELSE snapshots_added[cardinality(snapshots_added)] END))" \
    " FROM (SELECT *, (found = ANY (snapshots_added)) IS TRUE AS added_found," \
    "  bool_or(snapshots_added IS NULL) OVER (ORDER BY id DESC) AS may_have_moved" \
    "  FROM (" CHANGES_THAT_THE_LOSER_MISSED ") missed" \
    "  ORDER BY added_found DESC, snapshots_added IS NULL DESC, id DESC LIMIT 1) likeliest"

static const char add_refusals[] = BY_THE_CLOCK
    "WITH added AS (INSERT INTO icekeel.refusal (relation_id, refused_at, details, winner)"
    " SELECT relation.id, " TIME_OF("at") ", details, (" WINNER ")"
    " FROM json_to_recordset($1) given (uuid uuid, version bigint, at bigint, details jsonb,"
    "  expected bigint, found bigint, signature jsonb)" AND_ITS_RELATION
    " RETURNING relation_id)"
    " SELECT array_agg(DISTINCT relation_id) FROM added";

/* Java's requests name only the library, so they count for the engine that was last seen with the
 * same library and principal. */
#define NAMED_SIGHTINGS(table_id) \
    "SELECT ctid AS row_id, *," \
    " CASE WHEN could_name_engine THEN engine ELSE first_value(engine) OVER kin END AS name," \
    " CASE WHEN could_name_engine THEN engine_version" \
    "  ELSE first_value(engine_version) OVER kin END AS version" \
    " FROM icekeel.sighting WHERE relation_id = " table_id \
    " WINDOW kin AS (PARTITION BY client, principal" \
    "  ORDER BY engine = '', " LAST_SEEN " DESC, engine, engine_version)"

/* An entry of a table's list is an engine with a principal, and has one or two rows. Every engine
 * gets a place before any gets a second, so a crowd of principals displaces only its like. */
#define ENGINE "client, name, version"
#define PLACED_SIGHTINGS(table_id) \
    "SELECT *, dense_rank() OVER (ORDER BY turn, seen DESC, " ENGINE ") AS place FROM (" \
    " SELECT *, dense_rank() OVER (PARTITION BY " ENGINE " ORDER BY seen DESC, principal) AS turn" \
    " FROM (SELECT *, max(" LAST_SEEN ") OVER (PARTITION BY " ENGINE ", principal) AS seen" \
    "  FROM (" NAMED_SIGHTINGS(table_id) ") named) dated) queued"

#define NEWEST_REFUSALS "refused_at DESC, id DESC"

/* Deletes what each of the tables $1 has beyond $2. It waits for no other daemon. */
#define TRIM(table, surplus) BY_THE_CLOCK \
    "DELETE FROM icekeel." table " WHERE ctid = ANY (ARRAY(SELECT ctid FROM icekeel." table \
    " WHERE ctid = ANY (ARRAY(SELECT row_id FROM unnest($1::bigint[]) grown," \
    "  LATERAL (" surplus ") surplus))" \
    " FOR UPDATE SKIP LOCKED))"

static const char trim_sightings[] = TRIM("sighting",
    "SELECT row_id FROM (" PLACED_SIGHTINGS("grown") ") placed WHERE place > $2");

static const char trim_refusals[] = TRIM("refusal",
    "SELECT ctid AS row_id FROM icekeel.refusal WHERE relation_id = grown"
    " ORDER BY " NEWEST_REFUSALS " OFFSET $2");

static const char list_sightings[] =
    "WITH kept AS (SELECT * FROM (" PLACED_SIGHTINGS("$1") ") placed WHERE place <= $2)"
    " SELECT json_strip_nulls(json_build_object('engine', nullif(name, ''),"
    "  'engine-version', nullif(version, ''), 'client', nullif(client, ''),"
    "  'principal', nullif(principal, ''), 'first-seen', " EXACT_TIME_AS_TEXT("min(first_seen)") ","
    "  'last-seen', " EXACT_TIME_AS_TEXT("seen") ","
    "  'last-read', " EXACT_TIME_AS_TEXT("max(last_read)") ","
    "  'last-write', " EXACT_TIME_AS_TEXT("max(last_write)") ","
    "  'reported-commits', sum(reported_commits), 'retries', sum(retries),"
    "  'most-attempts', max(most_attempts))),"
    " (SELECT count(DISTINCT (client, engine, engine_version)) >= $2 FROM kept)"
    " FROM kept GROUP BY " ENGINE ", principal, seen ORDER BY seen DESC, name, client, principal";

static const char list_refusals[] =
    "SELECT details || jsonb_strip_nulls(jsonb_build_object("
    "  'at', " EXACT_TIME_AS_TEXT("refused_at") ", 'winner', winner))"
    " FROM icekeel.refusal WHERE relation_id = $1 ORDER BY " NEWEST_REFUSALS " LIMIT $2";

/* clang-format on */

void activity_append_sighting(Buffer *json, const char *table_uuid, const Sighting *sighting)
{
    buffer_append_char(json, '{');
    buffer_append_json_text(json, "uuid", table_uuid);
    buffer_append_json_text(json, "client", sighting->client);
    buffer_append_json_text(json, "engine", sighting->engine);
    buffer_append_json_text(json, "version", sighting->engine_version);
    buffer_append_json_bool(json, "could_name", sighting->could_name_engine);
    buffer_append_json_text(json, "principal", sighting->principal);
    buffer_append_json_int(json, "first", sighting->first_seen_ms);
    buffer_append_json_int(json, "read", sighting->last_read_ms);
    buffer_append_json_int(json, "write", sighting->last_write_ms);
    buffer_append_json_int(json, "commits", sighting->reported_commits);
    buffer_append_json_int(json, "retries", sighting->retries);
    buffer_append_json_int(json, "most", sighting->most_attempts);
    buffer_append_char(json, '}');
}

static void open_object(Buffer *json, const char *name)
{
    buffer_append_json_key(json, name);
    buffer_append_char(json, '{');
}

static void append_signature(Buffer *json, const Signature *signature)
{
    buffer_append_json_text(json, "engine", signature->engine);
    buffer_append_json_text(json, "engine-version", signature->engine_version);
    buffer_append_json_text(json, "application", signature->application);
    buffer_append_json_text(json, "snapshot-operation", signature->operation);
}

static void append_details(Buffer *json, const Refusal *refusal)
{
    open_object(json, "details");
    buffer_append_json_text(json, "request-id", refusal->request_id);
    buffer_append_json_bool(json, "in-transaction", refusal->in_transaction);
    buffer_append_json_text(json, "message", refusal->message);
    buffer_append_json_text(json, "requirement", refusal->requirement);
    buffer_append_json_text(json, "ref", refusal->ref);
    open_object(json, "loser");
    buffer_append_json_text(json, "principal", refusal->principal);
    buffer_append_json_text(json, "client", refusal->client);
    append_signature(json, &refusal->signature);
    buffer_append_text(json, "}}");
}

void activity_append_refusal(Buffer *json, const Refusal *refusal)
{
    buffer_append_char(json, '{');
    buffer_append_json_text(json, "uuid", refusal->table.text);
    buffer_append_json_int(json, "version", refusal->table_version);
    buffer_append_json_int(json, "at", refusal->at_ms);
    append_details(json, refusal);
    if (refusal->expected_snapshot != NO_SNAPSHOT)
        buffer_append_json_int(json, "expected", refusal->expected_snapshot);
    if (refusal->found_snapshot != NO_SNAPSHOT)
        buffer_append_json_int(json, "found", refusal->found_snapshot);
    open_object(json, "signature");
    append_signature(json, &refusal->found_signature);
    buffer_append_text(json, "}}");
}

static Connection *take_connection_soon(Db *db)
{
    int64_t deadline = db->task->deadline;
    db->task->deadline = smaller(deadline, clock_ticks() + CONNECTION_PATIENCE);
    Connection *connection = pool_take(db->task, db->pool);
    db->task->deadline = deadline;
    return connection;
}

static void roll_back(Connection *connection)
{
    Task task;
    task_begin(&task, NULL, clock_ticks() + SECOND);
    connection_run_script(&task, connection, BY_THE_CLOCK "ROLLBACK");
    task_end(&task);
}

/* Not db_transact(), which holds a write back while the standby is away. */
bool activity_transact(Db *db, DbWork work, void *context)
{
    db->connection = take_connection_soon(db);
    if (!db->connection)
        return false;
    bool ok = db_run_script(db, BY_THE_CLOCK "BEGIN; SET LOCAL synchronous_commit = off") &&
              work(db, context) && db_run_script(db, BY_THE_CLOCK "COMMIT");
    if (connection_state(db->connection) == CONNECTION_IN_TRANSACTION)
        roll_back(db->connection);
    pool_return(db->pool, db->connection);
    db->connection = NULL;
    return ok;
}

static bool add_and_trim(Db *db, const char *add, const char *items, const char *trim, int kept)
{
    if (text_equal(items, "[]"))
        return true;
    const Rows *rows = db_query(db, add, PARAMETERS(items));
    const char *grown = rows ? rows_text(rows, 0, 0) : NULL;
    return grown ? db_query(db, trim, PARAMETERS(grown, db_number(db, kept))) != NULL
                 : rows != NULL;
}

bool activity_store(Db *db, const char *sightings, const char *refusals)
{
    return add_and_trim(db, add_sightings, sightings, trim_sightings, SIGHTINGS_KEPT) &&
           add_and_trim(db, add_refusals, refusals, trim_refusals, REFUSALS_KEPT);
}

Rows *activity_list_sightings(Db *db, int64_t table_id)
{
    return db_query(db, list_sightings,
                    PARAMETERS(db_number(db, table_id), db_number(db, SIGHTINGS_KEPT)));
}

Rows *activity_list_refusals(Db *db, int64_t table_id)
{
    return db_query(db, list_refusals,
                    PARAMETERS(db_number(db, table_id), db_number(db, REFUSALS_KEPT)));
}
