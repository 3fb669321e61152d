/* JSON text to jansson values and back. The values live in the current task's arena, so nothing
 * needs json_decref(), and none may outlive that task. */
#pragma once

#include <jansson.h>

#include "base/buffer.h"
#include "base/ids.h"
#include "base/task.h"
#include "base/text.h"

/* Call once, before any other thread starts. */
void json_use_tasks(void);

/* Parses a whole text. `what` names it in the error. */
json_t *json_parse(Task *task, Span text, const char *what);

/* Likewise, but every number becomes a real, so that no integer is too large. */
json_t *json_parse_with_reals(Task *task, Span text, const char *what);

/* Parses the value that `text` starts with, and says how many bytes it took. An error's line
 * and column count from the start of `before`, which is what precedes it in its file. */
json_t *json_parse_start(Task *task, Span before, Span text, const char *what, size_t *size);

/* Compact text. A NULL value, from a failed allocation, gives none. */
void json_append(Buffer *buffer, const json_t *value);
Span json_render(Task *task, const json_t *value);
const char *json_render_text(Task *task, const json_t *value);

/* Removes object members that are null, at any depth: Java refuses many of them. */
void json_drop_nulls(json_t *value);

json_t *json_from_texts(TextList texts);
json_t *json_from_ids(IdList ids);

/* A string in which bytes that are not UTF-8 have become U+FFFD. */
json_t *json_text(const char *text);

/* NULL unless it is a string without a NUL, behind which something could hide. */
const char *json_whole_text(const json_t *value);

/* A member that is absent or of another type gives NULL, 0 or false, and so does a NULL object.
 * Input that deserves an error is read with base/node.h. */
const char *json_get_text(const json_t *object, const char *name);
long long json_get_int(const json_t *object, const char *name);
bool json_get_bool(const json_t *object, const char *name);

/* A NULL text leaves the member out. */
void json_set_text(json_t *object, const char *name, const char *text);
void json_set_int(json_t *object, const char *name, int64_t value);
