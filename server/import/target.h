/* Bringing an inventory into the catalog, through one of its daemons. */
#pragma once

#include "import/round.h"

typedef struct {
    RestCatalog catalog;
    RestCatalog management; /* of the same warehouse */
    bool dry_run;
} ImportTarget;

/* Gives each item of a sorted inventory its outcome. Fails only if the daemon stops answering. */
bool import_write(Inventory *inventory, const ImportTarget *target, ImportProgress progress);
