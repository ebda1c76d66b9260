/* What the formats that record a call tree share: the tree of names, and its folding into a thread's row of
 * flat events and call paths. */
#pragma once

#include "core/values.h"

#define PM_NO_NODE UINT32_MAX

typedef struct PmCallTree PmCallTree;

/* Adds its events to `events`. Its names are routines, whatever they would mean in a TAU profile. */
PmCallTree *pm_call_tree_new(PmEvents *events);
void pm_call_tree_free(PmCallTree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmCallTree, pm_call_tree_free)

/* For a tree of sampled stacks, before its first node: what lies below an MPI event is then MPI time too. */
void pm_call_tree_set_sampled(PmCallTree *tree);

/* The node of a routine that `parent` calls, or for PM_NO_NODE of a root. Children of one name are one node.
 * Nodes are numbered from 0, a parent before its children. A routine keeps its first `groups`. */
uint32_t pm_call_tree_child(PmCallTree *tree, uint32_t parent, const char *name, const char *groups);

size_t pm_call_tree_size(const PmCallTree *tree);
uint32_t pm_call_tree_parent(const PmCallTree *tree, uint32_t node);

/* A node's flat event, and its call path: PM_NO_EVENT for a root, and if paths are not wanted. */
uint32_t pm_call_tree_routine(const PmCallTree *tree, uint32_t node);
uint32_t pm_call_tree_path(const PmCallTree *tree, uint32_t node);

/* The rest take one thread's cells of one metric, by node. Workers may call them once the tree is whole. */

/* For a format with exclusive values: makes each inclusive value the sum over its subtree, and adds the
 * ancestors that are missing. */
void pm_call_tree_add_up(const PmCallTree *tree, PmCellSet *nodes);

/* Adds the nodes to a row, and empties `nodes`. Child calls are counted here. Under recursion, a flat event's
 * inclusive value is that of its outermost calls. */
void pm_call_tree_fold(const PmCallTree *tree, PmCellSet *nodes, PmCellSet *row);
