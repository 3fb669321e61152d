/* Reads and prints the JSON that a command gets. A member that is absent is empty. */
#pragma once

#include "base/json.h"
#include "base/options.h"

/* Any member as text that is safe for the terminal. */
const char *answer_text(Task *task, const json_t *object, const char *name);

/* Likewise a time, to the second, or "-". */
const char *answer_time(Task *task, const json_t *object, const char *name);

/* Of an array. */
size_t answer_length(const json_t *object, const char *name);

typedef void (*AnswerPrinter)(Task *task, const json_t *answer);

/* With --json as it is, and otherwise as text. `answer` is NULL after a failure, and then nothing
 * is printed. Returns task_ok(). */
bool answer_print(Task *task, const Options *options, const json_t *answer, AnswerPrinter as_text);
