#include "import/inventory.h"

#include <stdlib.h>

const char *import_outcome_name(ImportOutcome outcome)
{
    static const char *const names[IMPORT_OUTCOMES] = {"added", "updated", "unchanged",
                                                       "ahead", "failed",  "not-tried"};
    return names[outcome];
}

const char *import_item_kind(const ImportItem *item)
{
    return item->name.name ? kind_name(item->kind) : "namespace";
}

Inventory inventory_new(Task *task, const char *scope)
{
    return (Inventory){.task = task,
                       .scope = scope,
                       .memory = buffer_new(&task->arena),
                       .places = map_new(&task->arena)};
}

bool inventory_covers(const Inventory *inventory, const char *path)
{
    const char *scope = inventory->scope;
    return !scope || (text_starts_with(path, scope) &&
                      (!path[strlen(scope)] || path[strlen(scope)] == LEVEL_SEPARATOR));
}

/* A source may give a table and a view one name. */
static Key key_of(Task *task, Identifier name, RelationKind kind)
{
    const char *own = name.name ? name.name : "";
    return key_of_name(task_format(task, "%d:%zu:%s%s", name.name ? (int)kind : 0, strlen(own), own,
                                   name.namespace_path));
}

ImportItem *inventory_find(const Inventory *inventory, Identifier name, RelationKind kind)
{
    Task task;
    size_t place;
    task_begin_inner(&task, task_current());
    bool is_known = map_get(&inventory->places, key_of(&task, name, kind), &place);
    task_end_inner(&task);
    return is_known ? inventory->items[place] : NULL;
}

/* NULL at the top. */
static const char *parent_of(Task *task, Identifier name)
{
    const char *path = name.namespace_path;
    const char *end = strrchr(path, LEVEL_SEPARATOR);
    if (name.name)
        return *path ? path : NULL;
    return end ? task_copy_text(task, (Span){path, end - path}) : NULL;
}

static bool append(Inventory *inventory, ImportItem *item)
{
    Task *task = inventory->task;
    buffer_append_pointer(&inventory->memory, item);
    inventory->items = BUFFER_ITEMS(&inventory->memory, ImportItem *);
    if (task->arena.state != ARENA_OK)
        return false;
    map_put(&inventory->places, key_of(task, item->name, item->kind), inventory->count++);
    return true;
}

ImportItem *inventory_add(Inventory *inventory, Identifier name, RelationKind kind)
{
    Task *task = inventory->task;
    ImportItem *item = inventory_find(inventory, name, kind);
    if (item)
        return item;
    const char *parent_path = parent_of(task, name);
    ImportItem *parent =
        parent_path ? inventory_add(inventory, (Identifier){parent_path, NULL}, KIND_ANY) : NULL;
    item = task_alloc(task, 1, sizeof *item);
    if (!item)
        return NULL;
    *item = (ImportItem){
        .name = {task_copy_text(task, span_of(name.namespace_path)),
                 name.name ? task_copy_text(task, span_of(name.name)) : NULL},
        .kind = kind,
        .parent = parent,
        .outcome = IMPORT_NOT_TRIED,
    };
    return append(inventory, item) ? item : NULL;
}

void inventory_fail(Inventory *inventory, ImportItem *item, const char *reason)
{
    if (item->outcome != IMPORT_FAILED)
        item->note = task_copy_text(inventory->task, span_of(reason));
    item->outcome = IMPORT_FAILED;
}

void inventory_take_error(Inventory *inventory, ImportItem *item, Task *task, const char *preface)
{
    Error error = task_take_error(task);
    inventory_fail(inventory, item, task_format(task, "%s%s", preface, error.message));
}

static int compare_items(const void *left, const void *right)
{
    const ImportItem *a = *(ImportItem *const *)left;
    const ImportItem *b = *(ImportItem *const *)right;
    int order = strcmp(a->name.namespace_path, b->name.namespace_path);
    if (order != 0)
        return order;
    if (!a->name.name || !b->name.name)
        return !b->name.name - !a->name.name;
    order = strcmp(a->name.name, b->name.name);
    return order != 0 ? order : (int)a->kind - (int)b->kind;
}

void inventory_sort(Inventory *inventory)
{
    Inventory sorted = inventory_new(inventory->task, inventory->scope);
    if (inventory->count > 0)
        qsort(inventory->items, inventory->count, sizeof(ImportItem *), compare_items);
    for (size_t i = 0; i < inventory->count; i++)
        append(&sorted, inventory->items[i]);
    *inventory = sorted;
}
