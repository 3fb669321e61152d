#pragma once

#include "iceberg/metadata.h"

typedef struct RequirementRule RequirementRule;

typedef struct {
    const RequirementRule *rule;
    const char *text; /* a UUID or the name of a ref */
    int64_t number;
} Requirement;

bool requirement_parse(const Node *node, RelationKind kind, Requirement *requirement);

const char *requirement_type(const Requirement *requirement);
bool requirement_is_create(const Requirement *requirement);
bool requirement_is_on_ref(const Requirement *requirement);

/* What a commit's requirements are checked against. There may be one for each of many refs. */
typedef struct {
    const Metadata *metadata;
    ListEditor refs;
} RequirementBase;

RequirementBase requirement_base(Task *task, const Metadata *metadata);

/* Fails with ERR_COMMIT_FAILED, in the words that Java's conformance suite expects. */
bool requirement_check(Task *task, const Requirement *requirement, RequirementBase *base);
