/* The dominators and cycles of a directed graph that is entered at vertex 0. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    size_t from, to;
} PmEdge;

typedef struct {
    size_t *order;     /* the vertices, each after its dominator */
    size_t *dominator; /* by vertex: the nearest other one that lies on every way to it; 0 for 0 */
    size_t *component; /* by vertex: equal for two that lie on a common cycle */
} PmDominators;

/* By the methods of Cooper, Harvey and Kennedy, and of Kosaraju. While vertices are out of reach, the lowest
 * of them counts as entered from 0. */
PmDominators *pm_dominators_new(size_t vertices, const GArray *edges);
void pm_dominators_free(PmDominators *dominators);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmDominators, pm_dominators_free)
