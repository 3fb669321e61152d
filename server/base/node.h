/* Reads JSON that someone else wrote, with errors that give the path to the faulty field.
 *
 * A read that fails records the error in the task and returns a harmless value, so a parser reads
 * all its fields and checks task_ok() once. Null equals absent. A node points to its parent,
 * which must outlive it. */
#pragma once

#include "base/ids.h"
#include "base/json.h"

typedef struct Node {
    Task *task;
    json_t *json; /* NULL if absent */
    const struct Node *parent;
    const char *name; /* NULL for an array's item */
    size_t index;
} Node;

/* `name` may be "" for the top of a document. */
Node node_root(Task *task, json_t *json, const char *name);
Node node_member(const Node *object, const char *name);
Node node_item(const Node *array, size_t index);

/* Fails the task with ERR_BAD_REQUEST, and the node's path before the message. */
void node_set_error(const Node *node, const char *format, ...) PRINTF_LIKE(2);
#define node_fail(node, ...) (node_set_error(node, __VA_ARGS__), error_result())

/* The node itself, which must be present. */
bool node_is_object(const Node *node);
size_t node_length(const Node *array);
const char *node_text(const Node *node);
int64_t node_long(const Node *node);
int node_int(const Node *node);
TextList node_texts(const Node *array);

/* Members that must be present. */
const char *member_text(const Node *object, const char *name);
int64_t member_long(const Node *object, const char *name);
int member_int(const Node *object, const char *name);
bool member_bool(const Node *object, const char *name);

/* Members that may be absent. */
bool member_present(const Node *object, const char *name);
const char *member_text_or(const Node *object, const char *name, const char *fallback);
int64_t member_long_or(const Node *object, const char *name, int64_t fallback);
int member_int_or(const Node *object, const char *name, int fallback);
bool member_bool_or(const Node *object, const char *name, bool fallback);

/* An absent array counts as empty. */
size_t node_length_or_0(const Node *array);
TextList node_texts_or_none(const Node *array);

/* An object whose values are all strings. An absent one gives a new, empty object. */
json_t *member_text_map(const Node *object, const char *name);

IdList member_longs(const Node *object, const char *name);
IdList member_ints(const Node *object, const char *name);
