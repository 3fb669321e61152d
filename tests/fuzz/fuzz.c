#include "fuzz.h"

#include <ftw.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "http/client.h"

/* Far more than an input of a few kilobytes may need, unless it is compressed. */
#define MEMORY_BUDGET (512 * MIB)

Target *fuzz_targets;
static Task lasting;

void fuzz_abort(const char *file, int line, const char *condition)
{
    fprintf(stderr, "%s:%d: this does not hold: %s\n", file, line, condition);
    if (!task_ok(task_current()))
        fprintf(stderr, "The task's error: %s\n", task_current()->error.message);
    abort();
}

Task *fuzz_lasting_task(void)
{
    return &lasting;
}

void fuzz_begin(void)
{
    json_use_tasks();
    task_begin(&lasting, NULL, NO_DEADLINE);
}

Error fuzz_take_refusal(Task *task)
{
    require(!task_ok(task) && *task->error.message);
    int status = error_status(task->error.kind);
    require(status >= 400 && status < 500 && task->error.kind != ERR_OVERLOADED);
    return task_take_error(task);
}

const char *fuzz_line(Task *task, Span *input)
{
    Span line = {"", 0};
    text_next_line(input, &line);
    return task_copy_text(task, line);
}

TextList fuzz_lines_until_gap(Task *task, Span *input)
{
    Buffer lines = buffer_new(&task->arena);
    for (const char *line; *(line = fuzz_line(task, input));)
        buffer_append_item(&lines, &line);
    return (TextList){BUFFER_ITEMS(&lines, const char *), BUFFER_COUNT(&lines, const char *)};
}

/* The linker puts this in the place of the one function that would reach the network. */
__typeof__(http_client_send) __wrap_http_client_send;

bool __wrap_http_client_send(Task *task, HttpClient *client, const HttpRequest *request,
                             HttpResponse *response)
{
    (void)task;
    (void)client;
    (void)request;
    (void)response;
    fuzz_abort(__FILE__, __LINE__, "a fuzz target sends no request");
}

static bool run_reader(Task *task, const Target *target, Span input)
{
    const char *name = fuzz_line(task, &input);
    for (size_t i = 0; i < target->reader_count; i++) {
        if (text_equal(target->readers[i].name, name))
            return target->readers[i].read(task, input);
    }
    return fail(task, ERR_METHOD_NOT_ALLOWED, NO_READER);
}

Error fuzz_run(const Target *target, Span input)
{
    Budget budget = {.limit = MEMORY_BUDGET};
    Task task;
    task_begin(&task, &budget, NO_DEADLINE);
    Error error = {ERR_NONE, ""};
    if (run_reader(&task, target, input))
        require(task_ok(&task));
    else
        error = fuzz_take_refusal(&task);
    task_end(&task);
    require(budget.used == 0 && task_current() == &lasting);
    return error;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status;
    (void)type;
    (void)place;
    return remove(path);
}

static void remove_folder(void)
{
    nftw(fuzz_folder(), remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

const char *fuzz_folder(void)
{
    static char *folder;
    if (!folder) {
        const char *parent = getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp";
        require(asprintf(&folder, "%s/icekeel-fuzz-XXXXXX", parent) > 0 && mkdtemp(folder));
        atexit(remove_folder);
    }
    return folder;
}

const char *fuzz_write_file(Task *task, const char *name, Span bytes)
{
    const char *path = task_format(task, "%s/%s", fuzz_folder(), name);
    mkdir(dirname(arena_copy_text(&task->arena, span_of(path))), 0700);
    FILE *file = fopen(path, "wb");
    require(file && fwrite(bytes.data, 1, bytes.size, file) == bytes.size && fclose(file) == 0);
    return path;
}
