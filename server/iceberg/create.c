#include "iceberg/create.h"

#include "iceberg/draft.h"

/* Clients compute these for display. They are never stored. */
static const char *const reserved_properties[] = {
    "format-version",           "uuid",
    "snapshot-count",           "current-snapshot-id",
    "current-snapshot-summary", "current-snapshot-timestamp-ms",
    "current-schema",           "default-partition-spec",
    "default-sort-order",
};

static const char *const retry_properties[] = {
    "commit.retry.num-retries",
    "commit.retry.min-wait-ms",
    "commit.retry.max-wait-ms",
    "commit.retry.total-timeout-ms",
};

static const char *const encryption_properties[] = {"encryption.key-id",
                                                    "encryption.data-key-length"};

static Metadata begin_metadata(const Node *request, const CreateSettings *settings,
                               RelationKind kind, json_t *properties)
{
    Metadata metadata =
        metadata_empty(kind, kind == KIND_VIEW ? VIEW_FORMAT : DEFAULT_TABLE_FORMAT);
    metadata.uuid = settings->uuid;
    metadata.location = location_trim(
        request->task, member_text_or(request, "location", settings->default_location));
    metadata.lists[LIST_PROPERTIES] = entries_of_members(request->task, properties);
    return metadata;
}

static bool check_properties(Task *task, const Metadata *table, const Schema *schema)
{
    static const char metrics_prefix[] = "write.metadata.metrics.column.";

    for (size_t i = 0; i < COUNT_OF(retry_properties); i++) {
        if (metadata_int_property(task, table, retry_properties[i], 0) < 0)
            return fail(task, ERR_BAD_REQUEST, "The property %s must not be negative",
                        retry_properties[i]);
    }
    for (size_t i = 0; i < COUNT_OF(encryption_properties); i++) {
        if (table->format_version < 3 && metadata_has_property(table, encryption_properties[i]))
            return fail(task, ERR_BAD_REQUEST, "The property %s is not supported until v3",
                        encryption_properties[i]);
    }
    EntryList properties = table->lists[LIST_PROPERTIES];
    for (size_t i = 0; i < properties.count; i++) {
        const char *name = properties.items[i].name;
        if (text_starts_with(name, metrics_prefix) &&
            !schema_field_named(schema, name + strlen(metrics_prefix)))
            return fail(task, ERR_BAD_REQUEST, "The property %s names no column of the schema",
                        name);
    }
    return task_ok(task);
}

static bool begin_table(const Node *request, const CreateSettings *settings, Metadata *table)
{
    Task *task = request->task;
    json_t *properties = member_text_map(request, "properties");
    if (!json_object_get(properties, "write.parquet.compression-codec"))
        json_object_set_new(properties, "write.parquet.compression-codec", json_string("zstd"));

    *table = begin_metadata(request, settings, KIND_TABLE, properties);
    table->format_version = metadata_int_property(task, table, "format-version",
                                                  guardrails_default_format(settings->guardrails));

    ListEditor stored = editor_new(task, table->lists[LIST_PROPERTIES], true);
    for (size_t i = 0; i < COUNT_OF(reserved_properties); i++)
        editor_remove(&stored, key_of_name(reserved_properties[i]));
    table->lists[LIST_PROPERTIES] = editor_list(&stored);
    return format_version_check(task, KIND_TABLE, table->format_version) && task_ok(task);
}

/* From the request's numbering to the renumbered schema's. */
static bool translate_source(const Node *owner, const Schema *schema, Transform *transform)
{
    const Field *source = schema_field(schema, transform->source_id);
    if (!source)
        return node_fail(owner, "cannot find source column %d", transform->source_id);
    transform->source_id = source->id;
    return true;
}

static bool add_first_spec(Draft *draft, const Node *request, const Schema *schema)
{
    Node node = node_member(request, "partition-spec");
    PartitionSpec *spec = node.json ? partition_spec_parse(&node) : &(PartitionSpec){0};
    if (!spec)
        return false;

    spec->highest_field_id = FIRST_PARTITION_FIELD_ID - 1;
    for (size_t i = 0; i < spec->count; i++) {
        spec->fields[i].id = ++spec->highest_field_id;
        if (!translate_source(&node, schema, &spec->fields[i].transform))
            return false;
    }
    return draft_add_spec(draft, spec);
}

static bool add_first_sort_order(Draft *draft, const Node *request, const Schema *schema)
{
    Node node = node_member(request, "write-order");
    SortOrder *order = node.json ? sort_order_parse(&node) : &(SortOrder){0};
    if (!order || !sort_order_check_id(&node, order))
        return false;

    for (size_t i = 0; i < order->count; i++) {
        if (!translate_source(&node, schema, &order->fields[i].transform))
            return false;
    }
    return draft_add_sort_order(draft, order) &&
           draft_set_default(draft, LIST_SORT_ORDERS, LAST_ADDED);
}

bool create_table_metadata(const Node *request, const CreateSettings *settings, Metadata *table)
{
    Task *task = request->task;
    Node schema_node = node_member(request, "schema");
    Schema *schema = schema_parse(&schema_node, settings->max_type_depth);
    if (!schema || !begin_table(request, settings, table) || !check_properties(task, table, schema))
        return false;
    schema_renumber(schema);

    Draft draft;
    draft_begin(&draft, task, table, settings->now_ms);
    if (!draft_add_schema(&draft, schema) || !add_first_spec(&draft, request, schema) ||
        !add_first_sort_order(&draft, request, schema) || !draft_finish(&draft, table))
        return false;
    *table = draft.metadata;
    return true;
}

bool create_view_metadata(const Node *request, const CreateSettings *settings, Metadata *view)
{
    Node schema_node = node_member(request, "schema");
    Node version_node = node_member(request, "view-version");
    const Schema *schema = schema_parse(&schema_node, settings->max_type_depth);
    ViewVersion *version = view_version_parse(&version_node);
    *view = begin_metadata(request, settings, KIND_VIEW, member_text_map(request, "properties"));
    if (!schema || !version)
        return false;
    if (version->dialects.count == 0)
        return node_fail(&version_node, "a view needs at least one SQL representation");
    version->id = 1;
    version->schema_id = LAST_ADDED;

    Draft draft;
    draft_begin(&draft, request->task, view, settings->now_ms);
    if (!draft_add_schema(&draft, schema) || !draft_add_view_version(&draft, version) ||
        !draft_set_view_version(&draft, LAST_ADDED) || !draft_finish(&draft, view))
        return false;
    *view = draft.metadata;
    return true;
}
