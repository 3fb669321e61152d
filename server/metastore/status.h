/* How PostgreSQL and the catalog in it stand. */
#pragma once

#include "base/json.h"
#include "metastore/db.h"

/* The members of `icekeel status --json`, but for the verdict. NULL on failure. */
json_t *status_read(Db *db);

/* Adds the verdict and the faults. With an age of 0, no backup is too old. */
void status_judge(json_t *status, int64_t greatest_backup_age);
