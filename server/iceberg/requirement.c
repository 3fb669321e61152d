#include "iceberg/requirement.h"

#include <strings.h>

struct RequirementRule {
    const char *type;
    RelationKind kinds;
    bool (*check)(Task *, const Requirement *, RequirementBase *);
    const char *what;
    /* For check_counter: the member of the request, and the int in Metadata that it must equal. */
    const char *member;
    size_t offset;
};

static bool check_absent(Task *task, const Requirement *requirement, RequirementBase *base)
{
    (void)requirement;
    (void)base;
    return fail(task, ERR_COMMIT_FAILED, "Requirement failed: table already exists");
}

static bool check_uuid(Task *task, const Requirement *requirement, RequirementBase *base)
{
    if (strcasecmp(requirement->text, base->metadata->uuid) == 0)
        return true;
    return fail(task, ERR_COMMIT_FAILED, "Requirement failed: %s does not match: expected %s != %s",
                requirement->rule->what, requirement->text, base->metadata->uuid);
}

static bool check_ref(Task *task, const Requirement *requirement, RequirementBase *base)
{
    const char *name = requirement->text;
    long long expected = requirement->number;
    const Entry *ref = editor_find(&base->refs, key_of_name(name));
    if ((ref ? ref->id : NO_SNAPSHOT) == expected)
        return true;
    if (!ref)
        return fail(task, ERR_COMMIT_FAILED,
                    "Requirement failed: branch or tag %s is missing, expected %lld", name,
                    expected);

    Node node = entry_open(task, ref);
    const char *type = member_text(&node, "type");
    if (expected == NO_SNAPSHOT)
        return fail(task, ERR_COMMIT_FAILED, "Requirement failed: %s %s was created concurrently",
                    type, name);
    return fail(task, ERR_COMMIT_FAILED,
                "Requirement failed: %s %s has changed: expected id %lld != %lld", type, name,
                expected, (long long)ref->id);
}

static bool check_counter(Task *task, const Requirement *requirement, RequirementBase *base)
{
    int actual;
    memcpy(&actual, (const char *)base->metadata + requirement->rule->offset, sizeof actual);
    if (actual == requirement->number)
        return true;
    return fail(task, ERR_COMMIT_FAILED, "Requirement failed: %s changed: expected id %lld != %d",
                requirement->rule->what, (long long)requirement->number, actual);
}

static const RequirementRule rules[] = {
    {"assert-create", KIND_TABLE, check_absent, NULL, NULL, 0},
    {"assert-table-uuid", KIND_TABLE, check_uuid, "UUID", NULL, 0},
    {"assert-view-uuid", KIND_VIEW, check_uuid, "view UUID", NULL, 0},
    {"assert-ref-snapshot-id", KIND_TABLE, check_ref, NULL, NULL, 0},
    {"assert-last-assigned-field-id", KIND_TABLE, check_counter, "last assigned field id",
     "last-assigned-field-id", offsetof(Metadata, last_column_id)},
    {"assert-current-schema-id", KIND_TABLE, check_counter, "current schema", "current-schema-id",
     offsetof(Metadata, current_schema_id)},
    {"assert-last-assigned-partition-id", KIND_TABLE, check_counter, "last assigned partition id",
     "last-assigned-partition-id", offsetof(Metadata, last_partition_id)},
    {"assert-default-spec-id", KIND_TABLE, check_counter, "default partition spec",
     "default-spec-id", offsetof(Metadata, default_spec_id)},
    {"assert-default-sort-order-id", KIND_TABLE, check_counter, "default sort order",
     "default-sort-order-id", offsetof(Metadata, default_sort_order_id)},
};

bool requirement_parse(const Node *node, RelationKind kind, Requirement *requirement)
{
    const char *type = member_text(node, "type");
    const RequirementRule *rule = NULL;
    for (size_t i = 0; i < COUNT_OF(rules) && !rule; i++) {
        if (text_equal(rules[i].type, type) && (rules[i].kinds & kind))
            rule = &rules[i];
    }
    if (!rule)
        return node_fail(node, "unknown requirement type '%.100s' for a %s", type, kind_name(kind));

    requirement->rule = rule;
    if (rule->check == check_uuid) {
        requirement->text = member_text(node, "uuid");
    } else if (rule->check == check_ref) {
        requirement->text = member_text(node, "ref");
        requirement->number = member_long_or(node, "snapshot-id", NO_SNAPSHOT);
    } else if (rule->check == check_counter) {
        requirement->number = member_int(node, rule->member);
    }
    return task_ok(node->task);
}

const char *requirement_type(const Requirement *requirement)
{
    return requirement->rule->type;
}

bool requirement_is_create(const Requirement *requirement)
{
    return requirement->rule->check == check_absent;
}

bool requirement_is_on_ref(const Requirement *requirement)
{
    return requirement->rule->check == check_ref;
}

RequirementBase requirement_base(Task *task, const Metadata *metadata)
{
    return (RequirementBase){metadata, editor_new(task, metadata->lists[LIST_REFS], true)};
}

bool requirement_check(Task *task, const Requirement *requirement, RequirementBase *base)
{
    return requirement->rule->check(task, requirement, base);
}
