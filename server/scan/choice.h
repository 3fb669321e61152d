/* Which manifests and files a scan needs. In doubt, it needs them. */
#pragma once

#include "scan/scan.h"

bool scan_needs_data_manifest(const ScanSpec *spec, const ListedManifest *listed);
bool scan_needs_data_file(const Scan *scan, const ScanSpec *spec, const ScanFile *file);

/* Whether a manifest of delete files, with that spec, may have any for the data file. */
bool manifest_may_delete_from(const ScanSpec *spec, const ListedManifest *listed,
                              const ScanFile *data);

/* Whether any row that the file deletes may be one that the filter selects. */
bool scan_needs_delete_file(const Scan *scan, const ScanFile *deletes);

/* For deletes in whose scope the data file lies: whether they are late enough, and whether their
 * statistics leave room for any of its rows. */
bool deletes_apply(Scan *scan, const ScanFile *deletes, const ScanFile *data);
