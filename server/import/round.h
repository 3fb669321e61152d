/* Shares out one call for each table and view of an inventory. */
#pragma once

#include "client/rest.h"
#include "import/inventory.h"

/* A NULL `step` ends the display. Threads take turns. */
typedef void (*ImportProgress)(const char *step, double share, const char *detail);

typedef struct {
    const char *step;
    const char *preface; /* of an item's failure */
    const RestCatalog *catalog;
    ImportProgress progress;
    /* Makes the call, on any thread. */
    json_t *(*call)(Task *task, RestClient *client, const ImportItem *item);
    /* Takes its answer, with the inventory locked. An error of either is the item's. */
    void (*record)(Task *task, Inventory *inventory, ImportItem *item, const json_t *answer);
} ImportRound;

/* Passes over items that have failed. Fails itself only if the catalog stops answering. */
bool import_round_run(Inventory *inventory, const ImportRound *round);

/* Counts the calls in a row that got no answer about their item, and says whether to give up. */
bool import_is_hopeless(int *silences, int status);
