/* Makes a timeline of TAU's snapshots: what a thread did between two of them is an iteration. */
#pragma once

#include "core/trial/trial.h"

typedef struct {
    PmTimeline *timeline;
    const void *owner; /* the thread of the latest snapshot */
    uint32_t count;    /* of its snapshots so far */
    double seconds;
    PmCellSet totals;
} PmSnapshots;

void pm_snapshots_clear(PmSnapshots *snapshots);

/* `row` has the thread's totals so far, in microseconds. The snapshots of a thread follow each other. */
void pm_snapshots_add(PmSnapshots *snapshots, const PmEvents *events, const PmThread *thread,
                      const PmCellSet *row);

/* Gives the trial the timeline, if some thread had several snapshots. */
void pm_snapshots_finish(PmSnapshots *snapshots, PmTrial *trial);
