#pragma once

#include "base/map.h"
#include "iceberg/primitive.h"

struct Field {
    int id;
    const char *name;
    const char *full_name; /* with its parents' names, joined by dots */
    const Field *parent;   /* NULL at the top */
    bool required;
    Type type;
    const char *doc;
    Span initial_default;
    Span write_default;
};

typedef struct {
    int id;
    Type root;
    IdList identifier_ids; /* ascending */
    int highest_field_id;
    Field **all_fields;
    size_t all_field_count;
    Map index; /* ids and names to places in all_fields */
} Schema;

/* Accepts what Java's parser accepts. NULL on failure. */
Schema *schema_parse(const Node *node, int max_depth);

const Field *schema_field(const Schema *schema, int id);
const Field *schema_field_named(const Schema *schema, const char *name);

/* Whether only structs lie above the field, and so it has one value in each row. */
bool field_is_under_structs(const Field *field);

/* Also if only a struct around it can. */
bool field_can_be_null(const Field *field);

bool schema_check_format_version(Task *task, const Schema *schema, int format_version);

/* Numbers the fields from 1, in Java's order. Until the schema is parsed again, schema_field()
 * still goes by the old ids, which is how references to them are translated. */
void schema_renumber(Schema *schema);

Span schema_render(Task *task, const Schema *schema, int id);

/* The same for two schemas exactly when they differ in nothing but their own id. */
Span schema_identity(Task *task, const Schema *schema);
