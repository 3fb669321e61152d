/* The daemon's part of an import. Only it can read both metadata files, and move a pointer on the
 * condition that no commit has landed since they were compared. */
#pragma once

#include "catalog/registration.h"

/* Follows another catalog's pointer, unless that would lose something here. Answers with the
 * outcome. `replaces` is found out, and need not be set. */
bool import_pointer(Request *request, Arrival arrival);
