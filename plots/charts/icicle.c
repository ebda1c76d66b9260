/* A call tree as boxes, each under its caller. */
#include <math.h>
#include <string.h>

#include "core/base/names.h"
#include "core/base/text.h"
#include "plots/charts/plots.h"
#include "plots/gnuplot/labels.h"
#include "plots/gnuplot/rows.h"

enum {
    MOST_LEVELS = 40,
    COLUMNS_IN_PICTURE = 160, /* the characters that fit across it */
    COLUMNS_IN_TERMINAL = 64,
    WIDEST_NAME = 60,
};

/* As a part of the whole; anything narrower is less than two pixels. */
#define NARROWEST_BOX 0.0015

enum {
    HOT_COLOUR = 0xf0a04b,
    MPI_COLOUR = 0x9ad0f0,
    PLAIN_COLOUR = 0xf7e0b0,
    MERGED_COLOUR = 0xf7f0e0,
    JUNCTION_COLOUR = 0xdddddd,
};

typedef struct {
    double from, width, filled;
    size_t depth;
} Box;

/* Box 0 is the whole, and then there is one for each row. A width is the sum of the exclusive values from the
 * row down, so that boxes nest even where paths are cut. */
static Box *lay_out(const PmTable *tree)
{
    size_t rows = pm_table_height(tree);
    Box *boxes = g_new0(Box, rows + 1);
    for (size_t row = rows; row-- > 0;) {
        boxes[row + 1].width += fmax(pm_table_number_at(tree, row, "exclusive"), 0);
        boxes[(size_t)fmax(pm_table_number_at(tree, row, "parent"), 0)].width += boxes[row + 1].width;
    }
    for (size_t row = 0; row < rows; row++) {
        Box *box = &boxes[row + 1],
            *parent = &boxes[(size_t)fmax(pm_table_number_at(tree, row, "parent"), 0)];
        box->depth = (size_t)pm_table_number_at(tree, row, "depth");
        box->from = parent->from + parent->filled;
        parent->filled += box->width;
    }
    return boxes;
}

static double colour_of(const PmTable *tree, size_t row)
{
    if (pm_word_index(pm_table_text_at(tree, row, "note"), "merged|all callers") >= 0)
        return isnan(pm_table_number_at(tree, row, "percent")) ? JUNCTION_COLOUR : MERGED_COLOUR;
    if (pm_table_number_at(tree, row, "hot") > 0)
        return HOT_COLOUR;
    return g_strcmp0(pm_table_text_at(tree, row, "category"), "MPI") == 0 ? MPI_COLOUR : PLAIN_COLOUR;
}

static bool has_junctions(const PmTable *tree)
{
    for (size_t row = 0; row < pm_table_height(tree); row++)
        if (strcmp(pm_table_text_at(tree, row, "note"), "all callers") == 0)
            return true;
    return false;
}

static void label_box(PmScript *script, const Box *box, double whole, const char *name)
{
    size_t room = (size_t)(box->width / whole *
                           (script->for_terminal ? COLUMNS_IN_TERMINAL
                            : script->room       ? (double)script->room / 7.5
                                                 : COLUMNS_IN_PICTURE));
    if (room < (script->for_terminal ? 2 : 6))
        return;
    name = pm_name_leaf(name);
    size_t capitals = 0;
    for (const char *c = name; *c; c++)
        capitals += g_ascii_isupper(*c) != 0;
    if (!script->for_terminal && 2 * capitals > strlen(name))
        room = room * 5 / 6;
    const char *routine = pm_text_width(name) >= room ? g_strrstr(name, "::") : NULL;
    name = routine ? routine + 2 : name;
    bool cut = pm_text_width(name) >= room && !script->for_terminal;
    const char *label = pm_script_text(script, "%s%.*s%s", script->for_terminal ? "|" : "",
                                       (int)pm_text_fit(name, room - 1 - cut), name, cut ? ".." : "");
    pm_script_line(script, "set label %s at %.10g, %zu left front %s", pm_script_quote(script, label),
                   box->from, box->depth, script->for_terminal ? "" : "offset 0.3, 0 font ',9'");
}

void pm_plot_icicle(PmScript *script, const PmTable *tree)
{
    tree = tree->plot_data ? tree->plot_data : tree;
    size_t rows = pm_table_height(tree), levels = 1;
    g_autofree Box *boxes = lay_out(tree);
    g_auto(GStrv) names = pm_short_cells(tree, "event", WIDEST_NAME);
    double whole = boxes[0].width > 0 ? boxes[0].width : 1;
    g_autoptr(GArray) drawn = g_array_new(false, false, sizeof(size_t));
    for (size_t row = 0; row < rows; row++) {
        const Box *box = &boxes[row + 1];
        if (row && box->width < NARROWEST_BOX * whole)
            continue;
        levels = MAX(levels, box->depth + 1);
        if (box->depth < MOST_LEVELS) {
            g_array_append_val(drawn, row);
            label_box(script, box, whole, names[row]);
        }
    }
    pm_rows_cut(script, MOST_LEVELS, levels, "levels");
    levels = MIN(levels, MOST_LEVELS);
    script->width = 1100;
    script->height = 130 + 24 * (int)levels;
    script->lines = levels + 9;
    double margin = script->for_terminal ? 1 : 0.5;
    pm_script_line(script, "unset grid\nunset ytics\nset border 1\nset xrange [0:%.10g]\nset yrange [%g:%g]",
                   whole, (double)levels - 1 + margin, -margin);
    pm_script_line(script,
                   script->for_terminal
                       ? "set tmargin 3\nset bmargin 4"
                       : "set key above right horizontal\nset style fill solid border lc rgb 'white'");
    pm_script_labels(script, tree->value_label, NULL);
    pm_script_begin_data(script, "boxes", 0);
    for (size_t i = 0; i < drawn->len; i++) {
        size_t row = g_array_index(drawn, size_t, i);
        const Box *box = &boxes[row + 1];
        pm_script_row(script, box->from, (double)box->depth, box->from + box->width, colour_of(tree, row));
    }
    pm_script_end_data(script);
    if (script->for_terminal) {
        pm_script_layer(script, "$boxes0 using 1:2:('') with labels notitle");
        return;
    }
    pm_script_layer(script,
                    "$boxes0 using 1:2:1:3:($2-0.5):($2+0.5):4 with boxxyerror lc rgb variable notitle");
    pm_script_layer(script, "NaN with boxes lc rgb %d title 'hot path'", HOT_COLOUR);
    pm_script_layer(script, "NaN with boxes lc rgb %d title 'MPI'", MPI_COLOUR);
    if (has_junctions(tree))
        pm_script_layer(script, "NaN with boxes lc rgb %d title 'from all callers'", JUNCTION_COLOUR);
}
