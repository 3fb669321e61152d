/* What libFuzzer calls. The variable FUZZ_TARGET chooses the target. */
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "fuzz.h"
#include "mutate.h"

int LLVMFuzzerInitialize(int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const char *data, size_t size);
size_t LLVMFuzzerCustomMutator(char *data, size_t size, size_t capacity, unsigned seed);
size_t LLVMFuzzerCustomCrossOver(const char *data, size_t size, const char *other,
                                 size_t other_size, char *out, size_t capacity, unsigned seed);

static const Target *chosen;

int LLVMFuzzerInitialize(int *count, char ***arguments)
{
    (void)count;
    (void)arguments;
    fuzz_begin();
    for (chosen = fuzz_targets; chosen; chosen = chosen->next) {
        if (text_equal(chosen->name, getenv("FUZZ_TARGET")))
            return 0;
    }
    fputs("FUZZ_TARGET must name a file of tests/fuzz/targets\n", stderr);
    exit(2);
}

int LLVMFuzzerTestOneInput(const char *data, size_t size)
{
    fuzz_run(chosen, (Span){data, size});
    return 0;
}

static size_t mutate_into(char *out, size_t capacity, Span input, Span donor, unsigned seed)
{
    Task task;
    task_begin(&task, NULL, NO_DEADLINE);
    srand48(seed);
    Span mutant = mutate(&task, input, donor);
    size_t size = mutant.size < capacity ? mutant.size : capacity;
    memcpy(out, mutant.data, size);
    task_end(&task);
    return size;
}

size_t LLVMFuzzerCustomMutator(char *data, size_t size, size_t capacity, unsigned seed)
{
    return mutate_into(data, capacity, (Span){data, size}, (Span){data, size}, seed);
}

size_t LLVMFuzzerCustomCrossOver(const char *data, size_t size, const char *other,
                                 size_t other_size, char *out, size_t capacity, unsigned seed)
{
    return mutate_into(out, capacity, (Span){data, size}, (Span){other, other_size}, seed);
}
