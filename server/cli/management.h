/* What the commands share that are clients of the management API. The first call must have
 * the command's own task, in which the login then lives. */
#pragma once

#include "base/json.h"
#include "base/options.h"
#include "client/rest.h"

/* `path` is after /management/v1, and `body` may be NULL. Returns the answer, which is an empty
 * object if there was none, or NULL on failure. */
json_t *management_call(Task *task, const Options *options, const char *method, const char *path,
                        const json_t *body);

/* Gives the catalog API and the management API of the --warehouse. */
bool management_find_warehouse(Task *task, const Options *options, RestCatalog *catalog,
                               RestCatalog *management);

/* Like management_call(), with a `path` in the management API of the --warehouse. */
json_t *management_call_warehouse(Task *task, const Options *options, const char *method,
                                  const char *path, const json_t *body);

/* Opens a client of the catalog API of the --warehouse. */
bool management_open_catalog(Task *task, const Options *options, RestClient *client);

/* The API takes durations in seconds. Rounded up, so that none is shorter than was asked for. */
json_int_t management_seconds(int64_t ticks);
