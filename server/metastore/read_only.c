#include "metastore/read_only.h"

bool read_only_get(Db *db, bool *is_on)
{
    return db_query_bool(db, "SELECT bool_or(read_only) FROM icekeel.catalog", NO_PARAMETERS,
                         is_on);
}

bool read_only_set(Db *db, bool is_on, const Change *change)
{
    return db_query(db, SET_IN_CATALOG("read_only"),
                    PARAMETERS(change_log_parameter(db, change), db_bool(is_on)));
}

bool read_only_await_changes(Db *db, void *unused)
{
    (void)unused;
    return db_run_script(db, "LOCK TABLE icekeel.change_log IN SHARE MODE");
}
