/* A file's statistics by column, packed so that they take little room, and one column's are found
 * without reading the others'. */
#pragma once

#include "scan/extent.h"

/* The counts come first, and then the bounds. */
typedef enum {
    STAT_SIZE,
    STAT_VALUES,
    STAT_NULLS,
    STAT_NANS,
    STAT_LOWER,
    STAT_UPPER,
    STAT_KINDS
} StatKind;

typedef struct {
    int id;
    int64_t counts[STAT_LOWER]; /* or NOT_GIVEN */
    Span lower, upper;          /* without `data` if not given */
} ColumnStats;

/* From the values of a manifest's entry, into the task's memory. */
Span stats_pack(Task *task, const AvroValue *entry);

ColumnStats stats_find(Span packed, int id);

/* Of a column that has one value in each of the file's rows. */
Extent stats_extent(const ColumnStats *stats, TypeKind type, int64_t row_count);
