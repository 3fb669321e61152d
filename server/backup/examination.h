/* What is found out about one table or view. It changes nothing. Private to backup/. */
#pragma once

#include "backup/inspector.h"
#include "catalog/lineage.h"
#include "catalog/survey.h"

typedef struct {
    Scope scope;
    Inspector *inspector;
    const Listed *listed;

    Relation current; /* without a document if its file cannot be used */
    Error trouble;    /* why not */
    Descent descent;
    bool was_picked;    /* its newest version, with --pick */
    bool shares_folder; /* with another UUID's metadata */

    /* Where the pointer should go; otherwise the same as `current`. */
    Relation next;
    bool rolls_forward;
    bool goes_back;
    const char *problem; /* with going forward */
} Examination;

/* Loads the current version and, unless it `skips_lineage`, looks for later ones. */
bool examination_begin(Examination *examination, bool skips_lineage);

/* Waits until the later versions are too old to belong to commits that are under way. Like the
 * check, it fails with ERR_LOST_RACE if the pointer moves meanwhile (examination_wait.c). */
bool examination_outwait_commits(Examination *examination);
bool examination_check_unmoved(Examination *examination);

/* Decides on `next`. */
bool examination_choose(Examination *examination);
