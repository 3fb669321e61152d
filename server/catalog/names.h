/* Names, and the errors about them, in the words that Java's conformance suite expects. */
#pragma once

#include "catalog/catalog.h"

/* With dots between the levels. */
const char *namespace_display(Task *task, const char *path);
const char *identifier_display(Task *task, Identifier name);

/* Reads a name as people type it: levels between dots, where `a.b` in backticks is one level, and
 * two backticks in that are one. Gives a namespace's path, or NULL. */
const char *namespace_from_text(Task *task, const char *text);
bool identifier_from_text(Task *task, const char *text, Identifier *name);

/* The form that those read. `name` is NULL for the namespace itself. */
const char *name_as_typed(Task *task, const char *path, const char *name);

/* Whether it is the namespace `outer`, or lies under it. */
bool namespace_lies_in(const char *path, const char *outer);

/* As an array of its levels. */
json_t *namespace_as_json(Task *task, const char *path);

/* Appends the members "namespace" and, if it has one, "name". */
void identifier_append_json(Task *task, Buffer *out, Identifier name);

/* Names the relation in the cache and in the queues. */
const char *identifier_key(Scope *scope, Identifier name);

/* Takes what has the name out of the cache. */
void identifier_forget(Scope *scope, Identifier name);

/* The limits hold for new names only, so that lowering one hides nothing. */
bool namespace_check_new(Scope *scope, const char *path);
bool identifier_check_new(Scope *scope, Identifier name, RelationKind kind);
bool function_name_check_new(Scope *scope, Identifier name);

/* A short form that is safe in any path or URI. Different names may get the same one. */
const char *name_as_folder(Task *task, const char *name);

/* These always fail. */
bool fail_no_namespace(Task *task, const char *path);
bool fail_no_relation(Task *task, Identifier name, RelationKind kind);
bool fail_name_taken(Task *task, Identifier name, RelationKind wanted, RelationKind found);
bool fail_no_function(Task *task, Identifier name);
bool fail_function_exists(Task *task, Identifier name);
