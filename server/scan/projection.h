/* From a filter on columns to one on the fields of a partition. */
#pragma once

#include "iceberg/partition_spec.h"
#include "scan/filter.h"

/* The inclusive projection: it holds for the partition of every row that the filter holds for. */
const Filter *filter_project(Task *task, const Filter *filter, const PartitionSpec *spec);
