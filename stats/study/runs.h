/* A run summary is what commands that compare runs keep of a trial, so that a whole study need not stay in
 * memory. */
#pragma once

#include "stats/study/useful_time.h"

typedef struct {
    const char *name; /* interned */
    double exclusive, size, percent;
} PmRunEvent;

/* An event that is work, and takes a thousandth of the run or more. */
typedef struct {
    const char *name; /* interned */
    double mean, max;
} PmWorkEvent;

typedef struct {
    char *name, *origin;
    const char *format; /* interned */
    PmAddress address;
    PmMetadata *metadata;
    PmMetric metric;
    bool from_table;
    bool lacks_events; /* it is from a table, or what runs inside its --region is not known */
    const char *count_name;
    const char *remedy; /* NULL unless it has only statistics; see PmTrial */
    double cores, ranks;
    const char *workers; /* "GPUs" or "ranks" if `cores` counts those; otherwise NULL */
    double gpus;
    bool is_of_gpus;        /* its events are those of the device's side */
    double time, mean_time; /* the value of `metric`, which for a row may be a rate */
    double compute,
        compute_calls;   /* of the mean thread, in events that are work; NAN if they are not known */
    GArray *work_events; /* of PmWorkEvent; NULL where `compute` is not known */
    bool from_totals;    /* a store gave its totals, and could give those too */

    double moment; /* its recorded date in seconds, once pm_runs_order has found one for all runs; else 0 */

    /* The study sets these. */
    size_t index; /* among its runs */
    double count; /* its place on the x axis */
    double value; /* of the study's measure */
    double work;  /* what `time` is divided by to compare it, such as its steps; mostly 1 */

    GArray *events;      /* of PmRunEvent; empty unless they were asked for */
    PmUsefulTime useful; /* comes with the events */
} PmRunSummary;

/* True for a row of a timing table, whose count was chosen as it was read. */
bool pm_run_is_row(const PmRunSummary *run);

/* True for a run that a program has reported on itself, as in its log. */
bool pm_run_is_report(const PmRunSummary *run);

bool pm_runs_have_events(const GPtrArray *runs);

GPtrArray *pm_runs_new(void);

/* The same runs, in an array that does not own them. */
GPtrArray *pm_runs_borrow(const GPtrArray *runs);

/* True if --metric names a rate that a log tells beside its time. */
bool pm_selection_wants_rate(const PmSelection *selection, const PmTrial *trial);

bool pm_runs_add(GPtrArray *runs, PmTrial *trial, PmSelection *selection, bool with_events, GError **error);

/* The value of a metadata key or of `format`, or an error that names the nearest keys. `option` is where the
 * key was typed. */
const char *pm_run_lookup(const PmRunSummary *run, const char *key, const char *option, GError **error);

/* Fails unless all runs measure what `model` does. */
bool pm_runs_check_metric(const GPtrArray *runs, const PmRunSummary *model, bool any_clock, GError **error);

/* For each run, the interned name of its stored experiment, or "files". They are "" if all are the same. */
const char **pm_runs_experiments(const GPtrArray *runs);
