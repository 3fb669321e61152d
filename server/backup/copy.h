/* Copies the files of tables and views into a backup, and lists them in its manifest. */
#pragma once

#include "backup/manifest_writer.h"
#include "backup/site.h"
#include "catalog/survey.h"

typedef struct {
    Site *site;
    ManifestWriter *writer;
    Buffer waiting; /* files, which are copied several at once */
    Arena waiting_arena;

    int64_t files;
    int64_t bytes;
    _Atomic int64_t files_copied;
    FileTally missing; /* or damaged; each with its cause */
    FileTally outside;
} Copier;

/* In the site's task. */
Copier *copier_new(Site *site, ManifestWriter *writer);

/* A file that is missing, damaged or outside is only counted. */
bool copier_copy(Task *task, Copier *copier, Roster page);
