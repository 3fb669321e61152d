/* Copies files from a backup to where they were, if they are missing or damaged there. */
#pragma once

#include "backup/manifest.h"
#include "backup/report.h"
#include "backup/site.h"
#include "base/map.h"
#include "base/text_set.h"

typedef struct {
    Site *site;
    const Destination *destination;
    const BackupManifest *manifest;
    Report *report;
    Map owners; /* from the id that a relation has in the backup, to its warehouse's id today */

    int64_t files;
    int64_t files_seen;
    int64_t failures;
    /* What a dry run would have put back */
    TextSet *promised;     /* all files, resolved; NULL in a real run */
    Map promised_places;   /* from a metadata file to where its line begins */
    Buffer promised_lines; /* of the list of files */
} PutBack;

PutBack put_back_new(Site *site, const Destination *destination, const BackupManifest *manifest,
                     Report *report);

/* A file that the backup cannot give, or that may not be written, is a warning. */
bool put_back_run(PutBack *put_back);

/* Returns false, without an error, unless a dry run would have put that metadata file back. */
bool put_back_read_promised(Task *task, const PutBack *put_back, const char *location, Span *bytes);
