/* A stacked bar of events for each series and count: upright in a picture, and lying in a terminal. */
#include <math.h>
#include <string.h>

#include "core/text.h"
#include "plots/plots.h"

enum {
    MOST_BARS = 60,
    MOST_PARTS_IN_TEXT = 6, /* gnuplot has seven characters to draw with */
    FIRST_EVENT = 2,        /* the column after series and cores */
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
        stack->drawn[e] =
            sizes[e] > least * tallest && (!stack->script->for_terminal || larger < MOST_PARTS_IN_TEXT);
    }
}

static char *brief_series(const Stack *stack, size_t bar, size_t width)
{
    g_autofree char *printable = pm_printable(series_at(stack, bar));
    return pm_elide(printable, width);
}

static void label_lying_bars(Stack *stack, const PmTable *events, const char *quantity)
{
    g_autoptr(GPtrArray) labels = g_ptr_array_new_with_free_func(g_free);
    for (size_t bar = 0; bar < stack->bars; bar++) {
        g_autofree char *series = brief_series(stack, bar, 16);
        g_ptr_array_add(labels, g_strdup_printf("%s%s%.10g", series, *series ? ": " : "",
                                                pm_table_number_at(stack->wide, bar, "cores")));
        stack->position[bar] = (double)bar;
    }
    /* It needs a line for each entry of the legend. */
    pm_script_rows(stack->script, (const char *const *)labels->pdata, stack->bars,
                   MOST_PARTS_IN_TEXT / MAX(stack->bars, 1) + 1);
    pm_script_labels(stack->script, quantity, events->count_label);
}

/* The counts go below the bars, and each series' name above its own. */
static void label_upright_bars(Stack *stack, const PmTable *events, const char *quantity)
{
    PmScript *script = stack->script;
    g_autoptr(GPtrArray) counts = g_ptr_array_new_with_free_func(g_free);
    size_t widest = 0;
    for (size_t bar = 0; bar < stack->bars; bar++) {
        stack->position[bar] = bar ? stack->position[bar - 1] + (starts_series(stack, bar) ? 1.6 : 1) : 0;
        g_ptr_array_add(counts, g_strdup_printf("%.10g", pm_table_number_at(stack->wide, bar, "cores")));
        widest = MAX(widest, strlen(counts->pdata[bar]));
    }
    double span = stack->position[stack->bars - 1] + 1.2, room = fmax(560, span * (double)(10 * widest + 12));
    script->width = MAX(script->width, 380 + (int)room);
    double margin = 0.6 + fmax(0, 4 - span) / 2, last = stack->position[stack->bars - 1];
    pm_script_line(script, "set xrange [%g:%g]\nset grid noxtics", -margin, last + margin);
    pm_script_tics(script, "x", (const char *const *)counts->pdata, stack->position, stack->bars);
    pm_script_labels(script, events->count_label, quantity);

    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    double middles[MOST_BARS];
    for (size_t first = 0, end = 1; end <= stack->bars; end++) {
        if (end < stack->bars && !starts_series(stack, end))
            continue;
        middles[names->len] = (stack->position[first] + stack->position[end - 1]) / 2;
        size_t columns = (size_t)(((double)(end - first) + 0.6) * room / span / 9);
        g_ptr_array_add(names, brief_series(stack, first, MAX(columns, 5)));
        first = end;
    }
    if (names->len > 1 || *series_at(stack, 0)) {
        pm_script_line(script, "set x2range [%g:%g]\nset x2tics scale 0", -margin, last + margin);
        pm_script_tics(script, "x2", (const char *const *)names->pdata, middles, names->len);
    }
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
            pm_script_row(stack->script, *end, at, from, *end, at, at);
        else
            pm_script_row(stack->script, at, *end, at - 0.38, at + 0.38, from, *end);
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
    if (stack.bars < pm_table_height(wide))
        pm_script_line(script, "set title 'the first %zu of %zu bars'", stack.bars, pm_table_height(wide));
    /* The legend is in the order of the stack. */
    pm_script_line(script, script->for_terminal ? "set style fill empty"
                                                : "set style fill solid noborder\nset key invert");
    bool dips = write_parts(&stack);

    const char *const bar = "using 1:2:3:4:5:6 with boxxyerror";
    g_auto(GStrv) names = pm_short_columns(wide, FIRST_EVENT);
    for (size_t e = 0; e < PM_COLOURS; e++)
        if (stack.drawn[e])
            pm_script_layer(script, "$part%zu %s %s title %s", e, bar, pm_colour(e),
                            pm_script_quote(script, "%s", names[e]));
    pm_script_layer(script, "$part%zu %s lc rgb '#c8c8c8' title 'other'", stack.events - 1, bar);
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
