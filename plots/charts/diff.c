/* What changed between two runs, as a bar for each event, or for each series and count. */
#include <math.h>
#include <string.h>

#include "plots/charts/plots.h"
#include "plots/gnuplot/labels.h"
#include "plots/gnuplot/rows.h"

enum {
    MOST_BARS = 12
};

#define SIGNIFICANT 0.05

typedef enum {
    BAR_MORE,
    BAR_LESS,
    BAR_UNSURE,
    BAR_KINDS,
} BarKind;

static BarKind bar_kind(const PmTable *events, size_t row)
{
    if (pm_table_number_at(events, row, "p_adjusted") > SIGNIFICANT)
        return BAR_UNSURE;
    return pm_table_number_at(events, row, "change") < 0 ? BAR_LESS : BAR_MORE;
}

static void label_bar(PmScript *script, const PmTable *events, size_t row, const char *name)
{
    const char *remark = pm_table_text_at(events, row, "status");
    double percent = 100 * (pm_table_number_at(events, row, "ratio") - 1);
    if (!*remark && !isnan(percent))
        remark = pm_script_text(script, "%+.*f%%", fabs(percent) < 10, percent);
    pm_script_tic(script, (double)script->tics.count, *remark ? "%s (%s)" : "%s", name, remark);
}

/* Returns how many bars there are of this kind. */
static size_t put_bars(PmScript *script, const PmTable *events, size_t first, size_t count, BarKind kind)
{
    double half = script->for_terminal ? 0 : 0.36;
    size_t found = 0;
    pm_script_begin_data(script, "bars", kind);
    for (size_t i = 0; i < count; i++) {
        double change = pm_table_number_at(events, first + i, "change"), y = (double)i;
        if (bar_kind(events, first + i) != kind)
            continue;
        pm_script_row(script, change, y, 0, change, y - half, y + half,
                      pm_table_number_at(events, first + i, "low"),
                      pm_table_number_at(events, first + i, "high"));
        pm_script_hint(script, change, y, "%+.4g", change);
        script->has_bars = true;
        found++;
    }
    pm_script_end_data(script);
    return found;
}

void pm_plot_diff(PmScript *script, const PmTable *table)
{
    const PmTable *events = table->plot_data;
    /* The run time does not belong on an axis of calls. */
    size_t rows = pm_table_height(events), first = strcmp(events->value_label, "calls") == 0;
    size_t count = MIN(rows - first, MOST_BARS + 1 - first);
    g_auto(GStrv) names = pm_short_events(events, "event");
    double low = 0, high = 0;
    for (size_t row = first; row < first + count; row++) {
        double change = pm_table_number_at(events, row, "change");
        label_bar(script, events, row, names[row]);
        low = fmin(low, change);
        high = fmax(high, change);
    }
    /* Two noisy repeats give a vast interval, which may leave the chart. */
    double reach = high > low ? high - low : INFINITY, lowest = low - reach, highest = high + reach;
    for (size_t row = first; pm_script_has_intervals(script) && row < first + count; row++) {
        low = fmax(fmin(low, pm_table_number_at(events, row, "low")), lowest);
        high = fmin(fmax(high, pm_table_number_at(events, row, "high")), highest);
    }
    double span = high > low ? high - low : 1;
    pm_rows_set_up(script, 1);
    pm_rows_value_tics(script, span);
    pm_script_line(script, "set xrange [%g:%g]\nset yzeroaxis lt 1 " PM_INK, low - 0.03 * span,
                   high + 0.03 * span);
    if (script->for_terminal)
        pm_script_line(script, "unset key");
    if (first + count < rows)
        pm_script_set(script, "title", "the %d largest changes of %zu %s", MOST_BARS, rows - 1,
                      events->series_label);
    pm_script_set(script, "xlabel", "change in %s", events->value_label);

    const char *const titles[] = {"more", "less", "within noise"};
    const char *const colours[] = {pm_colour(PM_RED), pm_colour(PM_BLUE), PM_LIGHT_GREY};
    size_t found[BAR_KINDS];
    for (BarKind kind = 0; kind < BAR_KINDS; kind++)
        found[kind] = put_bars(script, events, first, count, kind);
    for (BarKind kind = 0; kind < BAR_KINDS; kind++)
        if (found[kind])
            pm_script_layer(script, "$bars%u " PM_BARS " %s title '%s'", kind, colours[kind], titles[kind]);
    bool with_range =
        pm_script_has_intervals(script) && !isnan(pm_table_number_at(events, first + count - 1, "low"));
    for (BarKind kind = 0, drawn = 0; with_range && kind < BAR_KINDS; kind++)
        if (found[kind])
            pm_script_layer(script,
                            "$bars%u using 1:" PM_IF_KNOWN(7, 2) ":7:8 with xerrorbars pt -1 " PM_INK
                                                                 " title '%s'",
                            kind, drawn++ ? "" : "95% interval");
}
