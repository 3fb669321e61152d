/* What is known of the values that some rows have in one column or one field of a partition. */
#pragma once

#include "iceberg/transform_value.h"

typedef struct {
    bool may_be_null;
    bool may_be_nan;
    bool may_be_other;
    Datum lower, upper;   /* of the others */
    bool upper_is_prefix; /* values that start with it are within the bounds */
    /* Among partitions, Java sorts null first and NaN last, and so keeps their files. */
    bool is_below_all, is_above_all;
} Extent;

Extent extent_of_partition_value(const Datum *value);

/* Leaves out a bound that cannot be trusted. */
void extent_set_bounds(Extent *extent, TypeKind type, Span lower, Span upper);

void extent_transform(Extent *extent, const Transform *transform, TypeKind source);

/* Whether the value is certainly outside the bounds, on that side. */
bool extent_starts_after(const Extent *extent, const Datum *value);
bool extent_ends_before(const Extent *extent, const Datum *value);

/* Whether the two may have a value in common, null included. */
bool extents_may_meet(const Extent *a, const Extent *b);
