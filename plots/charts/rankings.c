/* The first rows of a table, each on a labelled line. */
#include <math.h>
#include <string.h>

#include "core/base/text.h"
#include "plots/charts/plots.h"
#include "plots/gnuplot/labels.h"
#include "plots/gnuplot/rows.h"

enum {
    MOST_ROWS = 15,
    MOST_BOXES = 30,
    MOST_CALLS = 30,
    MOST_CLUSTERS = 6,
};

/* The row's trial and a colon, if there are several. */
static const char *trial_prefix(PmScript *script, const PmTable *table, size_t row)
{
    const char *last = pm_table_text_at(table, pm_table_height(table) - 1, "trial");
    if (strcmp(pm_table_text_at(table, 0, "trial"), last) == 0)
        return "";
    return pm_script_text(
        script, "%s: ", pm_script_brief(script, pm_table_text_at(table, row, "trial"), PM_NAME_WIDTH));
}

static void set_up_rows(PmScript *script, size_t total, const char *things)
{
    if (script->tics.count < total)
        pm_script_set(script, "title", "%zu of %zu %s", script->tics.count, total, things);
    pm_rows_set_up(script, 1);
}

/* At most MOST_ROWS rows, taken evenly from the start of each trial's. */
static GArray *first_rows_by_trial(const PmTable *table)
{
    g_autofree size_t *places = g_new0(size_t, pm_table_height(table));
    size_t trials = 1;
    for (size_t row = 1; row < pm_table_height(table); row++) {
        bool same =
            strcmp(pm_table_text_at(table, row, "trial"), pm_table_text_at(table, row - 1, "trial")) == 0;
        places[row] = same ? places[row - 1] + 1 : 0;
        trials += !same;
    }
    size_t most = trials > 1 ? 2 * MOST_ROWS : MOST_ROWS;
    GArray *rows = g_array_new(false, false, sizeof(size_t));
    for (size_t row = 0; row < pm_table_height(table) && rows->len < most; row++)
        if (places[row] < MAX(most / trials, 1))
            g_array_append_val(rows, row);
    return rows;
}

static double largest_in(const PmTable *table, const GArray *rows, const char *column)
{
    double largest = 0;
    for (size_t i = 0; i < rows->len; i++)
        largest = fmax(largest, pm_table_number_at(table, g_array_index(rows, size_t, i), column));
    return largest;
}

void pm_plot_imbalance(PmScript *script, const PmTable *events)
{
    static const char *const kinds[] = {"work", "wait", "startup"};
    g_autoptr(GArray) rows = first_rows_by_trial(events);
    g_auto(GStrv) names = pm_short_events(events, "event");
    g_auto(GStrv) causes = pm_short_events(events, "cause");
    bool has_roles = false, has_kind[G_N_ELEMENTS(kinds)] = {false};
    pm_script_begin_data(script, "role", 0);
    for (size_t i = 0; i < rows->len; i++) {
        size_t row = g_array_index(rows, size_t, i);
        bool caused = *pm_table_text_at(events, row, "cause") && !script->for_terminal;
        pm_script_tic(script, (double)i, "%s%s%s%s", trial_prefix(script, events, row), names[row],
                      caused ? ", for " : "", caused ? causes[row] : "");
        double in_role = pm_table_number_at(events, row, "role_lost"),
               lost = pm_table_number_at(events, row, "lost");
        has_roles |= fabs(in_role - lost) > 1e-6 * lost;
        pm_script_row(script, in_role, (double)i);
    }
    pm_script_end_data(script);
    for (size_t k = 0; k < G_N_ELEMENTS(kinds); k++) {
        pm_script_begin_data(script, "kind", k);
        for (size_t i = 0; i < rows->len; i++) {
            size_t row = g_array_index(rows, size_t, i);
            if (strcmp(pm_table_text_at(events, row, "kind"), kinds[k]) == 0) {
                pm_put_bar(script, (double)i, 1, 0, pm_table_number_at(events, row, "lost"));
                has_kind[k] = true;
            }
        }
        pm_script_end_data(script);
    }
    set_up_rows(script, pm_table_height(events), "events");
    pm_rows_values(script, fmax(largest_in(events, rows, "lost"), largest_in(events, rows, "role_lost")),
                   pm_script_text(script, "%s lost: maximum less mean", events->value_label));
    for (size_t k = 0; k < G_N_ELEMENTS(kinds); k++)
        if (has_kind[k])
            pm_script_layer(script, "$kind%zu " PM_BARS " %s title '%s'", k, pm_colour(k), kinds[k]);
    if (has_roles)
        pm_script_layer(script, "$role0 with points pt 13 ps 1 " PM_INK " title 'within a role'");
}

void pm_plot_causes(PmScript *script, const PmTable *causes)
{
    g_autoptr(GArray) rows = first_rows_by_trial(causes);
    g_auto(GStrv) waits = pm_short_events(causes, "event");
    g_auto(GStrv) work = pm_short_events(causes, "cause");
    bool has_roles = largest_in(causes, rows, "role") > 1;
    pm_script_begin_data(script, "bars", 0);
    for (size_t i = 0; i < rows->len; i++) {
        size_t row = g_array_index(rows, size_t, i);
        const char *role = pm_script_text(script, "role %g in ", pm_table_number_at(causes, row, "role"));
        pm_script_tic(script, (double)i, "%s%s%s, for %s", trial_prefix(script, causes, row),
                      has_roles ? role : "", waits[row], work[row]);
        pm_put_bar(script, (double)i, 1, 0, pm_table_number_at(causes, row, "seconds"));
    }
    pm_script_end_data(script);
    set_up_rows(script, pm_table_height(causes), "causes");
    pm_rows_values(script, largest_in(causes, rows, "seconds"), "mean wait (s)");
    pm_script_layer(script, "$bars0 " PM_BARS " %s notitle", pm_colour(PM_ORANGE));
}

void pm_plot_roles(PmScript *script, const PmTable *roles)
{
    g_autoptr(GArray) rows = first_rows_by_trial(roles);
    double largest = largest_in(roles, rows, "max_work");
    for (size_t part = 0; part < 2; part++) {
        pm_script_begin_data(script, "part", part);
        for (size_t i = 0; i < rows->len; i++) {
            size_t row = g_array_index(rows, size_t, i);
            double work = pm_table_number_at(roles, row, "work"),
                   all = work + pm_table_number_at(roles, row, "waiting");
            pm_put_bar(script, (double)i, 1, part ? work : 0, part ? all : work);
            largest = fmax(largest, all);
        }
        pm_script_end_data(script);
    }
    pm_script_begin_data(script, "most", 0);
    for (size_t i = 0; i < rows->len; i++) {
        size_t row = g_array_index(rows, size_t, i), size = (size_t)pm_table_number_at(roles, row, "size");
        pm_script_tic(script, (double)i, "%srole %g (%zu thread%s)", trial_prefix(script, roles, row),
                      pm_table_number_at(roles, row, "role"), size, pm_plural(size));
        pm_script_row(script, pm_table_number_at(roles, row, "max_work"), (double)i);
    }
    pm_script_end_data(script);
    set_up_rows(script, pm_table_height(roles), "roles");
    pm_rows_values(script, largest, roles->value_label);
    pm_script_layer(script, "$part0 " PM_BARS " %s title 'mean work'", pm_colour(PM_BLUE));
    pm_script_layer(script, "$part1 " PM_BARS " %s title 'mean wait'", pm_colour(PM_ORANGE));
    pm_script_layer(script, "$most0 with points pt 13 ps 1 " PM_INK " title 'most work'");
}

/* 0 for a key that the event rises with, 1 for one that it falls with, 2 for a category. */
static size_t direction_of(const PmTable *metadata, size_t row)
{
    double r = pm_table_number_at(metadata, row, "r");
    return isnan(r) ? 2 : r < 0;
}

void pm_plot_metadata(PmScript *script, const PmTable *metadata)
{
    static const char *const directions[] = {"rises with it", "falls with it", "category"};
    if (metadata->plot_data) {
        pm_plot_against_key(script, metadata);
        return;
    }
    g_auto(GStrv) names = pm_short_events(metadata, "event");
    bool occurs[G_N_ELEMENTS(directions)] = {false};
    size_t shown = MIN(pm_table_height(metadata), MOST_ROWS);
    for (size_t row = 0; row < shown; row++) {
        pm_script_tic(script, (double)row, "%s by %s", names[row],
                      pm_script_brief(script, pm_table_text_at(metadata, row, "key"), PM_NAME_WIDTH));
        occurs[direction_of(metadata, row)] = true;
    }
    for (size_t d = 0; d < G_N_ELEMENTS(directions); d++) {
        pm_script_begin_data(script, "bars", d);
        for (size_t row = 0; row < shown; row++)
            if (direction_of(metadata, row) == d)
                pm_put_bar(script, (double)row, 1, 0, fmax(pm_table_number_at(metadata, row, "adjusted"), 0));
        pm_script_end_data(script);
    }
    set_up_rows(script, pm_table_height(metadata), "relations");
    pm_script_set(script, "xlabel", "variance over %s explained (adjusted)", metadata->count_label);
    pm_script_line(script, "set xrange [0:1]\nset xtics %g", script->for_terminal ? 0.5 : 0.25);
    for (size_t d = 0; d < G_N_ELEMENTS(directions); d++)
        if (occurs[d])
            pm_script_layer(script, "$bars%zu " PM_BARS " %s title '%s'", d, pm_colour(d), directions[d]);
}

/* The first row of each pair to draw: those whose sign turns, and then the others. */
static GArray *choose_pairs(const PmTable *within, size_t clusters)
{
    GArray *rows = g_array_new(false, false, sizeof(size_t));
    for (int wanted = 1; wanted >= 0; wanted--) {
        for (size_t row = 0; row < pm_table_height(within) && rows->len < MOST_ROWS; row += clusters) {
            bool turns = false;
            for (size_t c = 0; c < clusters; c++)
                turns |= pm_table_number_at(within, row + c, "sign_turns") != 0;
            if (turns == wanted)
                g_array_append_val(rows, row);
        }
    }
    return rows;
}

void pm_plot_within(PmScript *script, const PmTable *within)
{
    size_t clusters = (size_t)pm_table_number_at(within, pm_table_height(within) - 1, "cluster");
    size_t shown = MIN(clusters, MOST_CLUSTERS);
    g_autoptr(GArray) rows = choose_pairs(within, clusters);
    g_auto(GStrv) first = pm_short_events(within, "event_a");
    g_auto(GStrv) second = pm_short_events(within, "event_b");
    pm_script_begin_data(script, "r", 0);
    for (size_t i = 0; i < rows->len; i++) {
        size_t row = g_array_index(rows, size_t, i);
        pm_script_tic(script, (double)i, "%s, %s", first[row], second[row]);
        double numbers[2 + MOST_CLUSTERS] = {(double)i, pm_table_number_at(within, row, "overall_r")};
        for (size_t c = 0; c < shown; c++)
            numbers[2 + c] = pm_table_number_at(within, row + c, "r");
        pm_script_numbers(script, numbers, 2 + shown);
    }
    pm_script_end_data(script);
    set_up_rows(script, pm_table_height(within) / MAX(clusters, 1), "pairs, those whose sign turns first");
    pm_script_labels(script, within->value_label, NULL);
    pm_script_line(script, "set xrange [-1.05:1.05]\nset xtics 0.5\nset yzeroaxis lt 1 " PM_INK "%s",
                   script->for_terminal ? "" : "\nset grid ytics");
    pm_script_layer(script, "$r0 using 2:1 with points pt 6 ps 1.5 " PM_INK " title 'all threads'");
    for (size_t c = 0; c < shown; c++)
        pm_script_layer(script, "$r0 using %zu:1 with points pt %d ps 1 %s title 'cluster %zu (%g)'", c + 3,
                        pm_symbol(c), pm_colour(c), c + 1, pm_table_number_at(within, c, "threads"));
}

void pm_plot_boxes(PmScript *script, const PmTable *boxes)
{
    g_auto(GStrv) names = pm_short_events(boxes, "event");
    size_t shown = MIN(pm_table_height(boxes), MOST_BOXES);
    double largest = 0, half = script->for_terminal ? 0 : 0.3;
    pm_script_begin_data(script, "boxes", 0);
    for (size_t row = 0; row < shown; row++) {
        pm_script_tic(script, (double)row, "%s", names[row]);
        largest = fmax(largest, pm_table_number_at(boxes, row, "max"));
        pm_script_row(script, (double)row, pm_table_number_at(boxes, row, "low"),
                      pm_table_number_at(boxes, row, "q1"), pm_table_number_at(boxes, row, "median"),
                      pm_table_number_at(boxes, row, "q3"), pm_table_number_at(boxes, row, "high"));
    }
    pm_script_end_data(script);
    size_t outliers = 0;
    pm_script_begin_data(script, "outliers", 0);
    for (; outliers < pm_table_height(boxes->plot_data) &&
           pm_table_number_at(boxes->plot_data, outliers, "row") < (double)shown;
         outliers++)
        pm_script_row(script, pm_table_number_at(boxes->plot_data, outliers, "value"),
                      pm_table_number_at(boxes->plot_data, outliers, "row"));
    pm_script_end_data(script);
    set_up_rows(script, pm_table_height(boxes), "events");
    pm_rows_values(script, largest, boxes->value_label);
    pm_script_layer(script, "$boxes0 using 2:1:($6-$2):(0) with vectors nohead " PM_INK " notitle");
    pm_script_layer(script, "$boxes0 using 4:1:3:5:($1-%g):($1+%g) with boxxyerror %s title 'middle half'",
                    half, half, pm_colour(PM_SKY_BLUE));
    if (script->for_terminal)
        pm_script_layer(script, "$boxes0 using 4:1 with points pt '|' title 'median'");
    else
        pm_script_layer(script,
                        "$boxes0 using 4:($1-%g):(0):(%g) with vectors nohead lw 2 " PM_INK " title 'median'",
                        half, 2 * half);
    if (outliers)
        pm_script_layer(script, "$outliers0 with points pt %s ps 0.7 %s title 'outliers'",
                        script->for_terminal ? "'o'" : "6", pm_colour(PM_RED));
}

/* In the table of one routine, each name follows its relation. */
void pm_plot_calls(PmScript *script, const PmTable *calls)
{
    static const char *const values[] = {"inclusive", "exclusive"};
    size_t shown = MIN(pm_table_height(calls), MOST_CALLS);
    g_auto(GStrv) names = pm_short_events(calls, "event");
    bool related = pm_table_column(calls, 0)->type == PM_TEXT;
    for (size_t row = 0; row < shown; row++)
        pm_script_tic(script, (double)row, "%s%s%s", related ? pm_table_cell(calls, row, 0).text : "",
                      related ? ": " : "", names[row]);
    double largest = 0;
    for (size_t v = 0; v < G_N_ELEMENTS(values); v++) {
        pm_script_begin_data(script, "calls", v);
        for (size_t row = 0; row < shown; row++) {
            pm_put_bar(script, (double)row, 1, 0, pm_table_number_at(calls, row, values[v]));
            largest = fmax(largest, pm_table_number_at(calls, row, values[v]));
        }
        pm_script_end_data(script);
    }
    set_up_rows(script, pm_table_height(calls), "rows");
    pm_rows_values(script, largest, calls->value_label);
    if (script->for_terminal)
        pm_script_line(script, "set key below");
    for (size_t v = 0; v < G_N_ELEMENTS(values); v++)
        pm_script_layer(script, "$calls%zu " PM_BARS " %s title '%s'", v,
                        pm_colour(v ? PM_BLUE : PM_SKY_BLUE), values[v]);
}
