#include "cli/daemon.h"

#include <signal.h>

#include "api/api.h"
#include "backup/shipper.h"
#include "base/clock.h"
#include "base/log.h"
#include "care/recorder.h"
#include "care/scheduler.h"
#include "catalog/housekeeping.h"
#include "catalog/job_runner.h"
#include "http/server.h"
#include "http/tls.h"

static sigset_t awaited_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGHUP);
    sigaddset(&signals, SIGCHLD);
    return signals;
}

void daemon_hold_signals(void)
{
    sigset_t signals = awaited_signals();
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
}

static void reload_certificate(const Daemon *daemon)
{
    if (!daemon->listener.has_tls) {
        log_event(LOG_INFO, "nothing-to-reload", NULL, NULL);
        return;
    }
    Task task;
    task_begin(&task, NULL, NO_DEADLINE);
    if (!tls_load(&task, daemon->options))
        log_event(LOG_ERROR, "certificate-kept", "error", task.error.message);
    task_end(&task);
}

/* Returns whether the daemon goes on. */
static bool take_signal(Task *task, const Daemon *daemon, int received)
{
    if (received == SIGCHLD)
        return !daemon->check_child || daemon->check_child(task, daemon->context);
    if (received != SIGHUP || daemon->stops_on_hangup)
        return false;
    reload_certificate(daemon);
    return true;
}

static void wait_for_stop(Task *task, const Daemon *daemon)
{
    sigset_t signals = awaited_signals();
    int received;
    while (sigwait(&signals, &received) == 0 && take_signal(task, daemon, received))
        continue;
}

/* Gives a load balancer time to see that we are not ready. A second signal cuts that short. */
static void drain(Catalog *catalog)
{
    sigset_t signals = awaited_signals();
    sigdelset(&signals, SIGHUP);
    sigdelset(&signals, SIGCHLD);
    int64_t ticks = catalog->options->drain_time;
    catalog->is_draining = true;
    sigtimedwait(&signals, NULL, &(struct timespec){ticks / SECOND, ticks % SECOND * 1000});
}

static void serve(Task *task, const Daemon *daemon)
{
    Catalog *catalog = catalog_open(task, daemon->options);
    if (!catalog ||
        !watch_start(task, &catalog->watch, catalog->pool, &catalog->proofs,
                     daemon->listener.uri) ||
        !recorder_start(task, catalog) || !housekeeping_start(task, catalog) ||
        !job_runner_start(task, catalog) || !scheduler_start(task, catalog) ||
        (daemon->options->journal && !shipper_start(task, catalog)))
        return;
    Api api = {.catalog = catalog};
    HttpService service = {daemon->options, &catalog->request_memory, api_handle, api_screen, &api};
    HttpServer *server = http_server_start(task, &daemon->listener, &service);
    if (!server)
        return;

    if (daemon->announce)
        daemon->announce(task, daemon->context);
    log_event(LOG_INFO, "listening", "uri", daemon->listener.uri);
    wait_for_stop(task, daemon);
    log_event(LOG_INFO, "stopping", NULL, NULL);
    drain(catalog);
    http_server_stop(server);
}

bool daemon_run(Task *task, Daemon *daemon)
{
    const Options *options = daemon->options;
    if ((options->tls_cert || options->tls_key) &&
        !(tls_load(task, options) && listener_use_tls(task, &daemon->listener)))
        return false;

    Task life;
    task_begin_inner(&life, task);
    life.deadline = clock_ticks() + larger(options->request_timeout, 30 * SECOND);
    serve(&life, daemon);
    return task_end_inner(&life);
}
