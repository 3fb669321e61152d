/* Text that people save in files and variables, less what editors and shells add to it. */
#pragma once

#include "base/task.h"

/* Drops a leading byte-order mark. */
Span text_without_bom(Span text);

/* A copy without that mark, and without white space at either end. */
const char *text_trim(Task *task, Span text);

/* Fails with `kind` for what Windows saves as "Unicode". `what` names the text in the error. */
bool text_check_encoding(Task *task, ErrorKind kind, Span text, const char *what);

/* A small file or a pipe, without its byte-order mark. Fails with `kind`, and returns NULL. */
const char *text_from_file(Task *task, ErrorKind kind, const char *path, size_t limit);

/* Trimmed. NULL if the variable is unset or blank. */
const char *text_from_variable(Task *task, const char *name);
