#include "catalog/search.h"

#include "catalog/access.h"

/* The lists of a SearchArea, while they grow. */
typedef struct {
    Buffer trees, branches, relations;
} Granted;

static void add_grant(Task *task, Granted *granted, const PermissionRow *grant)
{
    if (!grant->name)
        buffer_append_item(&granted->trees, &grant->path);
    else if (!grant->is_function)
        buffer_append_item(&granted->relations, &grant->object_id);
    for (const char *path = grant->path; path; path = access_parent(task, path).namespace_path)
        buffer_append_item(&granted->branches, &path);
}

static TextList as_texts(const Buffer *buffer)
{
    return (TextList){BUFFER_ITEMS(buffer, const char *), BUFFER_COUNT(buffer, const char *)};
}

static void narrow_to_grants(Task *task, Holders holders, SearchArea *area)
{
    Buffer empty = buffer_new(&task->arena);
    Granted granted = {empty, empty, empty};
    for (size_t i = 0; i < holders.count; i++) {
        for (size_t at = 0; at < holders.items[i]->permission_count; at++) {
            const PermissionRow *grant = &holders.items[i]->permissions[at];
            if (grant->warehouse_id == area->warehouse_id && grant->path && !grant->is_dormant)
                add_grant(task, &granted, grant);
        }
    }
    area->trees = as_texts(&granted.trees);
    area->branches = as_texts(&granted.branches);
    area->relations = ids_in_buffer(&granted.relations);
}

Rows *search_visible(Scope *scope, const Search *search)
{
    Resource warehouse = access_resource(scope, WHOLE_WAREHOUSE);
    if (!access_sees_whole(scope, warehouse) && !access_catch_up(scope))
        return NULL;
    SearchArea area = {.warehouse_id = warehouse.warehouse_id,
                       .is_whole = access_sees_whole(scope, warehouse)};
    if (!area.is_whole)
        narrow_to_grants(scope->task, scope->caller->holders, &area);
    return task_ok(scope->task) ? search_names(&scope->db, &area, search) : NULL;
}
