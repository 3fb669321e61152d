/* What may be granted, and on what. */
#pragma once

#include "base/common.h"

/* A set of these is an unsigned. */
typedef enum {
    PRIVILEGE_NONE = 0,
    /* Knowing that it exists. It is never granted: it comes with any of the others, on the object
     * itself or on something in it. */
    PRIVILEGE_SEE = 1 << 0,
    PRIVILEGE_READ = 1 << 1,
    PRIVILEGE_WRITE = 1 << 2,
    PRIVILEGE_CREATE = 1 << 3,
    PRIVILEGE_MANAGE = 1 << 4,
} Privilege;

const char *privilege_name(Privilege privilege);

/* PRIVILEGE_NONE for a name that cannot be granted. */
Privilege privilege_from_name(const char *name);

/* The set that a grant of it gives. */
unsigned privilege_implies(Privilege privilege);

/* By name, whether it exists or not. Each member that is set narrows the one before it. */
typedef struct {
    int64_t warehouse_id; /* 0 for the whole catalog */
    const char *path;     /* of a namespace */
    const char *name;     /* of a table or a view */
    bool is_function;     /* the name is a function's instead */
} Resource;
