/* The call tree that a loader builds while it reads, and the folding of one thread's values on that tree into
 * flat events and call paths. */
#pragma once

#include "core/base/error.h"
#include "core/trial/values.h"

#define PM_NO_NODE UINT32_MAX

typedef struct PmCallTree PmCallTree;

/* Adds its events to `events`. Its names are routines, whatever they would mean in a TAU profile. */
PmCallTree *pm_call_tree_new(PmEvents *events);
void pm_call_tree_free(PmCallTree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmCallTree, pm_call_tree_free)

/* For a tree of sampled stacks: what lies below an MPI event is then MPI time too. */
void pm_call_tree_set_sampled(PmCallTree *tree);

/* The node of a routine that `parent` calls, or for PM_NO_NODE of a root. Children of one name are one node.
 * Nodes are numbered from 0, a parent before its children. A routine keeps its first `groups`. */
uint32_t pm_call_tree_child(PmCallTree *tree, uint32_t parent, const char *name, const char *groups);

/* The same in two steps, for a loader that meets a routine many times. A name need not end in a NUL. Finding
 * gives PM_NO_EVENT unless the routine was added in this very spelling. */
uint32_t pm_call_tree_find_routine(const PmCallTree *tree, const char *name, size_t length);
uint32_t pm_call_tree_add_routine(PmCallTree *tree, const char *name, size_t length, const char *groups);
uint32_t pm_call_tree_enter(PmCallTree *tree, uint32_t parent, uint32_t routine);

/* A tree for a worker. It starts with all that `trunk` has, which must not change while the branch grows, and
 * adds further routines to the empty `events`. A branch is never finished, but merged. */
PmCallTree *pm_call_tree_branch(const PmCallTree *trunk, PmEvents *events);

/* New numbers for those from `first` on. */
typedef struct {
    uint32_t first;
    uint32_t *numbers;
} PmRenumbering;

static inline uint32_t pm_renumber(PmRenumbering renumbering, uint32_t number)
{
    return number < renumbering.first || number == PM_NO_NODE
               ? number
               : renumbering.numbers[number - renumbering.first];
}

/* Returns what the branch's nodes are in the trunk. The caller frees the numbers. */
PmRenumbering pm_call_tree_merge(PmCallTree *trunk, const PmCallTree *branch);

/* A branch for another process, whose trunk was the same when the branch began. */
#define PM_BRANCH_TYPE "(uua(ayay)a(uu))"
GVariant *pm_call_tree_pack(const PmCallTree *branch);
void pm_call_tree_merge_packed(PmCallTree *trunk, GVariant *packed);

size_t pm_call_tree_size(const PmCallTree *tree);
uint32_t pm_call_tree_parent(const PmCallTree *tree, uint32_t node);

/* A node's flat event, and its name. */
uint32_t pm_call_tree_routine(const PmCallTree *tree, uint32_t node);
const char *pm_call_tree_name(const PmCallTree *tree, uint32_t node);

/* Fails if the tree has passed a limit of core/base/limits.h. Takes constant time; the error does not say
 * where.
 */
bool pm_call_tree_check(const PmCallTree *tree, GError **error);

/* After the last node: checks the tree, and only then spends memory on the names of its call paths. */
bool pm_call_tree_finish(const PmCallTree *tree, const char *origin, GError **error);

/* In a finished tree, a node's call path: PM_NO_EVENT for most roots, and if paths are not wanted. */
uint32_t pm_call_tree_path(const PmCallTree *tree, uint32_t node);

/* In a finished tree: true if the node lies inside a call of its own routine. */
bool pm_call_tree_is_recursive(const PmCallTree *tree, uint32_t node);

/* The rest take one thread's cells of one metric, by node. Workers may call them on a finished tree. */

/* For a format with exclusive values: makes each inclusive value the sum over its subtree, and adds the
 * ancestors that are missing. */
void pm_call_tree_add_up(const PmCallTree *tree, PmCellSet *nodes);

/* For one with inclusive values, NAN where it has none: the reverse. Returns false if a node's children have
 * more than it, beyond rounding; its exclusive value is then 0. */
bool pm_call_tree_subtract(const PmCallTree *tree, PmCellSet *nodes);

/* Adds the nodes to a row, and empties `nodes`. Child calls are counted here. Under recursion, a flat event's
 * inclusive value is that of its outermost calls. */
void pm_call_tree_fold(const PmCallTree *tree, PmCellSet *nodes, PmCellSet *row);
