/* The tables of tree: the call tree, its hot path and the call graph. Each has the label of its values, and
 * their unit as `count_label`. */
#pragma once

#include "core/table/table.h"
#include "stats/calls/path_tree.h"

/* Parents come first. Children that are under `min_percent` or deeper than `depth` are merged in one row, so
 * that the exclusive values always add up to the whole. */
PmTable *pm_tree_table(const PmPathTree *tree, double min_percent, size_t depth);

PmTable *pm_hot_path_table(const PmPathTree *tree);

/* A row for each caller and callee, over all paths, the largest first. A root has no caller. */
PmTable *pm_call_graph_table(const PmPathTree *tree, double min_percent);

/* The callers and callees of the one routine that matches. `where` names the trial in messages. */
PmTable *pm_routine_table(const PmPathTree *tree, PmPattern *routine, const char *where, GError **error);
