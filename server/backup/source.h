/* What a restore starts from: a backup, and the journal after it. Private to backup/. */
#pragma once

#include "backup/manifest.h"
#include "backup/report.h"
#include "backup/segment.h"
#include "backup/site.h"
#include "metastore/replay.h"

typedef struct {
    Site *site;
    const Destination *destination;
    Report *report;
    bool is_part;
    Summaries all;
    Segments segments; /* of the journal, if it is used */
    BackupManifest manifest;
    int64_t until; /* --to, or the end of time */
} Source;

/* Takes the backup that --backup names, or the newest up to --to that the journal goes on from. */
bool source_open(Source *source);

/* Stages as much of the journal as continues the backup, whose rows must be in the database. */
bool source_stage_journal(Source *source);

void source_note_replay(Source *source, Replayed replayed);

/* If files are missing that another backup may have, a warning names that one. */
void source_suggest_data(Source *source);
