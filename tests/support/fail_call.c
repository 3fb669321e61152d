/* Preloaded into a daemon. A request with the header "X-Fail: KIND FIRST LAST" has those of its
 * calls of that kind fail, counted from 1 on its own thread. Each failure appends a byte to the
 * file $FAILED_CALLS. */
#define _GNU_SOURCE 1
#undef _FORTIFY_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define REAL(name)                                                        \
    __extension__({                                                       \
        static __typeof__(&(name)) real;                                  \
        real ? real : (real = (__typeof__(real))dlsym(RTLD_NEXT, #name)); \
    })

static _Thread_local struct {
    char kind[16];
    long first, last, calls;
} plan __attribute__((tls_model("initial-exec")));

ssize_t recv(int socket, void *bytes, size_t size, int flags)
{
    ssize_t count = REAL(recv)(socket, bytes, size, flags);
    char head[1024] = "";
    if (count > 0)
        memcpy(head, bytes, count < (ssize_t)sizeof head ? (size_t)count : sizeof head - 1);
    if (!strstr(head, " HTTP/1.1\r\n"))
        return count;

    const char *header = strstr(head, "X-Fail:");
    plan.calls = plan.last = 0;
    if (header && sscanf(header, "X-Fail: %15s %ld %ld", plan.kind, &plan.first, &plan.last) != 3)
        abort();
    return count;
}

static bool fails(const char *kind, int cause)
{
    if (plan.calls >= plan.last || strcmp(plan.kind, kind) != 0 || ++plan.calls < plan.first)
        return false;
    long file = syscall(SYS_openat, AT_FDCWD, getenv("FAILED_CALLS"), O_WRONLY | O_APPEND);
    if (syscall(SYS_write, file, ".", 1) != 1)
        abort();
    syscall(SYS_close, file);
    errno = cause;
    return true;
}

/* "memory" is what the daemon's own code asks for, and "library-memory" all the rest. */
static bool lacks_memory(const void *caller)
{
    Dl_info origin;
    if (plan.calls >= plan.last || !dladdr(caller, &origin))
        return false;
    return fails(strstr(origin.dli_fname, ".so") ? "library-memory" : "memory", ENOMEM);
}

void *malloc(size_t size)
{
    return lacks_memory(__builtin_return_address(0)) ? NULL : REAL(malloc)(size);
}

void *calloc(size_t count, size_t size)
{
    return lacks_memory(__builtin_return_address(0)) ? NULL : REAL(calloc)(count, size);
}

void *realloc(void *memory, size_t size)
{
    return lacks_memory(__builtin_return_address(0)) ? NULL : REAL(realloc)(memory, size);
}

void *reallocarray(void *memory, size_t count, size_t size)
{
    return lacks_memory(__builtin_return_address(0)) ? NULL
                                                     : REAL(reallocarray)(memory, count, size);
}

char *strdup(const char *text)
{
    return lacks_memory(__builtin_return_address(0)) ? NULL : REAL(strdup)(text);
}

/* "storage" is every call on a file or a folder. */
static bool is_broken(void)
{
    return fails("storage", EIO);
}

static bool is_broken_file(int file)
{
    struct stat status;
    return plan.calls < plan.last && REAL(fstat)(file, &status) == 0 &&
           (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)) && is_broken();
}

int open(const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    mode_t mode = flags & O_CREAT ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    return is_broken() ? -1 : REAL(open)(path, flags, mode);
}

int access(const char *path, int mode)
{
    return is_broken() ? -1 : REAL(access)(path, mode);
}

int lstat(const char *path, struct stat *status)
{
    return is_broken() ? -1 : REAL(lstat)(path, status);
}

char *realpath(const char *path, char *resolved)
{
    return is_broken() ? NULL : REAL(realpath)(path, resolved);
}

/* What realpath() becomes in a fortified build. */
char *__realpath_chk(const char *path, char *resolved, size_t size);
char *__realpath_chk(const char *path, char *resolved, size_t size)
{
    return is_broken() ? NULL : REAL(__realpath_chk)(path, resolved, size);
}

int mkdir(const char *path, mode_t mode)
{
    return is_broken() ? -1 : REAL(mkdir)(path, mode);
}

int unlink(const char *path)
{
    return is_broken() ? -1 : REAL(unlink)(path);
}

int fstat(int file, struct stat *status)
{
    return is_broken_file(file) ? -1 : REAL(fstat)(file, status);
}

ssize_t pread(int file, void *bytes, size_t size, off_t offset)
{
    return is_broken_file(file) ? -1 : REAL(pread)(file, bytes, size, offset);
}

ssize_t write(int file, const void *bytes, size_t size)
{
    return is_broken_file(file) ? -1 : REAL(write)(file, bytes, size);
}

int fsync(int file)
{
    return is_broken_file(file) ? -1 : REAL(fsync)(file);
}

/* The descriptor is gone even if closing it fails. */
int close(int file)
{
    bool broken = is_broken_file(file);
    int result = REAL(close)(file);
    return broken ? -1 : result;
}
