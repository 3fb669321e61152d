#include "base/clock.h"
#include "catalog/access.h"
#include "catalog/names.h"
#include "catalog/revival.h"
#include "catalog/subject.h"
#include "catalog/undo.h"

/* Between two drops that are part of emptying one namespace. */
#define LONGEST_PAUSE (600 * SECOND)

typedef struct {
    Identifier subject, as;
} Undrop;

static bool fail_nothing_dropped(Task *task, ErrorKind kind, Identifier name)
{
    return fail(task, kind, "Nothing named %s has been dropped within --log-retention",
                name_as_typed(task, name.namespace_path, name.name));
}

static bool choose_name(Scope *scope, const Undrop *undrop, Identifier *name)
{
    if (undrop->as.namespace_path)
        name->namespace_path = undrop->as.namespace_path;
    if (undrop->as.name)
        name->name = undrop->as.name;
    if (!*name->namespace_path)
        return fail(scope->task, ERR_BAD_REQUEST,
                    "as: a table, a view or a function needs a namespace");
    Identifier home = {name->namespace_path, NULL};
    return access_insist(scope, PRIVILEGE_CREATE, access_resource(scope, home));
}

static bool plan_function(Scope *scope, Revival *revival)
{
    const Undrop *undrop = revival->context;
    Members members;
    Function *wanted = task_alloc(scope->task, 1, sizeof *wanted);
    if (!wanted || !subject_resolve_function(scope, undrop->subject, &members) ||
        !history_find_dropped_function(&scope->db, members, wanted))
        return false;
    revival->functions = wanted;
    revival->function_count = 1;
    return wanted->metadata
               ? choose_name(scope, undrop, &wanted->name)
               : fail_nothing_dropped(scope->task, ERR_NO_SUCH_FUNCTION, undrop->subject);
}

static bool plan_relation(Scope *scope, Revival *revival, Identifier name, Members members)
{
    const Undrop *undrop = revival->context;
    WantedRelation *wanted = task_alloc(scope->task, 1, sizeof *wanted);
    if (!wanted || !history_find_dropped(&scope->db, members, &wanted->pointer))
        return false;
    wanted->name = name;
    revival->relations = wanted;
    revival->relation_count = 1;
    revival->namespace_count = revival->function_count = 0;
    return choose_name(scope, undrop, &wanted->name) &&
           (wanted->pointer.id || fail_nothing_dropped(scope->task, ERR_NO_SUCH_TABLE, name));
}

/* How many of the drops, newest first, were one run: without a long pause, and with nothing created
 * in between, which shows that the namespace was still in use. */
static size_t count_emptying(const Dropped *drops, size_t count)
{
    int64_t last_create = 0;
    for (size_t i = 1; i < count; i++) {
        last_create = larger(last_create, drops[i - 1].created_at);
        if (drops[i].dropped_at < last_create ||
            drops[i - 1].dropped_at - drops[i].dropped_at > LONGEST_PAUSE)
            return i;
    }
    return count;
}

/* A parent was dropped after its children, so it comes first. Of those that had one name or one
 * UUID, the last comes back. */
static bool want_all(Scope *scope, Revival *revival, const Dropped *drops, size_t count,
                     const char *new_path)
{
    Task *task = scope->task;
    WantedNamespace *namespaces = task_alloc(task, count, sizeof *namespaces);
    WantedRelation *relations = task_alloc(task, count, sizeof *relations);
    Function *functions = task_alloc(task, count, sizeof *functions);
    Map seen = map_new(&task->arena);
    Map seen_functions = map_new(&task->arena);
    bool is_renamed = !text_equal(new_path, drops->name.namespace_path);
    revival->namespaces = namespaces;
    revival->relations = relations;
    revival->functions = functions;
    revival->namespace_count = revival->relation_count = revival->function_count = 0;
    for (const Dropped *drop = drops; namespaces && relations && functions && drop < drops + count;
         drop++) {
        const char *below = drop->name.namespace_path + strlen(drops->name.namespace_path);
        Identifier name = {task_format(task, "%s%s", new_path, below), drop->name.name};
        Key key = key_of_name(name.name ? identifier_key(scope, name) : "");
        if (!name.name) {
            namespaces[revival->namespace_count++] = (WantedNamespace){
                .path = name.namespace_path, .properties = drop->properties, .is_new = is_renamed};
        } else if (drop->function.metadata) {
            Function function = drop->function;
            function.name = name;
            if (map_put(&seen_functions, key, 0))
                functions[revival->function_count++] = function;
        } else if (map_put(&seen, key_of_name(drop->pointer.uuid.text), 0) && !drop->has_moved_on &&
                   map_put(&seen, key, 0)) {
            relations[revival->relation_count++] =
                (WantedRelation){.name = name, .pointer = drop->pointer};
        }
    }
    return task_ok(task);
}

static bool plan_namespace(Scope *scope, Revival *revival, Identifier name)
{
    const Undrop *undrop = revival->context;
    Task *task = scope->task;
    const char *new_path =
        (undrop->as.namespace_path ? subject_as_namespace(task, undrop->as) : name).namespace_path;
    NamespaceRow dropped;
    NamespaceRow occupant;
    Resource old_parent = access_resource(scope, access_parent(task, name.namespace_path));
    Resource new_parent = access_resource(scope, access_parent(task, new_path));
    if (!access_insist(scope, PRIVILEGE_MANAGE, old_parent) ||
        !access_insist(scope, PRIVILEGE_CREATE, new_parent) ||
        !namespaces_find_dropped(&scope->db, scope->warehouse->id, name.namespace_path, &dropped) ||
        !(dropped.id || fail_nothing_dropped(task, ERR_NO_SUCH_NAMESPACE, name)) ||
        !namespace_check_new(scope, new_path) ||
        !namespaces_find(&scope->db, scope->warehouse->id, new_path, ROW_UNLOCKED, &occupant))
        return false;
    if (occupant.id)
        return fail(
            task, ERR_ALREADY_EXISTS,
            "Namespace already exists: %s. Undrop the old one under another name, or rewind",
            namespace_display(task, new_path));

    size_t count;
    const Dropped *drops = history_list_dropped(&scope->db, dropped.id, &count);
    if (!drops)
        return false;
    /* Another undrop has got in first, or the database's clock has stepped back. */
    if (count == 0 || drops->name.name ||
        !text_equal(drops->name.namespace_path, name.namespace_path))
        return fail(task, ERR_COMMIT_FAILED, "The namespace %s has changed since it was dropped",
                    namespace_display(task, name.namespace_path));
    return want_all(scope, revival, drops, count_emptying(drops, count), new_path);
}

static bool plan(Scope *scope, Revival *revival)
{
    Identifier subject = ((const Undrop *)revival->context)->subject;
    Members members;
    if (!subject_resolve(scope, &subject, false, &members))
        return false;
    return subject.name ? plan_relation(scope, revival, subject, members)
                        : plan_namespace(scope, revival, subject);
}

static const char *describe(Task *task, const Revival *revival, const RevivalOutcome *outcome)
{
    (void)revival;
    Buffer out = buffer_new(&task->arena);
    buffer_append_char(&out, '{');
    revival_append_changes(task, &out, outcome);
    buffer_append_char(&out, '}');
    return buffer_text(&out);
}

bool undo_drop(Request *request, Identifier subject, bool is_function, Identifier as, bool dry_run)
{
    Revival revival = {
        .operation = "undrop",
        .dry_run = dry_run,
        .only_undrops = true,
        .plan = is_function ? plan_function : plan,
        .describe = describe,
        .context = &(Undrop){subject, as},
    };
    RevivalOutcome outcome;
    return revival_run(request, &revival, &outcome);
}
