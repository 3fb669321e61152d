/* The first admin, who is made in the database itself since no one can log in yet. */
#pragma once

#include "metastore/db.h"

#define FIRST_ADMIN "admin"

/* Makes that principal, with all rights, unless someone has those already; with `resets`, in any
 * case. It sets up an empty database. Gives the new secret, or NULL. */
const char *bootstrap_admin(Db *db, bool resets);
