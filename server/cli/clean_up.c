#include "cli/clean_up.h"

#include <stdio.h>

#include "cli/management.h"

json_t *clean_up_request(const Options *options)
{
    json_t *request = json_object();
    if (options_source(options, &options->older_than) == FROM_FLAG)
        json_set_int(request, "older-than-seconds", management_seconds(options->older_than));
    if (options_source(options, &options->retain_last) == FROM_FLAG)
        json_set_int(request, "retain-last", options->retain_last);
    return request;
}

void clean_up_warn_of_young_orphans(const json_t *request)
{
    const json_t *age = json_object_get(request, "older-than-seconds");
    if (age && json_integer_value(age) < 24 * 3600)
        fputs("Warning: with an --older-than below a day, the files of a long write may be deleted "
              "before it commits.\n",
              stderr);
}
