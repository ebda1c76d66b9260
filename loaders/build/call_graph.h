/* The cycles of a profile that tells who calls whom, but has no call paths. Adding up the calls of a routine
 * in a cycle counts the same work again at each turn; what the whole cycle costs is the limit. */
#pragma once

#include "loaders/build/call_tree.h"

typedef struct PmCallGraph PmCallGraph;

/* Each cost is `width` numbers, one for each metric. Routines are known by any numbers. */
PmCallGraph *pm_call_graph_new(size_t width);
void pm_call_graph_free(PmCallGraph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmCallGraph, pm_call_graph_free)

/* Adds the inclusive cost of calls or, for the callee PM_NO_NODE, the caller's own cost. */
void pm_call_graph_add(PmCallGraph *graph, uint32_t caller, uint32_t callee, const double *cost);

typedef struct {
    double *cost;   /* of the members and of all that they call */
    uint32_t entry; /* the member that is called from outside; PM_NO_NODE if there are several, or none */
    size_t n_entries, n_members;
} PmCycle;

/* The cycle of two or more routines that this one is in, or NULL. The first call finds them all, in linear
 * time, and nothing may be added after it. */
const PmCycle *pm_call_graph_cycle(PmCallGraph *graph, uint32_t routine);
