/* The journal's files. Each is named after itself and the one before it, so a listing shows the
 * chain, a gap in it, and the fork that a recovery to an earlier time leaves. */
#pragma once

#include "backup/manifest.h"

#define SEGMENT_SUFFIX ".segment"

/* An id that sorts after `previous`, which is NULL for the first. */
const char *segment_new_id(Task *task, int64_t moment, const char *previous);

/* A round may take several segments, and `goes_on` after each but the last. */
const char *segment_name(Task *task, const char *id, const char *previous, bool goes_on);

typedef struct {
    const char *name;
    const char *id;
    const char *previous;
    int64_t moment;
    bool goes_on;
} Segment;

typedef struct {
    Segment *items;
    size_t count;
} Segments;

/* Oldest first. */
bool segment_list(Task *task, const Destination *destination, Segments *segments);

/* Those up to the moment. With `and_next`, also those of the first round after it. */
Segments segments_until(Segments all, int64_t moment, bool and_next);

/* `lost_through` is the id up to which rows were pruned before they could be shipped, or 0. */
bool segment_read(Task *task, const Destination *destination, const char *name, Span *lines,
                  int64_t *lost_through);

typedef struct {
    Segments segments;
    const char *fault; /* that keeps later segments out, or NULL */
    bool is_abandoned; /* they are on a branch that forked before the backup */
} Chain;

/* The whole rounds that continue the backup, on the newest branch. */
bool segment_chain(Task *task, const Destination *destination, Segments all, const Summary *backup,
                   Chain *chain);

/* Whether the newest branch goes on from the backup. Also false after a failure. */
bool segments_continue(Task *outer, const Destination *destination, Segments all,
                       const Summary *backup);

/* Says so if the backup knew a journal of which nothing is left; otherwise NULL. */
const char *segments_loss(Task *task, const Destination *destination, Segments all,
                          const Summary *backup);
