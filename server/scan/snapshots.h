/* Which snapshots a scan reads. Private to scan/. */
#pragma once

#include "scan/scan.h"

/* Also gives the last snapshot of the scan's range, or NULL for a table without any. */
bool scan_choose_snapshots(Scan *scan, const Node *request, const Entry **last);
