#include "storage/storage.h"

#include <strings.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/meters.h"
#include "http/url.h"
#include "storage/driver.h"

/* A prefix must fit in a key of PostgreSQL's B-trees. */
enum {
    LONGEST_LOCATION = 2000
};

static const Driver *driver_for(Task *task, const char *location)
{
    if (!task_ok(task))
        return NULL;
    if (location[0] == '/' || strncasecmp(location, "file:", 5) == 0)
        return &local_driver;
    if (strncasecmp(location, "s3://", 5) == 0 || strncasecmp(location, "s3a://", 6) == 0 ||
        strncasecmp(location, "s3n://", 6) == 0)
        return &s3_driver;
    fail(task, ERR_BAD_REQUEST,
         "The location '%.200s' must be an s3:// or a file: URI, or an absolute path",
         url_without_user(task, location));
    return NULL;
}

static bool check_length(Task *task, const char *location)
{
    return strlen(location) <= LONGEST_LOCATION ||
           fail(task, ERR_BAD_REQUEST, "The location '%.200s...' is longer than %d bytes", location,
                LONGEST_LOCATION);
}

const char *storage_resolve(Task *task, const char *location)
{
    const Driver *driver = check_length(task, location) ? driver_for(task, location) : NULL;
    const char *prefix = driver ? driver->resolve(task, location) : NULL;
    if (!prefix || !check_length(task, prefix))
        return NULL;
    if (!text_is_utf8(prefix))
        fail(task, ERR_BAD_REQUEST, "The location %s leads to a path that is not UTF-8", location);
    return task_ok(task) ? prefix : NULL;
}

bool storage_open(Task *task, const char *root, Storage *storage)
{
    TextList also_allowed = storage->settings.allow_location;
    size_t count = also_allowed.count + 1;
    const char **prefixes = task_alloc(task, count, sizeof *prefixes);
    for (size_t i = 0; prefixes && i < count; i++)
        prefixes[i] = storage_resolve(task, i == 0 ? root : also_allowed.items[i - 1]);
    storage->allowed = (TextList){prefixes, count};
    return task_ok(task);
}

bool storage_check_profile(Task *task, const Storage *storage)
{
    return storage->profile ||
           fail(task, ERR_UNAVAILABLE, "The --config file has no section [profile %s]",
                storage->settings.profile);
}

static const char *find_root(Task *task, const Storage *storage, const char *location,
                             const char *prefix)
{
    for (size_t i = 0; i < storage->allowed.count; i++) {
        if (text_starts_with(prefix, storage->allowed.items[i]))
            return storage->allowed.items[i];
    }
    fail(task, ERR_BAD_REQUEST,
         "The location %s is outside the warehouse and every --allow-location", location);
    return NULL;
}

const char *storage_admit(Task *task, const Storage *storage, const char *location)
{
    const char *prefix = storage_resolve(task, location);
    return prefix && find_root(task, storage, location, prefix) ? prefix : NULL;
}

/* A file that is missing or too large is an answer, not a fault of storage. */
static bool count_operation(Task *task, StorageOperation operation, int64_t began_at, bool ok)
{
    timing_add_since(&meters.storage[operation], began_at);
    if (!ok && (task->error.kind == ERR_UNAVAILABLE || task->error.kind == ERR_FORBIDDEN))
        meter_add(&meters.storage_errors[operation], 1);
    return ok;
}

bool storage_read(Task *task, const Storage *storage, const char *location, size_t limit,
                  Span *bytes)
{
    const Driver *driver = driver_for(task, location);
    int64_t began_at = clock_ticks();
    return driver && count_operation(task, STORAGE_READ, began_at,
                                     driver->read(task, storage, location, limit, bytes));
}

bool storage_read_part(Task *task, const Storage *storage, const char *location, size_t offset,
                       size_t size, Span *bytes)
{
    const Driver *driver = driver_for(task, location);
    int64_t began_at = clock_ticks();
    return driver &&
           count_operation(task, STORAGE_READ, began_at,
                           driver->read_part(task, storage, location, offset, size, bytes));
}

bool storage_inspect(Task *task, const Storage *storage, const char *location, int64_t size,
                     FileState *state)
{
    Span last_byte = {0};
    if (!storage_read_part(task, storage, location, larger(size - 1, 0), 1, &last_byte)) {
        *state = FILE_IS_MISSING;
        return task_catch(task, ERR_NOT_FOUND) || task_catch(task, ERR_BAD_REQUEST);
    }
    *state = size > 0 && last_byte.size == 0 ? FILE_IS_SHORT : FILE_IS_WHOLE;
    return true;
}

bool storage_list(Task *task, const Storage *storage, const char *prefix, const Lister *lister)
{
    const Driver *driver = driver_for(task, prefix);
    return driver && driver->list(task, storage, prefix, lister);
}

bool storage_check_present(Task *task, const char *location)
{
    const Driver *driver = driver_for(task, location);
    return driver && (!driver->check_present || driver->check_present(task, location));
}

bool storage_check_mounted(Task *task, const Storage *storage)
{
    if (!storage->marker || storage_check_present(task, storage->marker))
        return true;
    task_catch(task, ERR_NOT_FOUND);
    return fail(task, ERR_UNAVAILABLE, "The warehouse is not mounted: its marker %s is gone",
                storage->marker);
}

bool storage_write_content(Task *task, const Storage *storage, const char *location,
                           const Content *content, WriteMode mode)
{
    const char *prefix = storage_resolve(task, location);
    const char *root = prefix ? find_root(task, storage, location, prefix) : NULL;
    const Driver *driver = root ? driver_for(task, location) : NULL;
    if (!driver)
        return false;

    int64_t began_at = clock_ticks();
    /* A file under an empty mount point would vanish when the storage comes back. */
    bool ok = (mode != WRITE_FIRST || storage_check_mounted(task, storage)) &&
              driver->write(task, storage, prefix, root, content, mode);
    return count_operation(task, STORAGE_WRITE, began_at, ok);
}

static bool read_slice(Task *task, size_t offset, size_t size, Span *bytes, void *whole)
{
    (void)task;
    *bytes = (Span){((const Span *)whole)->data + offset, size};
    return true;
}

bool storage_write(Task *task, const Storage *storage, const char *location, Span bytes,
                   WriteMode mode)
{
    Content content = {bytes.size, read_slice, &bytes};
    return storage_write_content(task, storage, location, &content, mode);
}

void storage_retire(Task *task, const char *location)
{
    const Driver *driver = driver_for(task, location);
    if (driver && driver->retire)
        driver->retire(task, location);
}

bool storage_remove(Task *task, const Storage *storage, TextList locations)
{
    /* Each run of locations that have the same driver goes together. */
    for (size_t start = 0, end = 0; start < locations.count; start = end) {
        const Driver *driver = driver_for(task, locations.items[start]);
        while (driver && end < locations.count && driver_for(task, locations.items[end]) == driver)
            end++;
        TextList run = {locations.items + start, end - start};
        int64_t began_at = clock_ticks();
        if (!driver ||
            !count_operation(task, STORAGE_DELETE, began_at, driver->remove(task, storage, run)))
            return false;
    }
    return task_ok(task);
}

void storage_tidy(Task *task, const char *prefix)
{
    const Driver *driver = driver_for(task, prefix);
    if (driver && driver->tidy)
        driver->tidy(task, prefix);
}

void storage_discard(const Storage *storage, const char *location)
{
    /* The caller's task has usually failed already. */
    Task task;
    task_begin(&task, NULL, clock_ticks() + 5 * SECOND);
    if (!storage_remove(&task, storage, (TextList){&location, 1}))
        log_event(LOG_WARNING, "file-left-behind", "error", task.error.message);
    task_end(&task);
}
