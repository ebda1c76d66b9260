#include "stats/correlate_total.h"

#include <math.h>

#include "core/notes.h"
#include "core/text.h"
#include "stats/correlation.h"

enum {
    FEWEST_RUNS = 3
};

enum {
    RUN_TIME,
    EVENT,
    COLUMN_COUNT
};

typedef struct {
    const char *event;
    double r;
    PmLine line;
} Fit;

static GPtrArray *runs_of(const PmSeries *series)
{
    GPtrArray *runs = g_ptr_array_new();
    for (size_t p = 0; p < series->points->len; p++) {
        const PmPoint *point = series->points->pdata[p];
        for (size_t r = 0; r < point->runs->len; r++)
            g_ptr_array_add(runs, point->runs->pdata[r]);
    }
    return runs;
}

static bool check_runs(const GPtrArray *runs, const char *series, GError **error)
{
    g_autofree char *subject = *series ? g_strdup_printf("the series '%s'", series) : g_strdup("the input");
    if (runs->len < FEWEST_RUNS)
        return pm_fail(error,
                       "%s has %u trial%s, and correlation with the run time needs at least %d; give more",
                       subject, runs->len, pm_plural(runs->len), FEWEST_RUNS);
    double first = ((PmRun *)runs->pdata[0])->time;
    for (size_t r = 1; r < runs->len; r++)
        if (fabs(((PmRun *)runs->pdata[r])->time - first) > 1e-12 * first)
            return true;
    return pm_fail(error,
                   "%s has the same run time in every trial; correlation needs trials that differ in it",
                   subject);
}

static double size_in(const PmRun *run, const char *event)
{
    for (size_t i = 0; i < run->events->len; i++)
        if (g_array_index(run->events, PmRunEvent, i).name == event)
            return g_array_index(run->events, PmRunEvent, i).size;
    return 0;
}

static bool fit_event(const GPtrArray *runs, bool spearman, Fit *fit, GError **error)
{
    g_autoptr(PmMatrix) points = pm_matrix_new(pm_share_whole(runs->len), COLUMN_COUNT, error);
    if (!points)
        return false;
    for (size_t r = 0; r < runs->len; r++) {
        const PmRun *run = runs->pdata[r];
        pm_matrix_row(points, r)[RUN_TIME] = run->time;
        pm_matrix_row(points, r)[EVENT] = size_in(run, fit->event);
    }
    g_autoptr(PmMoments) of_values = pm_moments_new(points, false);
    const PmColumnRanges *ranges = of_values->ranges;
    /* Means over different numbers of threads round differently. */
    if (ranges->max[EVENT] - ranges->min[EVENT] <= 1e-12 * fabs(ranges->max[EVENT])) {
        *fit = (Fit){fit->event, NAN, {0, ranges->max[EVENT]}};
        return true;
    }
    fit->line = pm_fit_line(of_values, RUN_TIME, EVENT);
    fit->r = pm_pearson(of_values, RUN_TIME, EVENT);
    if (!spearman)
        return true;
    g_autoptr(PmMatrix) ranks = pm_rank_columns(points, error);
    if (!ranks)
        return false;
    g_autoptr(PmMoments) of_ranks = pm_moments_new(ranks, false);
    fit->r = pm_pearson(of_ranks, RUN_TIME, EVENT);
    return true;
}

/* Events that differ only by rounding keep the order of their sizes. */
static int strongest_first(const void *a, const void *b)
{
    double x = fmax(round(fabs(((const Fit *)a)->r) * 1e11), -1);
    double y = fmax(round(fabs(((const Fit *)b)->r) * 1e11), -1);
    return (x < y) - (x > y);
}

static GArray *fit_events(const GPtrArray *runs, const GPtrArray *events, bool spearman, GError **error)
{
    g_autoptr(GArray) fits = g_array_new(false, false, sizeof(Fit));
    for (size_t i = 0; i < events->len; i++) {
        Fit fit = {.event = events->pdata[i]};
        if (!fit_event(runs, spearman, &fit, error))
            return NULL;
        g_array_append_val(fits, fit);
    }
    g_array_sort(fits, strongest_first);
    return g_steal_pointer(&fits);
}

PmTable *pm_correlate_total_table(const PmScaling *scaling, size_t default_top, bool spearman, GError **error)
{
    g_autoptr(GPtrArray) events = pm_scaling_large_events(scaling, default_top);
    if (!events->len) {
        pm_fail(error, PM_NO_EVENT_LEFT);
        return NULL;
    }
    g_autoptr(PmTable) table = pm_table_new("total");
    pm_table_columns(table, PM_EVENT, "event");
    pm_table_columns(table, PM_NUMBER, "r,slope,intercept,p_value");
    table->value_label = spearman ? "Spearman's r with the run time" : "Pearson's r with the run time";
    table->series_label = scaling->series_label;
    bool named = scaling->all_series->len > 1 || *((PmSeries *)scaling->all_series->pdata[0])->name;
    if (named) {
        pm_table_columns(table, PM_TEXT, "series");
        table->pivot = (PmPivot){"event", "series", "r"};
    }
    for (size_t s = 0; s < scaling->all_series->len; s++) {
        const PmSeries *series = scaling->all_series->pdata[s];
        g_autoptr(GPtrArray) runs = runs_of(series);
        g_autoptr(GError) fault = NULL;
        if (!check_runs(runs, series->name, &fault)) {
            if (s + 1 == scaling->all_series->len && !pm_table_height(table)) {
                g_propagate_error(error, g_steal_pointer(&fault));
                return NULL;
            }
            pm_warn("left out: %s", fault->message);
            continue;
        }
        g_autoptr(GArray) fits = fit_events(runs, events, spearman, error);
        if (!fits)
            return NULL;
        for (size_t i = 0; i < fits->len; i++) {
            Fit fit = g_array_index(fits, Fit, i);
            pm_table_text(table, fit.event);
            pm_table_put(table, fit.r, fit.line.slope, fit.line.intercept,
                         isnan(fit.r) ? NAN : pm_correlation_p_value(fit.r, runs->len));
            if (named)
                pm_table_text(table, series->name);
        }
    }
    return g_steal_pointer(&table);
}
