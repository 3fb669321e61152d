/* Single values in JSON: the constants of a filter, and the values of a partition. */
#pragma once

#include "iceberg/datum.h"

/* Takes what Iceberg's clients write for a constant, which is more than the specification lists.
 * Gives DATUM_NONE for one that the type cannot hold exactly, such as 1.5 for an int. */
bool datum_parse(const Node *node, const Type *type, Datum *datum);

void datum_append_json(Task *task, Buffer *out, const Type *type, const Datum *datum);

/* As a string, in upper case. */
void append_json_hex(Buffer *out, Span bytes);
