/* Some of a scan's data files, with their deletes. It keeps copies, so that no manifest has to stay
 * in memory. */
#pragma once

#include "scan/scan.h"

/* Where a file is in a scan, by the caller's numbers. */
typedef struct {
    size_t manifest;
    size_t file;
} ScanPlace;

typedef struct {
    ScanFile file;
    ScanPlace place;
    const char *partition_key; /* made when a delete needs it */
    Buffer deletes;            /* places among the page's delete files; no vector */
    size_t vector;             /* such a place, or NO_FILE */
} ScanTask;

typedef struct {
    Scan *scan;
    Buffer tasks;
    Buffer deletes; /* ScanFile */
    size_t size;    /* roughly, of its tasks as JSON */
    bool has_rest;
    ScanPlace rest; /* the first file that it has no room for */
} ScanPage;

ScanPage page_new(Scan *scan);

static inline size_t page_count(const ScanPage *page)
{
    return BUFFER_COUNT(&page->tasks, ScanTask);
}

bool page_add(ScanPage *page, const ScanFile *file, ScanPlace place);

/* Leaves the files from there on to another page. */
void page_end_at(ScanPage *page, ScanPlace place);

/* After the last data file: whether a manifest of delete files may have any for the page. */
bool page_needs_deletes(const ScanPage *page, const ScanSpec *spec, const ListedManifest *listed);

/* If the files have too many deletes, it gives up the last of them. */
bool page_attach_deletes(ScanPage *page, const Decoded *manifest);

/* The members "file-scan-tasks" and "delete-files" of an object. */
void page_append_json(Buffer *out, const ScanPage *page);
