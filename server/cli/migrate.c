#include "base/clock.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "metastore/migrations.h"
#include "metastore/proof.h"

/* While a migration waits for a table, every request on that table waits behind it. */
static const char short_waits[] =
    "SET LOCAL lock_timeout = '2s'; SET LOCAL idle_in_transaction_session_timeout = '2s'";

#define PAUSE_BETWEEN_TRIES SECOND
#define GIVE_UP_AFTER (600 * SECOND)

typedef struct {
    int from;
    bool is_dry_run;
    bool was_sent;
} Migration;

/* A try may find the work of an earlier one, which the standby has not confirmed. */
static bool migrate(Db *db, void *context)
{
    Migration *migration = context;
    int version;
    if (!db_run_script(db, short_waits) || !migrations_lock(db, &version))
        return false;
    if (!migration->was_sent)
        migration->from = version;
    if (migration->is_dry_run)
        return true;
    if (!migrations_apply(db, version) || !proofs_join_transaction(db))
        return false;
    migration->was_sent = true;
    return true;
}

static bool migrate_between_requests(Task *task, const Options *options, Migration *migration)
{
    Db db = db_new(task, pool_open(task, options->database, 1, options->request_timeout));
    if (!db.pool || (!options->dry_run && !proofs_check_standby(&db, options->request_timeout)))
        return false;

    int64_t give_up_at = clock_ticks() + GIVE_UP_AFTER;
    while (!db_transact_retrying(&db, migrate, migration) && clock_ticks() < give_up_at &&
           task_catch(task, ERR_OVERLOADED)) {
        fputs("Waiting for a long transaction, such as a backup's, to end.\n", stderr);
        clock_sleep(PAUSE_BETWEEN_TRIES);
    }
    if (task_ok(task) || !migration->was_sent)
        return task_ok(task);
    Error cause = task_take_error(task);
    return fail(task, cause.kind,
                "The migration may have been made: run this again, then restart the daemons. %s",
                cause.message);
}

static void print_text(const Migration *migration, int to, bool is_additive)
{
    if (migration->from == to) {
        printf("The schema is at version %d already.\n", to);
        return;
    }
    printf("%s the schema from version %d to %d:\n",
           migration->is_dry_run ? "Would migrate" : "Migrated", migration->from, to);
    for (int version = migration->from + 1; version <= to; version++)
        printf("  %s\n", migration_name(version));
    if (migration->from == 0)
        return;
    if (is_additive)
        puts("Daemons of the earlier release can go on serving.");
    else if (migration->is_dry_run)
        puts("Daemons of the earlier release must be stopped first.");
    else
        puts("Daemons of the earlier release cannot serve it: restart them with this one.");
}

bool command_migrate(Task *task, Options *options)
{
    Migration migration = {.is_dry_run = options->dry_run};
    if (!require_option(task, options->database, "database") ||
        !migrate_between_requests(task, options, &migration))
        return false;

    int to = (int)larger(migrations_latest(), migration.from);
    bool is_additive = true;
    json_t *names = json_array();
    for (int version = migration.from + 1; version <= to; version++) {
        is_additive &= migration_is_additive(version);
        json_array_append_new(names, json_string(migration_name(version)));
    }
    if (options->json)
        terminal_print_json(task, json_pack("{s:i, s:i, s:o, s:b, s:b}", "from", migration.from,
                                            "to", to, "migrations", names, "additive", is_additive,
                                            "dry-run", options->dry_run));
    else
        print_text(&migration, to, is_additive);
    return true;
}
