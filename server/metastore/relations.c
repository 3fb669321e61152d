#include "metastore/relations.h"

#include <stdio.h>

#define POINTER_COLUMNS \
    "id, kind, uuid, metadata_location, metadata_checksum, version, " WRITER_OF_ROW
#define SELECT_POINTER "SELECT " POINTER_COLUMNS " FROM icekeel.relation"

/* Live and dropped rows each have their index. */
#define ROWS_WITH_UUID(uuid)                                                                 \
    "(SELECT * FROM icekeel.relation WHERE uuid = " uuid " AND dropped_at IS NULL UNION ALL" \
    " SELECT * FROM icekeel.relation WHERE uuid = " uuid " AND dropped_at IS NOT NULL"       \
    " OFFSET 0) relation"

#define FIND_BY(warehouse, path, name)                                 \
    SELECT_POINTER                                                     \
    " WHERE name = " name " AND dropped_at IS NULL AND namespace_id =" \
    " (SELECT id FROM icekeel.namespace WHERE " NAMESPACE_MATCHES(warehouse, path) ")"

#define FIND FIND_BY("$1", "$2", "$3")
#define FIND_WANTED FIND_BY("wanted.w", "wanted.p", "wanted.n")

#define UPDATE_ROW(assignments) \
    LOGGED_UPDATE("relation", "new.kind", assignments ", version = new.version + 1")

Pointer relations_pointer_in(const Rows *rows, size_t row)
{
    Pointer pointer = {
        .id = rows_int(rows, row, 0),
        .kind = text_equal(rows_text(rows, row, 1), kind_name(KIND_VIEW)) ? KIND_VIEW : KIND_TABLE,
        .location = rows_text(rows, row, 3),
        .version = rows_int(rows, row, 5),
    };
    snprintf(pointer.uuid.text, sizeof pointer.uuid.text, "%s", rows_text(rows, row, 2));
    snprintf(pointer.checksum.text, sizeof pointer.checksum.text, "%s", rows_text(rows, row, 4));
    return pointer;
}

static Pointer pointer_and_writer_in(const Rows *rows, size_t row)
{
    Pointer pointer = relations_pointer_in(rows, row);
    pointer.writer = (Writer)rows_int(rows, row, 6);
    return pointer;
}

static bool read_pointer(const Rows *rows, Pointer *pointer)
{
    *pointer = rows && rows_count(rows) > 0 ? pointer_and_writer_in(rows, 0) : (Pointer){0};
    return rows != NULL;
}

bool relations_find(Db *db, int64_t warehouse_id, Identifier name, RowLock lock, Pointer *pointer)
{
    static const char *const sql[] = FOR_EACH_ROW_LOCK(FIND);

    TextList parameters = PARAMETERS(db_number(db, warehouse_id), name.namespace_path, name.name);
    return read_pointer(db_query(db, sql[lock], parameters), pointer);
}

static const char *lookups_as_json(Db *db, Lookup **lookups, size_t count)
{
    Buffer json = buffer_new(&db->task->arena);
    buffer_append_char(&json, '[');
    for (size_t i = 0; i < count; i++) {
        buffer_append_json_comma(&json);
        buffer_append_char(&json, '{');
        buffer_append_json_int(&json, "i", (int64_t)i);
        buffer_append_json_int(&json, "w", lookups[i]->warehouse_id);
        buffer_append_json_text(&json, "p", lookups[i]->name.namespace_path);
        buffer_append_json_text(&json, "n", lookups[i]->name.name);
        buffer_append_char(&json, '}');
    }
    buffer_append_char(&json, ']');
    return buffer_text(&json);
}

bool relations_find_all(Db *db, Lookup **lookups, size_t count)
{
    static const char sql[] = "SELECT found.*, wanted.i FROM json_to_recordset($1) wanted (i int, "
                              "w bigint, p text, n text),"
                              " LATERAL (" FIND_WANTED " LIMIT 1) found";

    if (count == 1)
        return relations_find(db, lookups[0]->warehouse_id, lookups[0]->name, ROW_UNLOCKED,
                              &lookups[0]->pointer);
    Rows *rows = db_query(db, sql, PARAMETERS(lookups_as_json(db, lookups, count)));
    for (size_t i = 0; i < count; i++)
        lookups[i]->pointer = (Pointer){0};
    for (size_t row = 0; rows && row < rows_count(rows); row++)
        lookups[rows_int(rows, row, 7)]->pointer = pointer_and_writer_in(rows, row);
    return rows != NULL;
}

bool relations_find_by_id(Db *db, int64_t id, Pointer *pointer)
{
    return read_pointer(
        db_query(db, SELECT_POINTER " WHERE id = $1", PARAMETERS(db_number(db, id))), pointer);
}

bool relations_find_named(Db *db, int64_t id, RelationRow *row)
{
    static const char sql[] = "SELECT " POINTER_COLUMNS ", " RELATION_PATH ", name"
                              " FROM icekeel.relation WHERE id = $1";

    const Rows *rows = db_query(db, sql, PARAMETERS(db_number(db, id)));
    *row = (RelationRow){0};
    if (read_pointer(rows, &row->pointer) && row->pointer.id)
        row->name = (Identifier){rows_text(rows, 0, 7), rows_text(rows, 0, 8)};
    return rows != NULL;
}

Rows *relations_list_by_uuid(Db *db, Uuid uuid, int64_t own_id)
{
    /* clang-format off */
    static const char sql[] =
        "SELECT " RELATION_WAREHOUSE ", " RELATION_PATH ", name,"
        " CASE WHEN dropped_at IS NULL THEN kind || ' ' || " RELATION_NAME " END"
        " FROM " ROWS_WITH_UUID("$1") " WHERE id <> $2 ORDER BY dropped_at NULLS FIRST";
    /* clang-format on */

    return db_query(db, sql, PARAMETERS(uuid.text, db_number(db, own_id)));
}

RelationRow *relations_find_latest(Db *db, int64_t warehouse_id, TextList uuids)
{
    /* clang-format off */
    static const char sql[] =
        "SELECT id, kind, uuid, metadata_location, metadata_checksum, version, place - 1,"
        "  " RELATION_PATH ", name, dropped_at IS NULL, unregistered, prefix, exclusive"
        " FROM json_array_elements_text($2) WITH ORDINALITY wanted (given, place),"
        " LATERAL (SELECT * FROM " ROWS_WITH_UUID("given::uuid")
        "  WHERE " RELATION_WAREHOUSE " = $1 ORDER BY dropped_at DESC NULLS FIRST LIMIT 1) relation"
        " LEFT JOIN LATERAL (SELECT * FROM icekeel.location WHERE relation_id = relation.id"
        "  OFFSET 0) claim ON true"
        " ORDER BY place";
    /* clang-format on */

    Rows *rows = db_query(db, sql, PARAMETERS(db_number(db, warehouse_id), db_list(db, uuids)));
    RelationRow *found = task_alloc(db->task, uuids.count, sizeof *found);
    Claim *claims = rows ? task_alloc(db->task, rows_count(rows), sizeof *claims) : NULL;
    if (!found || !claims)
        return NULL;
    for (size_t row = 0; row < rows_count(rows); row++) {
        RelationRow *relation = &found[rows_int(rows, row, 6)];
        if (!relation->pointer.id)
            *relation = (RelationRow){
                .pointer = relations_pointer_in(rows, row),
                .name = {rows_text(rows, row, 7), rows_text(rows, row, 8)},
                .is_live = rows_bool(rows, row, 9),
                .is_unregistered = rows_bool(rows, row, 10),
                .claims.items = &claims[row],
            };
        claims[row] = (Claim){rows_text(rows, row, 11), rows_bool(rows, row, 12)};
        relation->claims.count += claims[row].prefix != NULL;
    }
    return found;
}

bool relations_lock(Db *db, IdList ids)
{
    static const char sql[] = "SELECT count(*) FROM (SELECT FROM icekeel.relation"
                              " WHERE id = ANY ($1) ORDER BY id FOR UPDATE) locked";

    return db_query(db, sql, PARAMETERS(ids_parameter(db, ids)));
}

/* With "kind = $2" the planner may go by name alone, through all tables to find the views. */
#define LIST(condition)                                                                     \
    "SELECT name FROM icekeel.relation WHERE namespace_id = $1 AND (kind, name) > ($2, $3)" \
    " AND kind <= $2 AND dropped_at IS NULL" condition " ORDER BY kind, name LIMIT $4"

Rows *relations_list(Db *db, int64_t namespace_id, RelationKind kind, Page page)
{
    TextList parameters = PARAMETERS(db_number(db, namespace_id), kind_name(kind), page.after,
                                     db_id(db, page.size), page.only);
    parameters.count -= !page.only;
    return db_query(db, page.only ? LIST(NAME_IS_AMONG("$5")) : LIST(""), parameters);
}

bool relations_insert(Db *db, int64_t namespace_id, const char *name, Pointer *pointer,
                      const Change *change)
{
    static const char sql[] =
        "WITH changed AS (INSERT INTO icekeel.relation AS new"
        " (namespace_id, name, kind, uuid, metadata_location, metadata_checksum)"
        " VALUES ($2, $3, $4, $5, $6, $7)"
        " RETURNING id, version, kind, NULL::jsonb AS old_state, to_jsonb(new) AS "
        "new_state)" AND_LOG_IT "SELECT id, version FROM changed";

    Rows *rows = db_query(db, sql,
                          PARAMETERS(change_log_parameter(db, change), db_number(db, namespace_id),
                                     name, kind_name(pointer->kind), pointer->uuid.text,
                                     pointer->location, pointer->checksum.text));
    if (!rows)
        return false;
    pointer->id = rows_int(rows, 0, 0);
    pointer->version = rows_int(rows, 0, 1);
    return true;
}

static bool check_unmoved(Db *db, const Rows *rows)
{
    return rows && (rows_count(rows) > 0 || fail(db->task, ERR_LOST_RACE, "The pointer has moved"));
}

/* A version can recur after a failover or a recovery, so the location is compared too. */
#define SWAP                                                                                       \
    "WITH moved AS (UPDATE icekeel.relation new"                                                   \
    " SET metadata_location = $6, metadata_checksum = $7, version = version + 1"                   \
    " WHERE id = $2 AND version = $3 AND metadata_location = $4"                                   \
    " RETURNING id, kind, to_jsonb(new) AS new_state)"                                             \
    ", changed AS NOT MATERIALIZED (SELECT *, new_state || jsonb_build_object('version', $3,"      \
    " 'metadata_location', $4, 'metadata_checksum', $5::text) AS old_state FROM moved)" AND_LOG_IT \
    ", answered AS (INSERT INTO icekeel.idempotency (key, request_hash, relation_id)"              \
    " SELECT key, decode(hash, 'hex'), id FROM moved, contribution WHERE $8 AND key IS NOT NULL)"

#define AND_QUEUE_DELETION                                            \
    ", queued AS (INSERT INTO icekeel.job (kind, relation_id, files)" \
    " SELECT 'delete-metadata', id, ARRAY(SELECT jsonb_array_elements_text($9)) FROM moved)"

bool relations_swap(Db *db, const Swap *swap, const Change *change)
{
    const Pointer *from = swap->from;
    const char *to_delete = swap->to_delete.count > 0 ? db_list(db, swap->to_delete) : NULL;
    TextList parameters = PARAMETERS(
        change_log_parameter(db, change), db_number(db, from->id), db_number(db, from->version),
        from->location, from->checksum.text, swap->to->location, swap->to->checksum.text,
        db_bool(swap->stores_keys), to_delete);
    /* A part of a statement costs time even if it does nothing. */
    parameters.count -= !to_delete;
    const char *sql =
        to_delete ? SWAP AND_QUEUE_DELETION " SELECT id FROM moved" : SWAP " SELECT id FROM moved";
    return check_unmoved(db, db_query(db, sql, parameters));
}

bool relations_hold(Db *db, const Pointer *pointer)
{
    static const char sql[] = "SELECT 1 FROM icekeel.relation"
                              " WHERE id = $1 AND version = $2 AND metadata_location = $3"
                              " FOR NO KEY UPDATE";

    TextList parameters =
        PARAMETERS(db_number(db, pointer->id), db_number(db, pointer->version), pointer->location);
    return check_unmoved(db, db_query(db, sql, parameters));
}

bool relations_rename(Db *db, int64_t id, int64_t namespace_id, const char *name,
                      const Change *change)
{
    static const char sql[] = UPDATE_ROW("namespace_id = $3, name = $4, dropped_at = NULL");

    return db_query(db, sql,
                    PARAMETERS(change_log_parameter(db, change), db_number(db, id),
                               db_number(db, namespace_id), name));
}

bool relations_drop(Db *db, int64_t id, bool unregisters, const Change *change)
{
    static const char sql[] = UPDATE_ROW("dropped_at = clock_timestamp(), unregistered = $3");

    TextList parameters =
        PARAMETERS(change_log_parameter(db, change), db_number(db, id), db_bool(unregisters));
    return db_query(db, sql, parameters) && locations_set_live(db, id, false);
}

bool relations_protect(Db *db, int64_t id, bool protects, const Change *change)
{
    static const char sql[] = UPDATE_ROW("protected = $3");

    return db_query(
        db, sql,
        PARAMETERS(change_log_parameter(db, change), db_number(db, id), db_bool(protects)));
}

bool relations_is_protected(Db *db, int64_t id, bool *is_protected)
{
    return db_query_bool(db, "SELECT bool_or(protected) FROM icekeel.relation WHERE id = $1",
                         PARAMETERS(db_number(db, id)), is_protected);
}
