/* Decides which of a trial's threads are helpers, which are analysed, and how many cores the run had. These
 * are steps of pm_trial_finish, and `threads` are its PmThread in ascending order. */
#pragma once

#include "core/trial/request.h"

typedef struct {
    double cores;
    size_t ranks;
} PmResources;

/* Of the selected threads. A damaged one still ran, so it counts. */
typedef struct {
    PmResources used;    /* without helpers, and with the ranks whose files are lost */
    PmResources present; /* every host thread in the input, as PM_SIDE_ALL counts */
    size_t helpers, streams, hosts;
    size_t gpus;      /* with those of lost ranks; see pm_count_gpus */
    size_t all_ranks; /* in the input, selected or not */
} PmThreadCounts;

/* Marks the host threads that did none of the program's work as helpers. */
void pm_find_helpers(GArray *threads, const PmEvents *events);

/* The kind of thread that stands for a metric unless the user chooses: the host, if it has anything to show.
 * `values` may be NULL. If they are `spread` over processes, all of them must call this. */
PmThreadKind pm_default_kind(const GArray *threads, const PmValues *values, bool spread);

/* `shown` is the kind that is analysed. */
PmThreadCounts pm_count_threads(const GArray *threads, PmThreadKind shown, size_t lost_ranks);

/* Notes which threads the default side leaves out. A command that `tells_of_gpus` misses no stream. */
void pm_explain_side(const char *origin, const PmThreadCounts *counts, PmThreadKind shown,
                     bool tells_of_gpus);
