#include "bench/workloads.h"

#include "bench/listing.h"
#include "bench/properties.h"
#include "bench/table.h"

enum {

    TAGS_FOR_EACH_CLIENT = 64
};

/* Client c has the tables c, c + clients, and so on, and takes them in turn. */
static AppendTarget next_own_table(Worker *worker)
{
    const Bench *bench = worker->bench;
    const TableSet *tables = &bench->tables[TABLES_OWN];
    size_t owned = (tables->count - worker->index + bench->worker_count - 1) / bench->worker_count;
    Table *table = &tables->items[worker->index + worker->appends++ % owned * bench->worker_count];
    return (AppendTarget){table, table->branches};
}

static bool run_append(Task *task, Worker *worker)
{
    AppendTarget own = next_own_table(worker);
    return table_append(task, worker, &own, 1, false);
}

static bool run_transaction(Task *task, Worker *worker)
{
    AppendTarget own[TABLES_IN_TRANSACTION];
    for (size_t i = 0; i < COUNT_OF(own); i++)
        own[i] = next_own_table(worker);
    return table_append(task, worker, own, COUNT_OF(own), false);
}

static bool run_contend(Task *task, Worker *worker)
{
    Table *table = worker->bench->tables[TABLES_HOT].items;
    return table_append(task, worker, &(AppendTarget){table, table->branches}, 1, true);
}

static bool run_branches(Task *task, Worker *worker)
{
    Table *table = worker->bench->tables[TABLES_BRANCHED].items;
    return table_append(task, worker, &(AppendTarget){table, &table->branches[worker->index]}, 1,
                        true);
}

static bool run_load(Task *task, Worker *worker)
{
    const TableSet *tables = &worker->bench->tables[TABLES_OWN];
    HttpResponse response;
    return table_load(task, worker, &tables->items[worker_pick(tables->count)], NULL, &response);
}

/* Like an engine, a client has a few tables in its cache. */
static bool run_load_with_tag(Task *task, Worker *worker)
{
    const TableSet *tables = &worker->bench->tables[TABLES_OWN];
    size_t count = smaller((int64_t)tables->count, TAGS_FOR_EACH_CLIENT);
    if (!worker->tags) {
        worker->tags = arena_alloc(&worker->arena, count * sizeof(EntityTag));
        if (!worker->tags)
            return fail_without_memory(task);
        memset(worker->tags, 0, count * sizeof(EntityTag));
    }
    size_t pick = worker_pick(count);
    HttpResponse response;
    return table_load(task, worker, &tables->items[pick], &worker->tags[pick], &response);
}

static bool run_mix(Task *task, Worker *worker)
{
    size_t percent = worker_pick(100);
    if (percent < 50)
        return run_load(task, worker);
    if (percent < 75)
        return run_load_with_tag(task, worker);
    return percent < 95 ? run_append(task, worker) : listing_read_page(task, worker);
}

static const Workload workloads[] = {
    {"append", TABLES_OWN, 1, run_append, "each client appends to tables of its own"},
    {"contend", TABLES_HOT, 0, run_contend,
     "all clients append to one branch, and retry conflicts"},
    {"branches", TABLES_BRANCHED, 0, run_branches,
     "each client appends to its own branch of one table"},
    {"properties", TABLES_PROPERTIES, 0, properties_set_next,
     "all clients set properties of one table"},
    {"transaction", TABLES_OWN, TABLES_IN_TRANSACTION, run_transaction,
     "each client appends to two of its tables at once"},
    {"load", TABLES_OWN, 0, run_load, "loads of any table"},
    {"load-etag", TABLES_OWN, 0, run_load_with_tag, "loads with If-None-Match"},
    {"list", TABLES_OWN, 0, listing_read_page, "pages of 100 table names"},
    {"create", TABLES_OWN, 0, listing_create_next, "new tables"},
    {"mix", TABLES_OWN, 1, run_mix, "50% load, 25% load-etag, 20% append, 5% list"},
};

const Workload *workloads_find(Task *task, const char *name)
{
    const char *names[COUNT_OF(workloads)];
    for (size_t i = 0; i < COUNT_OF(workloads); i++) {
        if (text_equal(workloads[i].name, name))
            return &workloads[i];
        names[i] = workloads[i].name;
    }
    fail(task, ERR_BAD_REQUEST, "unknown --workload '%s'; choose from %s", name,
         text_join(task, (TextList){names, COUNT_OF(names)}, ' '));
    return NULL;
}

void bench_print_workloads(FILE *output)
{
    fputs("\nWorkloads:\n", output);
    for (size_t i = 0; i < COUNT_OF(workloads); i++)
        fprintf(output, "  %-13s%s\n", workloads[i].name, workloads[i].summary);
}
