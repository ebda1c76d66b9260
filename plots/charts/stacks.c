/* A stacked bar of events for each series and count: upright in a picture, and lying in a terminal. */
#include <math.h>
#include <string.h>

#include "core/base/phrases.h"
#include "plots/charts/plots.h"
#include "plots/gnuplot/labels.h"
#include "plots/gnuplot/rows.h"

enum {
    MOST_BARS = 60,
    FIRST_EVENT = 2, /* the column after series and cores */
};

/* A loss that never reaches this much of the tallest bar would be a hairline with a legend entry. */
#define LEAST_VISIBLE 0.015

typedef struct {
    PmScript *script;
    PmTable *wide; /* a row for each bar; its last column is `other` */
    size_t bars, events;
    double position[MOST_BARS];
    double top[MOST_BARS], bottom[MOST_BARS]; /* how far each bar has grown */
    bool drawn[PM_COLOURS];                   /* these events have a part of their own */
} Stack;

static double value_at(const Stack *stack, size_t bar, size_t event)
{
    return pm_table_cell(stack->wide, bar, FIRST_EVENT + event).number;
}

static const char *series_at(const Stack *stack, size_t bar)
{
    return pm_table_text_at(stack->wide, bar, "series");
}

static bool starts_series(const Stack *stack, size_t bar)
{
    return bar == 0 || strcmp(series_at(stack, bar), series_at(stack, bar - 1)) != 0;
}

static void choose_parts(Stack *stack, double least)
{
    double sizes[PM_COLOURS] = {0}, tallest = 0;
    size_t candidates = MIN(stack->events - 1, PM_COLOURS);
    for (size_t bar = 0; bar < stack->bars; bar++) {
        double height = 0;
        for (size_t e = 0; e < stack->events; e++) {
            height += fabs(value_at(stack, bar, e));
            if (e < candidates)
                sizes[e] = fmax(sizes[e], fabs(value_at(stack, bar, e)));
        }
        tallest = fmax(tallest, height);
    }
    for (size_t e = 0; e < candidates; e++) {
        size_t larger = 0;
        for (size_t i = 0; i < candidates; i++)
            larger += sizes[i] > sizes[e] || (sizes[i] == sizes[e] && i < e);
        stack->drawn[e] = sizes[e] > least * tallest &&
                          (!stack->script->for_terminal || larger < PM_MOST_PARTS_IN_TERMINAL);
    }
}

static void label_lying_bars(Stack *stack, const PmTable *events, const char *quantity)
{
    for (size_t bar = 0; bar < stack->bars; bar++) {
        const char *series = pm_script_brief(stack->script, series_at(stack, bar), 16);
        pm_script_tic(stack->script, (double)bar, "%s%s%.10g", series, *series ? ": " : "",
                      pm_table_number_at(stack->wide, bar, "cores"));
        stack->position[bar] = (double)bar;
    }
    /* It needs a line for each entry of the legend. */
    pm_rows_axis(stack->script, PM_MOST_PARTS_IN_TERMINAL / MAX(stack->bars, 1) + 1);
    pm_script_labels(stack->script, quantity, events->count_label);
}

/* The counts go below the bars, and each series' name above its own. */
static void label_upright_bars(Stack *stack, const PmTable *events, const char *quantity)
{
    PmScript *script = stack->script;
    for (size_t bar = 0; bar < stack->bars; bar++) {
        stack->position[bar] = bar ? stack->position[bar - 1] + (starts_series(stack, bar) ? 1.6 : 1) : 0;
        pm_script_tic(script, stack->position[bar], "%.10g", pm_table_number_at(stack->wide, bar, "cores"));
    }
    double span = stack->position[stack->bars - 1] + 1.2,
           room = fmax(560, span * (double)(10 * script->tics.widest + 12));
    script->width = MAX(script->width, 380 + (int)room);
    double margin = 0.6 + fmax(0, 4 - span) / 2, last = stack->position[stack->bars - 1];
    pm_script_line(script, "set xrange [%g:%g]\nset grid noxtics", -margin, last + margin);
    pm_script_tics(script, "x");
    pm_script_labels(script, events->count_label, quantity);

    if (!*series_at(stack, 0) && !*series_at(stack, stack->bars - 1))
        return;
    for (size_t first = 0, end = 1; end <= stack->bars; end++) {
        if (end < stack->bars && !starts_series(stack, end))
            continue;
        size_t columns = (size_t)(((double)(end - first) + 0.6) * room / span / 9);
        pm_script_tic(script, (stack->position[first] + stack->position[end - 1]) / 2, "%s",
                      pm_script_brief(script, series_at(stack, first), MAX(columns, 5)));
        first = end;
    }
    pm_script_line(script, "set x2range [%g:%g]\nset x2tics scale 0", -margin, last + margin);
    pm_script_tics(script, "x2");
}

/* The last part takes all events that have none of their own. Negative values grow downwards. */
static void write_part(Stack *stack, size_t event)
{
    pm_script_begin_data(stack->script, "part", event);
    for (size_t bar = 0; bar < stack->bars; bar++) {
        double value = value_at(stack, bar, event), at = stack->position[bar];
        for (size_t e = 0; event + 1 == stack->events && e < event; e++)
            value += e < PM_COLOURS && stack->drawn[e] ? 0 : value_at(stack, bar, e);
        double *end = value < 0 ? &stack->bottom[bar] : &stack->top[bar], from = *end;
        *end += value;
        if (stack->script->for_terminal)
            pm_put_bar(stack->script, at, 1, from, *end);
        else
            pm_script_row(stack->script, at, *end, at - 0.38, at + 0.38, from, *end);
        if (fabs(value) >= LEAST_VISIBLE)
            pm_script_hint(stack->script, at, (from + *end) / 2, "%s: %.3g",
                           pm_short(pm_table_column(stack->wide, FIRST_EVENT + event)->name), value);
    }
    pm_script_end_data(stack->script);
}

/* Returns true if a bar reaches below 0, so that its top is not its sum. */
static bool write_parts(Stack *stack)
{
    for (size_t e = 0; e < PM_COLOURS; e++)
        if (stack->drawn[e])
            write_part(stack, e);
    write_part(stack, stack->events - 1);
    double low = 0, high = 0;
    pm_script_begin_data(stack->script, "sum", 0);
    for (size_t bar = 0; bar < stack->bars; bar++) {
        pm_script_row(stack->script, stack->position[bar], stack->top[bar] + stack->bottom[bar]);
        low = fmin(low, stack->bottom[bar]);
        high = fmax(high, stack->top[bar]);
    }
    pm_script_end_data(stack->script);
    double margin = high - low > 1e-9 ? 0.02 * (high - low) : 0.1;
    bool dips = low < -fmax(0.005 * (high - low), 1e-9);
    pm_script_line(stack->script, "set %crange [%.10g:%.10g]", stack->script->for_terminal ? 'x' : 'y',
                   dips ? low - margin : 0, high + margin);
    return dips;
}

static void draw_stacks(PmScript *script, const PmTable *events, const char *column, const char *quantity,
                        double least)
{
    g_autoptr(PmTable) wide = pm_table_pivot(events, (PmPivot){"series,cores", "event", column});
    Stack stack = {.script = script,
                   .wide = wide,
                   .bars = CLAMP(pm_table_height(wide), 1, MOST_BARS),
                   .events = pm_table_width(wide) - FIRST_EVENT};
    choose_parts(&stack, least);
    if (script->for_terminal)
        label_lying_bars(&stack, events, quantity);
    else
        label_upright_bars(&stack, events, quantity);
    pm_rows_cut(script, stack.bars, pm_table_height(wide), "bars");
    /* The legend is in the order of the stack. */
    pm_script_line(script, script->for_terminal
                               ? "set style fill empty"
                               : "set style fill solid border lc rgb '#ffffff'\nset key invert");
    bool dips = write_parts(&stack);

    g_auto(GStrv) names = pm_short_columns(wide, FIRST_EVENT);
    for (size_t e = 0; e < PM_COLOURS; e++)
        if (stack.drawn[e])
            pm_script_layer(script, "$part%zu " PM_BARS " %s %s", e, pm_colour(e),
                            pm_script_legend(script, names[e]));
    pm_script_layer(script, "$part%zu " PM_BARS " " PM_LIGHT_GREY " title 'other'", stack.events - 1);
    if (dips && !script->for_terminal) {
        pm_script_layer(script, "0 with lines lc rgb '#404040' notitle");
        pm_script_layer(script, "$sum0 with points pt 13 ps 1.1 lc rgb '#ffffff' notitle");
        pm_script_layer(script, "$sum0 with points pt 12 ps 1.1 lc rgb '#000000' title 'sum'");
    }
}

void pm_plot_breakdown(PmScript *script, const PmTable *events)
{
    draw_stacks(script, events, "fraction", events->value_label, 0);
}

void pm_plot_losses(PmScript *script, const PmTable *events)
{
    draw_stacks(script, events, "loss", "efficiency lost", LEAST_VISIBLE);
}
