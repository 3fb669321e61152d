#include "metastore/dump.h"

#include "metastore/migrations.h"

#define MAY_IDLE "SET LOCAL idle_in_transaction_session_timeout = 0;"
#define NOW MOMENT("clock_timestamp()")

typedef struct {
    const char *name;
    const char *key;
    const char *load;
} Table;

#define TABLE(name, key)                                                          \
    {                                                                             \
        name, key,                                                                \
            "INSERT INTO icekeel." name                                           \
            " SELECT * FROM jsonb_populate_recordset(NULL::icekeel." name ", $1)" \
    }

/* Old backups are loaded into the schema of their day, so a table stays here even once a migration
 * has dropped it. */
static const Table tables[] = {
    TABLE("catalog", "only_row"),
    TABLE("warehouse", "id"),
    TABLE("namespace", "id"),
    TABLE("relation", "id"),
    TABLE("location", "relation_id, prefix"),
    TABLE("function", "id"),
    TABLE("principal", "id"),
    TABLE("permission", "id"),
    TABLE("schedule", "id"),
    TABLE("change_log", "id"),
    TABLE("idempotency", "key"),
    TABLE("job", "id"),
    TABLE("backup", "destination_id, id"),
    TABLE("journal", "destination_id"),
};

TextList dump_tables(Task *task)
{
    TextList names = {task_alloc(task, COUNT_OF(tables), sizeof(char *)), 0};
    for (; names.items && names.count < COUNT_OF(tables); names.count++)
        names.items[names.count] = tables[names.count].name;
    return names;
}

TextList dump_transient_tables(void)
{
    /* A restore runs the migrations again, clients log in again, and activity is seen again. */
    static const char *names[] = {"migration", "policy", "token", "sighting", "refusal"};
    return (TextList){names, COUNT_OF(names)};
}

static const Table *find_table(Task *task, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        if (text_equal(tables[i].name, name))
            return &tables[i];
    }
    fail(task, ERR_UNPROCESSABLE, "The backup has rows of an unknown table, %.100s", name);
    return NULL;
}

static bool run_for_each_table(Db *db, const char *before, const char *after)
{
    for (size_t i = COUNT_OF(tables); i-- > 0;) {
        if (!db_run_script(
                db, task_format(db->task, "%s icekeel.%s %s", before, tables[i].name, after)))
            return false;
    }
    return true;
}

bool dump_begin(Db *db, const char *destination_id, DumpMoment *moment)
{
    static const char sql[] =
        "SELECT " NOW
        ", id, greatest(log_pruned_through, (SELECT max(id) FROM icekeel.change_log)),"
        " (SELECT count(*) FROM icekeel.relation WHERE dropped_at IS NULL),"
        " (SELECT segment FROM icekeel.journal WHERE destination_id = $1) FROM icekeel.catalog";
    /* These locks only hold off a migration. */
    if (!db_run_script(db, "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ;" MAY_IDLE) ||
        !run_for_each_table(db, "LOCK TABLE", "IN ACCESS SHARE MODE"))
        return false;
    Rows *rows = db_query(db, sql, PARAMETERS(destination_id));
    if (rows)
        *moment = (DumpMoment){rows_int(rows, 0, 0), rows_text(rows, 0, 1), rows_int(rows, 0, 2),
                               rows_int(rows, 0, 3), rows_text(rows, 0, 4)};
    return rows && migrations_check_latest(db);
}

bool dump_open_table(Db *db, const char *name)
{
    const Table *table = find_table(db->task, name);
    return table && db_run_script(db, task_format(db->task,
                                                  "CLOSE ALL; DECLARE dumped NO SCROLL CURSOR FOR"
                                                  " SELECT to_json(whole) FROM icekeel.%s whole"
                                                  " ORDER BY %s",
                                                  table->name, table->key));
}

Rows *dump_next_rows(Db *db)
{
    return db_query(db, FETCH_WHOLE_ROWS "dumped", NO_PARAMETERS);
}

/* `icekeel migrate` leaves tables that no daemon has made a catalog of. */
static bool clear_unused_schema(Db *db)
{
    Rows *rows = db_query(db, "SELECT FROM icekeel.warehouse LIMIT 1", NO_PARAMETERS);
    if (rows && rows_count(rows) > 0)
        return fail(db->task, ERR_ALREADY_EXISTS,
                    "The database holds a catalog already. Restore into an empty one, or bring "
                    "back a part with --namespace or --table");
    TextList transient = dump_transient_tables();
    for (size_t i = 0; i < transient.count; i++)
        db_run_script(db,
                      task_format(db->task, "DROP TABLE IF EXISTS icekeel.%s", transient.items[i]));
    return run_for_each_table(db, "DROP TABLE IF EXISTS", "");
}

bool dump_begin_loading(Db *db, int schema_version)
{
    int version;
    return db_run_script(db, MAY_IDLE) && migrations_lock(db, &version) &&
           (version == 0 || clear_unused_schema(db)) &&
           migrations_apply_up_to(db, 0, schema_version) &&
           db_run_script(db, "DELETE FROM icekeel.catalog");
}

bool dump_load(Db *db, const char *name, const char *rows)
{
    const Table *table = find_table(db->task, name);
    return table && db_query(db, table->load, PARAMETERS(rows));
}

bool dump_finish_loading(Db *db)
{
    static const char script[] =
        "DO $$ DECLARE name text; BEGIN"
        " FOR name IN SELECT 'icekeel.' || table_name FROM information_schema.columns"
        "  WHERE table_schema = 'icekeel' AND is_identity = 'YES' LOOP"
        "  EXECUTE format('SELECT setval(pg_get_serial_sequence(%L, ''id''), max(id)) FROM %1$s',"
        "   name);"
        " END LOOP; END $$;"
        /* The log may have been pruned to nothing. */
        "SELECT setval(pg_get_serial_sequence('icekeel.change_log', 'id'), greatest(1,"
        " log_pruned_through, (SELECT max(id) FROM icekeel.change_log),"
        " (SELECT max(last_id) FROM icekeel.journal))) FROM icekeel.catalog;"
        /* Transaction ids mean nothing in another cluster. */
        "UPDATE icekeel.journal SET gaps ="
        " (SELECT coalesce(jsonb_agg(gap - 'until'), '[]') FROM jsonb_array_elements(gaps) gap)";
    return db_run_script(db, script) && run_for_each_table(db, "ANALYZE", "");
}
