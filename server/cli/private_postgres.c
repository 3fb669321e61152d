#include "cli/private_postgres.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <grp.h>
#include <pwd.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "http/url.h"
#include "metastore/pool.h"

#define START_TIMEOUT (120 * SECOND)
#define POLL_PAUSE (10 * MILLISECOND)
#define URL_START "postgresql://icekeel@/postgres?port=5432&host="

static bool fail_on(Task *task, const char *action, const char *path)
{
    return fail(task, ERR_UNAVAILABLE, "Cannot %s %s: %s", action, path, strerror(errno));
}

/* A path by way of the open folder. It works where the server's user may not enter the folders
 * above, as under /root, and it is short enough for a socket. */
static const char *inside(Task *task, const PrivatePostgres *postgres, const char *name)
{
    return task_format(task, "/proc/self/fd/%d/%s", postgres->handle, name);
}

/* PostgreSQL refuses to run as root. */
static bool choose_user(Task *task, PrivatePostgres *postgres)
{
    struct stat status;
    if (fstat(postgres->handle, &status) != 0)
        return fail_on(task, "read", postgres->folder);
    postgres->user = status.st_uid;
    postgres->group = status.st_gid;
    if (geteuid() != 0 || status.st_uid != 0)
        return true;

    const struct passwd *account = getpwnam("postgres");
    if (!account)
        account = getpwnam("nobody");
    if (!account)
        return fail(task, ERR_UNAVAILABLE,
                    "There is no user postgres or nobody to run PostgreSQL as");
    postgres->user = account->pw_uid;
    postgres->group = account->pw_gid;
    return fchown(postgres->handle, postgres->user, postgres->group) == 0 ||
           fail_on(task, "change the owner of", postgres->folder);
}

/* After a SIGKILL of ours, the server may still be shutting down. */
static bool take_folder(Task *task, PrivatePostgres *postgres)
{
    if (mkdir(postgres->folder, 0700) != 0 && errno != EEXIST)
        return fail_on(task, "create", postgres->folder);
    postgres->handle = open(postgres->folder, O_RDONLY | O_DIRECTORY);
    if (postgres->handle < 0)
        return fail_on(task, "open", postgres->folder);

    while (flock(postgres->handle, LOCK_EX | LOCK_NB) != 0) {
        if (errno != EWOULDBLOCK || clock_ticks() > task->deadline)
            return fail(task, ERR_UNAVAILABLE, "An earlier PostgreSQL still runs in %s",
                        postgres->folder);
        clock_sleep(POLL_PAUSE);
    }
    /* No server is left, whatever process has the id in these files now. */
    unlink(inside(task, postgres, "data/postmaster.pid"));
    unlink(inside(task, postgres, ".s.PGSQL.5432.lock"));
    return choose_user(task, postgres);
}

/* Debian keeps each version's programs off the PATH. A database needs the version that made it. */
static const char *find_programs(Task *task, const PrivatePostgres *postgres)
{
    char version[16] = "[1-9][0-9]"; /* those before 10 would sort last */
    FILE *file = fopen(inside(task, postgres, "data/PG_VERSION"), "re");
    if (file) {
        if (fgets(version, sizeof version, file))
            version[strcspn(version, "\n")] = '\0';
        fclose(file);
    }

    glob_t found;
    const char *folder = "";
    if (glob(task_format(task, "/usr/lib/postgresql/%s/bin/initdb", version), 0, NULL, &found) ==
        0) {
        const char *newest = found.gl_pathv[found.gl_pathc - 1];
        folder = task_copy_text(task, (Span){newest, strlen(newest) - strlen("initdb")});
    }
    globfree(&found);
    return folder;
}

static bool become_server(const PrivatePostgres *postgres, int log, pid_t parent)
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    /* Ctrl-C must reach us alone, so that commits in flight can finish. */
    setsid();
    if (dup2(log, STDOUT_FILENO) < 0 || dup2(log, STDERR_FILENO) < 0 || chdir("/") != 0)
        return false;
    if (geteuid() == 0 &&
        (setgroups(0, NULL) != 0 || setgid(postgres->group) != 0 || setuid(postgres->user) != 0))
        return false;
    return prctl(PR_SET_PDEATHSIG, SIGINT) == 0 && getppid() == parent;
}

static pid_t spawn(Task *task, const PrivatePostgres *postgres, const char **arguments)
{
    const char *program = task_format(task, "%s%s", postgres->programs, arguments[0]);
    arguments[0] = program;
    int log = open(inside(task, postgres, "log"),
                   O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOFOLLOW, 0600);
    pid_t parent = getpid();
    pid_t child = log < 0 ? -1 : fork();
    if (child == 0) {
        if (become_server(postgres, log, parent))
            execvp(program, (char *const *)arguments);
        _exit(127);
    }
    if (child < 0)
        fail_on(task, "start PostgreSQL in", postgres->folder);
    if (log >= 0)
        close(log);
    return child;
}

static bool fail_after_exit(Task *task, const PrivatePostgres *postgres, const char *program,
                            int status)
{
    if (WIFEXITED(status) && WEXITSTATUS(status) == 127)
        return fail(task, ERR_UNAVAILABLE,
                    "Cannot run PostgreSQL's %s: install the server (on Debian, the package "
                    "postgresql), or put its programs on the PATH",
                    program);
    return fail(task, ERR_UNAVAILABLE, "PostgreSQL's %s has ended; see %s/log", program,
                postgres->folder);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status;
    (void)kind;
    (void)place;
    return remove(path);
}

/* Made under another name, so that an interrupted run leaves no half of a database. */
static bool create_database(Task *task, const PrivatePostgres *postgres)
{
    const char *data = inside(task, postgres, "data");
    const char *draft = inside(task, postgres, "data.new");
    if (access(data, F_OK) == 0)
        return true;
    nftw(draft, remove_entry, 16, FTW_DEPTH | FTW_PHYS);

    const char *arguments[] = {"initdb",       "--username=icekeel",
                               "--auth=trust", "--encoding=UTF8",
                               "--no-locale",  "-D",
                               draft,          NULL};
    pid_t child = spawn(task, postgres, arguments);
    int status;
    if (child < 0 || waitpid(child, &status, 0) != child)
        return fail_on(task, "run initdb in", postgres->folder);
    if (status != 0)
        return fail_after_exit(task, postgres, "initdb", status);
    return (rename(draft, data) == 0 && fsync(postgres->handle) == 0) ||
           fail_on(task, "write in", postgres->folder);
}

bool private_postgres_check(Task *task, PrivatePostgres *postgres)
{
    int status;
    if (waitpid(postgres->server, &status, WNOHANG) <= 0)
        return true;
    postgres->server = 0;
    return fail_after_exit(task, postgres, "server", status);
}

static bool accepts_connections(const char *url)
{
    Task probe;
    task_begin(&probe, NULL, clock_ticks() + START_TIMEOUT);
    bool accepts = pool_open(&probe, url, 1, START_TIMEOUT) != NULL;
    task_end(&probe);
    return accepts;
}

static void stop_server(void *context)
{
    const PrivatePostgres *postgres = context;
    if (postgres->server > 0 && kill(postgres->server, SIGINT) == 0)
        waitpid(postgres->server, NULL, 0);
}

static bool start_server(Task *task, PrivatePostgres *postgres)
{
    const char *sockets = inside(task, postgres, ".");
    const char *arguments[] = {
        "postgres", "-D", inside(task, postgres, "data"), "-k", sockets, "-h", "", "-p",
        "5432",     NULL};
    postgres->url = task_format(task, URL_START "%s&sslmode=disable", sockets);
    postgres->server = spawn(task, postgres, arguments);
    if (postgres->server < 0 || !arena_defer(&task->arena, stop_server, postgres))
        return false;

    while (!accepts_connections(postgres->url)) {
        if (!private_postgres_check(task, postgres))
            return false;
        if (clock_ticks() > task->deadline)
            return fail(task, ERR_UNAVAILABLE, "PostgreSQL does not answer; see %s/log",
                        postgres->folder);
        clock_sleep(POLL_PAUSE);
    }
    return true;
}

PrivatePostgres *private_postgres_start(Task *task, const char *folder)
{
    PrivatePostgres *postgres = task_alloc(task, 1, sizeof *postgres);
    if (!postgres)
        return NULL;
    postgres->folder = folder;
    task->deadline = clock_ticks() + START_TIMEOUT;
    if (!take_folder(task, postgres))
        return NULL;
    postgres->programs = find_programs(task, postgres);
    return create_database(task, postgres) && start_server(task, postgres) ? postgres : NULL;
}

const char *private_postgres_public_url(Task *task, const PrivatePostgres *postgres)
{
    return task_format(task, URL_START "%s", url_encode(task, postgres->folder));
}
