#include "stats/timeline/phases.h"

#include <math.h>

#include "core/base/phrases.h"
#include "stats/numeric/segments.h"

enum {
    MOST_ROWS = 200, /* more slices are joined */
    MOST_NAMED = 3,
};

/* Summed over the events, so a tenth of the time that moves from one to another just counts. */
#define LEAST_CHANGE 0.2
#define LEAST_NAMED 0.05

/* The mean of some slices, of which some may lack a level. */
static double mean_of(const PmSliced *sliced, size_t first, size_t end, size_t event)
{
    double sum = 0, count = 0;
    for (size_t s = first; s < end; s++) {
        double value = sliced->values[s * sliced->n_events + event];
        sum += isnan(value) ? 0 : value;
        count += !isnan(value);
    }
    return sum / count;
}

static const char *name_largest(const PmSliced *sliced, size_t first, size_t end, double length)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    g_autofree double *shares = g_new(double, sliced->n_events + 1);
    double idle = 1;
    for (size_t e = 0; e < sliced->n_events; e++)
        idle -= shares[e] = mean_of(sliced, first, end, e) / length;
    /* Streams, and threads that take turns, can add up to more than the time that passes. */
    for (size_t e = 0; idle < 0 && e < sliced->n_events; e++)
        shares[e] /= 1 - idle;
    shares[sliced->n_events] = fmax(idle, 0);
    while (parts->len < MOST_NAMED) {
        size_t largest = 0;
        for (size_t e = 1; e <= sliced->n_events; e++)
            largest = shares[e] > shares[largest] ? e : largest;
        if (parts->len && !(shares[largest] >= LEAST_NAMED))
            break;
        const char *name = largest < sliced->n_events ? pm_short(sliced->names[largest]) : "no event";
        g_ptr_array_add(parts, (void *)pm_phrase("%s in %s", pm_percent(shares[largest]),
                                                 g_str_equal(name, "other") ? "other events" : name));
        shares[largest] = -1;
    }
    return pm_listed(parts);
}

static const char *describe(const PmSliced *sliced, size_t first, size_t end)
{
    if (sliced->timeline->level)
        return pm_phrase("%s averages %s", sliced->timeline->level,
                         pm_figure(mean_of(sliced, first, end, 0)));
    double length = 0;
    for (size_t s = first; s < end; s++)
        length += pm_sliced_length(sliced, s) / (double)(end - first);
    const char *shares = name_largest(sliced, first, end, length);
    if (!sliced->timeline->parts)
        return shares;
    return end - first == 1 ? pm_phrase("iteration %zu, of %s s: %s", end, pm_figure(length), shares)
                            : pm_phrase("iterations %zu to %zu, of %s s each: %s", first + 1, end,
                                        pm_figure(length), shares);
}

/* Each row is some slices, against the mean slice's length or level. A gap repeats the row before. */
static double *scaled_rows(const PmSliced *sliced, size_t rows)
{
    size_t count = sliced->n_slices, width = sliced->n_events;
    double *values = g_new(double, rows *width + 1), scale = 0;
    for (size_t s = 0; s < count; s++)
        scale += pm_sliced_length(sliced, s) / (double)count;
    scale = sliced->timeline->level ? fabs(mean_of(sliced, 0, count, 0)) : scale;
    for (size_t row = 0; row < rows; row++)
        for (size_t e = 0; e < width; e++) {
            double value = mean_of(sliced, row * count / rows, (row + 1) * count / rows, e) / scale;
            values[row * width + e] = isfinite(value) ? value : row ? values[(row - 1) * width + e] : 1;
        }
    return values;
}

PmTable *pm_timeline_phases_table(const PmSliced *sliced)
{
    size_t count = sliced->n_slices, rows = MIN(count, MOST_ROWS);
    g_autofree double *values = scaled_rows(sliced, rows);
    g_autoptr(GArray) starts = pm_find_stretches(values, rows, sliced->n_events, LEAST_CHANGE);
    g_array_append_val(starts, rows);
    PmTable *table = pm_table_new("phases");
    pm_table_columns(table, PM_NUMBER, "phase,start,end");
    pm_table_set_unit(table, "start,end", "s");
    pm_table_columns(table, PM_PROSE, "description");
    for (size_t i = 0; i + 1 < starts->len; i++) {
        size_t first = g_array_index(starts, size_t, i) * count / rows,
               end = g_array_index(starts, size_t, i + 1) * count / rows;
        pm_table_put(table, (double)i + 1, pm_sliced_at(sliced, first).start,
                     pm_sliced_at(sliced, end - 1).end);
        pm_table_text(table, describe(sliced, first, end));
    }
    table->plot_data = pm_timeline_events_table(sliced);
    return table;
}
