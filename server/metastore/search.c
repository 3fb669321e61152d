#include "metastore/search.h"

#include "base/json.h"
#include "metastore/namespaces.h"

/* Names compare by bytes, and that collation knows the letter case of ASCII only. */
#define FOLDED(text) "lower((" text ") COLLATE \"default\")"

#define NAMESPACES_AT(paths)                                         \
    "SELECT found.* FROM json_array_elements_text(" paths ") given," \
    " LATERAL (SELECT id, name, path FROM icekeel.namespace"         \
    "  WHERE " NAMESPACE_MATCHES("$1", "given") " OFFSET 0) found"

Rows *search_names(Db *db, const SearchArea *area, const Search *search)
{
    /* A namespace's key is its id negated, so that no relation has the same. OFFSET 0 and the
     * inner ORDER BY make each part go by its index, whatever the statistics say. */
    /* clang-format off */
    static const char sql[] =
        "WITH RECURSIVE tree AS ("
        "  SELECT 0::bigint AS id, NULL::text COLLATE \"C\" AS name, NULL::text COLLATE \"C\" AS path"
        "   WHERE $2"
        "  UNION " NAMESPACES_AT("$3")
        "  UNION SELECT child.* FROM tree, LATERAL (SELECT id, name, path FROM icekeel.namespace"
        "   WHERE warehouse_id = $1 AND coalesce(parent_id, 0) = tree.id AND dropped_at IS NULL"
        "   OFFSET 0) child),"
        " visible AS ("
        "  SELECT -id AS key, 'namespace' AS kind, name, path"
        "   FROM (SELECT * FROM tree WHERE id > 0 UNION " NAMESPACES_AT("$4") ") namespace"
        "  UNION ALL SELECT inside.*, path FROM tree, LATERAL (SELECT id, kind, name"
        "   FROM icekeel.relation WHERE namespace_id = tree.id AND dropped_at IS NULL"
        "   ORDER BY name OFFSET 0) inside"
        "  UNION ALL SELECT id, kind, name, (SELECT path FROM icekeel.namespace"
        "    WHERE id = granted.namespace_id)"
        "   FROM (SELECT DISTINCT json_array_elements_text($5)::bigint AS wanted) given,"
        "   LATERAL (SELECT * FROM icekeel.relation WHERE id = wanted OFFSET 0) granted"
        "   WHERE dropped_at IS NULL AND namespace_id NOT IN (SELECT id FROM tree)),"
        " page AS (SELECT * FROM visible"
        "  WHERE strpos(" FOLDED("CASE WHEN strpos($6, '.') = 0 THEN name"
        "    ELSE replace(path, chr(31), '.') || CASE WHEN key > 0 THEN '.' || name ELSE '' END END")
        "   , (SELECT " FOLDED("$6") ")) > 0"
        "  AND (octet_length(name), name, key) > (octet_length($7::text), $7, $8)"
        "  ORDER BY octet_length(name), name, key LIMIT $9)"
        " SELECT encode(convert_to(key || ' ' || name, 'UTF8'), 'hex'),"
        "  json_strip_nulls(json_build_object('kind', kind,"
        "   'namespace', string_to_array(path, chr(31)), 'name', CASE WHEN key > 0 THEN name END))"
        " FROM page ORDER BY octet_length(name), name, key";
    /* clang-format on */

    return db_query(db, sql,
                    PARAMETERS(db_number(db, area->warehouse_id), db_bool(area->is_whole),
                               db_list(db, area->trees), db_list(db, area->branches),
                               json_render_text(db->task, json_from_ids(area->relations)),
                               search->text, search->after_name ? search->after_name : "",
                               db_number(db, search->after_key), db_number(db, search->count)));
}

bool search_continue(Task *task, Search *search, const char *token)
{
    const char *key = hex_decode_text(task, token);
    const char *space = key && text_is_utf8(key) ? strchr(key, ' ') : NULL;
    if (!space)
        return false;
    search->after_name = space + 1;
    return text_to_int(task_copy_text(task, (Span){key, space - key}), &search->after_key);
}
