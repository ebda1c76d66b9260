/* A bar for each finding, coloured by its severity. */
#include <math.h>
#include <string.h>

#include "core/base/phrases.h"
#include "plots/charts/plots.h"
#include "plots/gnuplot/labels.h"
#include "plots/gnuplot/rows.h"

enum {
    MOST_ROWS = 20
};

static const struct {
    const char *name;
    size_t colour;
} SEVERITIES[] = {{"critical", PM_RED}, {"warning", PM_ORANGE}, {"note", PM_SKY_BLUE}};

static void label_rows(PmScript *script, const PmTable *findings, size_t rows)
{
    g_auto(GStrv) events = pm_short_events(findings, "event");
    for (size_t row = 0; row < rows; row++) {
        const char *series =
            pm_script_brief(script, pm_table_text_at(findings, row, "series"), PM_NAME_WIDTH);
        pm_script_tic(script, (double)row, "%s%s%s%s%s%s", series, *series ? ", " : "",
                      pm_table_text_at(findings, row, "rule"), *events[row] ? ": " : "", events[row],
                      pm_and_others(pm_table_number_at(findings, row, "event_share")));
    }
}

void pm_plot_findings(PmScript *script, const PmTable *findings)
{
    size_t rows = MIN(pm_table_height(findings), MOST_ROWS);
    bool in_seconds = !isnan(pm_table_number_at(findings, 0, "seconds")) ||
                      isnan(pm_table_number_at(findings, 0, "percent"));
    const char *column = in_seconds ? "seconds" : "percent";
    double largest = 0, half = script->for_terminal ? 0 : 0.36;
    bool has_bar[G_N_ELEMENTS(SEVERITIES)] = {false}, has_mark[G_N_ELEMENTS(SEVERITIES)] = {false};
    for (size_t s = 0; s < G_N_ELEMENTS(SEVERITIES); s++) {
        pm_script_begin_data(script, "severity", s);
        for (size_t row = 0; row < rows; row++) {
            double value = pm_table_number_at(findings, row, column);
            if (strcmp(pm_table_text_at(findings, row, "severity"), SEVERITIES[s].name) != 0)
                continue;
            pm_script_row(script, fmax(value, 0), (double)row,
                          fmax(pm_table_number_at(findings, row, "percent"), 0));
            *(isnan(value) ? &has_mark[s] : &has_bar[s]) = true;
            largest = fmax(largest, value);
        }
        pm_script_end_data(script);
    }
    bool has_any_bar = script->has_bars = largest > 0;
    largest = has_any_bar ? largest : 1;
    label_rows(script, findings, rows);
    pm_rows_set_up(script, 1);
    pm_rows_cut(script, rows, pm_table_height(findings), "findings");
    pm_rows_values(script, 1.12 * largest,
                   in_seconds ? "seconds that could be won" : "percent of the run that could be won");
    for (size_t s = 0; s < G_N_ELEMENTS(SEVERITIES); s++) {
        if (has_bar[s])
            pm_script_layer(script,
                            "$severity%zu using ($1>0?$1:NaN):2:(" G_STRINGIFY(
                                PM_NEARLY_ZERO) "):1:($2-%g):($2+%g) with boxxyerror %s title '%s'",
                            s, half, half, pm_colour(SEVERITIES[s].colour), SEVERITIES[s].name);
        if (has_bar[s] && !script->for_terminal)
            pm_script_layer(script,
                            "$severity%zu using ($1>0?$1:NaN):2:(sprintf($3<10?'%%.1f%%%%':'%%.0f%%%%',$3)) "
                            "with labels left offset 0.5,0 notitle",
                            s);
        if (has_mark[s] && (!script->for_terminal || !has_any_bar))
            pm_script_layer(
                script,
                "$severity%zu using ($1>0?NaN:%.17g):2 with points pt 13 ps 1.4 %s title '%s, no seconds'", s,
                0.02 * largest, pm_colour(SEVERITIES[s].colour), SEVERITIES[s].name);
    }
}
