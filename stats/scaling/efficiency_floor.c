#include "stats/scaling/efficiency_floor.h"

#include <math.h>

#include "core/base/notes.h"

#define NO_ROW SIZE_MAX

/* The rows of one series in the table total. */
typedef struct {
    const PmTable *total;
    size_t first, end;
    double floor;
} Curve;

static double value_at(Curve curve, size_t row, const char *column)
{
    return row < curve.end ? pm_table_number_at(curve.total, row, column) : NAN;
}

/* What is printed as the floor itself must not fail by rounding. */
static bool holds(Curve curve, size_t row)
{
    return value_at(curve, row, "efficiency") >= (1 - 1e-10) * curve.floor;
}

static size_t last_that_holds(Curve curve)
{
    for (size_t row = curve.end; row-- > curve.first;)
        if (holds(curve, row))
            return row;
    return NO_ROW;
}

static Curve next_curve(Curve previous, const PmSeries *series)
{
    return (Curve){previous.total, previous.end, previous.end + series->points->len, previous.floor};
}

PmTable *pm_efficiency_floor_total_table(const PmScaling *scaling, double floor)
{
    PmScaling of_efficiency = *scaling;
    of_efficiency.of_efficiency = true;
    g_autoptr(PmTable) total = pm_scaling_total_table(&of_efficiency);
    PmTable *table = pm_scaling_table_new(scaling, total->name);
    for (size_t column = pm_table_width(table); column < pm_table_width(total); column++)
        pm_table_add_column(table, *pm_table_column(total, column));
    pm_table_columns(table, PM_NUMBER, "floor,largest_above_floor");
    table->pivot = total->pivot;
    table->value_label = total->value_label;
    Curve curve = {.total = total, .floor = floor};
    for (size_t s = 0; s < scaling->all_series->len; s++) {
        curve = next_curve(curve, scaling->all_series->pdata[s]);
        for (size_t row = curve.first, last = last_that_holds(curve); row < curve.end; row++) {
            pm_table_text(table, pm_table_text_at(total, row, "series"));
            for (size_t column = 1; column < pm_table_width(total); column++)
                pm_table_put(table, pm_table_cell(total, row, column).number);
            pm_table_put(table, floor, row == last);
        }
    }
    return table;
}

static void note_result(Curve curve, size_t last, const char *series)
{
    g_autoptr(GString) text = g_string_new(series);
    g_string_append(text, *series ? ": " : "");
    if (last == NO_ROW) {
        pm_note("%sno measured count has an efficiency of %g or more", text->str, curve.floor);
        return;
    }
    g_string_append_printf(text, "the largest count with an efficiency of %g or more is %.15g (%.4g)",
                           curve.floor, value_at(curve, last, "cores"), value_at(curve, last, "efficiency"));
    if (last + 1 == curve.end)
        g_string_append(text, "; no larger one was measured");
    size_t dip = curve.first;
    while (dip < last && holds(curve, dip))
        dip++;
    if (dip < last)
        g_string_append_printf(text, "; it is already below that at %.15g", value_at(curve, dip, "cores"));
    if (value_at(curve, last, "low") < curve.floor)
        g_string_append(text, "; its 95% interval reaches below the floor");
    pm_note("%s", text->str);
}

PmTable *pm_efficiency_floor_table(const PmScaling *scaling, double floor)
{
    PmTable *table = pm_scaling_table_new(scaling, "floor");
    pm_table_columns(table, PM_NUMBER, "time,efficiency,low,high,floor,next_cores,next_efficiency");
    table->plot_data = pm_efficiency_floor_total_table(scaling, floor);
    Curve curve = {.total = table->plot_data, .floor = floor};
    for (size_t s = 0; s < scaling->all_series->len; s++) {
        const PmSeries *series = scaling->all_series->pdata[s];
        curve = next_curve(curve, series);
        size_t last = last_that_holds(curve), next = last == NO_ROW ? curve.first : last + 1;
        pm_table_text(table, series->name);
        pm_table_put(table, value_at(curve, last, "cores"), value_at(curve, last, "time"),
                     value_at(curve, last, "efficiency"), value_at(curve, last, "low"),
                     value_at(curve, last, "high"), floor, value_at(curve, next, "cores"),
                     value_at(curve, next, "efficiency"));
        note_result(curve, last, series->name);
    }
    return table;
}
