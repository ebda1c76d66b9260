#include "stats/correlate/total.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

#include "core/base/notes.h"
#include "core/base/text.h"
#include "stats/numeric/correlation.h"
#include "stats/study/run_events.h"
#include "stats/study/study_text.h"

enum {
    FEWEST_RUNS = 3
};

typedef struct {
    const char *event;
    double r;
    PmLine line;
} Fit;

/* NULL if there is nothing to correlate with. */
static double *run_times(const PmSeries *series, GError **error)
{
    size_t count = series->runs->len;
    g_autofree double *times = g_new(double, count);
    for (size_t r = 0; r < count; r++)
        times[r] = ((const PmRunSummary *)series->runs->pdata[r])->time;
    if (count < FEWEST_RUNS)
        pm_fail(error, "%s has %zu trial%s, and correlation with the run time needs at least %d; give more",
                pm_series_subject(series), count, pm_plural(count), FEWEST_RUNS);
    else if (!pm_values_vary(times, count))
        pm_fail(error, "%s has the same run time in every trial; correlation needs trials that differ in it",
                pm_series_subject(series));
    else
        return g_steal_pointer(&times);
    return NULL;
}

/* Inclusive means come from plain sums, which round differently over different numbers of threads. */
static bool event_varies(const double *values, size_t count, const PmSelection *selection)
{
    double low, high;
    gsl_stats_minmax(&low, &high, values, 1, count);
    return selection->value == PM_INCLUSIVE ? high - low > 1e-12 * fabs(high) : pm_values_vary(values, count);
}

/* Events that differ only by rounding keep the order of their sizes. */
static int strongest_first(const void *a, const void *b)
{
    return pm_compare_strengths(fabs(((const Fit *)a)->r), fabs(((const Fit *)b)->r));
}

static GArray *fit_events(const GPtrArray *runs, const double *times, const PmSelection *selection,
                          size_t default_top, bool spearman)
{
    g_autoptr(GPtrArray) events = pm_large_events(&runs, 1, selection, default_top);
    g_autofree double *all_values = pm_event_values(runs, events, false);
    GArray *fits = g_array_new(false, false, sizeof(Fit));
    for (size_t i = 0; i < events->len; i++) {
        const double *values = all_values + i * runs->len;
        Fit fit = {events->pdata[i], NAN, {0, values[0]}};
        if (event_varies(values, runs->len, selection))
            fit.r = pm_correlate_values(times, values, runs->len, spearman, &fit.line);
        g_array_append_val(fits, fit);
    }
    g_array_sort(fits, strongest_first);
    return fits;
}

PmTable *pm_correlate_total_table(const PmStudy *study, size_t default_top, bool spearman, GError **error)
{
    g_autoptr(PmTable) table = pm_table_new("total");
    pm_table_columns(table, PM_EVENT, "event");
    pm_table_columns(table, PM_NUMBER, "r,slope,intercept,p_value");
    table->value_label = spearman ? "Spearman's r with the run time" : "Pearson's r with the run time";
    table->series_label = study->series_label;
    /* Correlation averages nothing, so runs that all differ in a setting can stay together. */
    bool pooled = !study->options.series_keys && pm_study_own_series_keys(study);
    for (size_t s = 0; s < study->all_series->len; s++)
        pooled &= pm_study_series(study, s)->runs->len < FEWEST_RUNS;
    bool named = !pooled && (study->all_series->len > 1 || *pm_study_series(study, 0)->name);
    PmSeries whole = {.name = (char[]){""}, .runs = study->runs};
    if (named) {
        pm_table_columns(table, PM_TEXT, "series");
        table->pivot = (PmPivot){"event", "series", "r"};
    }
    g_autoptr(GError) fault = NULL;
    for (size_t s = 0; s < (pooled ? 1 : study->all_series->len); s++) {
        const PmSeries *series = pooled ? &whole : pm_study_series(study, s);
        g_clear_error(&fault);
        g_autofree double *times = run_times(series, &fault);
        if (!times) {
            pm_warn("left out: %s", fault->message);
            continue;
        }
        g_autoptr(GArray) fits = fit_events(series->runs, times, study->selection, default_top, spearman);
        for (size_t i = 0; i < fits->len; i++) {
            Fit fit = g_array_index(fits, Fit, i);
            pm_table_text(table, fit.event);
            pm_table_put(table, fit.r, fit.line.slope, fit.line.intercept,
                         pm_correlation_p_value(fit.r, series->runs->len));
            if (named)
                pm_table_text(table, series->name);
        }
    }
    if (pm_table_height(table))
        return g_steal_pointer(&table);
    pm_fail(error, "%s", fault ? fault->message : PM_NO_EVENT_LEFT);
    return NULL;
}
