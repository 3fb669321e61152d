#include "care/scheduler.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/routine.h"
#include "care/clean_up.h"
#include "care/schedule.h"
#include "catalog/job_runner.h"
#include "catalog/mode.h"
#include "catalog/names.h"
#include "catalog/warehouse.h"

/* Short, since a stop waits for it. */
#define TIME_TO_TAKE (5 * SECOND)

/* A turn begins tables for one timeout, and the last of them may take two. */
enum {
    TABLES_IN_A_TURN = 100,
    TIMEOUTS_IN_A_LEASE = 4
};

typedef struct {
    Scope scope;
    Routine *routine;
    ScheduleTurn turn;
    bool ends_run;
} Shift;

static bool is_stopping(void *routine)
{
    return routine_is_stopping(routine);
}

static bool act(Request *request, const ScheduleTurn *turn, Identifier name)
{
    int64_t age_seconds = turn->settings.older_than_seconds;
    if (text_equal(turn->key.action, ACTION_ORPHANS))
        return clean_up_queue_orphans(request, name, clean_up_orphan_cutoff(age_seconds), true);
    Retain retain = {larger(age_seconds * 1000, AS_THE_TABLE_SAYS), turn->settings.retain_last};
    return clean_up_expire(request, name, retain, EXPIRY_SCHEDULED);
}

static void note_failure(Shift *shift, Identifier name, const Error *error)
{
    Task *task = shift->scope.task;
    shift->turn.failed++;
    shift->turn.failure = task_format(
        task, "%s: %s", name_as_typed(task, name.namespace_path, name.name), error->message);
    log_event(LOG_WARNING, "schedule-failed", "error", shift->turn.failure);
}

/* One table's fault does not hold up the others. It gets its next try in the next run. */
static void clean_table(Shift *shift, Identifier name)
{
    Catalog *catalog = shift->scope.catalog;
    Task task;
    task_begin(&task, &catalog->request_memory, clock_ticks() + catalog->options->request_timeout);
    Request request = {
        .scope = scope_new(&task, catalog, shift->scope.warehouse),
        .origin.client = "icekeel schedule",
        .is_abandoned = is_stopping,
        .channel = shift->routine,
    };
    while (!act(&request, &shift->turn, name) && db_should_retry(&task))
        continue;
    /* It has gc.enabled=false, or has just been dropped. */
    task_catch(&task, ERR_FORBIDDEN);
    task_catch(&task, ERR_NO_SUCH_TABLE);
    Error error = task_take_error(&task);
    task_end(&task);

    shift->turn.tables++;
    shift->turn.changed += request.landed;
    if (error.kind != ERR_NONE)
        note_failure(shift, name, &error);
}

static bool clean_next_tables(Shift *shift)
{
    Scope *scope = &shift->scope;
    ScheduleTurn *turn = &shift->turn;
    const Rows *rows = schedules_next_tables(&scope->db, turn, TABLES_IN_A_TURN);
    if (!rows)
        return false;
    size_t row = 0;
    for (; row < rows_count(rows) && clock_ticks() < scope->task->deadline &&
           !routine_is_stopping(shift->routine) && mode_allows_upkeep(scope->catalog);
         row++) {
        turn->last_namespace_id = rows_int(rows, row, 0);
        turn->last_name = rows_text(rows, row, 2);
        clean_table(shift, (Identifier){rows_text(rows, row, 1), turn->last_name});
    }
    shift->ends_run = row == rows_count(rows) && row < TABLES_IN_A_TURN;
    return task_ok(scope->task);
}

static bool take_turn(Db *db, void *context)
{
    Shift *shift = context;
    return schedules_take(db, TIMEOUTS_IN_A_LEASE * shift->scope.catalog->options->request_timeout,
                          &shift->turn);
}

static bool end_turn(Db *db, void *context)
{
    const Shift *shift = context;
    return schedules_end_turn(db, &shift->turn, shift->ends_run);
}

static bool work_turn(Shift *shift)
{
    Scope *scope = &shift->scope;
    scope->task->deadline = clock_ticks() + scope->catalog->options->request_timeout;
    scope->warehouse =
        warehouse_find_by_id(&scope->db, scope->catalog, shift->turn.key.warehouse_id);
    if (!scope->warehouse || !clean_next_tables(shift))
        return false;
    scope->task->deadline = clock_ticks() + TIME_TO_TAKE;
    return db_transact_retrying(&scope->db, end_turn, shift);
}

static int64_t run_one(Routine *routine, void *context)
{
    Catalog *catalog = context;
    if (!mode_allows_upkeep(catalog))
        return job_runner_poll_interval(catalog->options);

    Task task;
    task_begin(&task, &catalog->request_memory, clock_ticks() + TIME_TO_TAKE);
    Shift shift = {.scope = scope_new(&task, catalog, NULL), .routine = routine};
    bool found = db_transact_statement(&shift.scope.db, take_turn, &shift) && shift.turn.id;
    bool ok = found && work_turn(&shift);
    if (!task_ok(&task) && (found || task.error.kind == ERR_INTERNAL))
        log_event(LOG_WARNING, "schedules-delayed", "error", task.error.message);
    task_end(&task);
    return ok ? 0 : job_runner_poll_interval(catalog->options);
}

bool scheduler_start(Task *task, Catalog *catalog)
{
    return routine_start(task, job_runner_poll_interval(catalog->options), run_one, catalog);
}
