#include "scan/column_stats.h"

#include <stdlib.h>

#include "base/map.h"
#include "iceberg/avro_encoding.h"
#include "iceberg/manifest_fields.h"

/* Packed statistics are a count, that many of these by ascending id, and then each column's numbers
 * in Avro's encoding. */
typedef struct {
    int32_t id;
    uint32_t offset;
} Heading;

static const int stat_fields[STAT_KINDS] = {ENTRY_SIZES, ENTRY_COUNTS, ENTRY_NULLS,
                                            ENTRY_NANS,  ENTRY_LOWERS, ENTRY_UPPERS};

typedef struct {
    Buffer columns;
    Map places;
} Gathering;

static ColumnStats stats_empty(int id)
{
    return (ColumnStats){.id = id, .counts = {NOT_GIVEN, NOT_GIVEN, NOT_GIVEN, NOT_GIVEN}};
}

static ColumnStats *column_for(Gathering *gathering, int id)
{
    size_t place = BUFFER_COUNT(&gathering->columns, ColumnStats);
    if (!map_get(&gathering->places, key_of_id(id), &place)) {
        ColumnStats column = stats_empty(id);
        buffer_append_item(&gathering->columns, &column);
        map_put(&gathering->places, key_of_id(id), place);
    }
    return gathering->columns.arena->state == ARENA_OK
               ? &BUFFER_ITEMS(&gathering->columns, ColumnStats)[place]
               : NULL;
}

static void add_stat(Gathering *gathering, StatKind kind, AvroValue key, AvroValue value)
{
    if (!key.present || !value.present || key.number != (int)key.number)
        return;
    bool is_count = !value.bytes.data && value.number >= 0;
    ColumnStats *column = column_for(gathering, (int)key.number);
    if (column && kind < STAT_LOWER && is_count)
        column->counts[kind] = value.number;
    if (column && kind >= STAT_LOWER)
        *(kind == STAT_LOWER ? &column->lower : &column->upper) = value.bytes;
}

static void gather(Gathering *gathering, const AvroValue *entry, StatKind kind)
{
    AvroValue fields[ENTRY_FIELD_COUNT];
    AvroValue *key = &fields[stat_fields[kind] + 1];
    AvroValue *value = key + 1;
    *key = *value = (AvroValue){0};

    AvroItems items = avro_items(&entry[stat_fields[kind]]);
    AvroSlots slots = {fields, COUNT_OF(fields)};
    for (AvroValue item; avro_next_item(&items, &item, slots);) {
        add_stat(gathering, kind, *key, *value);
        *key = *value = (AvroValue){0};
    }
}

static int compare_ids(const void *a, const void *b)
{
    int32_t first = *(const int32_t *)a;
    int32_t second = *(const int32_t *)b;
    return (first > second) - (first < second);
}

static void append_bound(Buffer *out, Span bound)
{
    avro_append_long(out, bound.data ? (int64_t)bound.size : NOT_GIVEN);
    buffer_append(out, bound);
}

Span stats_pack(Task *task, const AvroValue *entry)
{
    Gathering gathering = {buffer_new(&task->arena), map_new(&task->arena)};
    for (StatKind kind = 0; kind < STAT_KINDS; kind++)
        gather(&gathering, entry, kind);
    ColumnStats *columns = BUFFER_ITEMS(&gathering.columns, ColumnStats);
    uint32_t count = BUFFER_COUNT(&gathering.columns, ColumnStats);
    if (count == 0)
        return (Span){0};
    qsort(columns, count, sizeof *columns, compare_ids);

    Buffer out = buffer_new(&task->arena);
    Buffer numbers = buffer_new(&task->arena);
    buffer_append_item(&out, &count);
    for (const ColumnStats *column = columns; column < columns + count; column++) {
        buffer_append_item(&out, (&(Heading){column->id, numbers.size}));
        for (StatKind kind = 0; kind < STAT_LOWER; kind++)
            avro_append_long(&numbers, column->counts[kind]);
        append_bound(&numbers, column->lower);
        append_bound(&numbers, column->upper);
    }
    buffer_append(&out, buffer_span(&numbers));
    return task_ok(task) ? buffer_span(&out) : (Span){0};
}

ColumnStats stats_find(Span packed, int id)
{
    ColumnStats stats = stats_empty(id);
    if (packed.size == 0)
        return stats;
    const uint32_t *count = (const void *)packed.data;
    const Heading *headings = (const void *)(count + 1);
    const Heading *found = bsearch(&id, headings, *count, sizeof *headings, compare_ids);
    if (!found)
        return stats;

    const char *start = (const char *)(headings + *count) + found->offset;
    Span rest = {start, packed.data + packed.size - start};
    for (StatKind kind = 0; kind < STAT_LOWER; kind++)
        avro_take_long(&rest, &stats.counts[kind]);
    /* A bound that is not given has a size that these refuse. */
    avro_take_bytes(&rest, &stats.lower);
    avro_take_bytes(&rest, &stats.upper);
    return stats;
}

Extent stats_extent(const ColumnStats *stats, TypeKind type, int64_t row_count)
{
    int64_t values = stats->counts[STAT_VALUES];
    bool is_real = datum_kind_of(type) == DATUM_REAL;
    bool has_only_null = values != NOT_GIVEN && stats->counts[STAT_NULLS] == values;
    bool has_only_nan = values != NOT_GIVEN && is_real && stats->counts[STAT_NANS] == values;
    /* Some writers do not count the rows in which a struct around the column is null. */
    bool has_uncounted = values != NOT_GIVEN && values < row_count;

    Extent extent = {
        .may_be_null = (stats->counts[STAT_NULLS] != 0 && !has_only_nan) || has_uncounted,
        .may_be_nan = is_real && stats->counts[STAT_NANS] != 0 && !has_only_null,
        .may_be_other = !has_only_null && !has_only_nan,
    };
    extent_set_bounds(&extent, type, stats->lower, stats->upper);
    return extent;
}
