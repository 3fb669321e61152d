#pragma once

#include "iceberg/metadata_split.h"

/* Parses and validates a metadata file, and fills in what old writers left out. Whatever is
 * wrong with the file is ERR_BAD_REQUEST. The result points into `text`. */
bool metadata_read(Task *task, Span text, const ReadOptions *options, Metadata *metadata);
