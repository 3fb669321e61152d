/* The mark that keeps a table, a view or all of a namespace from being dropped. */
#pragma once

#include "catalog/request.h"

/* Takes a subject (catalog/subject.h), and answers with what was marked. */
bool protection_set(Request *request, Identifier subject, bool protects);

/* These fail with ERR_FORBIDDEN unless it may be dropped. Its row must be locked. */
bool protection_check_relation(Scope *scope, Identifier name, const Pointer *pointer);
bool protection_check_namespace(Scope *scope, const char *path);
bool protection_check_function(Scope *scope, Identifier name);
