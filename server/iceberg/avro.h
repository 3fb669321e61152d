/* Reads chosen fields from an Avro container file, one block at a time. Fields are found by
 * Iceberg's field ids. Whatever is wrong with the file is ERR_BAD_REQUEST, and is found in time
 * that grows no faster than its decompressed size. */
#pragma once

#include "base/task.h"

enum {
    AVRO_LARGEST_BLOCK = 128 << 20
};

typedef struct AvroType AvroType;

typedef struct {
    bool in_schema;
    bool present;   /* false for null, and for a field that the file does not have */
    bool is_int;    /* and not a long */
    int64_t number; /* of an int, a long or a boolean */
    Span bytes;     /* of a string, bytes, a fixed, a float or an array; else without `data` */
    const AvroType *item_type; /* of an array */
} AvroValue;

/* Room for the values of a query's first `count` fields. A file may put any field anywhere, and
 * those without room are skipped. */
typedef struct {
    AvroValue *values;
    size_t count;
} AvroSlots;

#define AVRO_NO_SLOTS ((AvroSlots){0})

/* Goes through an array. Anything else counts as an empty one. */
typedef struct {
    Span rest;
    const AvroType *type;
    int64_t left_in_block;
} AvroItems;

AvroItems avro_items(const AvroValue *array);

/* Gives the item itself. If it is a record, sets those of the query's values that it has. */
bool avro_next_item(AvroItems *items, AvroValue *item, AvroSlots slots);

typedef struct {
    /* Gives some bytes from this offset on, and says whether the file ends with them. */
    bool (*fetch)(Task *task, size_t offset, Span *bytes, bool *is_last, void *context);
    /* Called now and then. It fails if the reading must stop. */
    bool (*keep_going)(Task *task, void *context);
    void *context;
} AvroSource;

/* A record whose fields are numbered by themselves, so that their ids may equal those outside. */
typedef struct {
    int field_id;
    size_t first_slot; /* the query's ids from here on are theirs, and theirs alone */
} AvroScope;

typedef struct {
    const int *field_ids; /* at any depth; one inside an array is for avro_next_item() */
    size_t field_count;
    /* Gets a value for each of those ids. They and the task last for this call only. */
    bool (*visit)(Task *task, const AvroValue *values, void *context);
    void *context;
    const AvroScope *scope; /* or NULL */
} AvroQuery;

bool avro_read(Task *outer, const AvroSource *source, const AvroQuery *query);
