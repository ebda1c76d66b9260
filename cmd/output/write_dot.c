/* Call trees and call graphs for Graphviz. Nodes are numbered, so names occur in labels alone. */
#include <math.h>
#include <string.h>

#include "cmd/output/writers.h"
#include "core/base/names.h"
#include "core/base/text.h"

enum {
    WIDEST_LABEL = 44
};

/* Graphviz reads backslash escapes and HTML entities in a quoted string. */
static void write_text(FILE *file, const char *printable)
{
    for (const char *c = printable; *c; c++) {
        if (*c == '&')
            fputs("&amp;", file);
        else
            fprintf(file, strchr("\"\\", *c) ? "\\%c" : "%c", *c);
    }
}

static void begin_graph(FILE *file, const PmTable *table)
{
    g_autofree char *label = pm_printable(table->value_label);
    fputs("digraph calls {\n"
          "  graph [rankdir=LR, nodesep=0.12, ranksep=0.3, fontname=Helvetica, fontsize=11, label=\"",
          file);
    write_text(file, label);
    fputs(", mean over threads\"];\n"
          "  node [shape=box, style=\"filled,rounded\", fillcolor=white, color=gray50, fontname=Helvetica, "
          "fontsize=11];\n"
          "  edge [color=gray50, arrowsize=0.7, fontname=Helvetica, fontsize=9];\n",
          file);
}

/* Leaves the label open. The fill deepens with `share`, from 0 to 1. */
static void begin_node(FILE *file, size_t number, const char *name, double share)
{
    fprintf(file, "  n%zu [fillcolor=\"0.09 %.2f 1\", label=\"", number, 0.8 * sqrt(fmin(fmax(share, 0), 1)));
    write_text(file, name);
}

static void write_value(FILE *file, const char *before, double value, const char *after)
{
    if (!isnan(value))
        fprintf(file, fabs(value) >= 1e3 && fabs(value) < 1e7 ? "%s%.0f%s" : "%s%.3g%s", before, value,
                after);
}

static void write_percent(FILE *file, double percent)
{
    if (!isnan(percent))
        fprintf(file, " (%.1f%%)", percent);
}

/* Leaves the attributes open. */
static void begin_edge(FILE *file, size_t from, size_t to, double percent)
{
    fprintf(file, "  n%zu -> n%zu [penwidth=%.1f", from, to, 1 + fmin(fmax(percent, 0), 100) / 30);
}

static double sum_of_exclusive(const PmTable *table)
{
    double sum = 0;
    for (size_t row = 0; row < pm_table_height(table); row++)
        sum += fmax(pm_table_number_at(table, row, "exclusive"), 0);
    return sum;
}

void pm_write_tree_dot(FILE *file, const PmTable *tree, G_GNUC_UNUSED PmWriteStyle style)
{
    size_t rows = pm_table_height(tree);
    g_auto(GStrv) names = pm_short_cells(tree, "event", WIDEST_LABEL);
    double total = sum_of_exclusive(tree);
    begin_graph(file, tree);
    for (size_t row = 0; row < rows; row++) {
        double percent = pm_table_number_at(tree, row, "percent"),
               parent = pm_table_number_at(tree, row, "parent");
        double exclusive = pm_table_number_at(tree, row, "exclusive");
        const char *note = pm_table_text_at(tree, row, "note");
        bool merged = strcmp(note, "merged") == 0;
        const char *look = pm_table_number_at(tree, row, "hot") > 0 ? ", color=\"#D55E00\"" : "";
        begin_node(file, row + 1, names[row], merged ? 0 : exclusive / total);
        if (*note && !merged)
            fprintf(file, " (%s)", note);
        fputs(isnan(exclusive) ? "" : "\\n", file);
        write_value(file, "", pm_table_number_at(tree, row, "inclusive"), "");
        write_percent(file, percent);
        write_value(file, merged ? " in all " : " self ", merged && !isnan(percent) ? NAN : exclusive, "");
        fprintf(file, "\"%s];\n", look);
        if (isnan(parent))
            continue;
        begin_edge(file, (size_t)parent, row + 1, percent);
        write_value(file, ", label=\"", pm_table_number_at(tree, row, "calls"), "x\"");
        fprintf(file, "%s%s];\n", look, isnan(exclusive) ? ", style=dashed" : "");
    }
    fputs("}\n", file);
}

/* From 1; 0 for no name. */
static size_t number_routine(GHashTable *numbers, GPtrArray *names, const char *name)
{
    if (*name && !g_hash_table_contains(numbers, name)) {
        g_ptr_array_add(names, (void *)name);
        g_hash_table_insert(numbers, (void *)name, GUINT_TO_POINTER(names->len));
    }
    return GPOINTER_TO_SIZE(g_hash_table_lookup(numbers, name));
}

void pm_write_graph_dot(FILE *file, const PmTable *graph, G_GNUC_UNUSED PmWriteStyle style)
{
    g_autoptr(GHashTable) numbers = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) full = g_ptr_array_new();
    g_autofree double *own = g_new0(double, 2 * pm_table_height(graph) + 1);
    begin_graph(file, graph);
    for (size_t row = 0; row < pm_table_height(graph); row++) {
        size_t from = number_routine(numbers, full, pm_table_text_at(graph, row, "caller"));
        size_t to = number_routine(numbers, full, pm_table_text_at(graph, row, "callee"));
        double percent = pm_table_number_at(graph, row, "percent");
        own[to] += pm_table_number_at(graph, row, "exclusive");
        if (!from)
            continue;
        begin_edge(file, from, to, percent);
        fputs(", label=\"", file);
        write_value(file, "", pm_table_number_at(graph, row, "inclusive"), "");
        write_percent(file, percent);
        write_value(file, "\\n", pm_table_number_at(graph, row, "calls"), "x");
        fputs("\"];\n", file);
    }
    g_auto(GStrv) names = pm_names_shorten((const char *const *)full->pdata, full->len, WIDEST_LABEL);
    double total = sum_of_exclusive(graph);
    for (size_t i = 0; i < full->len; i++) {
        begin_node(file, i + 1, names[i], own[i + 1] / total);
        fputs("\"];\n", file);
    }
    fputs("}\n", file);
}
