#include "mining/cluster/event_sample.h"

#include <math.h>
#include <stdint.h>

/* Exact values also differ by round amounts, so a step needs evidence: this many rungs, which are pairs of
 * values one step apart, in threads that take this many steps in all. */
static const struct {
    size_t rungs;
    double steps;
} EVIDENCE[] = {{3, 50}, {5, 20}, {8, 0}};

/* A power of ten is a last digit by itself, if a thread takes this many. */
#define STEPS_OF_LAST_DIGIT 200

/* A sampler that reads the clock gives samples that differ by up to this factor. */
#define JITTER 1.5

#define MOST_STEPS_IN_RISE 8

/* An event's least value, and the next above it. */
typedef struct {
    size_t lowest_row, next_row;
    double lowest, rise; /* the rise is INFINITY if the event is constant */
    double step;         /* the rise, or the part of it in which all values come */
} Foot;

static Foot *find_feet(const PmEventSample *sample)
{
    Foot *feet = g_new(Foot, sample->columns);
    for (size_t c = 0; c < sample->columns; c++)
        feet[c] = (Foot){0, 0, sample->values[c], INFINITY, INFINITY};
    for (size_t row = 1; row < sample->rows; row++) {
        for (size_t c = 0; c < sample->columns; c++) {
            Foot *foot = &feet[c];
            double value = pm_sample_value(sample, row, c), rise = value - foot->lowest;
            if (fabs(rise) <= 1e-12 * fabs(value) || rise >= foot->rise)
                continue;
            *foot = rise < 0 ? (Foot){row, foot->lowest_row, value, -rise, 0}
                             : (Foot){foot->lowest_row, row, foot->lowest, rise, 0};
        }
    }
    return feet;
}

/* Among an event's 64 lowest steps; 0 unless all its values lie on steps. */
static size_t count_rungs(const PmEventSample *sample, size_t column, Foot foot, double step)
{
    uint64_t met = 0;
    for (size_t row = 0; row < sample->rows; row++) {
        double steps = (pm_sample_value(sample, row, column) - foot.lowest) / step, whole = round(steps);
        if (!(fabs(steps - whole) <= 0.01 + 1e-5 * steps))
            return 0;
        met |= whole >= 0 && whole < 64 ? UINT64_C(1) << (int)whole : 0;
    }
    return (size_t)__builtin_popcountll(met & met >> 1);
}

/* The lowest value may lie a few steps below the next. */
static double step_of(const PmEventSample *sample, size_t column, Foot foot)
{
    for (int steps = 1; steps <= MOST_STEPS_IN_RISE; steps++)
        if (count_rungs(sample, column, foot, foot.rise / steps))
            return foot.rise / steps;
    return foot.rise;
}

static bool is_evident(size_t rungs, double steps)
{
    for (size_t i = 0; i < G_N_ELEMENTS(EVIDENCE); i++)
        if (rungs >= EVIDENCE[i].rungs && steps >= EVIDENCE[i].steps)
            return true;
    return false;
}

/* The sample period or the last digit of one metric, or 0. It is the least step of any event. Where samples
 * differ in length, it shows in the events that rise from nothing to about the least value of all. */
static double shared_step(const PmEventSample *sample, const Foot *feet, size_t first, size_t end)
{
    double step = INFINITY, least_value = INFINITY;
    for (size_t c = first; c < end; c++) {
        step = fmin(step, feet[c].step);
        least_value = fmin(least_value, feet[c].lowest != 0 ? fabs(feet[c].lowest) : feet[c].rise);
    }
    size_t exact = 0, rough = 0;
    for (size_t c = first; c < end; c++) {
        exact += feet[c].rise < 64 * step ? count_rungs(sample, c, feet[c], step) : 0;
        rough += feet[c].lowest == 0 && feet[c].rise < JITTER * least_value;
    }
    if (is_evident(exact, sample->totals[first] / step))
        return step;
    return is_evident(rough, sample->totals[first] / least_value) ? JITTER * least_value : 0;
}

/* Of one event: the digit to which it is rounded, or the calls that come with each item of work. */
static double own_step(const PmEventSample *sample, size_t column, Foot foot)
{
    size_t rungs = count_rungs(sample, column, foot, foot.step);
    bool is_digit = fabs(remainder(log10(foot.step), 1)) < 1e-6 &&
                    sample->totals[column] >= STEPS_OF_LAST_DIGIT * foot.step;
    return (rungs && is_digit) || is_evident(rungs, 0) ? foot.step : 0;
}

/* A step counts most at an event's least value. The rise shows how the scaling treats it there: this is
 * exact under `sqrt`, and near enough under the others. */
static double scaled_step(const PmEventSample *sample, size_t column, Foot foot, double step)
{
    double root = sqrt(fabs(foot.lowest)), square = root * root;
    double part = step / (sqrt(square + step) + root) / (foot.rise / (sqrt(square + foot.rise) + root));
    return part * fabs(pm_sample_scaled(sample, foot.next_row, column) -
                       pm_sample_scaled(sample, foot.lowest_row, column));
}

static void measure_metric(PmEventSample *sample, const Foot *feet, size_t first, size_t end)
{
    double total = 0, weight = 0;
    for (size_t row = 0; row < sample->rows; row++) {
        double sum = 0;
        for (size_t c = first; c < end; c++)
            sum += fabs(pm_sample_value(sample, row, c));
        total += pm_point_weight(sample->coreset->points, row) * sum;
        weight += pm_point_weight(sample->coreset->points, row);
    }
    for (size_t c = first; c < end; c++)
        sample->totals[c] = total / weight;
    double shared = first < end ? shared_step(sample, feet, first, end) : 0;
    for (size_t c = first; c < end; c++) {
        double step = isinf(feet[c].rise) ? 0 : fmax(shared, own_step(sample, c, feet[c]));
        sample->steps[c] = step > 0 ? scaled_step(sample, c, feet[c], step) : 0;
    }
}

PmEventSample *pm_event_sample_new(const PmCoreset *coreset, const PmMatrix *values,
                                   const GArray *metric_ends, const bool *is_work, double magnitude)
{
    size_t rows = coreset->points->matrix->rows.count, columns = values->columns;
    PmEventSample *sample = g_new(PmEventSample, 1);
    *sample = (PmEventSample){.coreset = coreset,
                              .rows = rows,
                              .columns = columns,
                              .values = pm_matrix_fetch_rows(values, coreset->rows, rows),
                              .is_work = is_work,
                              .totals = g_new0(double, columns),
                              .steps = g_new0(double, columns),
                              .magnitude = magnitude};
    g_autofree Foot *feet = find_feet(sample);
    for (size_t c = 0; c < columns; c++)
        feet[c].step = isinf(feet[c].rise) ? INFINITY : step_of(sample, c, feet[c]);
    for (size_t m = 0, first = 0, end; m < (metric_ends ? metric_ends->len : 1); m++, first = end) {
        end = metric_ends ? g_array_index(metric_ends, size_t, m) : columns;
        measure_metric(sample, feet, first, end);
    }
    return sample;
}

void pm_event_sample_free(PmEventSample *sample)
{
    g_free(sample->values);
    g_free(sample->totals);
    g_free(sample->steps);
    g_free(sample);
}
