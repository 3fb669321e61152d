#include "bench/crew.h"

#include <time.h>

#include "base/clock.h"

enum {
    WATCH_INTERVAL_NS = 200 * 1000 * 1000
};

typedef struct {
    pthread_t id;
    Worker *worker;
    const Shift *shift;
} WorkerThread;

static void *run_thread(void *context)
{
    const WorkerThread *thread = context;
    thread->shift->work(thread->worker, thread->shift->context);
    return NULL;
}

static bool has_finished(pthread_t thread)
{
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_nsec += WATCH_INTERVAL_NS;
    until.tv_sec += until.tv_nsec / 1000000000;
    until.tv_nsec %= 1000000000;
    return pthread_timedjoin_np(thread, NULL, &until) == 0;
}

bool crew_run(Task *task, Bench *bench, const Shift *shift)
{
    WorkerThread *threads = task_alloc(task, bench->worker_count, sizeof *threads);
    size_t started = 0;
    for (; threads && started < bench->worker_count; started++) {
        threads[started] = (WorkerThread){.worker = &bench->workers[started], .shift = shift};
        if (pthread_create(&threads[started].id, NULL, run_thread, &threads[started]) != 0) {
            fail(task, ERR_UNAVAILABLE, "Cannot start a thread for each of the --clients");
            break;
        }
    }
    for (size_t i = 0; i < started; i++) {
        while (!has_finished(threads[i].id))
            shift->watch(shift->context);
    }
    bench->watcher->show_progress(NULL, 1, NULL);
    return task_ok(task);
}

typedef struct {
    const Bench *bench;
    const Chores *chores;
    _Atomic size_t next;
    _Atomic bool failed;
    Error error;
} Sharing;

static void do_chores(Worker *worker, void *context)
{
    Sharing *sharing = context;
    const Chores *chores = sharing->chores;
    for (size_t index; !sharing->failed && (index = sharing->next++) < chores->count;) {
        Task task;
        task_begin(&task, NULL, NO_DEADLINE);
        if (chores->interruptible && *sharing->bench->watcher->interrupted)
            fail(&task, ERR_UNAVAILABLE, "Interrupted");
        else
            chores->run(&task, worker, index, chores->context);
        if (!task_ok(&task) && !atomic_exchange(&sharing->failed, true))
            sharing->error = task.error;
        task_end(&task);
    }
}

static void watch_chores(void *context)
{
    Sharing *sharing = context;
    size_t count = sharing->chores->count;
    size_t done = larger((int64_t)sharing->next - (int64_t)sharing->bench->worker_count, 0);
    char detail[64];
    snprintf(detail, sizeof detail, "%zu of %zu", done, count);
    sharing->bench->watcher->show_progress(sharing->chores->step, (double)done / (double)count,
                                           detail);
}

bool crew_share(Task *task, Bench *bench, const Chores *chores)
{
    Sharing sharing = {.bench = bench, .chores = chores};
    if (chores->count == 0 || !task_ok(task))
        return task_ok(task);
    if (!crew_run(task, bench, &(Shift){do_chores, watch_chores, &sharing}))
        return false;
    return !sharing.failed ||
           fail(task, ERR_UNAVAILABLE, "While %s: %s", chores->step, sharing.error.message);
}
