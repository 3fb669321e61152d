/* Where temporary credentials come from. Private to storage/. */
#pragma once

#include "storage/profile.h"

typedef bool (*KeySource)(Task *task, Profile *profile, const Options *settings, const char *region,
                          TemporaryKeys *fetched);

bool keys_from_web_identity(Task *task, Profile *profile, const Options *settings,
                            const char *region, TemporaryKeys *fetched);
bool keys_from_container(Task *task, Profile *profile, const Options *settings, const char *region,
                         TemporaryKeys *fetched);
bool keys_from_instance(Task *task, Profile *profile, const Options *settings, const char *region,
                        TemporaryKeys *fetched);

typedef struct {
    const char *url; /* of STS */
    const char *region;
    const char *role; /* may be NULL, for a store that has no roles */
    const char *session_name;
    const char *policy;
    int64_t seconds;
} RoleRequest;

/* AssumeRole, with the profile's own keys. After a failure, `was_refused` tells a verdict on this
 * request from a service that is away. */
bool keys_from_role(Task *task, Profile *profile, const RoleRequest *request,
                    TemporaryKeys *fetched, bool *was_refused);
