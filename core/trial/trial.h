/* One run of a program: metrics x events x threads, and its metadata.
 *
 * A loader adds the metrics, calls pm_trial_open_values, adds the threads and their rows in any order,
 * and calls pm_trial_finish.
 */
#pragma once

#include "core/parallel/parallel.h"
#include "core/trial/events.h"
#include "core/trial/gpus.h"
#include "core/trial/metadata.h"
#include "core/trial/metric.h"
#include "core/trial/request.h"
#include "core/trial/thread_kinds.h"

/* Where a trial is in a store. The parts are interned. */
typedef struct {
    const char *app, *experiment, *name;
} PmAddress;

/* A metric's flat events, and its slowest and its mean thread. */
typedef struct {
    size_t events;
    double max, mean;
} PmTotals;

typedef struct {
    char *name;
    PmAddress address;       /* all NULL unless it is stored */
    const char *fingerprint; /* of a stored one, as it was first imported; interned */
    char *origin;            /* the path, for messages */
    const char *format;
    PmDetail detail;
    PmMetadata *metadata;
    GArray *metrics;
    PmFields fields; /* those that the input has */
    PmEvents *events;
    GArray *threads;    /* once finished: the selected, readable ones of the request's side, ascending */
    PmRowRange share;   /* the threads whose rows this process holds */
    size_t all_threads; /* selected or not */
    double cores;
    size_t ranks;
    PmThreadCounts counts; /* whichever side is kept; with PM_DETAIL_THREADS */
    PmSide side;           /* the request's */
    bool is_of_gpus;       /* each of its threads is a GPU */
    GArray *gpus;    /* of PmGpu, whichever side is kept; NULL unless they were asked for and it has some */
    double run_time; /* with PM_DETAIL_RUN_TIME */
    const char *count_name;    /* what such an input calls its `cores`; may be NULL */
    const char *remedy;        /* with PM_DETAIL_STATISTICS: how to record single threads */
    const PmMetric *totals_of; /* if set, the trial has `totals` in place of events, threads and values */
    PmTotals totals;
    PmTimeline *timeline; /* NULL unless the input has a time axis */
    size_t main_metric;   /* the request's, or the first in its formula */
    bool ordered;

    /* What a loader may know. */
    bool metrics_are_sparse; /* a rank's further thread may show its work in only some metrics */
    bool knows_helpers;      /* they are all marked already */
    bool numbered_by_user;   /* the ranks may be any labels */

    GArray *damaged;   /* the selected threads that could not be read */
    GArray *missing;   /* of PmRange: the ranks that the input lacks */
    GPtrArray *extras; /* of the threads */
} PmTrial;

PmTrial *pm_trial_new(const char *origin, const PmRequest *request);

/* For the many rows of a table: a trial with only a run time, which shares the metric and all that is empty
 * with another such. It takes the last two over. */
PmTrial *pm_trial_new_like(const PmTrial *model, char *origin, PmMetadata *metadata);

void pm_trial_free(PmTrial *trial);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmTrial, pm_trial_free)

static inline PmMetric *pm_trial_metric(const PmTrial *trial, size_t index)
{
    return &g_array_index(trial->metrics, PmMetric, index);
}

static inline PmThread *pm_trial_thread(const PmTrial *trial, size_t index)
{
    return &g_array_index(trial->threads, PmThread, index);
}

void pm_trial_add_metric(PmTrial *trial, const char *name, PmMetricKind kind);

/* A metric that holds a GPU's time alone, or NULL. */
PmMetric *pm_trial_gpu_time(const PmTrial *trial);

/* The metric that `typed` names in any letter case, or the default for NULL. On the device's side, a GPU's
 * time is the default, and is what "time" names. Formulas are for views. */
PmMetric *pm_trial_find_metric(const PmTrial *trial, const char *typed, GError **error);

/* Returns the thread's extras, made empty on first use. Workers may call this at the same time. */
PmThreadExtras *pm_trial_extras(PmTrial *trial, PmThread *thread);

/* A PmRowWriter at the index of each metric that has values, and NULL at the others. */
GPtrArray *pm_trial_writers(const PmTrial *trial);

/* Adds a thread with the rows that those writers hold, or without them if it is damaged or not `selected`. */
void pm_trial_add_thread(PmTrial *trial, PmThread thread, const GPtrArray *writers, bool selected);

/* Sorts the threads with their rows, numbers them across contexts and marks the unselected ones.
 * A loader that knows its threads in advance calls this first, and reads only those that are kept. */
bool pm_trial_order_threads(PmTrial *trial, const PmRequest *request, GError **error);

/* Such a loader may call this next, if it commits its rows through writers; see pm_values_spill. */
void pm_trial_allow_spilling(PmTrial *trial, const PmRequest *request);

/* Fails past those of core/base/limits.h. pm_trial_finish checks them; a loader may do so earlier. */
bool pm_trial_check_limits(const PmTrial *trial, GError **error);

/* Sets `cores` and `ranks`, also in the metadata. */
void pm_trial_set_resources(PmTrial *trial, PmResources resources);

/* Finds the helpers, counts cores, ranks and nodes, drops the threads that the request does not keep, and
 * joins the streams of each GPU if only they are kept. */
bool pm_trial_finish(PmTrial *trial, const PmRequest *request, GError **error);

/* Fails if the request has kept none. */
bool pm_trial_check_threads(const PmTrial *trial, GError **error);

/* True if its threads are those of a host, and take turns; see PM_COUNTED_BY. */
static inline bool pm_trial_takes_turns(const PmTrial *trial)
{
    return !trial->is_of_gpus && pm_metadata_get(trial->metadata, PM_COUNTED_BY);
}

/* False too if the threads' extras were not asked for. */
bool pm_trial_has_counters(const PmTrial *trial);

/* True if a thread cannot be named by its rank alone. */
bool pm_trial_is_threaded(const PmTrial *trial);
