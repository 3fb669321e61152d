#include "auth/policy.h"

#include <stdlib.h>

#include "base/map.h"
#include "metastore/namespaces.h"

/* Each holder has a tree of what its grants name. Branches are known by their place in an array. */
typedef struct {
    const char *name;
    unsigned held;
    ChildKind kind;
    int64_t object_id;                /* of a relation or a function */
    Map children[CHILD_KIND_COUNT];   /* warehouses by id, and the rest by name */
    size_t first_child, next_sibling; /* 0, which is a root's place, for none */
} Branch;

struct Policy {
    _Atomic int references;
    Arena arena;
    PolicyRows rows;
    Map by_name, by_id;
    Buffer branches; /* the root of each holder comes first, in their order */
};

static Branch *branch_at(const Policy *policy, size_t place)
{
    return BUFFER_ITEMS(&policy->branches, Branch) + place;
}

static bool add_branch(Task *task, Policy *policy, const char *name, ChildKind kind)
{
    Branch branch = {.name = name, .kind = kind};
    for (size_t i = 0; i < COUNT_OF(branch.children); i++)
        branch.children[i] = map_new(&task->arena);
    buffer_append_item(&policy->branches, &branch);
    return task_ok(task);
}

/* Moves `place` to a child, which is made if need be. */
static bool descend(Task *task, Policy *policy, size_t *place, Key key, ChildKind kind)
{
    Branch *parent = branch_at(policy, *place);
    Map *children = &parent->children[kind];
    if (map_get(children, key, place))
        return true;

    size_t sibling = parent->first_child;
    *place = parent->first_child = BUFFER_COUNT(&policy->branches, Branch);
    map_put(children, key, *place);
    if (!add_branch(task, policy, key.name, kind))
        return false;
    branch_at(policy, *place)->next_sibling = sibling;
    return true;
}

static TextList levels_of(Task *task, const char *path)
{
    return path ? text_split(task, path, LEVEL_SEPARATOR) : (TextList){0};
}

static bool plant(Task *task, Policy *policy, size_t place, const PermissionRow *grant)
{
    if (grant->is_dormant)
        return true;
    TextList levels = levels_of(task, grant->path);
    bool ok = !grant->warehouse_id ||
              descend(task, policy, &place, key_of_id(grant->warehouse_id), CHILD_SPACE);
    for (size_t i = 0; ok && i < levels.count; i++)
        ok = descend(task, policy, &place, key_of_name(levels.items[i]), CHILD_SPACE);
    ChildKind kind = grant->is_function ? CHILD_FUNCTION : CHILD_RELATION;
    if (!ok || !task_ok(task) ||
        (grant->name && !descend(task, policy, &place, key_of_name(grant->name), kind)))
        return false;

    Branch *branch = branch_at(policy, place);
    branch->held |= privilege_implies(privilege_from_name(grant->privilege));
    branch->object_id = grant->object_id;
    return true;
}

static bool build(Task *task, Policy *policy)
{
    const PolicyRows *rows = &policy->rows;
    policy->by_name = map_new(&task->arena);
    policy->by_id = map_new(&task->arena);
    policy->branches = buffer_new(&task->arena);
    for (size_t i = 0; i < rows->holder_count; i++) {
        map_put(&policy->by_name, key_of_name(rows->holders[i].row.name), i);
        map_put(&policy->by_id, key_of_id(rows->holders[i].row.id), i);
        add_branch(task, policy, NULL, CHILD_SPACE);
    }
    for (size_t i = 0; i < rows->holder_count; i++) {
        const Holder *holder = &rows->holders[i];
        for (size_t at = 0; at < holder->permission_count && task_ok(task); at++)
            plant(task, policy, i, &holder->permissions[at]);
    }
    return task_ok(task);
}

Policy *policy_read(Db *db)
{
    Task task;
    task_begin(&task, NULL, db->task->deadline);
    Db own = db_new(&task, db->pool);
    Policy *policy = calloc(1, sizeof *policy);
    if (!policy)
        fail_without_memory(&task);
    if (policy && permissions_read_all(&own, &policy->rows) && build(&task, policy)) {
        policy->references = 1;
        arena_move(&policy->arena, &task.arena);
    } else {
        task_adopt_error(db->task, &task.error);
        free(policy);
        policy = NULL;
    }
    task_end(&task);
    return policy;
}

void policy_retain(Policy *policy)
{
    policy->references++;
}

void policy_release(void *context)
{
    Policy *policy = context;
    if (policy && --policy->references == 0) {
        arena_release(&policy->arena);
        free(policy);
    }
}

const PolicyRows *policy_rows(const Policy *policy)
{
    return &policy->rows;
}

size_t policy_size(const Policy *policy)
{
    return BUFFER_COUNT(&policy->branches, Branch);
}

static const Holder *holder_in(const Policy *policy, const Map *map, Key key)
{
    size_t place;
    return map_get(map, key, &place) ? &policy->rows.holders[place] : NULL;
}

const Holder *policy_find(const Policy *policy, const char *name)
{
    return holder_in(policy, &policy->by_name, key_of_name(name));
}

const Holder *policy_find_by_id(const Policy *policy, int64_t id)
{
    return holder_in(policy, &policy->by_id, key_of_id(id));
}

static Holders room_for(Task *task, const Policy *policy, size_t count)
{
    return (Holders){policy, task_alloc(task, count, sizeof(Holder *)), 0};
}

static void add_holder(Holders *holders, const Holder *holder)
{
    if (holders->items && holder)
        holders->items[holders->count++] = holder;
}

Holders policy_holders_for(Task *task, const Policy *policy, const Holder *holder)
{
    IdList roles = holder->row.roles;
    Holders holders = room_for(task, policy, roles.count + 1);
    add_holder(&holders, holder);
    for (size_t i = 0; i < roles.count; i++)
        add_holder(&holders, policy_find_by_id(policy, roles.items[i]));
    return holders;
}

Holders policy_roles_named(Task *task, const Policy *policy, TextList names)
{
    Holders holders = room_for(task, policy, names.count);
    for (size_t i = 0; i < names.count; i++) {
        const Holder *holder = policy_find(policy, names.items[i]);
        add_holder(&holders, holder && holder->row.is_role ? holder : NULL);
    }
    return holders;
}

static const Branch *child_of(const Policy *policy, const Map *children, Key key)
{
    size_t place;
    return map_get(children, key, &place) ? branch_at(policy, place) : NULL;
}

/* Goes down to a warehouse or a namespace, and adds what is held on the way. NULL if the holder has
 * no grant on it or in it. */
static const Branch *follow(const Policy *policy, const Holder *holder, int64_t warehouse_id,
                            TextList levels, unsigned *held)
{
    const Branch *branch = branch_at(policy, holder - policy->rows.holders);
    size_t steps = warehouse_id ? levels.count + 1 : 0;
    for (size_t step = 0; branch; step++) {
        *held |= branch->held;
        if (step == steps)
            break;
        Key key = step == 0 ? key_of_id(warehouse_id) : key_of_name(levels.items[step - 1]);
        branch = child_of(policy, &branch->children[CHILD_SPACE], key);
    }
    return branch;
}

Rights policy_rights(Task *task, Holders holders, Resource resource)
{
    TextList levels = levels_of(task, resource.path);
    ChildKind kind = resource.is_function ? CHILD_FUNCTION : CHILD_RELATION;
    Rights rights = {0};
    unsigned own = 0;
    for (size_t i = 0; i < holders.count; i++) {
        const Branch *branch =
            follow(holders.policy, holders.items[i], resource.warehouse_id, levels, &rights.held);
        if (branch && resource.name)
            branch = child_of(holders.policy, &branch->children[kind], key_of_name(resource.name));
        if (!branch)
            continue;
        rights.sees_inside |= branch->first_child != 0;
        rights.object_id = branch->object_id;
        own |= branch->held;
    }
    if ((own & ~rights.held) == 0)
        rights.object_id = 0;
    rights.held |= own;
    return rights;
}

TextList policy_names_inside(Task *task, Holders holders, Resource resource, ChildKind kind)
{
    TextList levels = levels_of(task, resource.path);
    Buffer names = buffer_new(&task->arena);
    for (size_t i = 0; i < holders.count; i++) {
        unsigned held = 0;
        const Branch *branch =
            follow(holders.policy, holders.items[i], resource.warehouse_id, levels, &held);
        for (size_t at = branch ? branch->first_child : 0; at; at = branch->next_sibling) {
            branch = branch_at(holders.policy, at);
            if (branch->kind == kind)
                buffer_append_item(&names, &branch->name);
        }
    }
    return (TextList){BUFFER_ITEMS(&names, const char *), BUFFER_COUNT(&names, const char *)};
}
