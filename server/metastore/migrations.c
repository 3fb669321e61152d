#include "metastore/migrations.h"

#include "metastore/locks.h"

static const struct {
    const char *name;
    const char *sql;
} migrations[] = {
#include "migrations.inc"
};

int migrations_latest(void)
{
    return COUNT_OF(migrations);
}

const char *migration_name(int version)
{
    return migrations[version - 1].name;
}

bool migration_is_additive(int version)
{
    return text_starts_with(migrations[version - 1].sql, "-- Additive");
}

bool migrations_read_version(Db *db, int *version)
{
    /* Not to_regclass(), whose cache can miss a table that was made while we waited. */
    Rows *rows = db_query(db,
                          "SELECT 1 FROM pg_catalog.pg_tables"
                          " WHERE schemaname = 'icekeel' AND tablename = 'migration'",
                          NO_PARAMETERS);
    *version = 0;
    if (!rows || rows_count(rows) == 0)
        return rows != NULL;

    rows = db_query(db, "SELECT max(version) FROM icekeel.migration", NO_PARAMETERS);
    if (rows)
        *version = (int)rows_int(rows, 0, 0);
    return rows != NULL;
}

bool migrations_can_serve(Db *db, int version, bool *can_serve)
{
    *can_serve = version == migrations_latest();
    if (version <= migrations_latest())
        return true;
    Rows *rows = db_query(db, "SELECT " OLDEST_VERSION_SERVED, NO_PARAMETERS);
    *can_serve = rows && rows_int(rows, 0, 0) <= migrations_latest();
    return rows != NULL;
}

bool migrations_lock(Db *db, int *version)
{
    bool can_serve;
    if (!lock_take(db, LOCK_SET_UP) || !migrations_read_version(db, version) ||
        !migrations_can_serve(db, *version, &can_serve))
        return false;
    if (*version > migrations_latest() && !can_serve)
        return fail(db->task, ERR_UNAVAILABLE,
                    "The database has schema version %d, which is newer than this release's %d; "
                    "upgrade icekeel",
                    *version, migrations_latest());
    return task_ok(db->task);
}

bool migrations_check_latest(Db *db)
{
    int version;
    if (!migrations_read_version(db, &version) || version == migrations_latest())
        return task_ok(db->task);
    if (version == 0)
        return fail(db->task, ERR_UNAVAILABLE, "The database holds no catalog; check --database");
    return fail(db->task, ERR_UNAVAILABLE,
                "The database has schema version %d and this release needs %d; %s", version,
                migrations_latest(),
                version < migrations_latest() ? "run icekeel migrate" : "upgrade icekeel");
}

bool migrations_apply(Db *db, int version)
{
    return migrations_apply_up_to(db, version, migrations_latest());
}

bool migrations_apply_up_to(Db *db, int version, int last)
{
    static const char sql[] =
        "INSERT INTO icekeel.migration (version, name, additive) VALUES ($1, $2, $3)";

    for (; version < last; version++) {
        const char *number = db_number(db, version + 1);
        if (!db_run_script(db, migrations[version].sql) ||
            !db_query(db, sql,
                      PARAMETERS(number, migrations[version].name,
                                 db_bool(migration_is_additive(version + 1)))))
            return false;
    }
    return true;
}
