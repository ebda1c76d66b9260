/* A trial's counters, each pooled over its threads. The trial must be loaded with its thread extras; every
 * process then holds them all, and one pass in the order of the threads gives all the same sums. */
#pragma once

#include <math.h>

#include "core/trial/trial.h"

/* Samples pooled from several rows. A number that rests on one that is not finite is NAN. */
typedef struct {
    double count, total, min, max;
    double origin, shift;  /* the mean is their sum; apart, they keep the digits of a small spread */
    double squares, doubt; /* of the deviations from the mean, and how far rounding leaves that open */
} PmSamples;

#define PM_NO_SAMPLES ((PmSamples){NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN})

/* `samples` starts as zeros, and `row` has a count other than 0. */
void pm_samples_add(PmSamples *samples, const PmCounter *row);

double pm_samples_mean(const PmSamples *samples);

/* NAN too if the spread is lost in the rounding of the input's sums of squares. */
double pm_samples_deviation(const PmSamples *samples);

typedef struct {
    const char *name;    /* interned */
    const char *context; /* the call path within `name`, or NULL if it is no part of another counter */
    PmSamples samples;
    size_t threads, ranks; /* that have samples */
    int max_rank;          /* the first that saw the maximum */
    int last_rank;
} PmCounterSum;

typedef struct {
    const PmTrial *trial;
    GPtrArray *list;     /* of PmCounterSum, by name; without markers and counters that have no samples */
    GHashTable *by_name; /* by the address of the interned name */
} PmCounterSums;

/* A leak counts once for each rank, since TAU repeats it on the rank's threads. */
PmCounterSums *pm_counter_sums_new(const PmTrial *trial);
void pm_counter_sums_free(PmCounterSums *sums);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmCounterSums, pm_counter_sums_free)

/* NULL if there is none. */
const PmCounterSum *pm_counter_sums_find(const PmCounterSums *sums, const char *name);

/* The name of the counter that this one is a context of, or its own. */
char *pm_counter_sum_stem(const PmCounterSum *sum);

/* The end of the run of threads that have the rank of thread `first`. */
size_t pm_rank_end(const PmTrial *trial, size_t first);

static inline size_t pm_thread_counters(const PmTrial *trial, size_t thread, const PmCounter **counters)
{
    const PmThreadExtras *extras = pm_trial_thread(trial, thread)->extras;
    *counters = extras ? (const void *)extras->counters->data : NULL;
    return extras ? extras->counters->len : 0;
}
