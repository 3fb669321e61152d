#include "storage/local_path.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

bool local_fail(Task *task, const char *action, const char *location)
{
    int cause = errno;
    bool hopeless = cause == ENOTDIR || cause == ENAMETOOLONG || cause == ELOOP;
    return fail(task, hopeless ? ERR_BAD_REQUEST : ERR_UNAVAILABLE, "Cannot %s %s: %s", action,
                location, strerror(cause));
}

static bool is_link(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISLNK(status.st_mode);
}

static const char *without_scheme(Task *task, const char *location)
{
    const char *path = location[0] == '/' ? location : location + strlen(LOCAL_SCHEME);
    if (path[0] == '/' && (path[1] != '/' || path[2] == '/'))
        return path;
    fail(task, ERR_BAD_REQUEST,
         "The location %s must have an absolute path and no host, as in file:///srv/warehouse",
         location);
    return NULL;
}

/* After a link, the kernel and Hadoop disagree on where ".." leads. */
static bool step_up(Task *task, const char *location, char *path, size_t *length)
{
    if (is_link(path))
        return fail(task, ERR_BAD_REQUEST, "The location %s has '..' after a symbolic link",
                    location);
    const char *slash = strrchr(path, '/');
    *length = slash ? slash - path : 0;
    return true;
}

char *local_path_of(Task *task, const char *location)
{
    const char *rest = without_scheme(task, location);
    char *path = rest ? task_alloc(task, strlen(rest) + 1, 1) : NULL;
    if (!path)
        return NULL;

    size_t length = 0;
    for (rest += strspn(rest, "/"); *rest; rest += strspn(rest, "/")) {
        Span step = {rest, strcspn(rest, "/")};
        rest += step.size;
        if (span_equal(step, span_of(".."))) {
            if (!step_up(task, location, path, &length))
                return NULL;
        } else if (!span_equal(step, span_of("."))) {
            path[length++] = '/';
            memcpy(path + length, step.data, step.size);
            length += step.size;
        }
        path[length] = '\0';
    }
    path[0] = '/';
    return path;
}

/* Cuts `path` down to the part that exists, and resolves that. */
static bool resolve_existing(Task *task, const char *location, char *path, char *real)
{
    while (*path && !realpath(path, real)) {
        if (errno != ENOENT)
            return local_fail(task, "use the location", location);
        if (is_link(path))
            return fail(task, ERR_BAD_REQUEST, "The location %s has a symbolic link to nothing",
                        location);
        *strrchr(path, '/') = '\0';
    }
    if (!*path || text_equal(real, "/"))
        real[0] = '\0';
    return true;
}

const char *local_resolve(Task *task, const char *location)
{
    const char *path = local_path_of(task, location);
    char *existing = arena_copy_optional(&task->arena, path);
    char real[PATH_MAX];
    if (!existing || !resolve_existing(task, location, existing, real))
        return NULL;
    return task_format(task, LOCAL_SCHEME "%s%s/", real, path + strlen(existing));
}
