#include "metastore/pointer_moves.h"

#define CHANGED_AT MOMENT("changed_at")
#define PRUNED_UNTIL MOMENT("coalesce(log_pruned_until, now())")

#define POINTER_MOVES                                                                    \
    " FROM icekeel.change_log WHERE object_id = $1 AND object_kind IN ('table', 'view')" \
    " AND old_state -> 'metadata_checksum' IS DISTINCT FROM new_state -> 'metadata_checksum'"

#define EARLIER_POINTERS                                                           \
    "SELECT old_state ->> 'metadata_location', old_state ->> 'metadata_checksum'," \
    " id" POINTER_MOVES " AND old_state IS NOT NULL"

bool pointer_moves_find_last(Db *db, int64_t id, PointerMove *move)
{
    static const char sql[] =
        "SELECT coalesce(at, " PRUNED_UNTIL "), by_hand FROM icekeel.catalog LEFT JOIN"
        " (SELECT " CHANGED_AT
        " AS at, operation = 'register' AND old_state IS NOT NULL AS by_hand" POINTER_MOVES
        " ORDER BY id DESC LIMIT 1) move ON true";
    Rows *rows = db_query(db, sql, PARAMETERS(db_number(db, id)));
    *move = (PointerMove){0};
    if (rows && rows_count(rows) > 0)
        *move = (PointerMove){rows_int(rows, 0, 0), rows_bool(rows, 0, 1)};
    return rows != NULL;
}

Rows *pointer_moves_list_earlier(Db *db, int64_t id, int64_t then)
{
    /* A change that was under way at that moment has an earlier time, so both sides are tried. */
    static const char sql[] =
        "(" EARLIER_POINTERS " ORDER BY id DESC LIMIT 20)"
        " UNION (" EARLIER_POINTERS " AND " CHANGED_AT " > $2 ORDER BY id LIMIT 1)"
        " UNION (" EARLIER_POINTERS " AND " CHANGED_AT " <= $2 ORDER BY id DESC LIMIT 1)"
        " ORDER BY id DESC";
    return db_query(db, sql, PARAMETERS(db_number(db, id), db_number(db, then)));
}

bool pointer_moves_find_past(Db *db, const Pointer *pointer, const char *file, RelationPast *past)
{
    static const char sql[] =
        "SELECT bool_or(old_file IS NULL) AND"
        " bool_and(operation = 'register' OR old_file IS NOT DISTINCT FROM new_file),"
        " bool_or($3 IN (old_file, new_file))"
        " FROM (SELECT operation, old_state ->> 'metadata_location' AS old_file,"
        " new_state ->> 'metadata_location' AS new_file"
        " FROM icekeel.change_log WHERE object_id = $1 AND object_kind = $2) changes";

    Rows *rows =
        db_query(db, sql, PARAMETERS(db_number(db, pointer->id), kind_name(pointer->kind), file));
    if (rows)
        *past = (RelationPast){rows_bool(rows, 0, 0), rows_bool(rows, 0, 1)};
    return rows != NULL;
}
