/* What commands say and ask. Other people's text must go through base/quote.h to be printed. */
#pragma once

#include "base/json.h"
#include "base/options.h"

/* Such as "1 file" and "2 files". */
const char *terminal_count(Task *task, long long count, const char *noun);
const char *terminal_count_relations(Task *task, long long count);

/* One line on standard output. */
void terminal_print_json(Task *task, const json_t *value);

/* Each string of the array, which may be NULL, on a line of standard output. */
void terminal_print_list(Task *task, const char *before, const json_t *strings);

/* On standard error: a bar on a terminal, and otherwise a line now and then. A NULL `step` clears
 * the bar. */
void terminal_show_progress(const char *step, double share, const char *detail);
void terminal_end_progress(void);

/* Passes with --yes. Otherwise it asks, and fails unless there is a terminal and the answer is yes.
 */
bool terminal_confirm(Task *task, const Options *options, const char *question);
