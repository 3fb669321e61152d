/* Granting, revoking, and saying why someone may or may not do something. */
#pragma once

#include "catalog/request.h"

typedef enum {
    ON_WHATEVER_HAS_THE_NAME,
    ON_CATALOG,
    ON_WAREHOUSE,
    ON_NAMESPACE,
    ON_TABLE,
    ON_VIEW,
    ON_FUNCTION, /* which a name alone never means */
    GRANT_KIND_COUNT
} GrantKind;

const char *grant_kind_name(GrantKind kind);

/* Whether it has a name beside the path of its namespace. */
static inline bool grant_kind_has_name(GrantKind kind)
{
    return kind == ON_TABLE || kind == ON_VIEW || kind == ON_FUNCTION;
}

/* In the scope's warehouse. A namespace may be given as its parent's path and a name. */
typedef struct {
    const char *grantee;
    unsigned privileges;
    GrantKind kind;
    Identifier name;
} GrantRequest;

json_t *grant_as_json(Task *task, const char *grantee, const PermissionRow *grant);

/* Each needs the privilege manage on the object, and answers with the grants concerned. */
bool grant_add(Request *request, GrantRequest wish);
bool grant_revoke(Request *request, GrantRequest wish);

/* Those on what the caller manages. `grantee` may be NULL. */
bool grant_describe_all(Request *request, const char *grantee);

/* For one privilege. Without a grantee it is about the caller, who needs no privilege for that
 * (grant_explain.c). */
bool grant_explain(Request *request, GrantRequest question);
