#include "bench/bench.h"

#include "base/clock.h"
#include "bench/fixture.h"
#include "bench/measure.h"
#include "client/discover.h"
#include "client/target.h"

typedef struct {
    const Workload **items;
    size_t count;
} Programme;

static bool read_programme(Task *task, const Options *options, Programme *programme)
{
    TextList names = text_split(task, text_join(task, options->workload, ','), ',');
    *programme = (Programme){task_alloc(task, names.count, sizeof(Workload *)), names.count};
    for (size_t i = 0; programme->items && i < names.count; i++)
        programme->items[i] = workloads_find(task, names.items[i]);

    return programme->items && task_ok(task);
}

static bool check_table_properties(Task *task, TextList properties)
{
    for (size_t i = 0; i < properties.count; i++) {
        if (!strchr(properties.items[i], '='))
            fail(task, ERR_BAD_REQUEST, "--table-property must be NAME=VALUE, not '%s'",
                 properties.items[i]);
        if (text_starts_with(properties.items[i], "format-version="))
            fail(task, ERR_BAD_REQUEST,
                 "--table-property cannot change format-version, which is 2");
    }
    return task_ok(task);
}

static void release_arena(void *arena)
{
    arena_release(arena);
}

static bool open_workers(Task *task, Bench *bench)
{
    bench->workers = task_alloc(task, bench->worker_count, sizeof(Worker));
    for (size_t i = 0; bench->workers && i < bench->worker_count; i++) {
        Worker *worker = &bench->workers[i];
        worker->bench = bench;
        worker->index = i;
        worker->page_token = worker->creates = buffer_new(&worker->arena);
        worker->values_in_doubt = worker->transactions_in_doubt = buffer_new(&worker->arena);
        if (!rest_open(task, &bench->catalog, &worker->client) ||
            !arena_defer(&task->arena, release_arena, &worker->arena))
            return false;
        worker->client.turn = i;
    }
    return task_ok(task);
}

static bool run_programme(Task *task, Bench *bench, Programme programme, BenchResult *result)
{
    result->measurements = task_alloc(task, programme.count, sizeof(Measurement));
    if (!fixture_create_tables(task, bench))
        return false;
    for (size_t i = 0; i < programme.count && !*bench->watcher->interrupted; i++) {
        if (!measure_workload(task, bench, programme.items[i], &result->measurements[i]))
            return false;
        result->measurement_count += result->measurements[i].workload != NULL;
    }
    result->interrupted = *bench->watcher->interrupted;
    result->location = fixture_location(bench);
    result->checked = !bench->options->unchecked && fixture_audit(task, bench);
    return task_ok(task);
}

static void clean_up(Bench *bench, BenchResult *result)
{
    Task task;
    task_begin(&task, NULL, NO_DEADLINE);
    fixture_remove(&task, bench);
    result->clean_up = task_take_error(&task);
    task_end(&task);
}

bool bench_run(Task *task, const Options *options, const BenchWatcher *watcher, BenchResult *result)
{
    Uuid unique = uuid_random();
    Bench *bench = task_alloc(task, 1, sizeof *bench);
    if (!bench)
        return false;
    bench->options = options;
    bench->watcher = watcher;
    bench->namespace = task_format(task, "icekeel_bench_%.8s", unique.text);
    bench->tables_path = task_format(task, "/namespaces/%s/tables", bench->namespace);
    bench->findings = &result->findings;
    bench->worker_count = options->clients;

    Programme programme;
    task->deadline = clock_ticks() + options->timeout;
    if (!read_programme(task, options, &programme) ||
        !check_table_properties(task, options->table_property) ||
        !fixture_plan(task, bench, programme.items, programme.count) ||
        !rest_target_from_options(task, options, &bench->catalog) ||
        !rest_discover(task, &bench->catalog, options->warehouse, options->prefix) ||
        !open_workers(task, bench) || !fixture_create_namespace(task, bench))
        return false;

    result->namespace = bench->namespace;
    watcher->announce(bench->namespace);
    if (!run_programme(task, bench, programme, result))
        task->error.kind = ERR_UNAVAILABLE; /* a malformed answer is not wrong usage */
    if (!options->keep)
        clean_up(bench, result);
    return task_ok(task);
}
