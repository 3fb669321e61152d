/* Plans a part of a scan: one page of files, and what is left after it. */
#pragma once

#include "catalog/request.h"
#include "scan/page.h"

/* A stretch of a scan's files. Manifests are numbered in the order of their lists, which never
 * change, so it means the same to every daemon. */
typedef struct {
    size_t manifest; /* the first, */
    size_t file;     /* from this file on */
    size_t end;      /* the manifest after the last */
} Stretch;

#define WHOLE_SCAN ((Stretch){0, 0, SIZE_MAX})

enum {
    MOST_LANES = 8
};

typedef struct {
    ScanPage page;
    Stretch rest[MOST_LANES];
    size_t rest_count;
} Plan;

/* For the request's table. What does not fit the page is left as at most `lanes` stretches. */
bool plan_stretch(Request *request, Scan *scan, Stretch stretch, size_t lanes, Plan *plan);
