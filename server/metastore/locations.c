#include "metastore/locations.h"

#include "metastore/relations.h"

/* The owner of the first live claim that meets a condition. As a subquery, it is found by its key.
 */
#define OWNER_OF_CLAIM(condition)                                              \
    "SELECT kind || ' ' || " RELATION_NAME " FROM icekeel.relation WHERE id =" \
    " (SELECT relation_id FROM icekeel.location WHERE live AND " condition " LIMIT 1)"

#define NAMESPACE_THAT(condition)                                               \
    "SELECT 'namespace ' || replace(path, chr(31), '.') FROM icekeel.namespace" \
    " WHERE dropped_at IS NULL AND " condition " LIMIT 1"

#define HOLDS_IT "prefix = ANY (ARRAY(SELECT jsonb_array_elements_text($1)))"

/* '0' is the byte after the slash that every prefix ends in. */
#define LIES_IN_IT(column) column " >= $2 AND " column " < left($2, -1) || '0'"

#define IS_RIVAL "exclusive = ANY ($3) AND relation_id <> $4 AND "
#define RIVAL_ABOVE OWNER_OF_CLAIM(IS_RIVAL HOLDS_IT)
#define RIVAL_BELOW OWNER_OF_CLAIM(IS_RIVAL LIES_IN_IT("prefix"))
#define NAMESPACE_BELOW NAMESPACE_THAT(LIES_IN_IT("location_prefix"))

#define WAREHOUSE_BELOW                                                                            \
    "SELECT 'warehouse ' || name FROM icekeel.warehouse WHERE dropped_at IS NULL AND " LIES_IN_IT( \
        "root_prefix")

static const char *ancestors_of(Db *db, const char *prefix)
{
    TextList ancestors = {task_alloc(db->task, strlen(prefix), sizeof(char *)), 0};
    for (const char *at = strchr(prefix, '/'); at && ancestors.items; at = strchr(at + 1, '/'))
        ancestors.items[ancestors.count++] =
            task_copy_text(db->task, (Span){prefix, at - prefix + 1});
    return db_list(db, ancestors);
}

bool locations_find_overlap(Db *db, Claim claim, int64_t own_id, const char **owner)
{
    static const char sql[] = RIVAL_ABOVE " UNION ALL " RIVAL_BELOW " UNION ALL " WAREHOUSE_BELOW
                                          " UNION ALL " NAMESPACE_BELOW;

    TextList parameters = PARAMETERS(ancestors_of(db, claim.prefix), claim.prefix,
                                     claim.exclusive ? "{t,f}" : "{t}", db_number(db, own_id));
    return db_query_text(db, sql, parameters, owner);
}

bool locations_find_holder(Db *db, const char *prefix, const char **owner)
{
    static const char sql[] = OWNER_OF_CLAIM("exclusive = ANY ('{t,f}') AND " HOLDS_IT);

    return db_query_text(db, sql, PARAMETERS(ancestors_of(db, prefix)), owner);
}

bool locations_find_namespace(Db *db, const char *prefix, const char **owner)
{
    return db_query_text(db, NAMESPACE_THAT("location_prefix = $1"), PARAMETERS(prefix), owner);
}

bool locations_find_purging(Db *db, const char *prefix, const char **owner)
{
    static const char sql[] =
        "SELECT owner.* FROM icekeel.job, LATERAL (SELECT kind || ' ' || " RELATION_NAME
        " FROM icekeel.relation WHERE id = job.relation_id AND EXISTS (SELECT FROM icekeel.location"
        "  WHERE relation_id = job.relation_id AND exclusive"
        "  AND (starts_with(prefix, $1) OR starts_with($1, prefix)) OFFSET 0) LIMIT 1) owner"
        " WHERE state = 'running' AND job.kind = 'purge' LIMIT 1";

    return db_query_text(db, sql, PARAMETERS(prefix), owner);
}

bool locations_claim(Db *db, int64_t relation_id, Claim claim)
{
    static const char sql[] =
        "INSERT INTO icekeel.location (relation_id, prefix, exclusive) VALUES ($1, $2, $3)"
        " ON CONFLICT (relation_id, prefix) DO UPDATE SET exclusive = location.exclusive OR $3";

    return db_query(db, sql,
                    PARAMETERS(db_number(db, relation_id), claim.prefix, db_bool(claim.exclusive)));
}

bool locations_set_live(Db *db, int64_t relation_id, bool live)
{
    return db_query(db, "UPDATE icekeel.location SET live = $2 WHERE relation_id = $1",
                    PARAMETERS(db_number(db, relation_id), db_bool(live)));
}

bool locations_list(Db *db, int64_t relation_id, Claims *claims)
{
    Rows *rows =
        db_query(db, "SELECT prefix, exclusive FROM icekeel.location WHERE relation_id = $1",
                 PARAMETERS(db_number(db, relation_id)));
    claims->items = rows_alloc_items(db->task, rows, sizeof(Claim), &claims->count);
    for (size_t row = 0; row < claims->count; row++)
        claims->items[row] = (Claim){rows_text(rows, row, 0), rows_bool(rows, row, 1)};
    return claims->items != NULL;
}

#define ANY_CLAIM                              \
    "SELECT relation_id FROM icekeel.location" \
    " WHERE live = ANY ('{t,f}') AND exclusive = ANY ('{t,f}') AND "
#define CLAIMS_THAT_OVERLAP \
    ANY_CLAIM HOLDS_IT " UNION ALL " ANY_CLAIM LIES_IN_IT("prefix") " AND prefix <> $2"

bool locations_list_rivals(Db *db, const char *prefix, int64_t own_id, size_t most, Rivals *rivals)
{
    static const char sql[] =
        "SELECT rival.* FROM (" CLAIMS_THAT_OVERLAP ") claim, LATERAL ("
        " SELECT id, " RELATION_WAREHOUSE ", version, dropped_at IS NULL"
        " FROM icekeel.relation"
        " WHERE id = claim.relation_id AND id <> $3 AND (dropped_at IS NULL"
        "  OR (uuid IS DISTINCT FROM (SELECT uuid FROM icekeel.relation WHERE id = $3)"
        "   AND NOT EXISTS (SELECT FROM icekeel.job WHERE relation_id = claim.relation_id"
        "    AND kind = 'purge' AND state || '' IN ('running', 'done')))) LIMIT 1) rival LIMIT $4";

    Rows *rows = db_query(db, sql,
                          PARAMETERS(ancestors_of(db, prefix), prefix, db_number(db, own_id),
                                     db_number(db, (int64_t)most)));
    rivals->items = rows_alloc_items(db->task, rows, sizeof(Rival), &rivals->count);
    for (size_t row = 0; row < rivals->count; row++)
        rivals->items[row] = (Rival){rows_int(rows, row, 0), rows_int(rows, row, 1),
                                     rows_int(rows, row, 2), rows_bool(rows, row, 3)};
    return rivals->items != NULL;
}

Rows *locations_list_neighbours(Db *db, const char *prefix, int64_t own_id)
{
    static const char sql[] =
        "SELECT DISTINCT neighbour.* FROM (" CLAIMS_THAT_OVERLAP ") claim, LATERAL ("
        " SELECT " RELATION_WAREHOUSE ", " RELATION_PATH
        ", CASE WHEN dropped_at IS NULL THEN name END"
        " FROM icekeel.relation WHERE id = claim.relation_id AND id <> $3 LIMIT 1) neighbour";

    return db_query(db, sql, PARAMETERS(ancestors_of(db, prefix), prefix, db_number(db, own_id)));
}
