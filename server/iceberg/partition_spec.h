#pragma once

#include "iceberg/transform.h"

enum {
    FIRST_PARTITION_FIELD_ID = 1000
};

typedef struct {
    int id;
    const char *name;
    Transform transform;
} PartitionField;

typedef struct {
    int id;
    PartitionField *fields;
    size_t count;
    int highest_field_id; /* 999 if there are no fields */
} PartitionSpec;

/* Fields without an id are numbered from 1000. NULL on failure. */
PartitionSpec *partition_spec_parse(const Node *node);

/* What must hold for a new spec, and for the default one. */
bool partition_spec_check(Task *task, const PartitionSpec *spec, const Schema *schema);

/* What Java demands even of a spec that is no longer in use, whose columns may be gone. */
bool partition_spec_check_retired(Task *task, const PartitionSpec *spec, const Schema *schema);

/* A part of both: a field may have the name of a column only if that is its source. */
bool partition_spec_check_names(Task *task, const PartitionSpec *spec, const Schema *schema);

/* Also if it has only void fields. */
bool partition_spec_is_unpartitioned(const PartitionSpec *spec);

bool partition_spec_has_sequential_ids(const PartitionSpec *spec);

Span partition_spec_render(Task *task, const PartitionSpec *spec, int id);

/* The same for two specs exactly when they differ in nothing but spec and field ids. */
Span partition_spec_identity(Task *task, const PartitionSpec *spec);
