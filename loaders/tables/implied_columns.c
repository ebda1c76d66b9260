#include "loaders/tables/implied_columns.h"

#include <math.h>
#include <string.h>

#include "core/base/dates.h"
#include "core/base/phrases.h"
#include "core/base/regex.h"
#include "core/base/text.h"
#include "core/vocabulary/key_kinds.h"
#include "core/vocabulary/quantities.h"

/* Numbers between these are seconds since 1970. Others may be finer stamps, or a spreadsheet's days. */
#define EARLIEST_STAMP 1e9
#define LATEST_STAMP 4e9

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

/* A date with a time of day, or a number. NAN for all else. */
static double moment_at(const PmGridColumn *column, size_t row, bool day_first)
{
    const char *cell = pm_grid_cell(column, row);
    double moment;
    bool is_read = strchr(cell, ':')
                       ? pm_read_year_last(cell, day_first, &moment) || pm_read_date(cell, &moment)
                       : pm_cell_number(cell, column->mark, &moment) == PM_CELL_NUMBER;
    return is_read ? moment : NAN;
}

/* With day and month taken the wrong way round, a run past midnight is a month longer. */
static double length_at(const PmGridColumn *starts, const PmGridColumn *ends, size_t row)
{
    double one = moment_at(ends, row, true) - moment_at(starts, row, true),
           other = moment_at(ends, row, false) - moment_at(starts, row, false);
    return one >= 0 && !(other >= 0 && other < one) ? one : other;
}

void pm_grid_take_times_from_moments(PmGrid *grid)
{
    const PmGridColumn *starts = pm_grid_find(grid, PM_START_NAMES), *ends = pm_grid_find(grid, PM_END_NAMES);
    if (!starts || !ends || !grid->rows->len || isnan(length_at(starts, ends, 0)))
        return;
    bool are_dates = strchr(pm_grid_cell(starts, 0), ':');
    for (size_t i = 0; i < grid->columns->len; i++) {
        const PmGridColumn *column = pm_grid_column(grid, i);
        PmKeyKind kind = pm_key_kind(column->name);
        /* Numbers of unknown name may be the measure, and the two a range of indices. */
        bool may_measure = kind == PM_KEY_OTHER && !are_dates && pm_cell_is_numeric(pm_grid_cell(column, 0));
        if (column != starts && column != ends &&
            (may_measure || pm_time_rank(column->name) != PM_NO_TIME ||
             pm_measures_speed(pm_measure_of(column->name).quantity)))
            return;
    }
    if (!pm_grid_has_room(grid, 0, 1))
        return;
    double first = moment_at(starts, 0, true);
    bool in_seconds = are_dates || (first > EARLIEST_STAMP && first < LATEST_STAMP);
    PmGridColumn *times = pm_grid_add_column(grid, in_seconds ? "elapsed" : "difference");
    times->mark = '.';
    times->hint = PM_HINT_MEASURE;
    for (size_t row = 0; row < grid->rows->len; row++) {
        double length = length_at(starts, ends, row);
        pm_grid_change(times, row, isnan(length) ? "" : pm_phrase("%.10g", length));
    }
}
