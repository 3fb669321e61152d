/* The metadata of SQL functions, by Iceberg's UDF specification. */
#pragma once

#include "base/node.h"

/* A metadata file as JSON, or NULL. It may be gzip data, whatever its name. */
json_t *function_file_parse(Task *task, Span bytes, size_t limit);

/* Fails at the first fault. It removes the specification's own members where they are null, and
 * leaves all others as they are. */
bool function_metadata_check(const Node *metadata, int max_type_depth, Uuid *uuid);

/* If the task failed for the metadata, says so before the cause. `file` may be NULL. Always false.
 */
bool function_blame_metadata(Task *task, const char *file);
