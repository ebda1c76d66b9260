/* A trial's timeline under the user's selection: a dense row of its largest events for each slice. */
#pragma once

#include "core/table/table.h"
#include "core/trial/trial.h"
#include "core/view/selection.h"

typedef struct {
    const PmTrial *trial;
    const PmTimeline *timeline;
    size_t n_slices, n_events, n_ranks;
    const char **names; /* by falling time; the last is `other` if some are left out */
    double *values;     /* slices x events: the mean thread's, where threads that take turns are one */
    int *ranks;
    double *busy;   /* ranks x slices: the mean thread's work, or NAN where the rank lacks the slice */
    double *parts;  /* slices x parts x events, if the iterations are cut into several; otherwise NULL */
    bool of_chosen; /* `busy` is the time in the events that the user chose instead */
} PmSliced;

/* Keeps `most` events, and makes one of the rest. */
PmSliced *pm_sliced_new(const PmTrial *trial, PmSelection *selection, size_t most, GError **error);
void pm_sliced_free(PmSliced *sliced);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmSliced, pm_sliced_free)

static inline PmSlice pm_sliced_at(const PmSliced *sliced, size_t slice)
{
    return g_array_index(sliced->timeline->slices, PmSlice, slice);
}

static inline double pm_sliced_length(const PmSliced *sliced, size_t slice)
{
    return pm_sliced_at(sliced, slice).end - pm_sliced_at(sliced, slice).start;
}

PmTable *pm_timeline_events_table(const PmSliced *sliced);
PmTable *pm_timeline_ranks_table(const PmSliced *sliced);
