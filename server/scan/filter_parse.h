/* Filters in JSON: the form of the expressions specification, and the older one with terms. */
#pragma once

#include "scan/operand.h"

/* An absent filter is true. After a failure the result means nothing. */
const Filter *filter_parse(Binder *binder, const Node *node);
