#include "stats/timeline/iterations.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

#include "core/base/phrases.h"
#include "core/base/text.h"

/* An iteration strays if it deviates by this fraction, and by this many times the median deviation. */
#define LEAST_DEVIATION 0.1
#define TIMES_USUAL 5

enum {
    LIST_BYTES = 80
};

static double excess(const PmIterations *iterations, size_t slice, size_t event)
{
    return iterations->sliced->values[slice * iterations->sliced->n_events + event] -
           iterations->typical[event];
}

PmIterations pm_iterations(const PmSliced *sliced)
{
    size_t count = sliced->n_slices;
    g_autofree double *scratch = g_new(double, count + 1);
    for (size_t s = 0; s < count; s++)
        scratch[s] = pm_sliced_length(sliced, s);
    PmIterations iterations = {sliced, gsl_stats_median(scratch, 1, count),
                               g_new0(double, sliced->n_events + 1), g_new0(double, count + 1), 0};
    for (size_t e = 0; e < sliced->n_events; e++) {
        for (size_t s = 0; s < count; s++)
            scratch[s] = sliced->values[s * sliced->n_events + e];
        iterations.typical[e] = gsl_stats_median(scratch, 1, count);
    }
    /* Time that moves from one event to another counts once. */
    for (size_t s = 0; s < count && iterations.length > 0; s++) {
        double more = 0, less = 0;
        for (size_t e = 0; e < sliced->n_events; e++) {
            more += fmax(excess(&iterations, s, e), 0);
            less += fmax(-excess(&iterations, s, e), 0);
        }
        scratch[s] = iterations.deviation[s] =
            fmax(fmax(more, less), fabs(pm_sliced_length(sliced, s) - iterations.length)) / iterations.length;
    }
    iterations.limit = fmax(LEAST_DEVIATION, TIMES_USUAL * gsl_stats_median(scratch, 1, count));
    return iterations;
}

void pm_iterations_clear(PmIterations *iterations)
{
    g_free(iterations->typical);
    g_free(iterations->deviation);
}

static bool strays(const PmIterations *iterations, size_t slice)
{
    return iterations->deviation[slice] > iterations->limit;
}

const char *pm_iterations_summary(const PmIterations *iterations)
{
    size_t count = iterations->sliced->n_slices, straying = 0;
    g_autoptr(GArray) ranges = g_array_new(false, false, sizeof(PmRange));
    for (size_t s = 0; s < count; s++) {
        straying += strays(iterations, s);
        if (strays(iterations, s))
            pm_ranges_append(ranges, (int)s + 1);
    }
    g_autofree char *list = pm_ranges_format(ranges, LIST_BYTES);
    return pm_phrase("of %zu iteration%s, the typical one takes %s s, and %s %s from it", count,
                     pm_plural(count), pm_figure(iterations->length), straying ? list : "none",
                     straying > 1 ? "stray" : "strays");
}

PmTable *pm_timeline_iterations_table(const PmIterations *iterations)
{
    const PmSliced *sliced = iterations->sliced;
    PmTable *table = pm_table_new("iterations");
    pm_table_columns(table, PM_NUMBER, "iteration,start,end,time,deviation,strays");
    pm_table_columns(table, PM_EVENT, "event");
    pm_table_columns(table, PM_NUMBER, "excess");
    pm_table_set_unit(table, "start,end,time,excess", "s");
    for (size_t s = 0; s < sliced->n_slices; s++) {
        size_t most = 0;
        for (size_t e = 1; e < sliced->n_events; e++)
            most = fabs(excess(iterations, s, e)) > fabs(excess(iterations, s, most)) ? e : most;
        bool is_named = strays(iterations, s) && sliced->n_events;
        pm_table_put(table, (double)s + 1, pm_sliced_at(sliced, s).start, pm_sliced_at(sliced, s).end,
                     pm_sliced_length(sliced, s), iterations->deviation[s], strays(iterations, s));
        pm_table_text(table, is_named ? sliced->names[most] : NULL);
        pm_table_put(table, is_named ? excess(iterations, s, most) : NAN);
    }
    return table;
}

PmTable *pm_timeline_typical_table(const PmIterations *iterations)
{
    const PmSliced *sliced = iterations->sliced;
    size_t parts = sliced->timeline->parts, width = parts * sliced->n_events;
    const double *values = sliced->parts ? sliced->parts : sliced->values;
    g_autofree double *sums = g_new0(double, width + 1);
    double count = 0, length = 0;
    for (size_t s = 0; s < sliced->n_slices; s++) {
        if (strays(iterations, s))
            continue;
        count++;
        length += pm_sliced_length(sliced, s) / (double)parts;
        for (size_t i = 0; i < width; i++)
            sums[i] += values[s * width + i];
    }
    PmTable *table = pm_table_new("typical");
    pm_table_columns(table, PM_NUMBER, "slice,start,end");
    pm_table_columns(table, PM_EVENT, "event");
    pm_table_columns(table, PM_NUMBER, "value,fraction");
    pm_table_set_unit(table, "start,end,value", "s");
    table->pivot = (PmPivot){"slice,start,end", "event", "value"};
    for (size_t part = 0; part < parts; part++)
        for (size_t e = 0; e < sliced->n_events; e++) {
            double sum = sums[part * sliced->n_events + e];
            pm_table_put(table, (double)part + 1, (double)part * length / count,
                         (double)(part + 1) * length / count);
            pm_table_text(table, sliced->names[e]);
            pm_table_put(table, sum / count, sum / length);
        }
    return table;
}
