/* The health of many tables, a page at a time. */
#pragma once

#include "care/health.h"

/* Tables go by name, and each namespace before those in it. */
typedef struct {
    const char *root; /* a namespace's path, or "" for the warehouse */
    /* The last table that was seen. The name is "" at the start of a namespace, and the path is
     * NULL after the end. */
    Identifier after;
    int64_t size; /* the most tables */
} HealthPage;

/* Appends the reports of the tables that the caller may read to an open array, and moves `after`
 * on. It also ends the page after a few seconds, however short. The metadata cache is not used. */
bool health_page_read(Request *request, HealthPage *page, const HealthQuery *query, Buffer *out);
