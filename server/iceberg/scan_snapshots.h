/* Which snapshots a scan reads. Private to iceberg/. */
#pragma once

#include "iceberg/scan.h"

/* Also gives the last snapshot of the scan's range, or NULL for a table without any. */
bool scan_choose_snapshots(Scan *scan, const Node *request, const Entry **last);
