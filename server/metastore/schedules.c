#include "metastore/schedules.h"

#include "metastore/jobs.h"

/* clang-format off */
/* Joins what the row "schedule" is for. OFFSET 0 fixes the order of the joins. */
#define AND_ITS_TARGET                                                                   \
    " LEFT JOIN LATERAL (SELECT * FROM icekeel.relation WHERE id = schedule.relation_id" \
    "  OFFSET 0) relation ON true"                                                       \
    " LEFT JOIN LATERAL (SELECT * FROM icekeel.namespace"                                \
    "  WHERE id = coalesce(schedule.namespace_id, relation.namespace_id) OFFSET 0) namespace ON true"

#define IS_IN_FORCE "coalesce(schedule.dropped_at, relation.dropped_at, namespace.dropped_at) IS NULL"

#define AS_JSON                                                                                   \
    "json_strip_nulls(json_build_object('action', action,"                                        \
    " 'kind', CASE WHEN relation.id > 0 THEN 'table' WHEN namespace.id > 0 THEN 'namespace'"      \
    "  ELSE 'warehouse' END,"                                                                     \
    " 'namespace', string_to_array(coalesce(path, ''), chr(31)), 'name', relation.name,"          \
    " 'every-seconds', every_seconds, 'older-than-seconds', older_than_seconds,"                  \
    " 'retain-last', retain_last, 'due-at', " TIME_AS_TEXT("due_at") ", 'last-run', last_run))"

/* From the parameter $2 on. */
#define HAS_THE_KEY                                                          \
    "action = $2 AND warehouse_id = $3 AND coalesce(namespace_id, 0) = $4"   \
    " AND coalesce(relation_id, 0) = $5"

#define AND_ANSWER                                                                                  \
    " RETURNING new.id, 'schedule' AS kind, (SELECT to_jsonb(old) FROM icekeel.schedule old"        \
    "  WHERE old.id = new.id) AS old_state, to_jsonb(new) AS new_state)" AND_LOG_IT                 \
    "SELECT " AS_JSON " FROM changed,"                                                              \
    " jsonb_populate_record(NULL::icekeel.schedule, new_state) schedule" AND_ITS_TARGET

#define LIES_IN(inner, outer) "starts_with(" inner " || chr(31), " outer " || chr(31))"
/* clang-format on */

#define KEY_PARAMETERS(db, key)                                                         \
    (key).action, db_number(db, (key).warehouse_id), db_number(db, (key).namespace_id), \
        db_number(db, (key).relation_id)

static const char *if_given(Db *db, int64_t number)
{
    return number < 0 ? NULL : db_number(db, number);
}

const char *schedules_set(Db *db, ScheduleKey key, ScheduleSettings settings, const Change *change)
{
    static const char sql[] =
        "WITH changed AS (INSERT INTO icekeel.schedule AS new (action, warehouse_id, namespace_id,"
        "  relation_id, every_seconds, older_than_seconds, retain_last, due_at)"
        " VALUES ($2, $3, nullif($4::bigint, 0), nullif($5::bigint, 0), $6, $7, $8,"
        "  now() + nullif($6::bigint, 0) * interval '1 second')"
        " ON CONFLICT (warehouse_id, action, coalesce(namespace_id, 0), coalesce(relation_id, 0))"
        " DO UPDATE SET every_seconds = $6,"
        "  older_than_seconds = coalesce($7, new.older_than_seconds),"
        "  retain_last = coalesce($8, new.retain_last),"
        "  due_at = excluded.due_at, dropped_at = NULL, progress = NULL" AND_ANSWER;

    const Rows *rows = db_query(
        db, sql,
        PARAMETERS(change_log_parameter(db, change), KEY_PARAMETERS(db, key),
                   db_number(db, settings.every_seconds), if_given(db, settings.older_than_seconds),
                   if_given(db, settings.retain_last)));
    return rows ? rows_text(rows, 0, 0) : NULL;
}

const char *schedules_unset(Db *db, ScheduleKey key, const Change *change)
{
    static const char sql[] =
        "WITH changed AS (UPDATE icekeel.schedule new"
        " SET dropped_at = clock_timestamp(), due_at = NULL, progress = NULL, last_run = NULL,"
        " older_than_seconds = NULL, retain_last = NULL"
        " WHERE " HAS_THE_KEY " AND dropped_at IS NULL" AND_ANSWER;

    const Rows *rows =
        db_query(db, sql, PARAMETERS(change_log_parameter(db, change), KEY_PARAMETERS(db, key)));
    return rows && rows_count(rows) > 0 ? rows_text(rows, 0, 0) : NULL;
}

Rows *schedules_list(Db *db, int64_t warehouse_id)
{
    static const char sql[] =
        "SELECT path, relation.name, relation.id, " AS_JSON " FROM icekeel.schedule" AND_ITS_TARGET
        " WHERE schedule.warehouse_id = $1 AND " IS_IN_FORCE
        " ORDER BY path NULLS FIRST, relation.name NULLS FIRST, action";

    return db_query(db, sql, PARAMETERS(db_number(db, warehouse_id)));
}

static int64_t given_or_negative(const Rows *rows, int column)
{
    return rows_text(rows, 0, column) ? rows_int(rows, 0, column) : -1;
}

bool schedules_take(Db *db, int64_t length, ScheduleTurn *turn)
{
    /* clang-format off */
    static const char sql[] =
        BY_THE_CLOCK "UPDATE icekeel.schedule SET due_at = clock_timestamp() + " TICKS("$1") ","
        " progress = coalesce(progress, jsonb_build_object('began_at', now()))"
        " WHERE id = (SELECT id FROM icekeel.schedule WHERE due_at <= now()"
        "  AND NOT (" JOBS_ARE_HELD ") ORDER BY due_at LIMIT 1 FOR UPDATE SKIP LOCKED)"
        " RETURNING id, action, warehouse_id, namespace_id, relation_id, every_seconds,"
        " older_than_seconds, retain_last, " MOMENT("due_at") ", progress ->> 'namespace_id',"
        " coalesce(progress ->> 'name', ''), progress ->> 'tables', progress ->> 'changed',"
        " progress ->> 'failed', progress ->> 'failure'";
    /* clang-format on */

    const Rows *rows = db_query(db, sql, PARAMETERS(db_number(db, length)));
    *turn = (ScheduleTurn){0};
    if (!rows || rows_count(rows) == 0)
        return rows != NULL;
    *turn = (ScheduleTurn){
        .id = rows_int(rows, 0, 0),
        .key = {rows_text(rows, 0, 1), rows_int(rows, 0, 2), rows_int(rows, 0, 3),
                rows_int(rows, 0, 4)},
        .settings = {rows_int(rows, 0, 5), given_or_negative(rows, 6), given_or_negative(rows, 7)},
        .lease = rows_text(rows, 0, 8),
        .last_namespace_id = rows_int(rows, 0, 9),
        .last_name = rows_text(rows, 0, 10),
        .tables = rows_int(rows, 0, 11),
        .changed = rows_int(rows, 0, 12),
        .failed = rows_int(rows, 0, 13),
        .failure = rows_text(rows, 0, 14),
    };
    return true;
}

Rows *schedules_next_tables(Db *db, const ScheduleTurn *turn, int64_t count)
{
    /* clang-format off */
    static const char one[] =
        "SELECT namespace_id, " RELATION_PATH ", name FROM icekeel.relation"
        " WHERE id = $1 AND dropped_at IS NULL";
    static const char many[] =
        "WITH root AS (SELECT path FROM icekeel.namespace WHERE id = $3 AND dropped_at IS NULL),"
        " closer AS MATERIALIZED (SELECT path FROM icekeel.schedule" AND_ITS_TARGET
        "  WHERE schedule.warehouse_id = $2 AND action = $1 AND schedule.namespace_id > 0"
        "  AND " IS_IN_FORCE " AND length(path) > coalesce((SELECT length(path) FROM root), 0))"
        " SELECT home.id, home.path, member.name FROM (SELECT id, path FROM icekeel.namespace inside"
        "  WHERE warehouse_id = $2 AND dropped_at IS NULL AND id >= $4"
        "  AND ($3 = 0 OR " LIES_IN("path", "(SELECT path FROM root)") ")"
        "  AND NOT EXISTS (SELECT FROM closer WHERE " LIES_IN("inside.path", "closer.path") ")"
        "  ORDER BY id) home,"
        " LATERAL (SELECT name FROM icekeel.relation WHERE namespace_id = home.id"
        "  AND dropped_at IS NULL AND kind = 'table'"
        "  AND name > CASE WHEN home.id = $4 THEN $5 ELSE '' END"
        "  AND NOT EXISTS (SELECT FROM icekeel.schedule WHERE relation_id = relation.id"
        "   AND action = $1 AND dropped_at IS NULL OFFSET 0) ORDER BY name LIMIT $6) member"
        " ORDER BY home.id, member.name LIMIT $6";
    /* clang-format on */

    ScheduleKey key = turn->key;
    if (key.relation_id)
        return db_query(db, one, PARAMETERS(db_number(db, key.relation_id)));
    return db_query(
        db, many,
        PARAMETERS(key.action, db_number(db, key.warehouse_id), db_number(db, key.namespace_id),
                   db_number(db, turn->last_namespace_id), turn->last_name, db_number(db, count)));
}

bool schedules_end_turn(Db *db, const ScheduleTurn *turn, bool ends_run)
{
    /* clang-format off */
    static const char go_on[] =
        "UPDATE icekeel.schedule SET due_at = now(), progress = progress || $3"
        " WHERE id = $1 AND " MOMENT("due_at") " = $2";
    static const char finish[] =
        "UPDATE icekeel.schedule SET progress = NULL,"
        " due_at = (progress ->> 'began_at')::timestamptz + every_seconds * interval '1 second',"
        " last_run = $3::jsonb - 'namespace_id' - 'name'"
        "  || jsonb_build_object('ended-at', " TIME_AS_TEXT("now()") ")"
        " WHERE id = $1 AND " MOMENT("due_at") " = $2";
    /* clang-format on */

    Buffer progress = buffer_new(&db->task->arena);
    buffer_append_char(&progress, '{');
    buffer_append_json_int(&progress, "namespace_id", turn->last_namespace_id);
    buffer_append_json_text(&progress, "name", turn->last_name);
    buffer_append_json_int(&progress, "tables", turn->tables);
    buffer_append_json_int(&progress, "changed", turn->changed);
    buffer_append_json_int(&progress, "failed", turn->failed);
    buffer_append_json_text(&progress, "failure", turn->failure);
    buffer_append_char(&progress, '}');
    return db_query(db, ends_run ? finish : go_on,
                    PARAMETERS(db_number(db, turn->id), turn->lease, buffer_text(&progress)));
}
