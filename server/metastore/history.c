#include "metastore/history.h"

#include "base/moment.h"

/* The statements are laid out by hand. LATERAL and OFFSET 0 fix the order of their joins. */
/* clang-format off */

#define HIGHEST_ID "9223372036854775807"

/* The query "tree", of the ids that `roots` gives and of all namespaces under them. */
#define WITH_TREE(roots, condition) \
    "WITH RECURSIVE tree AS (" roots " UNION ALL SELECT child.id FROM tree," \
    " LATERAL (SELECT id FROM icekeel.namespace WHERE parent_id = tree.id OFFSET 0) child" \
    condition ") "

/* The query "member": each relation that is or was in the namespaces $1, and the id of the last log
 * row that concerns them. */
#define WITH_MEMBERS(rows_there_now, old_name_matches) \
    "WITH member AS (SELECT id, max(until) AS until FROM unnest($1::bigint[]) home, LATERAL (" \
    rows_there_now " UNION ALL SELECT object_id, id FROM icekeel.change_log" \
    "  WHERE operation <> 'commit' AND old_state IS NOT NULL AND object_kind IN ('table', 'view')" \
    "  AND old_state ->> 'namespace_id' = home::text AND " old_name_matches \
    " OFFSET 0) found GROUP BY id) "
#define AT_HOME \
    "SELECT id, " HIGHEST_ID " AS until FROM icekeel.relation WHERE namespace_id = home"

#define WITH_ALL_MEMBERS WITH_MEMBERS(AT_HOME, "$2::text IS NULL")
#define WITH_NAMED_MEMBERS WITH_MEMBERS( \
    AT_HOME " AND name = $2 AND dropped_at IS NULL UNION ALL " \
    AT_HOME " AND name = $2 AND dropped_at IS NOT NULL", "old_state ->> 'name' = $2")
#define FOR_MEMBERS(members, rest) \
    ((members).name ? WITH_NAMED_MEMBERS rest : WITH_ALL_MEMBERS rest)

/* The rows "function", live or dropped, of the namespaces $1: those named $2, or else all. */
#define FROM_FUNCTIONS(condition) \
    " FROM unnest($1::bigint[]) home, LATERAL (SELECT * FROM icekeel.function" \
    "  WHERE namespace_id = home AND " condition " OFFSET 0) function"
#define FROM_NAMED_FUNCTIONS FROM_FUNCTIONS("name = $2")
#define FROM_ALL_FUNCTIONS FROM_FUNCTIONS("$2::text IS NULL")

/* These select from the log rows of one object, on one side of an id, nearest first. With "=" on
 * the object, the planner could go through the whole log by id. Without coalesce, it could expect
 * so few rows to match that it reads and sorts them all. */
#define LOG_FROM(key, object, in_index, condition, toward, away, id, order) \
    " FROM icekeel.change_log log WHERE " in_index " AND " key " " away " " object \
    " AND (" key ", log.id) " toward " (" object ", " id ") AND coalesce(" condition ", false)" \
    " ORDER BY " key " " order ", log.id " order
#define RELATION_LOG(object, condition, ...) \
    LOG_FROM("object_id", object, "true", "object_kind IN ('table', 'view') AND " condition, \
             __VA_ARGS__)
#define NAMESPACE_LOG(object, ...) \
    LOG_FROM("-object_id", "-" object, "object_kind = 'namespace'", __VA_ARGS__)
#define FUNCTION_LOG(object, ...) \
    LOG_FROM("-object_id", "-" object, "object_kind = 'function'", __VA_ARGS__)
#define UP_TO(LOG, object, id, condition) LOG(object, condition, "<=", ">=", id, "DESC")
#define AFTER(LOG, object, id) LOG(object, "true", ">", "<=", id, "ASC")

/* When the transaction of the row "log" happened. */
#define HAPPENED_AT \
    "CASE WHEN log.place = 0 THEN log.changed_at ELSE coalesce((SELECT changed_at" \
    " FROM icekeel.change_log WHERE attempt = log.attempt AND place = 0), log.changed_at) END"

/* Joins "past", the state of a row at a time: what the next change found, or else what it is. */
#define AND_ITS_PAST(LOG, row, time) \
    ", LATERAL (SELECT coalesce((SELECT log.id" \
    UP_TO(LOG, row ".id", HIGHEST_ID, HAPPENED_AT " <= " time) \
    "  LIMIT 1), 0) AS id OFFSET 0) last" \
    ", LATERAL (SELECT coalesce((SELECT coalesce(old_state, '{}')" AFTER(LOG, row ".id", "last.id") \
    "  LIMIT 1), to_jsonb(" row ")) AS state OFFSET 0) past"
#define WAS_LIVE "state ? 'id' AND state ->> 'dropped_at' IS NULL"

#define CREATED_AT(LOG, row) \
    "(SELECT CASE WHEN old_state IS NULL THEN " MOMENT("changed_at") " END" \
    AFTER(LOG, row ".id", "0") " LIMIT 1)"

#define PATH_IN(state) \
    "(SELECT path FROM icekeel.namespace WHERE id = (" state " ->> 'namespace_id')::bigint)"
#define LEVELS(path) "string_to_array(" path ", chr(31))"

#define CHANGE_AS_JSON \
    "json_strip_nulls(json_build_object('id', log.id," \
    " 'at', " EXACT_TIME_AS_TEXT(HAPPENED_AT) "," \
    " 'operation', operation, 'kind', object_kind," \
    " 'namespace', " LEVELS("coalesce(new_state ->> 'path', " PATH_IN("new_state") ")") "," \
    " 'name', CASE WHEN object_kind <> 'namespace' THEN new_state ->> 'name' END," \
    " 'principal', principal, 'client', client, 'request-id', request_id," \
    " 'metadata-location', new_state ->> 'metadata_location'," \
    " 'previous-metadata-location'," \
    "  nullif(old_state ->> 'metadata_location', new_state ->> 'metadata_location')," \
    " 'renamed-from', CASE WHEN old_state ->> 'name' <> new_state ->> 'name'" \
    "   OR " PATH_IN("old_state") " <> " PATH_IN("new_state") \
    "  THEN json_build_object('namespace', " LEVELS(PATH_IN("old_state")) "," \
    "   'name', old_state ->> 'name') END," \
    " 'snapshots-added', snapshots_added, 'snapshots-removed', snapshots_removed))"

#define HAS_SNAPSHOT "($3::bigint IS NULL OR $3 = ANY (snapshots_added || snapshots_removed))"

#define FUNCTION_CHANGES(from) \
    "SELECT own.id" from ", LATERAL (SELECT log.id" \
    UP_TO(FUNCTION_LOG, "function.id", "$4::bigint", HAS_SNAPSHOT) " LIMIT $5) own"

/* Ends the query "page", of ids. */
#define AND_SHOW_PAGE \
    " ORDER BY id DESC LIMIT $5)" \
    " SELECT log.id, " CHANGE_AS_JSON " FROM page," \
    " LATERAL (SELECT * FROM icekeel.change_log WHERE id = page.id OFFSET 0) log" \
    " ORDER BY page.id DESC"

/* A page of $5 rows has rows of only the $5 relations that changed last. */
#define LIST_CHANGES \
    ", active AS (SELECT member.id, newest.id AS until FROM member, LATERAL (SELECT log.id" \
    UP_TO(RELATION_LOG, "member.id", "least(until, $4)", HAS_SNAPSHOT) \
    "  LIMIT 1) newest ORDER BY newest.id DESC LIMIT $5)" \
    ", page AS (SELECT own.id FROM active, LATERAL (SELECT log.id" \
    UP_TO(RELATION_LOG, "active.id", "until", HAS_SNAPSHOT) " LIMIT $5) own" \
    " UNION ALL SELECT own.id FROM unnest($1) home, LATERAL (SELECT log.id" \
    UP_TO(NAMESPACE_LOG, "home", "$4", "$2 IS NULL AND $3 IS NULL") " LIMIT $5) own" \
    " UNION ALL " FUNCTION_CHANGES(FROM_ALL_FUNCTIONS) AND_SHOW_PAGE

#define LIST_PAST_RELATIONS \
    "SELECT relation.id, kind, uuid, state ->> 'metadata_location'," \
    " coalesce(state ->> 'metadata_checksum', ''), 0," \
    " dropped_at IS NULL, " RELATION_PATH ", name," \
    " " WAS_LIVE ", " PATH_IN("state") ", state ->> 'name'" \
    " FROM member, LATERAL (SELECT * FROM icekeel.relation WHERE id = member.id OFFSET 0) relation" \
    AND_ITS_PAST(RELATION_LOG, "relation", "$3::timestamptz") " ORDER BY 8, 9"

#define LIST_PAST_FUNCTIONS(from) \
    "SELECT DISTINCT ON (1, 2) " FUNCTION_PATH ", name, uuid," \
    " CASE WHEN " WAS_LIVE " THEN state ->> 'metadata' END, state ->> 'metadata_location'" \
    from AND_ITS_PAST(FUNCTION_LOG, "function", "$3::timestamptz") \
    " ORDER BY 1, 2, " WAS_LIVE " DESC"

static const char namespaces_at_path[] = WITH_TREE(
    "SELECT id FROM icekeel.namespace WHERE " NAMESPACE_MATCHES("$1", "$2") " UNION ALL "
    "SELECT id FROM icekeel.namespace WHERE " DROPPED_NAMESPACE_MATCHES("$1", "$2"), " WHERE $3")
    "SELECT id FROM tree";

static const char past_namespaces[] =
    "SELECT path, dropped_at IS NULL, CASE WHEN " WAS_LIVE " THEN state -> 'properties' END"
    " FROM unnest($1::bigint[]) home,"
    " LATERAL (SELECT * FROM icekeel.namespace WHERE id = home OFFSET 0) namespace"
    AND_ITS_PAST(NAMESPACE_LOG, "namespace", "$2::timestamptz") " ORDER BY path";

static const char changes_of_function[] =
    "WITH page AS (" FUNCTION_CHANGES(FROM_NAMED_FUNCTIONS) AND_SHOW_PAGE;

static const char last_dropped_function[] =
    "SELECT " FUNCTION_PATH ", name, uuid, metadata, metadata_location" FROM_NAMED_FUNCTIONS
    " WHERE dropped_at IS NOT NULL ORDER BY dropped_at DESC LIMIT 1";

static const char earlier_files[] =
    "SELECT log.id, coalesce(old_state ->> 'metadata_location', '')"
    AFTER(RELATION_LOG, "$1::bigint", "$2::bigint") " LIMIT 5000";

static const char last_dropped[] =
    "SELECT id, kind, uuid, metadata_location, metadata_checksum, version"
    " FROM unnest($1::bigint[]) home, LATERAL (SELECT * FROM icekeel.relation"
    "  WHERE namespace_id = home AND name = $2 AND dropped_at IS NOT NULL OFFSET 0) relation"
    " ORDER BY dropped_at DESC LIMIT 1";

static const char dropped_in_tree[] = WITH_TREE("SELECT $1::bigint AS id", "")
    "SELECT relation.id, kind, uuid::text, metadata_location, metadata_checksum, version,"
    " " RELATION_PATH ", name, NULL, unregistered OR EXISTS (SELECT FROM icekeel.relation live"
    "  WHERE live.uuid = relation.uuid AND live.dropped_at IS NULL OFFSET 0),"
    " " CREATED_AT(RELATION_LOG, "relation") ", " MOMENT("dropped_at")
    " FROM tree, LATERAL (SELECT * FROM icekeel.relation"
    "  WHERE namespace_id = tree.id OFFSET 0) relation WHERE dropped_at IS NOT NULL"
    " UNION ALL SELECT 0, '', '', NULL, '', 0, path, NULL, properties::text, false,"
    " " CREATED_AT(NAMESPACE_LOG, "namespace") ", " MOMENT("dropped_at")
    " FROM tree, LATERAL (SELECT * FROM icekeel.namespace WHERE id = tree.id OFFSET 0) namespace"
    " WHERE dropped_at IS NOT NULL"
    " UNION ALL SELECT 0, 'function', uuid::text, metadata_location, '', 0, " FUNCTION_PATH ","
    " name, metadata, false, " CREATED_AT(FUNCTION_LOG, "function") ", " MOMENT("dropped_at")
    " FROM tree, LATERAL (SELECT * FROM icekeel.function"
    "  WHERE namespace_id = tree.id OFFSET 0) function WHERE dropped_at IS NOT NULL"
    " ORDER BY 12 DESC";

/* clang-format on */

bool history_find_namespaces(Db *db, int64_t warehouse_id, const char *path, bool nested,
                             IdList *ids)
{
    Rows *rows = db_query(db, namespaces_at_path,
                          PARAMETERS(db_number(db, warehouse_id), path, db_bool(nested)));
    ids->items = rows_alloc_items(db->task, rows, sizeof(int64_t), &ids->count);
    for (size_t row = 0; row < ids->count; row++)
        ids->items[row] = rows_int(rows, row, 0);
    return ids->items != NULL;
}

bool history_knows_name(Db *db, Members members, bool *known)
{
    const char *sql = members.is_function ? "SELECT" FROM_NAMED_FUNCTIONS " LIMIT 1"
                                          : WITH_NAMED_MEMBERS "SELECT FROM member LIMIT 1";
    return db_query_exists(db, sql, PARAMETERS(ids_parameter(db, members.namespaces), members.name),
                           known);
}

Rows *history_list_files(Db *db, int64_t relation_id, int64_t last_id)
{
    return db_query(db, earlier_files,
                    PARAMETERS(db_number(db, relation_id), db_number(db, last_id)));
}

Rows *history_list(Db *db, Members members, const int64_t *snapshot_id, int64_t below_id,
                   int64_t count)
{
    const char *sql =
        members.is_function ? changes_of_function : FOR_MEMBERS(members, LIST_CHANGES);
    return db_query(db, sql,
                    PARAMETERS(ids_parameter(db, members.namespaces), members.name,
                               snapshot_id ? db_number(db, *snapshot_id) : NULL,
                               db_number(db, below_id - 1), db_number(db, count)));
}

/* From three columns: whether there is a name, the path and the name. */
static Identifier name_in(const Rows *rows, size_t row, int column)
{
    if (!rows_bool(rows, row, column))
        return (Identifier){0};
    const char *path = rows_text(rows, row, column + 1);
    return (Identifier){path ? path : "", rows_text(rows, row, column + 2)};
}

PastRelation *history_relations_at(Db *db, Members members, int64_t moment, size_t *count)
{
    Rows *rows = db_query(db, FOR_MEMBERS(members, LIST_PAST_RELATIONS),
                          PARAMETERS(ids_parameter(db, members.namespaces), members.name,
                                     moment_as_text(db->task, moment)));
    PastRelation *items = rows_alloc_items(db->task, rows, sizeof *items, count);
    for (size_t row = 0; row < *count; row++)
        items[row] = (PastRelation){name_in(rows, row, 6), name_in(rows, row, 9),
                                    relations_pointer_in(rows, row)};
    return items;
}

Function *history_functions_at(Db *db, Members members, int64_t moment, size_t *count)
{
    const char *sql = members.name ? LIST_PAST_FUNCTIONS(FROM_NAMED_FUNCTIONS)
                                   : LIST_PAST_FUNCTIONS(FROM_ALL_FUNCTIONS);
    Rows *rows = db_query(db, sql,
                          PARAMETERS(ids_parameter(db, members.namespaces), members.name,
                                     moment_as_text(db->task, moment)));
    Function *items = rows_alloc_items(db->task, rows, sizeof *items, count);
    for (size_t row = 0; row < *count; row++)
        items[row] = functions_in(rows, row, 0);
    return items;
}

PastNamespace *history_namespaces_at(Db *db, IdList ids, int64_t moment, size_t *count)
{
    Rows *rows = db_query(db, past_namespaces,
                          PARAMETERS(ids_parameter(db, ids), moment_as_text(db->task, moment)));
    PastNamespace *items = rows_alloc_items(db->task, rows, sizeof *items, count);
    for (size_t row = 0; row < *count; row++)
        items[row] = (PastNamespace){rows_text(rows, row, 0), rows_bool(rows, row, 1),
                                     rows_text(rows, row, 2)};
    return items;
}

bool history_find_dropped(Db *db, Members members, Pointer *pointer)
{
    Rows *rows =
        db_query(db, last_dropped, PARAMETERS(ids_parameter(db, members.namespaces), members.name));
    *pointer = rows && rows_count(rows) > 0 ? relations_pointer_in(rows, 0) : (Pointer){0};
    return rows != NULL;
}

bool history_find_dropped_function(Db *db, Members members, Function *function)
{
    Rows *rows = db_query(db, last_dropped_function,
                          PARAMETERS(ids_parameter(db, members.namespaces), members.name));
    *function = rows && rows_count(rows) > 0 ? functions_in(rows, 0, 0) : (Function){0};
    return rows != NULL;
}

Dropped *history_list_dropped(Db *db, int64_t namespace_id, size_t *count)
{
    Rows *rows = db_query(db, dropped_in_tree, PARAMETERS(db_number(db, namespace_id)));
    Dropped *items = rows_alloc_items(db->task, rows, sizeof *items, count);
    for (size_t row = 0; row < *count; row++) {
        items[row] = (Dropped){
            .name = {rows_text(rows, row, 6), rows_text(rows, row, 7)},
            .pointer = relations_pointer_in(rows, row),
            .properties = rows_text(rows, row, 8),
            .has_moved_on = rows_bool(rows, row, 9),
            .created_at = rows_int(rows, row, 10),
            .dropped_at = rows_int(rows, row, 11),
        };
        if (text_equal(rows_text(rows, row, 1), "function"))
            items[row].function = (Function){items[row].name, rows_text(rows, row, 2),
                                             rows_text(rows, row, 8), rows_text(rows, row, 3)};
    }
    return items;
}
