#include "import/round.h"

#include "base/clock.h"
#include "base/parallel.h"

enum {
    ITEMS_PER_CONNECTION = 32,
    MOST_SILENCES = 10
};

typedef struct {
    Inventory *inventory;
    const ImportRound *round;
    pthread_mutex_t lock;
    size_t done;
    int silences;
} Crew;

bool import_is_hopeless(int *silences, int status)
{
    bool is_silent =
        status == 0 || status == 401 || status == 429 || (status >= 502 && status <= 504);
    *silences = is_silent ? *silences + 1 : 0;
    return *silences >= MOST_SILENCES;
}

static void count_item(Task *task, Crew *crew)
{
    size_t count = crew->inventory->count;
    crew->done++;
    crew->round->progress(crew->round->step, (double)crew->done / (double)count,
                          task_format(task, "%zu of %zu", crew->done, count));
}

static void work_on(Task *task, Crew *crew, RestClient *client, ImportItem *item)
{
    const ImportRound *round = crew->round;
    bool is_due = item->name.name && item->outcome != IMPORT_FAILED;
    const json_t *answer = is_due ? round->call(task, client, item) : NULL;

    pthread_mutex_lock(&crew->lock);
    if (is_due && !import_is_hopeless(&crew->silences, client->status)) {
        if (answer)
            round->record(task, crew->inventory, item, answer);
        if (!task_ok(task))
            inventory_take_error(crew->inventory, item, task, round->preface);
    }
    count_item(task, crew);
    pthread_mutex_unlock(&crew->lock);
}

static bool work_on_batch(Task *task, size_t batch, void *context)
{
    Crew *crew = context;
    RestClient client;
    size_t first = batch * ITEMS_PER_CONNECTION;
    bool ok = rest_open(task, crew->round->catalog, &client);
    for (size_t i = first; ok && i < first + ITEMS_PER_CONNECTION && i < crew->inventory->count;
         i++) {
        Task inner;
        task_begin_inner(&inner, task);
        work_on(&inner, crew, &client, crew->inventory->items[i]);
        ok = task_end_inner(&inner);
    }
    return ok;
}

bool import_round_run(Inventory *inventory, const ImportRound *round)
{
    Crew crew = {.inventory = inventory, .round = round, .lock = PTHREAD_MUTEX_INITIALIZER};
    size_t batches = (inventory->count + ITEMS_PER_CONNECTION - 1) / ITEMS_PER_CONNECTION;
    /* Each call has a deadline of its own. */
    return parallel_run(inventory->task, batches, NO_DEADLINE, work_on_batch, &crew);
}
