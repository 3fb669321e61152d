#include "metastore/roster.h"

#include "base/json.h"

#define LIVE_RELATIONS                                                                          \
    "SELECT relation.id, kind, uuid, metadata_location, metadata_checksum, version, home.path," \
    " relation.name, home.warehouse_id, (SELECT json_object_agg(prefix, exclusive)"             \
    "  FROM icekeel.location WHERE relation_id = relation.id)"                                  \
    " FROM icekeel.relation, LATERAL (SELECT path, warehouse_id FROM icekeel.namespace"         \
    "  WHERE id = relation.namespace_id LIMIT 1) home WHERE dropped_at IS NULL"

#define LAST_DROPPED_AT MOMENT("max(dropped_at) OVER ()")

static Claims claims_from(Task *task, const char *text)
{
    json_t *places = text ? json_parse(task, span_of(text), "Stored places") : NULL;
    Claims claims = {task_alloc(task, json_object_size(places), sizeof(Claim)), 0};
    for (void *at = json_object_iter(places); at && claims.items;
         at = json_object_iter_next(places, at))
        claims.items[claims.count++] =
            (Claim){json_object_iter_key(at), json_is_true(json_object_iter_value(at))};
    return claims;
}

bool roster_from_rows(Task *task, const Rows *rows, Roster *page)
{
    page->items = rows_alloc_items(task, rows, sizeof(Listed), &page->count);
    for (size_t row = 0; row < page->count; row++) {
        page->items[row] = (Listed){
            .pointer = relations_pointer_in(rows, row),
            .name = {rows_text(rows, row, 6), rows_text(rows, row, 7)},
            .warehouse_id = rows_int(rows, row, 8),
            .claims = claims_from(task, rows_text(rows, row, 9)),
        };
    }
    return task_ok(task);
}

bool roster_count(Db *db, int64_t *count)
{
    Rows *rows = db_query(db, "SELECT count(*) FROM icekeel.relation WHERE dropped_at IS NULL",
                          NO_PARAMETERS);
    *count = rows ? rows_int(rows, 0, 0) : 0;
    return rows != NULL;
}

bool roster_after(Db *db, int64_t id, Roster *page)
{
    static const char sql[] = LIVE_RELATIONS " AND relation.id > $1 ORDER BY relation.id LIMIT $2";
    TextList parameters = PARAMETERS(db_number(db, id), db_number(db, ROSTER_PAGE));
    return roster_from_rows(db->task, db_query(db, sql, parameters), page);
}

bool roster_of_ids(Db *db, IdList ids, Roster *page)
{
    static const char sql[] =
        "SELECT found.* FROM json_array_elements_text($1) wanted,"
        " LATERAL (" LIVE_RELATIONS " AND relation.id = wanted::bigint LIMIT 1) found"
        " ORDER BY found.id";
    const char *list = json_render_text(db->task, json_from_ids(ids));
    return roster_from_rows(db->task, db_query(db, sql, PARAMETERS(list)), page);
}

bool roster_freeze(Db *db)
{
    return db_run_script(db, "DECLARE roster NO SCROLL CURSOR WITH HOLD FOR " LIVE_RELATIONS
                             " ORDER BY relation.id");
}

bool roster_next_frozen(Db *db, Roster *page)
{
    return roster_from_rows(db->task, db_query(db, "FETCH 500 FROM roster", NO_PARAMETERS), page);
}

bool roster_find_uuid(Db *db, Uuid uuid, UuidFate *fate)
{
    static const char sql[] =
        "SELECT id, dropped_at IS NULL, " LAST_DROPPED_AT " FROM ("
        " SELECT id, dropped_at FROM icekeel.relation WHERE uuid = $1 AND dropped_at IS NULL"
        " UNION ALL"
        " SELECT id, dropped_at FROM icekeel.relation WHERE uuid = $1 AND dropped_at IS NOT NULL"
        ") found ORDER BY dropped_at DESC NULLS FIRST LIMIT 1";
    Rows *rows = db_query(db, sql, PARAMETERS(uuid.text));
    *fate = (UuidFate){0};
    if (rows && rows_count(rows) > 0)
        *fate = (UuidFate){rows_int(rows, 0, 0), rows_bool(rows, 0, 1), rows_int(rows, 0, 2)};
    return rows != NULL;
}

bool roster_may_be_served(Db *db, bool *may)
{
    static const char sql[] =
        "SELECT FROM pg_catalog.pg_stat_activity WHERE datname = current_database()"
        " AND pid <> pg_backend_pid() AND (application_name LIKE 'icekeel%'"
        "  OR application_name = current_setting('application_name'))";
    return db_query_exists(db, sql, NO_PARAMETERS, may);
}
