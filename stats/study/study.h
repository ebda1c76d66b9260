/* A study: runs with the role of each of their keys, the measure by which they compare, and their series.
 * Every command that compares runs works on one, which study_build.h makes. docs/studies.md gives the rules.
 */
#pragma once

#include "stats/study/parameter.h"
#include "stats/study/series.h"

/* What is expected to differ between the runs of one series. */
typedef enum {
    PM_ACROSS_COUNTS,
    PM_ACROSS_REVISIONS, /* the runs are in the order of their history */
    PM_ACROSS_EITHER,    /* revisions if these differ and the counts do not */
    PM_ACROSS_REPEATS,   /* nothing but the revision may differ */
} PmComparison;

typedef enum {
    PM_SCALING_UNSAID,
    PM_SCALING_STRONG,
    PM_SCALING_WEAK,
} PmScalingChoice;

/* The user's overrides, all of which may be NULL or 0. They are borrowed. */
typedef struct {
    PmComparison comparison;
    const PmSelection *selection;
    const char *by;                /* as for pm_runs_count */
    const char *const *further_by; /* the other parameters of a model; they are the first series keys */
    size_t n_further_by;
    const GPtrArray *series_keys;
    const PmMetadata *roles; /* as for pm_parameters_new */
    bool pool_all;           /* no series but those of `series_keys` */
    bool any_clock;          /* runs may measure their time by different clocks */
    PmScalingChoice scaling;
    PmDirection direction;
    PmRepeats repeats;
} PmStudyOptions;

typedef struct {
    PmStudyOptions options; /* `comparison` is never PM_ACROSS_EITHER */
    const PmSelection *selection;
    GPtrArray *given; /* all its runs */
    GPtrArray *runs;  /* those that did not fail */
    GPtrArray *parameters;
    bool counted; /* else the runs tell no count, and each has 1 */
    const char *count_label;

    PmMetric measure;
    const PmParameter
        *measured_by; /* a rate that stands in for the time, or the steps that divide it; or NULL */

    GPtrArray *all_series;
    GPtrArray *series_keys; /* in the order of a series' labels */
    size_t first_layout;    /* the series that differ only in the labels from here on share a baseline */
    const char *series_label;
    GPtrArray *other_runs,
        *other_baseline; /* of a baseline from another input, and their series; may be NULL */
} PmStudy;

static inline PmSeries *pm_study_series(const PmStudy *study, size_t index)
{
    return study->all_series->pdata[index];
}

/* What the runs and their events were measured in, which `measure` may differ from. */
static inline const PmMetric *pm_study_run_metric(const PmStudy *study)
{
    return &((const PmRunSummary *)study->runs->pdata[0])->metric;
}

/* The measure in a sentence. A column such as `compile_time` is not the run time. */
static inline const char *pm_study_subject(const PmStudy *study)
{
    const PmMetric *measure = &study->measure;
    if (pm_run_is_row(study->runs->pdata[0]) && pm_time_rank(measure->name) == PM_PART_OF_TIME)
        return measure->name;
    return measure->kind == PM_METRIC_CPU_TIME && pm_metric_in_seconds(measure) ? "the CPU time"
                                                                                : pm_metric_subject(measure);
}

static inline bool pm_study_has_events(const PmStudy *study)
{
    return pm_runs_have_events(study->runs) && (!study->other_runs || pm_runs_have_events(study->other_runs));
}

/* False where `time` of its runs is a rate, which no column of that name holds. */
static inline bool pm_study_has_time(const PmStudy *study)
{
    return study->measured_by || study->measure.direction != PM_HIGHER_IS_BETTER;
}

/* How many series have two counts or more, and with `weak` are weak too. */
static inline size_t pm_study_curves(const PmStudy *study, bool weak)
{
    size_t curves = 0;
    for (size_t s = 0; s < study->all_series->len; s++) {
        const PmSeries *series = pm_study_series(study, s);
        curves += (series->points->len > 1 || series->baseline != pm_series_last(series)) &&
                  (series->weak || !weak);
    }
    return curves;
}

/* True if every curve is. */
static inline bool pm_study_is_weak(const PmStudy *study)
{
    return study->options.scaling == PM_SCALING_WEAK ||
           (pm_study_curves(study, true) && pm_study_curves(study, true) == pm_study_curves(study, false));
}
