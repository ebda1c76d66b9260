/* The tree of merges, with its leaves down the side so that their labels can be read. */
#include <math.h>

#include "core/base/text.h"
#include "plots/charts/plots.h"
#include "plots/gnuplot/labels.h"
#include "plots/gnuplot/rows.h"

enum {
    MOST_LEAVES = 64,
    LEAVES_WHEN_CUT_SHORT = 40,
    MOST_TERMINAL_LEAVES = 16,
};

typedef struct {
    const PmTable *merges, *leaves;
    size_t first_drawn; /* nodes before it are drawn as leaves */
    bool threaded;
    double *rows; /* by node */
} Tree;

static double of_node(const Tree *tree, size_t node, const char *column)
{
    size_t leaves = pm_table_height(tree->leaves);
    return node < leaves ? pm_table_number_at(tree->leaves, node, column)
                         : pm_table_number_at(tree->merges, node - leaves, column);
}

static void place_leaf(PmScript *script, Tree *tree, size_t node)
{
    double size = of_node(tree, node, "size");
    tree->rows[node] = (double)script->tics.count;
    if (size > 1)
        pm_script_tic(script, tree->rows[node], "%.0f threads", size);
    else
        pm_script_tic(script, tree->rows[node], "%s", pm_thread_label(tree->leaves, node, tree->threaded));
}

static void place_nodes(PmScript *script, Tree *tree, size_t root)
{
    size_t waiting[MOST_LEAVES + 1] = {root};
    for (size_t count = 1; count;) {
        size_t node = waiting[--count];
        if (node < tree->first_drawn) {
            place_leaf(script, tree, node);
        } else {
            waiting[count++] = (size_t)of_node(tree, node, "right");
            waiting[count++] = (size_t)of_node(tree, node, "left");
        }
    }
    for (size_t node = tree->first_drawn; node <= root; node++)
        tree->rows[node] = 0.5 * (tree->rows[(size_t)of_node(tree, node, "left")] +
                                  tree->rows[(size_t)of_node(tree, node, "right")]);
}

/* Lines as x, y, dx, dy. A branch has its cluster's colour up to the merge that ends the cluster. */
static size_t write_branches(PmScript *script, const Tree *tree, size_t root, size_t cluster)
{
    size_t lines = 0;
    pm_script_begin_data(script, "branches", cluster);
    for (size_t node = tree->first_drawn; node <= root; node++) {
        size_t ends[] = {(size_t)of_node(tree, node, "left"), (size_t)of_node(tree, node, "right")};
        double height = of_node(tree, node, "height");
        for (size_t i = 0; i < 2; i++) {
            double from = ends[i] < tree->first_drawn ? 0 : of_node(tree, ends[i], "height");
            if (fmax(of_node(tree, ends[i], "cluster"), 0) == (double)cluster) {
                pm_script_row(script, from, tree->rows[ends[i]], height - from, 0);
                lines++;
            }
        }
        if (fmax(of_node(tree, node, "cluster"), 0) == (double)cluster) {
            pm_script_row(script, height, tree->rows[ends[0]], 0, tree->rows[ends[1]] - tree->rows[ends[0]]);
            lines++;
        }
    }
    pm_script_end_data(script);
    return lines;
}

static void draw_branches(PmScript *script, const Tree *tree, size_t root, const size_t *sizes, size_t k)
{
    g_autofree size_t *lines = g_new(size_t, k + 1);
    for (size_t c = 0; c <= k; c++)
        lines[c] = write_branches(script, tree, root, c);
    pm_script_layer(script, "NaN notitle");
    for (size_t c = 0; c <= k; c++) {
        const char *title =
            pm_script_text(script, "title '%zu: %zu thread%s'", c, sizes[c], pm_plural(sizes[c]));
        if (lines[c])
            pm_script_layer(script, "$branches%zu with vectors nohead lw 1.6 %s %s", c,
                            c ? pm_colour(c - 1) : PM_GREY,
                            c && c <= PM_MOST_IN_LEGEND && !script->for_terminal ? title : "notitle");
    }
}

void pm_plot_dendrogram(PmScript *script, const PmTable *dendrogram)
{
    size_t leaves = pm_table_height(dendrogram->plot_data), root = 2 * leaves - 2, k = 0;
    size_t shown = leaves <= MOST_LEAVES ? leaves : LEAVES_WHEN_CUT_SHORT;
    shown = script->for_terminal ? MIN(shown, MOST_TERMINAL_LEAVES) : shown;
    g_autofree double *rows = g_new0(double, root + 1);
    g_autofree size_t *sizes = g_new0(size_t, leaves + 1);
    Tree tree = {dendrogram, dendrogram->plot_data, root + 2 - shown, pm_is_threaded(dendrogram->plot_data),
                 rows};
    for (size_t leaf = 0; leaf < leaves; leaf++) {
        size_t cluster = (size_t)of_node(&tree, leaf, "cluster");
        sizes[cluster] += (size_t)of_node(&tree, leaf, "size");
        k = MAX(k, cluster);
    }
    place_nodes(script, &tree, root);

    script->height = MAX(120 + 12 * (int)shown, 320);
    pm_script_line(script, "unset grid\nset border 1\nset ytics font ',8'\nset key title '%s'",
                   script->for_terminal ? "" : "cluster");
    pm_rows_axis(script, script->for_terminal ? 2 : 1);
    pm_script_labels(script, "height of the merge (scaled space)", tree.threaded ? "rank,thread" : "rank");
    if (shown < leaves)
        pm_script_set(script, "title", "the last %zu of %zu merges", shown - 1, leaves - 1);
    double top = leaves > 1 ? of_node(&tree, root, "height") : 0;
    pm_script_line(script, "set xrange [0:%.10g]", top > 0 ? 1.03 * top : 1);
    if (k > 1 && k < leaves && !script->for_terminal) {
        double cut = 0.5 * (of_node(&tree, root + 1 - k, "height") + of_node(&tree, root + 2 - k, "height"));
        pm_script_line(script, "set arrow from %.10g, graph 0 to %.10g, graph 1 nohead dt 2 " PM_GREY, cut,
                       cut);
    }
    draw_branches(script, &tree, root, sizes, k);
}
