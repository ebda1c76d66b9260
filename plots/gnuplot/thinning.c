#include "plots/gnuplot/thinning.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <string.h>

#include "core/parallel/parallel.h"

enum {
    FINEST_GRID = 512
};

/* A row is unlike the others if its squared distance is this many times that of most bins' oddest row. */
#define ODD_FACTOR 4.0

static size_t *grid_positions(const PmTable *table, size_t column)
{
    size_t rows = pm_table_height(table);
    double low, high;
    gsl_stats_minmax(&low, &high, &table->cells[column].number, pm_table_width(table), rows);
    size_t *positions = g_new0(size_t, rows);
    for (size_t row = 0; high > low && row < rows; row++)
        positions[row] =
            (size_t)((pm_table_cell(table, row, column).number - low) / (high - low) * (FINEST_GRID - 1));
    return positions;
}

GArray *pm_thin_scatter(const PmTable *table, size_t x, size_t y, size_t group)
{
    return pm_thin_scatter_to(table, x, y, group, PM_MOST_POINTS);
}

GArray *pm_thin_scatter_to(const PmTable *table, size_t x, size_t y, size_t group, size_t most)
{
    size_t rows = pm_table_height(table);
    g_autofree size_t *across = grid_positions(table, x);
    g_autofree size_t *up = grid_positions(table, y);
    GArray *kept = g_array_new(false, false, sizeof(size_t));
    for (size_t cell = 1; cell <= FINEST_GRID && (cell == 1 || kept->len > most); cell *= 2) {
        g_autoptr(GHashTable) occupied = g_hash_table_new(NULL, NULL);
        g_array_set_size(kept, 0);
        for (size_t row = 0; row < rows; row++) {
            size_t layer = group == SIZE_MAX ? 0 : (size_t)pm_table_cell(table, row, group).number;
            size_t key = (layer * FINEST_GRID + across[row] / cell) * FINEST_GRID + up[row] / cell;
            if (rows <= most || g_hash_table_add(occupied, GSIZE_TO_POINTER(key + 1)))
                g_array_append_val(kept, row);
        }
    }
    return kept;
}

/* On the square-root scale that the heat map's colours have. */
static void copy_roots(const PmTable *table, size_t row, size_t first, size_t width, double *roots)
{
    for (size_t c = 0; c < width; c++)
        roots[c] = sqrt(fmax(fabs(pm_table_cell(table, row, first + c).number), 0)); /* 0 for a gap */
}

/* Stops as soon as the answer is known to be no more than `enough`. */
static double distance_to_nearest(const double *row, const double *others, size_t count, size_t width,
                                  double enough)
{
    double nearest = INFINITY;
    for (size_t i = 0; i < count && nearest > enough; i++) {
        double distance = 0;
        for (size_t c = 0; c < width && distance < nearest; c++)
            distance += (row[c] - others[i * width + c]) * (row[c] - others[i * width + c]);
        nearest = MIN(nearest, distance);
    }
    return nearest;
}

size_t *pm_thin_rows(const PmTable *table, size_t first, size_t width, size_t bins, bool *unusual)
{
    size_t rows = pm_table_height(table);
    size_t *chosen = g_new(size_t, bins);
    g_autofree double *middles = g_new(double, bins *width);
    for (size_t bin = 0; bin < bins; bin++) {
        unusual[bin] = false;
        chosen[bin] = (2 * bin + 1) * rows / (2 * bins);
        copy_roots(table, chosen[bin], first, width, middles + bin * width);
    }
    if (bins == rows)
        return chosen;

    g_autofree size_t *oddest = g_new0(size_t, bins);
    g_autofree double *oddness = g_new0(double, 2 * bins);
#pragma omp parallel for schedule(dynamic) num_threads(pm_workers())
    for (size_t bin = 0; bin < bins; bin++) {
        g_autofree double *roots = g_new(double, width);
        for (size_t row = bin * rows / bins; row < (bin + 1) * rows / bins; row++) {
            copy_roots(table, row, first, width, roots);
            double distance = distance_to_nearest(roots, middles, bins, width, oddness[bin]);
            if (distance > oddness[bin]) {
                oddness[bin] = distance;
                oddest[bin] = row;
            }
        }
    }
    double usual = gsl_stats_median(memcpy(oddness + bins, oddness, bins * sizeof *oddness), 1, bins);
    for (size_t bin = 0; bin < bins; bin++) {
        unusual[bin] = oddness[bin] > ODD_FACTOR * usual;
        chosen[bin] = unusual[bin] ? oddest[bin] : chosen[bin];
    }
    return chosen;
}
