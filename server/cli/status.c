#include "metastore/status.h"
#include "base/clock.h"
#include "base/units.h"
#include "cli/answer.h"
#include "cli/commands.h"
#include "cli/terminal.h"

#define LABEL "%-10s"

static void print_standby(Task *task, const json_t *standby)
{
    printf(LABEL "%s", "standby", answer_text(task, standby, "name"));
    if (!json_object_get(standby, "state"))
        printf(" (grant pg_monitor to this role to see more)");
    else
        printf(", %s, %s, %s and %lld ms behind", answer_text(task, standby, "state"),
               answer_text(task, standby, "sync-state"),
               size_as_text(task, json_get_int(standby, "lag-bytes")),
               json_get_int(standby, "lag-ms"));
    puts("");
}

static void print_database(Task *task, const json_t *status)
{
    const json_t *server = json_object_get(status, "server");
    printf(LABEL "%s, PostgreSQL %s", json_get_bool(server, "is-primary") ? "primary" : "standby",
           answer_text(task, server, "address"), answer_text(task, server, "version"));
    if (json_object_get(server, "timeline"))
        printf(", timeline %lld", json_get_int(server, "timeline"));
    puts("");
    const json_t *standbys = json_object_get(status, "standbys");
    for (size_t i = 0; i < json_array_size(standbys); i++)
        print_standby(task, json_array_get(standbys, i));
}

static void print_catalog(Task *task, const json_t *status)
{
    const json_t *daemons = json_object_get(status, "daemons");
    for (size_t i = 0; i < json_array_size(daemons); i++) {
        const json_t *daemon = json_array_get(daemons, i);
        printf(LABEL "%s, icekeel %s\n", "daemon", answer_text(task, daemon, "address"),
               answer_text(task, daemon, "version"));
    }
    printf(LABEL "version %lld; this release has %lld%s%s\n", "schema",
           json_get_int(status, "schema-version"), json_get_int(status, "latest-schema-version"),
           json_get_bool(status, "read-only") ? "; the catalog is read-only" : "",
           json_get_bool(status, "jobs-paused") ? "; jobs are paused" : "");

    const json_t *backup = json_object_get(status, "last-backup");
    const json_t *journal = json_object_get(status, "journal");
    if (backup)
        printf(LABEL "%s in %s, %lld min old\n", "backup", answer_text(task, backup, "id"),
               answer_text(task, backup, "destination"), json_get_int(backup, "age-seconds") / 60);
    else if (json_get_bool(status, "can-serve-schema"))
        printf(LABEL "none is recorded\n", "backup");
    if (journal)
        printf(LABEL "%s, last shipped %lld s ago\n", "journal",
               json_get_bool(journal, "is-current") ? "up to date" : "behind",
               json_get_int(journal, "shipped-seconds-ago"));
}

/* Without a primary, a standby can still tell something. */
static Pool *connect_to_any(Task *task, const Options *options)
{
    PoolSettings settings = {
        .url = options->database, .size = 1, .patience = options->request_timeout};
    Pool *pool = pool_open_with(task, settings);
    settings.accepts_standby = true;
    return task_catch(task, ERR_DISCONNECTED) ? pool_open_with(task, settings) : pool;
}

/* Monitoring gets the members that it reads, and the cause goes to standard error. */
static bool fail_unread(Task *task, const Options *options)
{
    Error cause = task_take_error(task);
    if (options->json)
        terminal_print_json(task,
                            json_pack("{s:b, s:s, s:[s]}", "can-lose-commits", true, "verdict",
                                      "Whether an acknowledged commit can be lost is not known.",
                                      "faults", "The database cannot be read."));
    return task_adopt_error(task, &cause);
}

bool command_status(Task *task, Options *options)
{
    if (!require_option(task, options->database, "database"))
        return false;
    task->deadline = clock_ticks() + options->request_timeout;
    Db db = db_new(task, connect_to_any(task, options));
    json_t *status = db.pool ? status_read(&db) : NULL;
    if (!status)
        return fail_unread(task, options);

    status_judge(status, options->max_backup_age);
    const json_t *faults = json_object_get(status, "faults");
    if (options->json) {
        terminal_print_json(task, status);
    } else {
        print_database(task, status);
        print_catalog(task, status);
        printf("\n%s\n", answer_text(task, status, "verdict"));
        terminal_print_list(task, "", faults);
        fflush(stdout);
    }
    return (!json_get_bool(status, "can-lose-commits") && json_array_size(faults) == 0) ||
           fail(task, ERR_UNPROCESSABLE, "The catalog needs attention");
}
