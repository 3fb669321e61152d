#include "client/call.h"
#include "client/discover.h"
#include "client/login.h"
#include "client/paging.h"
#include "http/url.h"
#include "import/source.h"

#define UNREADABLE "Reading the source failed: "

enum {
    PAGE_SIZE = 1000
};

static const char *encode_path(Task *task, const RestCatalog *catalog, const char *path)
{
    return rest_namespace(task, catalog, text_split(task, path, LEVEL_SEPARATOR));
}

const char *import_namespace_route(Task *task, const RestCatalog *catalog, const char *path)
{
    return task_format(task, "/namespaces/%s", encode_path(task, catalog, path));
}

typedef struct {
    RestClient *client;
    bool is_optional;
} Listing;

/* A catalog that has no views, or no nested namespaces, refuses the first page of them. */
static json_t *read_page(Task *task, const char *path, void *context)
{
    Listing *listing = context;
    json_t *page = rest_call(task, listing->client, "GET", path, NULL);
    int status = listing->client->status;
    bool is_refused = status == 400 || (status >= 404 && status <= 406) || status == 501;
    if (listing->is_optional && is_refused && task_catch(task, ERR_UNAVAILABLE))
        return json_object();
    listing->is_optional = false;
    return page;
}

static Node list(Task *task, Listing listing, const char *route, const char *member)
{
    Paging paging = {route, member, PAGE_SIZE, INT64_MAX};
    return node_root(task, task_ok(task) ? paging_read(task, &paging, read_page, &listing) : NULL,
                     member);
}

/* `parent` is NULL for the top. */
static bool add_children(Task *task, Inventory *inventory, RestClient *client, const char *parent)
{
    const char *route = "/namespaces";
    if (parent)
        route =
            task_format(task, "%s?parent=%s", route, encode_path(task, client->catalog, parent));
    Node children = list(task, (Listing){client, parent != NULL}, route, "namespaces");
    for (size_t i = 0; i < node_length_or_0(&children); i++) {
        Node levels = node_item(&children, i);
        const char *path = text_join(task, node_texts(&levels), LEVEL_SEPARATOR);
        /* Some catalogs ignore the parent. */
        if (*path && inventory_covers(inventory, path))
            inventory_add(inventory, (Identifier){path, NULL}, KIND_ANY);
    }
    return task_ok(task);
}

static bool add_relations(Task *task, Inventory *inventory, RestClient *client, const char *path,
                          RelationKind kind)
{
    const char *route = task_format(
        task, "%s/%ss", import_namespace_route(task, client->catalog, path), kind_name(kind));
    Node identifiers = list(task, (Listing){client, kind == KIND_VIEW}, route, "identifiers");
    for (size_t i = 0; i < node_length_or_0(&identifiers); i++) {
        Node identifier = node_item(&identifiers, i);
        Identifier name = {path, member_text(&identifier, "name")};
        if (task_ok(task))
            inventory_add(inventory, name, kind);
    }
    return task_ok(task);
}

/* In the inventory's task. One that is not found may still exist through what is in it. */
static bool read_properties(Task *task, RestClient *client, ImportItem *item)
{
    const char *route = import_namespace_route(task, client->catalog, item->name.namespace_path);
    Node answer = node_root(task, rest_call(task, client, "GET", route, NULL), "answer");
    if (client->status == 404 && task_catch(task, ERR_UNAVAILABLE))
        answer.json = json_object();
    json_drop_nulls(answer.json);
    json_t *properties = task_ok(task) ? member_text_map(&answer, "properties") : NULL;
    item->properties = task_ok(task) ? properties : NULL;
    return task_ok(task);
}

static bool read_contents(Inventory *inventory, RestClient *client, const char *path)
{
    Task task;
    task_begin_inner(&task, inventory->task);
    add_relations(&task, inventory, client, path, KIND_TABLE);
    if (!client->catalog->lacks_views)
        add_relations(&task, inventory, client, path, KIND_VIEW);
    add_children(&task, inventory, client, path);
    return task_end_inner(&task);
}

static bool read_namespace(Inventory *inventory, RestClient *client, ImportItem *item)
{
    const char *path = item->name.namespace_path;
    return read_properties(inventory->task, client, item) &&
           (!inventory_covers(inventory, path) || read_contents(inventory, client, path));
}

/* The inventory grows on the way, and so serves as the queue. */
static bool walk(Inventory *inventory, const RestCatalog *catalog, const char *step,
                 ImportProgress progress)
{
    Task *task = inventory->task;
    RestClient client;
    if (!rest_open(task, catalog, &client))
        return false;
    if (inventory->scope)
        inventory_add(inventory, (Identifier){inventory->scope, NULL}, KIND_ANY);
    else
        add_children(task, inventory, &client, NULL);

    int silences = 0;
    for (size_t i = 0; i < inventory->count && task_ok(task); i++) {
        ImportItem *item = inventory->items[i];
        if (item->name.name)
            continue;
        progress(step, 0, task_format(task, "%zu names listed", inventory->count));
        bool ok = read_namespace(inventory, &client, item);
        bool is_fatal = import_is_hopeless(&silences, client.status) ||
                        text_equal(item->name.namespace_path, inventory->scope);
        if (!ok && !is_fatal)
            inventory_take_error(inventory, item, task, UNREADABLE);
    }
    return task_ok(task);
}

static json_t *load_relation(Task *task, RestClient *client, const ImportItem *item)
{
    const char *route =
        task_format(task, "%s/%ss/%s%s",
                    import_namespace_route(task, client->catalog, item->name.namespace_path),
                    kind_name(item->kind), url_encode(task, item->name.name),
                    item->kind == KIND_TABLE ? "?snapshots=refs" : "");
    return rest_call(task, client, "GET", route, NULL);
}

static void record_location(Task *task, Inventory *inventory, ImportItem *item,
                            const json_t *answer)
{
    const char *location = json_get_text(answer, "metadata-location");
    if (location)
        item->location = task_copy_text(inventory->task, span_of(location));
    else
        fail(task, ERR_UNAVAILABLE, "The answer has no metadata-location");
}

bool import_read_rest(Inventory *inventory, const Options *options, const char *step,
                      ImportProgress progress)
{
    Task *task = inventory->task;
    RestCatalog catalog = {
        .uris = {(const char **)&options->from, 1},
        .token = options->from_token,
        .ca_file = options->ca_file,
        .is_source = true,
        .timeout = options->timeout,
    };
    if (options->from_credential)
        catalog.login =
            login_new(task, options->from_credential, options->from_oauth_uri, options->from_scope);
    ImportRound round = {.step = step,
                         .preface = UNREADABLE,
                         .catalog = &catalog,
                         .progress = progress,
                         .call = load_relation,
                         .record = record_location};
    return rest_discover(task, &catalog, options->from_warehouse, NULL) &&
           walk(inventory, &catalog, step, progress) && import_round_run(inventory, &round);
}
