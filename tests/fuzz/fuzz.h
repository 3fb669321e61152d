/* What all fuzz targets share. A target has one or more readers. The first line of an input names
 * the reader, which gets the rest. */
#pragma once

#include "base/node.h"

/* A fixed time, so that an input always gives the same result. */
#define FUZZ_NOW_MS ((int64_t)1700000000000)

#define NO_READER "The first line names no reader"

typedef struct {
    const char *name;
    /* Returns whether the input was accepted. If not, the task must hold a 4xx error. */
    bool (*read)(Task *task, Span input);
} Reader;

typedef struct Target {
    const char *name;
    const Reader *readers;
    size_t reader_count;
    struct Target *next;
} Target;

/* Ends a file of targets/. The name is also that of its corpus and its dictionary. */
#define TARGET(name, ...)                                                \
    __attribute__((constructor)) static void add_target(void)            \
    {                                                                    \
        static const Reader readers[] = {__VA_ARGS__};                   \
        static Target target = {name, readers, COUNT_OF(readers), NULL}; \
        target.next = fuzz_targets;                                      \
        fuzz_targets = &target;                                          \
    }
extern Target *fuzz_targets;

/* Ends the process, which is how a fuzzer learns of a fault. */
#define require(condition) ((condition) ? (void)0 : fuzz_abort(__FILE__, __LINE__, #condition))
_Noreturn void fuzz_abort(const char *file, int line, const char *condition);

/* A task that lasts as long as the process, for what a target sets up once. JSON values never
 * belong to it, since it is not the current one. */
Task *fuzz_lasting_task(void);

/* Call once, before any input. */
void fuzz_begin(void);

/* The task's error, which is ERR_NONE if the input was accepted. */
Error fuzz_run(const Target *target, Span input);

/* Takes the error out of the task. It must be a refusal of the input. */
Error fuzz_take_refusal(Task *task);

/* Takes a line off the front, as a text that ends at any NUL. Empty if none is left. */
const char *fuzz_line(Task *task, Span *input);

/* Takes lines up to an empty one, and that too. */
TextList fuzz_lines_until_gap(Task *task, Span *input);

/* Puts a file into a temporary folder, and returns its path. It may be one folder deep. */
const char *fuzz_write_file(Task *task, const char *name, Span bytes);
const char *fuzz_folder(void);
