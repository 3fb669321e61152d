/* Runs each target on the files of its corpus, without libFuzzer. A file's name says what must
 * become of it: those that start with "bad-" are refused, and all others are accepted. */
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "fuzz.h"

/* In a block of exactly its size, so that AddressSanitizer sees a read past the end. */
static Span read_file(const char *path)
{
    struct stat status;
    FILE *file = fopen(path, "rb");
    require(file && stat(path, &status) == 0);
    size_t size = status.st_size;
    char *data = malloc(size);
    require(data && fread(data, 1, size, file) == size && fclose(file) == 0);
    return (Span){data, size};
}

static bool replay_file(const Target *target, const char *path)
{
    Span input = read_file(path);
    Error error = fuzz_run(target, input);
    free((void *)input.data);

    bool is_bad = text_starts_with(strrchr(path, '/'), "/bad-");
    bool is_right = is_bad == (error.kind != ERR_NONE) && !text_equal(error.message, NO_READER);
    if (!is_right)
        fprintf(stderr, "%s: %s\n", path, error.kind == ERR_NONE ? "accepted" : error.message);
    return is_right;
}

static bool replay_target(const Target *target, const char *corpus)
{
    glob_t files;
    if (glob(task_format(task_current(), "%s/%s/*", corpus, target->name), 0, NULL, &files) != 0) {
        fprintf(stderr, "%s has no corpus\n", target->name);
        return false;
    }
    printf("Replaying %zu inputs of %s\n", files.gl_pathc, target->name);
    fflush(stdout);

    bool passed = true;
    for (size_t i = 0; i < files.gl_pathc; i++)
        passed &= replay_file(target, files.gl_pathv[i]);
    globfree(&files);
    return passed;
}

int main(int count, char **arguments)
{
    fuzz_begin();
    require(count == 2 && fuzz_targets);
    bool passed = true;
    for (const Target *target = fuzz_targets; target; target = target->next)
        passed &= replay_target(target, arguments[1]);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
