/* A run summary is what commands that compare runs keep of a trial, so that a whole study need not stay in
 * memory. */
#pragma once

#include "stats/study/useful_time.h"

typedef struct {
    const char *name; /* interned */
    double exclusive, size, percent;
} PmRunEvent;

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
    double count; /* its place on the x axis; see pm_runs_count */
    double time, mean_time;
    GArray *events;      /* of PmRunEvent; empty unless they were asked for */
    PmUsefulTime useful; /* comes with the events */
} PmRunSummary;

/* True for a row of a timing table, whose count was chosen as it was read. */
bool pm_run_is_row(const PmRunSummary *run);

GPtrArray *pm_runs_new(void);

/* The same runs, in an array that does not own them. */
GPtrArray *pm_runs_borrow(const GPtrArray *runs);

bool pm_runs_add(GPtrArray *runs, PmTrial *trial, PmSelection *selection, bool with_events, GError **error);

/* Sets each run's count as --by says: NULL or "cores", "ranks", "name", or a metadata key. */
bool pm_runs_count(const GPtrArray *runs, const char *by, GError **error);

/* The value of a metadata key or of `format`, or an error that names the nearest keys. `option` is where the
 * key was typed. */
const char *pm_run_lookup(const PmRunSummary *run, const char *key, const char *option, GError **error);

/* Fails unless all runs measure what `model` does. */
bool pm_runs_check_metric(const GPtrArray *runs, const PmRunSummary *model, GError **error);

/* Fails, naming `what` was asked for, if they measure a ratio of which more may be better. */
bool pm_runs_check_cost(const GPtrArray *runs, const char *what, GError **error);

/* For each run, the interned name of its stored experiment, or "files". They are "" if all are the same. */
const char **pm_runs_experiments(const GPtrArray *runs);
