/* What expire, orphans and schedule share. */
#pragma once

#include "base/json.h"
#include "base/options.h"

/* A request with --older-than and --retain-last, as far as they were given as flags. In a file or
 * the environment they would be meant for something else, such as backups. */
json_t *clean_up_request(const Options *options);

/* Warns if the request's age could take in the files of a write that is under way. */
void clean_up_warn_of_young_orphans(const json_t *request);
