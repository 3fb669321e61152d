/* What an admin means by a name, which may be that of something that is gone. An identifier without
 * a name stands for its namespace. */
#pragma once

#include "catalog/catalog.h"
#include "metastore/history.h"

/* The namespace that has the identifier's levels and name as its path. */
Identifier subject_as_namespace(Task *task, Identifier subject);

/* If no table or view has or had the name, makes `subject` the namespace of that whole path. Fails
 * if there never was one either. `nested` takes in the namespaces under a namespace. */
bool subject_resolve(Scope *scope, Identifier *subject, bool nested, Members *members);

/* Fails unless a function has or had the name. */
bool subject_resolve_function(Scope *scope, Identifier name, Members *members);

/* For a name that no table, view or namespace has: fails, with the advice, if the caller can see
 * that a function has or had it. */
bool subject_rule_out_function(Scope *scope, Identifier name, const char *advice);

/* Always fails. */
bool fail_no_subject(Task *task, Identifier subject);
