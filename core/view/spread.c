#include "core/view/spread.h"

#include <math.h>

typedef struct {
    const PmView *view;
    PmField field;
} SpreadJob;

/* A run for each of: the count, the sum, the maximum, minus the minimum. */
static void fold_spreads(const void *data, size_t begin, size_t end, double *counts)
{
    const SpreadJob *job = data;
    const PmView *view = job->view;
    size_t width = view->n_events;
    double *sums = counts + width, *highest = sums + width, *minus_lowest = highest + width;
    for (size_t t = begin; t < end; t++) {
        const PmRow *row = pm_view_row(view, t);
        for (size_t i = 0; i < row->count; i++) {
            size_t column = view->column_of[row->events[i]];
            double value = pm_row_field(view->values, row, job->field)[i];
            if (column >= width || isnan(value))
                continue;
            counts[column]++;
            sums[column] += value;
            highest[column] = MAX(highest[column], value);
            minus_lowest[column] = MAX(minus_lowest[column], -value);
        }
    }
}

PmSpread *pm_view_spreads(const PmView *view, PmField field)
{
    size_t width = view->n_events;
    g_autofree double *folded = g_new(double, 4 * width + 1);
    pm_reduce(view->trial->share, 2 * width, 2 * width, fold_spreads, &(SpreadJob){view, field}, folded);
    double if_absent = view->if_absent;
    PmSpread *spreads = g_new(PmSpread, width + 1);
    for (size_t e = 0; e < width; e++) {
        size_t count = (size_t)folded[e], absent = view->trial->share.total - view->events[e].present;
        double sum = folded[width + e], max = folded[2 * width + e], min = -folded[3 * width + e];
        if (absent && !isnan(if_absent)) {
            count += absent;
            sum += (double)absent * if_absent;
            max = MAX(max, if_absent);
            min = MIN(min, if_absent);
        }
        spreads[e] = count ? (PmSpread){count, CLAMP(sum / (double)count, min, max), min, max}
                           : (PmSpread){0, NAN, NAN, NAN};
    }
    return spreads;
}

typedef struct {
    const PmView *view;
    const PmSpread *spreads;
} DeviationJob;

/* Of so many rows that list the same events. */
static void fold_run(const DeviationJob *job, const PmRow *rows, size_t n_rows, double *sums)
{
    const PmView *view = job->view;
    double *squares = sums + view->n_events;
    for (size_t first = 0; first < rows->count; first += PM_CELLS_A_STRIP) {
        size_t count = MIN(rows->count - first, PM_CELLS_A_STRIP);
        double mean[PM_CELLS_A_STRIP], sum[PM_CELLS_A_STRIP], square[PM_CELLS_A_STRIP];
        for (size_t i = 0; i < count; i++) {
            size_t column = view->column_of[rows->events[first + i]];
            mean[i] = column < view->n_events ? job->spreads[column].mean : 0;
            sum[i] = column < view->n_events ? sums[column] : 0;
            square[i] = column < view->n_events ? squares[column] : 0;
        }
        for (const PmRow *row = rows; row < rows + n_rows; row++) {
            const double *cells = row->cells + first;
            for (size_t i = 0; i < count; i++) {
                double deviation = cells[i] - mean[i];
                deviation = isnan(cells[i]) ? 0 : deviation;
                sum[i] += deviation;
                square[i] += deviation * deviation;
            }
        }
        for (size_t i = 0; i < count; i++) {
            size_t column = view->column_of[rows->events[first + i]];
            if (column < view->n_events) {
                sums[column] = sum[i];
                squares[column] = square[i];
            }
        }
    }
}

/* A run of their sums, and one of the sums of their squares. */
static void fold_deviations(const void *data, size_t begin, size_t end, double *sums)
{
    const PmView *view = ((const DeviationJob *)data)->view;
    size_t first = view->trial->share.first;
    for (size_t t = begin, count; t < end; t += count) {
        count = pm_values_run_length(view->values, first + t, first + end);
        fold_run(data, pm_view_row(view, t), count, sums);
    }
}

/* Values that add up need no further pass over the rows. */
static PmSpread *spreads_from_summaries(const PmView *view)
{
    PmSpread *spreads = g_new(PmSpread, view->n_events + 1);
    for (size_t e = 0; e < view->n_events; e++) {
        const PmEventSummary *event = &view->events[e];
        spreads[e] = (PmSpread){view->trial->share.total, event->mean[PM_EXCLUSIVE], event->min, event->max};
    }
    return spreads;
}

/* The corrected two-pass algorithm: the sum of the deviations makes up for the rounding of the mean. */
double *pm_view_deviations(const PmView *view)
{
    size_t width = view->n_events;
    g_autofree PmSpread *spreads =
        pm_metric_adds_up(view->metric) ? spreads_from_summaries(view) : pm_view_spreads(view, PM_EXCLUSIVE);
    g_autofree double *folded = g_new(double, 2 * width + 1);
    pm_reduce(view->trial->share, 2 * width, 0, fold_deviations, &(DeviationJob){view, spreads}, folded);
    double *deviations = g_new(double, width + 1), if_absent = view->if_absent;
    for (size_t e = 0; e < width; e++) {
        PmSpread spread = spreads[e];
        double absent = (double)(view->trial->share.total - view->events[e].present);
        double of_absent = isnan(if_absent) ? 0 : if_absent - spread.mean;
        double mean = (folded[e] + absent * of_absent) / (double)spread.defined;
        double square = (folded[width + e] + absent * of_absent * of_absent) / (double)spread.defined;
        deviations[e] = spread.min == spread.max ? 0 : sqrt(square - mean * mean);
        if (view->trial->detail == PM_DETAIL_STATISTICS)
            deviations[e] = NAN;
    }
    return deviations;
}
