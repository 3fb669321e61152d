#include "metastore/locks.h"

/* "icek" in ASCII, to keep clear of other programs' locks. */
#define LOCK_CLASS "1768121707"

bool lock_take(Db *db, Lock lock)
{
    return db_query(db, "SELECT pg_advisory_xact_lock(" LOCK_CLASS ", $1)",
                    PARAMETERS(db_number(db, lock)));
}

bool lock_share(Db *db, Lock lock)
{
    return db_query(db, "SELECT pg_advisory_xact_lock_shared(" LOCK_CLASS ", $1)",
                    PARAMETERS(db_number(db, lock)));
}

bool lock_try(Db *db, Lock lock, const char *name, bool *taken)
{
    static const char sql[] =
        "SELECT pg_try_advisory_xact_lock(" LOCK_CLASS ", hashtext($2) << 8 | $1)";
    return db_query_bool(db, sql, PARAMETERS(db_number(db, lock), name), taken);
}
