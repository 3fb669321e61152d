/* Changes an input so that it mostly stays well-formed. Changes of single bytes would hardly ever
 * get past the JSON parser, to the code that is ours. */
#pragma once

#include "base/task.h"

/* Leaves the first line as it is. Lines and JSON values may be borrowed from `donor`. */
Span mutate(Task *task, Span input, Span donor);
