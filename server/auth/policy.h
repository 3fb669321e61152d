/* Who has been granted what, as of one moment. It never changes, and threads share it. */
#pragma once

#include "auth/privilege.h"
#include "metastore/permissions.h"

typedef struct Policy Policy;

/* It has one reference. NULL on failure. */
Policy *policy_read(Db *db);
void policy_retain(Policy *policy);
void policy_release(void *context);

const PolicyRows *policy_rows(const Policy *policy);

/* About the number of its holders and grants. */
size_t policy_size(const Policy *policy);

/* These give a principal or a role, or NULL. */
const Holder *policy_find(const Policy *policy, const char *name);
const Holder *policy_find_by_id(const Policy *policy, int64_t id);

/* Those whose grants someone has. */
typedef struct {
    const Policy *policy;
    const Holder **items;
    size_t count;
} Holders;

/* A principal with its roles, or a role alone. */
Holders policy_holders_for(Task *task, const Policy *policy, const Holder *holder);

/* Names that are not those of roles are passed over. */
Holders policy_roles_named(Task *task, const Policy *policy, TextList names);

typedef struct {
    unsigned held;     /* on it, and so on all that is in it */
    bool sees_inside;  /* there is a grant on something in it */
    int64_t object_id; /* set if some of `held` is only for the relation or function with this id */
} Rights;

Rights policy_rights(Task *task, Holders holders, Resource resource);

static inline bool rights_give(Rights rights, Privilege privilege)
{
    return (rights.held & privilege) || (privilege == PRIVILEGE_SEE && rights.sees_inside);
}

/* Each has names of its own. */
typedef enum {
    CHILD_SPACE, /* a warehouse or a namespace */
    CHILD_RELATION,
    CHILD_FUNCTION,
    CHILD_KIND_COUNT
} ChildKind;

/* Those directly in a warehouse or a namespace, on or in which there is a grant. A name may repeat.
 */
TextList policy_names_inside(Task *task, Holders holders, Resource resource, ChildKind kind);
