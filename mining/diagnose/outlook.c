#include "mining/diagnose/outlook.h"

#include <math.h>

#include "core/base/phrases.h"

#define EFFICIENT 0.8
#define AFTER_SPIKE 1.25 /* an efficiency that shows its baseline to be a slow outlier */
#define NEARLY_ALL 0.99  /* of the run: a speedup beyond that is rounding */

static const PmSeriesContext *context_at(const PmSeriesContexts *contexts, size_t index)
{
    return &g_array_index(contexts->list, PmSeriesContext, index);
}

static const char *grade(double efficiency)
{
    return efficiency >= EFFICIENT ? "well" : efficiency >= 0.5 ? "moderately" : "poorly";
}

static double final_efficiency(const PmSeriesContext *context)
{
    return pm_series_efficiency(context->series, pm_series_last(context->series));
}

static const char *tell_curve(const PmSeriesContext *context)
{
    const PmSeries *series = context->series;
    g_autofree double *costs = g_new(double, series->points->len);
    for (size_t p = 0; p < series->points->len; p++)
        costs[p] = 1 / pm_series_efficiency(series, pm_series_point(series, p));
    const PmPoint *plateau = pm_series_context_plateau(context, costs);
    const char *first = pm_series_context_count(context, series->baseline),
               *last = pm_series_context_count(context, pm_series_last(series));
    double efficiency = final_efficiency(context);
    double later = plateau ? efficiency / pm_series_efficiency(series, plateau) : NAN;
    if (efficiency >= EFFICIENT || !(later < AFTER_SPIKE))
        return pm_phrase("The program scales %s: from %s to %s its %s-scaling efficiency is %s.",
                         grade(efficiency), first, last, pm_series_scaling(series), pm_percent(efficiency));
    return pm_phrase(
        "The program scales %s from %s to %s, with a %s-scaling efficiency of %s, but against %s "
        "that is %s.",
        grade(later), pm_series_context_count(context, plateau), last, pm_series_scaling(series),
        pm_percent(later), first, pm_percent(efficiency));
}

static const char *tell_one_count(const PmTimeBudget *budget)
{
    double busy = 0;
    bool times_waits = false;
    for (size_t e = 0; e < budget->n_events; e++) {
        const PmEventBudget *event = &budget->events[e];
        bool works = event->activity == PM_ACTIVITY_WORK || event->activity == PM_ACTIVITY_DEVICE_WAIT;
        busy += works ? event->mean - event->idle : 0;
        times_waits |= !works || event->idle > 0;
    }
    /* Where no wait is timed all seems to be work, and where a GPU does the work the cores say little. */
    if (!times_waits || budget->has_streams || budget->run->workers || !(budget->run->cores > 1) ||
        !(budget->time > 0))
        return "It takes runs at several counts to tell how the program scales.";
    return pm_phrase("One count cannot tell how the program scales, but its %s work for %s of the run.",
                     pm_counted(budget->run->cores, "cores"), pm_percent(CLAMP(busy / budget->time, 0, 1)));
}

static const char *tell_scaling(const PmSeriesContexts *contexts)
{
    const PmSeriesContext *curve = NULL;
    size_t curves = 0;
    double least = INFINITY, most = 0;
    for (size_t i = 0; i < contexts->list->len; i++) {
        if (!context_at(contexts, i)->baseline)
            continue;
        curve = context_at(contexts, i);
        curves++;
        least = fmin(least, final_efficiency(curve));
        most = fmax(most, final_efficiency(curve));
    }
    if (curves > 1)
        return pm_phrase("At their largest counts, the %zu series that scale have efficiencies of %s to %s.",
                         curves, pm_percent(least), pm_percent(most));
    if (curve)
        return tell_curve(curve);
    return contexts->list->len == 1 ? tell_one_count(context_at(contexts, 0)->budget)
                                    : "No series has several counts, so none tells how the program scales.";
}

static double time_won(const PmTimeBudget *budget)
{
    return budget->time - budget->uncharged;
}

static const char *tell_gain(const PmSeriesContexts *contexts)
{
    const PmSeriesContext *best = context_at(contexts, 0);
    for (size_t i = 1; i < contexts->list->len; i++)
        if (time_won(context_at(contexts, i)->budget) > time_won(best->budget))
            best = context_at(contexts, i);
    const PmTimeBudget *budget = best->budget;
    double won = time_won(budget) / budget->time;
    if (!(won > 0))
        return "No finding shows time that could be won.";
    const char *run =
        contexts->list->len > 1 ? "the series with most to win"
        : best->baseline
            ? pm_phrase("the %srun at %s",
                        budget->n_events && pm_series_last(best->series)->runs->len > 1 ? "median " : "",
                        pm_series_context_count(best, pm_series_last(best->series)))
            : "the run";
    if (won > NEARLY_ALL)
        return pm_phrase("The findings account for nearly all the time of %s.", run);
    return pm_phrase("With all findings mended, %s could be up to %s times as fast%s.", run,
                     pm_figure(1 / (1 - won)),
                     pm_time_budget_in_seconds(budget) && pm_study_has_time(contexts->study)
                         ? pm_phrase(": %s in place of %s", pm_amount(budget->metric, budget->uncharged),
                                     pm_amount(budget->metric, budget->time))
                         : "");
}

const char *pm_outlook(const PmSeriesContexts *contexts)
{
    return contexts->list->len ? pm_phrase("%s %s", tell_scaling(contexts), tell_gain(contexts)) : NULL;
}
