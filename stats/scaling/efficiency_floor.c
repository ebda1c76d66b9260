#include "stats/scaling/efficiency_floor.h"

#include <math.h>

#include "core/base/notes.h"

/* A series, and where its rows start in the table total. */
typedef struct {
    const PmSeries *series;
    const PmTable *total;
    size_t first;
    double floor;
} Curve;

static double value_at(Curve curve, size_t point, const char *column)
{
    return point < curve.series->points->len ? pm_table_number_at(curve.total, curve.first + point, column)
                                             : NAN;
}

static void note_result(Curve curve, size_t last)
{
    g_autoptr(GString) text = g_string_new(curve.series->name);
    g_string_append(text, text->len ? ": " : "");
    if (last == SIZE_MAX) {
        pm_note("%sno measured count has an efficiency of %g or more", text->str, curve.floor);
        return;
    }
    g_string_append_printf(text, "the largest count with an efficiency of %g or more is %.15g (%.4g)",
                           curve.floor, value_at(curve, last, "cores"), value_at(curve, last, "efficiency"));
    if (last + 1 == curve.series->points->len)
        g_string_append(text, "; no larger one was measured");
    size_t dip = 0;
    while (dip < last && pm_holds_floor(curve.series, dip, curve.floor))
        dip++;
    if (dip < last)
        g_string_append_printf(text, "; it is already below that at %.15g", value_at(curve, dip, "cores"));
    if (value_at(curve, last, "low") < curve.floor)
        g_string_append(text, "; its 95% interval reaches below the floor");
    pm_note("%s", text->str);
}

PmTable *pm_efficiency_floor_table(const PmStudy *study, double floor)
{
    PmTable *table = pm_scaling_table_new(study, "floor");
    pm_table_columns(table, PM_NUMBER, "time,efficiency,low,high,floor,next_cores,next_efficiency");
    pm_scaling_value_columns(table, study);
    table->plot_data = pm_efficiency_table(study, floor);
    Curve curve = {.total = table->plot_data, .floor = floor};
    for (size_t s = 0; s < study->all_series->len; s++) {
        curve.series = pm_study_series(study, s);
        size_t last = pm_last_above_floor(curve.series, floor), next = last == SIZE_MAX ? 0 : last + 1;
        pm_table_text(table, curve.series->name);
        pm_table_put(table, value_at(curve, last, "cores"), value_at(curve, last, "time"),
                     value_at(curve, last, "efficiency"), value_at(curve, last, "low"),
                     value_at(curve, last, "high"), floor, value_at(curve, next, "cores"),
                     value_at(curve, next, "efficiency"));
        pm_scaling_put_value(table, curve.series, value_at(curve, last, "value"), study->measure.unit,
                             value_at(curve, last, "core_hours"));
        note_result(curve, last);
        curve.first += curve.series->points->len;
    }
    return table;
}
