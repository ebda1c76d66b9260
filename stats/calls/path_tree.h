/* Call paths joined into a tree, in which each stands once.
 *
 * Where paths are cut, the callees of a routine with several callers are known only for all of them together.
 * They hang under a junction, at the deepest node through which every call of the routine passes.
 */
#pragma once

#include "stats/calls/call_paths.h"

typedef struct PmCallNode PmCallNode;
struct PmCallNode {
    const PmCallPath *path; /* NULL for a junction, and for the top */
    const char *name;
    PmCallNode *parent;
    GPtrArray *children; /* the largest first, and junctions last */
    double inclusive;    /* as measured; else, and on a cycle, what is listed from here down */
    double listed;       /* the sum of the exclusive values from here down */
    bool shared;         /* its callees are under a junction */
    bool on_cycle;       /* of cut paths, so that its measured inclusive value overlaps others */
    bool hot;
};

typedef struct {
    const PmCallPaths *paths;
    GPtrArray *nodes; /* parents come first; node 0 is the top, whose children are the roots */
} PmPathTree;

/* The tree borrows the paths. */
PmPathTree *pm_path_tree_new(const PmCallPaths *paths);
void pm_path_tree_free(PmPathTree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmPathTree, pm_path_tree_free)

/* Warns of callers that have less than their callees, and leaves remarks on what the junctions mean, for the
 * values and, if `listed`, for the layout. */
void pm_path_tree_explain(const PmPathTree *tree, bool listed);

/* True if the node's routine is, or may be, among its own callers. */
bool pm_call_node_recurs(const PmCallNode *node);
