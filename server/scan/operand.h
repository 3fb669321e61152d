/* The columns that a scan names, alone or under a transform. */
#pragma once

#include "scan/filter.h"

typedef struct {
    const Schema *schema;
    const Schema *written; /* that the files have; may be NULL */
    bool ignores_case;
    Map folded_names; /* to places among the schema's fields; made on first use */
} Binder;

/* Fails if the schema has no such column. `node` is for the error. */
const Field *binder_find(Binder *binder, const Node *node, const char *name);

typedef struct {
    const Field *column; /* NULL for what cannot be judged, such as a user's function */
    Term term;
    const Type *type; /* of its values */
} Operand;

/* Reads a term, a reference or the call of a function. */
bool operand_parse(Binder *binder, const Node *node, Operand *operand);
