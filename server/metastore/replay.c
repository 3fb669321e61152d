#include "metastore/replay.h"

#define AT MOMENT("at")
#define LAST_AT MOMENT("max(at)")
#define CHANGED_AT MOMENT("(line #>> '{change,changed_at}')::timestamptz")

/* The journal's changes in whole transactions up to the moment $1, each once. */
#define STAGE_CHANGES(condition)                                                             \
    "WITH change AS (SELECT round, line -> 'change' AS logged,"                              \
    "  (line #>> '{change,id}')::bigint AS id,"                                              \
    "  max((line #>> '{change,changed_at}')::timestamptz)"                                   \
    "   OVER (PARTITION BY line #>> '{change,attempt}') AS at"                               \
    "  FROM pg_temp.journal_line WHERE line ? 'change'),"                                    \
    " staged AS (INSERT INTO pg_temp.replayed SELECT DISTINCT ON (id) round, id, logged, at" \
    "  FROM change WHERE " AT " <= $1" condition " ORDER BY id, round RETURNING at)"         \
    " SELECT count(*), " LAST_AT " FROM staged"

/* The journal has a change after the moment $1, up to $2. */
#define GOES_ON \
    "EXISTS (SELECT FROM pg_temp.journal_line WHERE " CHANGED_AT " > $1 AND " CHANGED_AT " <= $2)"

/* A journal that goes past the backup has every row of its log that was not shipped by the segment
 * $3. Ids alone do not tell, since a recovery may reuse them or skip them. */
#define DIVERGES(schema)                                                                       \
    "SELECT " GOES_ON " AND EXISTS (SELECT id, attempt FROM " schema ".change_log log"         \
    " WHERE id > (SELECT max((line ->> 'lost-through')::bigint) FROM pg_temp.journal_line)"    \
    " AND NOT EXISTS (SELECT FROM " schema ".journal WHERE segment = $3 AND log.id <= last_id" \
    "  AND NOT EXISTS (SELECT FROM jsonb_to_recordset(gaps) gap (low bigint, high bigint)"     \
    "   WHERE log.id BETWEEN low AND high))"                                                   \
    " EXCEPT SELECT (line #>> '{change,id}')::bigint, (line #>> '{change,attempt}')::uuid"     \
    " FROM pg_temp.journal_line)"

/* Changes of one row are made under its lock, so the highest id is the last. */
#define SAVE_LAST_STATES                                                                           \
    "INSERT INTO pg_temp.saved SELECT DISTINCT ON (1, 2)"                                          \
    " CASE WHEN kind IN ('table', 'view') THEN 'relation'"                                         \
    "  WHEN kind = 'role' THEN 'principal' ELSE kind END,"                                         \
    " (logged ->> 'object_id')::bigint, logged -> 'new_state'"                                     \
    " FROM pg_temp.replayed, jsonb_extract_path_text(logged, 'object_kind') kind"                  \
    " WHERE kind IN ('table', 'view', 'namespace', 'warehouse', 'principal', 'role',"              \
    "  'function', 'permission', 'schedule') ORDER BY 1, 2, id DESC"                               \
    " ON CONFLICT (source, id) DO UPDATE SET state = excluded.state;"                              \
    "INSERT INTO pg_temp.saved_place SELECT place.* FROM pg_temp.journal_line,"                    \
    " jsonb_to_record(line -> 'place') place (relation_id bigint, prefix text, exclusive boolean)" \
    " WHERE line ? 'place' AND round <= (SELECT max(round) FROM pg_temp.replayed);"

#define STAGE_ROWS(table)                                                                       \
    "INSERT INTO pg_temp." table " SELECT * FROM jsonb_populate_recordset(NULL::pg_temp." table \
    ", $1)"

#define SAVED_PLACES                                                           \
    "(SELECT prefix, bool_or(exclusive) AS exclusive FROM pg_temp.saved_place" \
    " WHERE relation_id = saved.id GROUP BY prefix) place"

#define LIVE_NAMESPACES                                                          \
    "WITH home AS (SELECT saved.id, saved.state, saved.state ->> 'path' AS path" \
    " FROM pg_temp.saved, pg_temp.saved warehouse"                               \
    " WHERE saved.source = 'namespace' AND saved.state ->> 'dropped_at' IS NULL" \
    " AND warehouse.source = 'warehouse' AND warehouse.state ->> 'name' = $1"    \
    " AND warehouse.id = (saved.state ->> 'warehouse_id')::bigint)"

bool replay_begin(Db *db)
{
    return db_run_script(
        db,
        "SET LOCAL idle_in_transaction_session_timeout = 0; SET LOCAL enable_seqscan = on;"
        "CREATE TEMP TABLE journal_line (round bigint, line jsonb) ON COMMIT DROP;"
        "CREATE TEMP TABLE replayed (round bigint, id bigint, logged jsonb, at timestamptz)"
        " ON COMMIT DROP;"
        "CREATE TEMP TABLE saved (source text, id bigint, state jsonb, PRIMARY KEY (source, id))"
        " ON COMMIT DROP;"
        "CREATE TEMP TABLE change_log (id bigint, attempt uuid) ON COMMIT DROP;"
        "CREATE TEMP TABLE journal (segment text, last_id bigint, gaps jsonb) ON COMMIT DROP;"
        "CREATE TEMP TABLE saved_place (relation_id bigint, prefix text, exclusive boolean)"
        " ON COMMIT DROP; CREATE INDEX ON pg_temp.saved_place (relation_id)");
}

bool replay_stage(Db *db, int64_t round, const char *lines)
{
    return db_query(db, "INSERT INTO pg_temp.journal_line SELECT $1, jsonb_array_elements($2)",
                    PARAMETERS(db_number(db, round), lines));
}

bool replay_cut(Db *db, int64_t round)
{
    return db_query(db, "DELETE FROM pg_temp.journal_line WHERE round >= $1",
                    PARAMETERS(db_number(db, round)));
}

bool replay_settle_fork(Db *db, Fork fork, int64_t until)
{
    static const char sql[] =
        "DELETE FROM pg_temp.journal_line WHERE round BETWEEN $3 AND $4 AND " GOES_ON;
    return !fork.first_round ||
           db_query(db, sql,
                    PARAMETERS(db_number(db, fork.ends_at), db_number(db, until),
                               db_number(db, fork.first_round), db_number(db, fork.last_round)));
}

bool replay_diverges(Db *db, bool is_part, ReplayBounds bounds, bool *diverges)
{
    return db_query_bool(
        db, is_part ? DIVERGES("pg_temp") : DIVERGES("icekeel"),
        PARAMETERS(db_number(db, bounds.taken_at), db_number(db, bounds.until), bounds.previous),
        diverges);
}

static bool stage_changes(Db *db, const char *sql, int64_t until, Replayed *replayed)
{
    Rows *rows = db_query(db, sql, PARAMETERS(db_number(db, until)));
    *replayed = rows ? (Replayed){rows_int(rows, 0, 0), rows_int(rows, 0, 1)} : (Replayed){0};
    return rows && db_run_script(db, SAVE_LAST_STATES "ANALYZE pg_temp.saved, pg_temp.saved_place");
}

/* A state that was logged under an older schema gets the defaults of the columns that it lacks. */
static bool put_states(Db *db, const char *table, const char *states)
{
    static const char sql[] =
        "SELECT format('INSERT INTO icekeel.%1$I (%2$s) SELECT %3$s FROM (%4$s) states (state),"
        " jsonb_populate_record(NULL::icekeel.%1$I, state) typed"
        " ON CONFLICT (id) DO UPDATE SET (%2$s) = (%5$s)', $1::text,"
        " string_agg(quote_ident(column_name), ','),"
        " string_agg(format('CASE WHEN state ? %L THEN typed.%1$I ELSE %s END', column_name,"
        "  coalesce(column_default, 'NULL')), ','),"
        " $2::text, string_agg(format('excluded.%I', column_name), ','))"
        " FROM information_schema.columns WHERE table_schema = 'icekeel' AND table_name = $1::text";
    Rows *rows = db_query(db, sql, PARAMETERS(table, states));
    return rows && db_run_script(db, rows_text(rows, 0, 0));
}

static bool put_saved(Db *db, const char *table)
{
    Task *task = db->task;
    /* Dropping them first frees their names, which they may have passed around. */
    return db_run_script(db, task_format(task,
                                         "UPDATE icekeel.%s SET dropped_at = now() WHERE id IN"
                                         " (SELECT id FROM pg_temp.saved WHERE source = '%s')",
                                         table, table)) &&
           put_states(
               db, table,
               task_format(task, "SELECT state FROM pg_temp.saved WHERE source = '%s'", table));
}

static bool put_places(Db *db)
{
    static const char script[] =
        "INSERT INTO icekeel.location AS old (relation_id, prefix, exclusive)"
        " SELECT id, place.* FROM pg_temp.saved, LATERAL " SAVED_PLACES " WHERE source = 'relation'"
        " ON CONFLICT (relation_id, prefix)"
        " DO UPDATE SET exclusive = old.exclusive OR excluded.exclusive;"
        "UPDATE icekeel.location SET live = state ->> 'dropped_at' IS NULL"
        " FROM pg_temp.saved WHERE source = 'relation' AND id = relation_id";
    return db_run_script(db, script);
}

/* Jobs are not in the log. Whatever may have cancelled one cancels it here, and a purge is queued
 * again if it was the last word on its table. */
static bool put_jobs(Db *db)
{
    return db_run_script(
        db,
        "CREATE TEMP TABLE last_word ON COMMIT DROP AS"
        " SELECT DISTINCT ON (uuid) uuid, relation.id, logged ->> 'operation' AS operation, at"
        " FROM pg_temp.replayed JOIN icekeel.relation ON relation.id = coalesce("
        "  logged #>> '{new_state,relation_id}', logged ->> 'object_id')::bigint"
        " WHERE logged ->> 'object_kind' IN ('table', 'view', 'job')"
        " AND logged ->> 'operation' NOT IN ('commit', 'expire', 'queue')"
        " ORDER BY uuid, replayed.id DESC;"
        "UPDATE icekeel.job SET state = 'cancelled', finished_at = now()"
        " WHERE finished_at IS NULL AND relation_id IN"
        " (SELECT relation.id FROM icekeel.relation JOIN pg_temp.last_word USING (uuid));"
        "INSERT INTO icekeel.job (id, kind, relation_id, queued_at)"
        " SELECT (SELECT coalesce(max(id), 0) FROM icekeel.job) + row_number() OVER (ORDER BY at),"
        " 'purge', id, at FROM pg_temp.last_word WHERE operation = 'purge'");
}

static bool put_catalog(Db *db)
{
    static const char script[] =
        "UPDATE icekeel.catalog SET read_only = coalesce(last.read_only, catalog.read_only),"
        " given_up = last.given_up FROM (SELECT logged FROM pg_temp.replayed"
        "  WHERE logged ->> 'object_kind' = 'catalog' ORDER BY id DESC LIMIT 1) change,"
        " jsonb_to_record(logged -> 'new_state') last (read_only boolean, given_up jsonb)";
    return db_run_script(db, script);
}

bool replay_apply(Db *db, int64_t until, Replayed *replayed)
{
    static const char sql[] = STAGE_CHANGES(
        " AND id > (SELECT log_pruned_through FROM icekeel.catalog)"
        " AND NOT EXISTS (SELECT FROM icekeel.change_log log WHERE log.id = change.id)");
    /* A request's hash may have been pruned from the log and come again since. */
    static const char forget_repeats[] =
        "UPDATE icekeel.change_log SET request_hash = NULL FROM pg_temp.replayed"
        " WHERE snapshots_added IS NOT NULL AND request_hash = (logged ->> 'request_hash')::bytea"
        " AND object_id = (logged ->> 'object_id')::bigint;"
        "UPDATE pg_temp.replayed SET logged = logged - 'request_hash' FROM (SELECT id, row_number()"
        "  OVER (PARTITION BY logged -> 'request_hash', logged -> 'object_id' ORDER BY id DESC)"
        "  FROM pg_temp.replayed WHERE logged ->> 'snapshots_added' IS NOT NULL) repeat"
        " WHERE row_number > 1 AND replayed.id = repeat.id";
    return stage_changes(db, sql, until, replayed) && put_saved(db, "warehouse") &&
           put_saved(db, "namespace") && put_saved(db, "relation") && put_places(db) &&
           put_saved(db, "function") && put_saved(db, "principal") && put_saved(db, "permission") &&
           put_saved(db, "schedule") && put_jobs(db) && put_catalog(db) &&
           db_run_script(db, forget_repeats) &&
           put_states(db, "change_log", "SELECT logged FROM pg_temp.replayed") &&
           db_run_script(db, "SET LOCAL enable_seqscan = off");
}

bool replay_takes_table(const char *table)
{
    return text_equal(table, "warehouse") || text_equal(table, "namespace") ||
           text_equal(table, "relation") || text_equal(table, "location") ||
           text_equal(table, "function");
}

bool replay_needs_table(const char *table)
{
    return replay_takes_table(table) || text_equal(table, "change_log") ||
           text_equal(table, "journal");
}

bool replay_stage_saved(Db *db, const char *table, const char *rows)
{
    static const char objects[] =
        "INSERT INTO pg_temp.saved SELECT $2, (state ->> 'id')::bigint, state"
        " FROM jsonb_array_elements($1) state";
    if (text_equal(table, "location"))
        return db_query(db, STAGE_ROWS("saved_place"), PARAMETERS(rows));
    if (text_equal(table, "change_log"))
        return db_query(db, STAGE_ROWS("change_log"), PARAMETERS(rows));
    if (text_equal(table, "journal"))
        return db_query(db, STAGE_ROWS("journal"), PARAMETERS(rows));
    return db_query(db, objects, PARAMETERS(rows, table));
}

bool replay_apply_to_saved(Db *db, int64_t until, Replayed *replayed)
{
    return stage_changes(db, STAGE_CHANGES(""), until, replayed);
}

bool replay_choose_relations(Db *db, const char *warehouse, Identifier name, Roster *chosen)
{
    static const char sql[] = LIVE_NAMESPACES
        " SELECT saved.id, kind, uuid, metadata_location, metadata_checksum, 0, path, name, 0,"
        " (SELECT json_object_agg(prefix, exclusive) FROM " SAVED_PLACES ")"
        " FROM pg_temp.saved, home, jsonb_to_record(saved.state) relation"
        "  (name text, kind text, uuid text, metadata_location text, metadata_checksum text)"
        " WHERE source = 'relation' AND saved.state ->> 'dropped_at' IS NULL"
        " AND home.id = (saved.state ->> 'namespace_id')::bigint"
        " AND CASE WHEN $3::text IS NULL THEN starts_with(path || chr(31), $2 || chr(31))"
        "  ELSE path = $2 AND name = $3 END ORDER BY saved.id";
    TextList parameters = PARAMETERS(warehouse, name.namespace_path, name.name);
    return roster_from_rows(db->task, db_query(db, sql, parameters), chosen);
}

Rows *replay_choose_functions(Db *db, const char *warehouse, const char *path)
{
    static const char sql[] = LIVE_NAMESPACES
        " SELECT path, function.* FROM pg_temp.saved, home, jsonb_to_record(saved.state) function"
        "  (name text, uuid text, metadata text, metadata_location text)"
        " WHERE source = 'function' AND saved.state ->> 'dropped_at' IS NULL"
        " AND home.id = (saved.state ->> 'namespace_id')::bigint"
        " AND starts_with(path || chr(31), $2 || chr(31)) ORDER BY saved.id";
    return db_query(db, sql, PARAMETERS(warehouse, path));
}

Rows *replay_choose_namespaces(Db *db, const char *warehouse, const char *path, bool and_below)
{
    static const char sql[] =
        LIVE_NAMESPACES " SELECT path, state -> 'properties' FROM home"
                        " WHERE starts_with($2 || chr(31), path || chr(31))"
                        " OR ($3 AND starts_with(path, $2 || chr(31))) ORDER BY length(path)";
    return db_query(db, sql, PARAMETERS(warehouse, path, db_bool(and_below)));
}
