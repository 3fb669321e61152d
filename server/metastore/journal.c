#include "metastore/journal.h"

#include "metastore/locks.h"

/* The ranges of ids that the destination has not had: the gaps, and all after the last id. */
#define WITH_UNSHIPPED                                                                          \
    "WITH unshipped AS (SELECT gap.* FROM icekeel.journal,"                                     \
    " jsonb_to_recordset(gaps || jsonb_build_object('low', last_id + 1, 'high', 9e18::bigint))" \
    " gap (low bigint, high bigint, until bigint) WHERE destination_id = " DESTINATION ")"

/* A setting of the transaction, since a cursor takes no parameter. */
#define DESTINATION "current_setting('icekeel.destination')::uuid"

#define CLOCK MOMENT("clock_timestamp()")

bool journal_has_work(Db *db, const char *destination_id, bool *has_work)
{
    static const char sql[] =
        "SELECT NOT EXISTS (SELECT FROM icekeel.journal, icekeel.catalog"
        " WHERE destination_id = $1 AND gaps = '[]'"
        " AND last_id >= greatest(log_pruned_through, (SELECT max(id) FROM icekeel.change_log)))";
    return db_query_bool(db, sql, PARAMETERS(destination_id), has_work);
}

static bool open_lines(Db *db)
{
    /* The log does not hold the places that a relation claims, so those go along. */
    static const char script[] =
        "DECLARE lines NO SCROLL CURSOR FOR " WITH_UNSHIPPED ","
        " change AS (SELECT log.* FROM unshipped,"
        "  LATERAL (SELECT * FROM icekeel.change_log WHERE id BETWEEN low AND high OFFSET 0) log)"
        " SELECT '{\"change\":' || to_json(change) || '}' FROM change UNION ALL"
        " SELECT '{\"place\":' || to_json(location) || '}' FROM icekeel.location"
        " WHERE relation_id = ANY (ARRAY(SELECT DISTINCT object_id FROM change"
        "  WHERE object_kind IN ('table', 'view')))";
    return db_run_script(db, script);
}

bool journal_begin_round(Db *db, const char *destination_id, JournalRound *round)
{
    static const char enrol[] =
        "WITH enrolled AS (INSERT INTO icekeel.journal (destination_id) VALUES ($1)"
        " ON CONFLICT DO NOTHING) SELECT set_config('icekeel.destination', $1::uuid::text, true)";
    static const char sql[] =
        WITH_UNSHIPPED " SELECT " CLOCK ", segment,"
                       " (SELECT log_pruned_through FROM icekeel.catalog"
                       "  WHERE log_pruned_through >= (SELECT min(low) FROM unshipped))"
                       " FROM icekeel.journal WHERE destination_id = " DESTINATION " FOR UPDATE";

    *round = (JournalRound){0};
    if (!db_run_script(db, "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ") ||
        !lock_try(db, LOCK_JOURNAL, destination_id, &round->is_ours) || !round->is_ours)
        return task_ok(db->task);

    Rows *rows =
        db_query(db, enrol, PARAMETERS(destination_id)) ? db_query(db, sql, NO_PARAMETERS) : NULL;
    if (rows)
        *round =
            (JournalRound){true, rows_int(rows, 0, 0), rows_text(rows, 0, 1), rows_int(rows, 0, 2)};
    return rows && open_lines(db);
}

Rows *journal_next_lines(Db *db)
{
    return db_query(db, FETCH_WHOLE_ROWS "lines", NO_PARAMETERS);
}

bool journal_end_round(Db *db, const char *segment)
{
    /* Whoever holds an id in a gap had written, and so had a transaction id, before the snapshot.
     * Our own is younger: once all before that have ended, the gap is final. */
    static const char sql[] = WITH_UNSHIPPED
        ", bound AS (SELECT low, high, until, id FROM unshipped, LATERAL ("
        "  SELECT id FROM icekeel.change_log WHERE id BETWEEN low AND high"
        "  UNION SELECT log_pruned_through FROM icekeel.catalog"
        "   WHERE log_pruned_through BETWEEN low AND high"
        "  UNION SELECT high + 1) found),"
        " gap AS (SELECT lag(id, 1, low - 1) OVER (PARTITION BY low ORDER BY id) + 1 AS low,"
        "  id - 1 AS high, least(until, pg_current_xact_id()::text::bigint) AS until FROM bound)"
        " UPDATE icekeel.journal SET segment = coalesce($1, segment), shipped_at = now(),"
        " last_id = (SELECT max(low) - 1 FROM gap),"
        " gaps = (SELECT coalesce(jsonb_agg(gap), '[]') FROM gap, icekeel.catalog"
        "  WHERE low <= high AND high < 9e18 AND high > log_pruned_through"
        "  AND until >= pg_snapshot_xmin(pg_current_snapshot())::text::bigint)"
        " WHERE destination_id = " DESTINATION;
    return db_query(db, sql, PARAMETERS(segment));
}
