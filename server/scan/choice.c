#include "scan/choice.h"

static Extent measure_manifest(const Term *term, const void *listed)
{
    return listed_extent(listed, term->id, term->type);
}

static Extent measure_partition(const Term *term, const void *file)
{
    return extent_of_partition_value(&((const ScanFile *)file)->partition[term->id]);
}

static Extent measure_column(const Term *term, const void *file)
{
    return scan_file_extent(file, term->id, term->type);
}

/* Equality deletes may carry other columns too, whose values say nothing of the deleted rows. */
static Extent measure_key_column(const Term *term, const void *file)
{
    IdList keys = ((const ScanFile *)file)->equality_ids;
    for (size_t i = 0; i < keys.count; i++) {
        if (keys.items[i] == term->id)
            return measure_column(term, file);
    }
    return (Extent){.may_be_null = true, .may_be_nan = true, .may_be_other = true};
}

static bool has_summaries(const ScanSpec *spec, const ListedManifest *listed)
{
    return listed->summary_count == spec->type.spec->count;
}

bool scan_needs_data_manifest(const ScanSpec *spec, const ListedManifest *listed)
{
    return !listed->is_empty && (!has_summaries(spec, listed) ||
                                 filter_may_match(spec->filter, measure_manifest, listed));
}

/* An imported Avro file has a negative count, and no statistics to rely on. */
static bool may_have_rows(const Scan *scan, Measure measure, const ScanFile *file)
{
    if (scan->filter->op == OP_TRUE || file->record_count < 0)
        return true;
    return file->record_count > 0 && filter_may_match(scan->filter, measure, file);
}

bool scan_needs_data_file(const Scan *scan, const ScanSpec *spec, const ScanFile *file)
{
    if (scan->is_incremental && !map_get(&scan->appends, key_of_id(file->added_by), NULL))
        return false;
    return filter_may_match(spec->filter, measure_partition, file) &&
           may_have_rows(scan, measure_column, file);
}

bool scan_needs_delete_file(const Scan *scan, const ScanFile *deletes)
{
    bool has_keys = deletes->content == CONTENT_EQUALITY_DELETES;
    return may_have_rows(scan, has_keys ? measure_key_column : measure_column, deletes);
}

bool manifest_may_delete_from(const ScanSpec *spec, const ListedManifest *listed,
                              const ScanFile *data)
{
    const PartitionType *type = &spec->type;
    if (listed->is_empty || listed->manifest.sequence_number < data->sequence_number)
        return false;
    /* Global deletes have another spec. So do DuckDB's for a file from before a change of spec. */
    if (type->spec->id != data->spec_id)
        return true;
    for (size_t i = 0; has_summaries(spec, listed) && i < type->spec->count; i++) {
        Extent summary = listed_extent(listed, i, type->types[i]->kind);
        Extent value = extent_of_partition_value(&data->partition[i]);
        if (type->types[i]->kind != TYPE_UNKNOWN && !extents_may_meet(&summary, &value))
            return false;
    }
    return true;
}

static bool keys_may_meet(Scan *scan, const ScanFile *deletes, const ScanFile *data)
{
    for (size_t i = 0; i < deletes->equality_ids.count; i++) {
        const Field *key = scan_field(scan, (int)deletes->equality_ids.items[i]);
        if (!key || !type_is_primitive(&key->type))
            continue;
        Extent deleted = scan_file_extent(deletes, key->id, key->type.kind);
        Extent present = scan_file_extent(data, key->id, key->type.kind);
        if (!field_can_be_null(key))
            deleted.may_be_null = false;
        if (!extents_may_meet(&deleted, &present))
            return false;
    }
    return true;
}

bool deletes_apply(Scan *scan, const ScanFile *deletes, const ScanFile *data)
{
    if (deletes->content == CONTENT_POSITION_DELETES)
        return deletes->sequence_number >= data->sequence_number;
    return deletes->sequence_number > data->sequence_number && keys_may_meet(scan, deletes, data);
}
