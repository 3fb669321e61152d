#include "backup/shipper.h"

#include "backup/index.h"
#include "backup/segment.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/routine.h"
#include "metastore/journal.h"

#define INTERVAL SECOND
#define SHORT_TIMEOUT (5 * SECOND) /* while a start or a stop waits */

/* While nothing changes, the destination is looked at only this often. */
#define TRUSTED_FOR (60 * SECOND)

enum {
    FULL_SEGMENT = 8 << 20
};

typedef struct {
    Destination destination;
    Pool *pool; /* of its own, since it holds a connection while it waits for storage */
    int64_t patience;
    const _Atomic bool *is_read_only; /* the daemon, which may then be on a standby */
    Routine *routine;
    Uuid destination_id;
    int64_t trusted_until;
    bool is_failing;
    bool was_held_up; /* the last round, by another daemon's */
} Shipper;

typedef struct {
    Shipper *shipper;
    Task *task; /* of the round */
    JournalRound round;
    Buffer lines;
    const char *last; /* segment that this round has written */
} Shipment;

static bool write_segment(Task *outer, Shipment *shipment, bool goes_on)
{
    const char *previous = shipment->last ? shipment->last : shipment->round.previous;
    shipment->last = segment_new_id(shipment->task, shipment->round.taken_at, previous);

    Task task;
    task_begin_inner(&task, outer);
    const char *name = segment_name(&task, shipment->last, previous, goes_on);
    buffer_append_text(&shipment->lines,
                       task_format(&task, "{\"segment\":\"%s\",\"lost-through\":%lld}\n", name,
                                   (long long)shipment->round.lost_through));
    if (task_ok(shipment->task))
        destination_write(&task, &shipment->shipper->destination, name,
                          seal_lines(&task, buffer_span(&shipment->lines)));
    shipment->lines.size = 0;
    return task_end_inner(&task) && task_ok(shipment->task);
}

/* A line may hold a function's metadata, so a few can fill a segment. */
static bool add_line(Task *task, Shipment *shipment, const char *line)
{
    const Shipper *shipper = shipment->shipper;
    buffer_append_line(&shipment->lines, span_of(line));
    if (shipment->lines.size < FULL_SEGMENT)
        return true;
    if (!write_segment(task, shipment, true))
        return false;
    if (shipper->routine && !routine_is_stopping(shipper->routine))
        task->deadline = shipment->task->deadline = clock_ticks() + shipper->patience;
    return true;
}

static bool take_lines(const Db *outer, Shipment *shipment)
{
    Task task;
    task_begin_inner(&task, outer->task);
    Db db = *outer;
    db.task = &task;
    const Rows *rows = journal_next_lines(&db);
    size_t count = rows ? rows_count(rows) : 0;
    for (size_t row = 0; row < count && task_ok(&task); row++)
        add_line(&task, shipment, rows_text(rows, row, 0));
    return task_end_inner(&task) && count > 0;
}

/* If a segment is written but the commit fails, the next round forks before it, and a restore takes
 * that newer branch. */
static bool ship(Db *db, void *context)
{
    Shipper *shipper = context;
    Task *task = db->task;
    Shipment shipment = {.shipper = shipper, .task = task, .lines = buffer_new(&task->arena)};
    if (!journal_begin_round(db, shipper->destination_id.text, &shipment.round))
        return false;
    shipper->was_held_up = !shipment.round.is_ours;
    if (shipper->was_held_up)
        return true;

    while (take_lines(db, &shipment))
        continue;
    bool has_lost = shipment.round.lost_through > 0;
    bool has_news = shipment.last || shipment.lines.size > 0 || has_lost;
    if (!task_ok(task) || (has_news && !write_segment(task, &shipment, false)))
        return false;
    if (has_lost)
        log_event(LOG_WARNING, "journal-incomplete", "error",
                  "Changes were pruned before they were shipped; make a new backup");
    return journal_end_round(db, shipment.last);
}

/* A destination that was emptied or swapped has another id, and so gets the log from its start. */
static bool claim(Db *db, Shipper *shipper)
{
    DestinationName name;
    if (!index_claim(db, &shipper->destination, &name))
        return false;
    uuid_from_text(name.id, &shipper->destination_id);
    shipper->trusted_until = clock_ticks() + TRUSTED_FOR;
    return true;
}

static void note_outcome(Shipper *shipper, Task *task)
{
    shipper->was_held_up |= task_catch(task, ERR_LOST_RACE);
    bool is_failing = !task_ok(task);
    if (is_failing && !shipper->is_failing)
        log_event(LOG_ERROR, "journal-delayed", "error", task->error.message);
    if (!is_failing && shipper->is_failing)
        log_event(LOG_INFO, "journal-resumed", NULL, NULL);
    shipper->is_failing = is_failing;
}

static void run_round(Shipper *shipper, int64_t timeout)
{
    *pool_accepts_standby(shipper->pool) = *shipper->is_read_only;
    if (*pool_accepts_standby(shipper->pool))
        return;
    Task task;
    task_begin(&task, NULL, clock_ticks() + timeout);
    Db db = db_new(&task, shipper->pool);
    shipper->was_held_up = false;
    bool has_work = clock_ticks() >= shipper->trusted_until;
    if (!has_work)
        journal_has_work(&db, shipper->destination_id.text, &has_work);
    if (has_work && claim(&db, shipper))
        db_transact(&db, ship, shipper);
    note_outcome(shipper, &task);
    task_end(&task);
}

static int64_t ship_regularly(Routine *routine, void *context)
{
    Shipper *shipper = context;
    int64_t began_at = clock_ticks();
    shipper->routine = routine;
    run_round(shipper, shipper->patience);
    return larger(began_at + INTERVAL - clock_ticks(), INTERVAL / 10);
}

/* Another daemon's round may have begun before our last commit, and be its own last. */
static void ship_last(void *context)
{
    Shipper *shipper = context;
    int64_t deadline = clock_ticks() + SHORT_TIMEOUT;
    run_round(shipper, SHORT_TIMEOUT);
    while (shipper->was_held_up && clock_ticks() < deadline) {
        clock_sleep(INTERVAL / 10);
        run_round(shipper, SHORT_TIMEOUT);
    }
}

bool shipper_start(Task *task, Catalog *catalog)
{
    const Options *options = catalog->options;
    Shipper *shipper = task_alloc(task, 1, sizeof *shipper);
    if (!shipper || !destination_open(task, catalog, options->journal, &shipper->destination))
        return false;
    shipper->patience = options->request_timeout;
    shipper->is_read_only = pool_accepts_standby(catalog->pool);
    shipper->pool = pool_open_with(task, (PoolSettings){.url = options->database,
                                                        .size = 1,
                                                        .patience = shipper->patience,
                                                        .accepts_standby = options->read_only});
    if (!shipper->pool)
        return false;

    /* Another catalog's destination is a mistake. One that is away must not keep us down. */
    Task look;
    task_begin_inner(&look, task);
    look.deadline = clock_ticks() + SHORT_TIMEOUT;
    Db db = db_new(&look, shipper->pool);
    if (!options->read_only && !claim(&db, shipper) && look.error.kind != ERR_ALREADY_EXISTS)
        task_take_error(&look);
    return task_end_inner(&look) && arena_defer(&task->arena, ship_last, shipper) &&
           routine_start(task, 0, ship_regularly, shipper);
}
