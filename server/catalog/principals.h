/* Operations on principals and roles. */
#pragma once

#include "catalog/request.h"

typedef struct {
    const char *name;
    bool is_role;
} PrincipalName;

/* Fails if there is none. It is locked until the transaction ends. */
bool principal_lock(Db *db, const char *name, PrincipalRow *row);

/* Always fails. */
bool fail_no_grantee(Task *task, const char *name);

bool principal_describe_all(Request *request, bool roles);
bool principal_describe(Request *request, PrincipalName who);

/* These two are the only answers with a secret, and a resend gets them without it. */
bool principal_create(Request *request, PrincipalName who);
bool principal_rotate(Request *request, const char *name, int64_t overlap);

/* These answer with nothing. */
bool principal_drop(Request *request, PrincipalName who);
bool principal_set_role(Request *request, const char *name, const char *role, bool has_it);

/* Fails if the open transaction has taken the management of the catalog from the last who had it.
 * A catalog that lets everyone in needs no admin. */
bool principal_check_admin_left(Scope *scope);

/* For a change of who may do what, which this daemon then heeds at once. */
bool principal_transact(Request *request, DbWork work, void *context);
