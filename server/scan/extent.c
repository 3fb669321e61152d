#include "scan/extent.h"

Extent extent_of_partition_value(const Datum *value)
{
    if (value->kind == DATUM_NONE)
        return (Extent){.may_be_null = true, .is_below_all = true};
    if (datum_is_nan(value))
        return (Extent){.may_be_nan = true, .is_above_all = true};
    return (Extent){.may_be_other = true, .lower = *value, .upper = *value};
}

static void forget_bounds(Extent *extent)
{
    extent->lower = extent->upper = (Datum){0};
}

/* Java orders a UUID as two signed longs, and other writers as bytes. This leaves bounds that hold
 * whichever wrote them. */
static void loosen_uuid_bounds(Extent *extent)
{
    if (extent->lower.kind == DATUM_NONE || extent->upper.kind == DATUM_NONE) {
        forget_bounds(extent);
    } else if (datum_compare(&extent->lower, &extent->upper) != 0) {
        extent->lower.bytes.size = extent->upper.bytes.size = UUID_SIZE / 2;
        extent->upper_is_prefix = true;
    }
}

void extent_set_bounds(Extent *extent, TypeKind type, Span lower, Span upper)
{
    extent->lower = datum_from_bound(type, lower);
    extent->upper = datum_from_bound(type, upper);
    if (type == TYPE_UUID)
        loosen_uuid_bounds(extent);
    /* Old writers let a NaN into the bounds, which spoiled both. */
    bool has_nan = datum_is_nan(&extent->lower) || datum_is_nan(&extent->upper);
    if (has_nan || (extent->lower.kind != DATUM_NONE && extent_ends_before(extent, &extent->lower)))
        forget_bounds(extent);
}

void extent_transform(Extent *extent, const Transform *transform, TypeKind source)
{
    if (transform->kind == TRANSFORM_BUCKET) {
        forget_bounds(extent);
        return;
    }
    extent->lower = transform_apply(transform, source, extent->lower);
    extent->upper = transform_apply(transform, source, extent->upper);
    Datum written = transform_wrap(transform, source, extent->lower);
    if (datum_compare(&written, &extent->lower) != 0)
        forget_bounds(extent);
}

bool extent_starts_after(const Extent *extent, const Datum *value)
{
    return extent->lower.kind == value->kind && datum_compare(&extent->lower, value) > 0;
}

bool extent_ends_before(const Extent *extent, const Datum *value)
{
    if (extent->upper.kind != value->kind)
        return false;
    Datum compared = *value;
    if (extent->upper_is_prefix)
        compared.bytes = bytes_truncate(TYPE_BINARY, value->bytes, extent->upper.bytes.size);
    return datum_compare(&extent->upper, &compared) < 0;
}

static bool is_wholly_before(const Extent *a, const Extent *b)
{
    /* -0.0 and 0.0 may be taken for equal. */
    if (a->upper.kind == DATUM_REAL && b->lower.kind == DATUM_REAL)
        return a->upper.real < b->lower.real;
    return extent_ends_before(a, &b->lower);
}

bool extents_may_meet(const Extent *a, const Extent *b)
{
    if ((a->may_be_null && b->may_be_null) || (a->may_be_nan && b->may_be_nan))
        return true;
    return (a->may_be_other || a->may_be_nan) && (b->may_be_other || b->may_be_nan) &&
           !is_wholly_before(a, b) && !is_wholly_before(b, a);
}
