#include "loaders/tables/implied_columns.h"

#include <math.h>
#include <string.h>

#include "core/base/dates.h"
#include "core/base/phrases.h"
#include "core/base/regex.h"
#include "core/base/text.h"
#include "core/vocabulary/key_kinds.h"
#include "core/vocabulary/quantities.h"

/* Seconds since 1970 lie below this, and finer stamps above. */
#define LATEST_STAMP 1e11

/* NAN if the cell is no layout. */
static double product_of(const char *cell)
{
    if (!pm_text_matches("\\A\\d{1,7}( ?([xX*]|\xc3\x97) ?\\d{1,7}){1,2}\\z", cell))
        return NAN;
    double product = 1;
    for (char *end; *cell; cell = end + strcspn(end, G_CSET_DIGITS))
        product *= (double)g_ascii_strtoull(cell, &end, 10);
    return product;
}

void pm_grid_take_counts_from_layouts(PmGrid *grid)
{
    for (size_t i = 0; grid->rows->len && i < grid->columns->len; i++) {
        const PmGridColumn *layouts = pm_grid_column(grid, i);
        PmKeyKind kind = pm_key_kind(layouts->name);
        if ((kind != PM_KEY_LAYOUT && !pm_key_counts_workers(kind)) ||
            isnan(product_of(pm_grid_cell(layouts, grid->rows->len - 1))) || !pm_grid_has_room(grid, 0, 1))
            continue;
        PmGridColumn *counts = pm_grid_add_column(grid, "total cores");
        for (size_t row = 0; row < grid->rows->len; row++) {
            const char *cell = pm_grid_cell(layouts, row);
            double product = product_of(cell);
            pm_grid_change(counts, row, isnan(product) ? cell : pm_phrase("%.0f", product));
        }
        return;
    }
}

/* A date with a time of day, or seconds. NAN for all else. */
static double moment_at(const PmGridColumn *column, size_t row)
{
    const char *cell = pm_grid_cell(column, row);
    double seconds;
    bool is_read = strchr(cell, ':') ? pm_read_date(cell, &seconds)
                                     : pm_cell_number(cell, column->mark, &seconds) == PM_CELL_NUMBER &&
                                           seconds < LATEST_STAMP;
    return is_read ? seconds : NAN;
}

void pm_grid_take_times_from_moments(PmGrid *grid)
{
    const PmGridColumn *starts = pm_grid_find(grid, PM_START_NAMES), *ends = pm_grid_find(grid, PM_END_NAMES);
    if (!starts || !ends || !grid->rows->len || isnan(moment_at(starts, 0)))
        return;
    for (size_t i = 0; i < grid->columns->len; i++) {
        const PmGridColumn *column = pm_grid_column(grid, i);
        PmKeyKind kind = pm_key_kind(column->name);
        /* Numbers of unknown name may be the measure, and the two a range of indices. */
        bool may_measure = kind == PM_KEY_OTHER && !strchr(pm_grid_cell(starts, 0), ':') &&
                           pm_cell_is_numeric(pm_grid_cell(column, 0));
        if (column != starts && column != ends &&
            (may_measure || pm_time_rank(column->name) != PM_NO_TIME ||
             pm_measures_speed(pm_measure_of(column->name).quantity)))
            return;
    }
    if (!pm_grid_has_room(grid, 0, 1))
        return;
    PmGridColumn *times = pm_grid_add_column(grid, "elapsed");
    times->mark = '.';
    times->hint = PM_HINT_MEASURE;
    for (size_t row = 0; row < grid->rows->len; row++) {
        double seconds = moment_at(ends, row) - moment_at(starts, row);
        pm_grid_change(times, row, isnan(seconds) ? "" : pm_phrase("%.6f", seconds));
    }
}
