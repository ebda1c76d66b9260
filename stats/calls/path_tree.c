/* The paths with one head are a group of callees. In a graph, each group leads to its paths, and each path to
 * the group of its callees. The call tree is that graph's dominator tree. */
#include "stats/calls/path_tree.h"

#include <math.h>

#include "core/base/notes.h"
#include "core/base/text.h"
#include "stats/numeric/dominators.h"

/* A part of a value that rounding does not explain. */
#define NOTICEABLE 1e-3

/* The vertices are the roots' group, 0, then the other groups, then the paths. */
typedef struct {
    const PmCallPaths *paths;
    GPtrArray *heads; /* the PmFrames of each group */
    GHashTable *group_of_head;
    size_t *above, *below; /* by path: its group, and that of its callees or 0 */
    GArray *edges;
} Graph;

static size_t find_group(const Graph *graph, const PmFrames *head)
{
    return GPOINTER_TO_SIZE(g_hash_table_lookup(graph->group_of_head, head));
}

static void form_groups(Graph *graph)
{
    g_ptr_array_add(graph->heads, NULL);
    for (size_t i = 0; i < graph->paths->list->len; i++) {
        const PmFrames *head = ((PmCallPath *)graph->paths->list->pdata[i])->frames->head;
        graph->above[i] = find_group(graph, head);
        if (head && !graph->above[i]) {
            graph->above[i] = graph->heads->len;
            g_hash_table_insert(graph->group_of_head, (void *)head, GSIZE_TO_POINTER(graph->above[i]));
            g_ptr_array_add(graph->heads, (void *)head);
        }
    }
}

static bool may_have_called(const PmCallPath *path)
{
    return !(fabs(path->inclusive - path->exclusive) <= 1e-12 * fabs(path->inclusive));
}

/* A path that spent nothing in callees has no part in them. That also keeps whole paths from being taken for
 * cut ones. */
static void connect_groups(Graph *graph)
{
    const GPtrArray *list = graph->paths->list;
    g_autofree bool *claimed = g_new0(bool, graph->heads->len);
    for (size_t i = 0; i < list->len; i++) {
        const PmCallPath *path = list->pdata[i];
        graph->below[i] = find_group(graph, path->tail ? path->tail : path->frames);
        claimed[graph->below[i]] |= may_have_called(path);
    }
    for (size_t i = 0; i < list->len; i++) {
        const PmCallPath *path = list->pdata[i];
        if (!may_have_called(path) && (claimed[graph->below[i]] || (path->tail && path->tail->path)))
            graph->below[i] = 0;
        PmEdge edges[] = {{graph->above[i], graph->heads->len + i}, {graph->heads->len + i, graph->below[i]}};
        g_array_append_vals(graph->edges, edges, graph->below[i] ? 2 : 1);
    }
}

static PmCallNode *add_node(PmPathTree *tree, PmCallNode *parent, const char *name)
{
    PmCallNode *node = g_new(PmCallNode, 1);
    *node = (PmCallNode){.name = name, .parent = parent, .children = g_ptr_array_new()};
    g_ptr_array_add(tree->nodes, node);
    if (parent)
        g_ptr_array_add(parent->children, node);
    return node;
}

static void free_node(void *node)
{
    g_ptr_array_unref(((PmCallNode *)node)->children);
    g_free(node);
}

static void grow(PmPathTree *tree, const Graph *graph)
{
    size_t groups = graph->heads->len, vertices = groups + graph->paths->list->len;
    g_autoptr(PmDominators) dominators = pm_dominators_new(vertices, graph->edges);
    g_autofree PmCallNode **node_of = g_new0(PmCallNode *, vertices);
    node_of[0] = add_node(tree, NULL, "");
    for (size_t i = 1; i < vertices; i++) {
        size_t vertex = dominators->order[i], dominator = dominators->dominator[vertex];
        if (vertex >= groups) {
            const PmCallPath *path = graph->paths->list->pdata[vertex - groups];
            size_t below = graph->below[vertex - groups];
            PmCallNode *node = node_of[vertex] = add_node(tree, node_of[dominator], path->frames->leaf);
            node->path = path;
            node->on_cycle = dominators->component[vertex] == dominators->component[dominator];
            node->shared = below && dominators->dominator[below] < groups;
        } else if (dominator >= groups) {
            node_of[vertex] = node_of[dominator];
        } else {
            g_autofree char *head = pm_frames_name(graph->heads->pdata[vertex]),
                            *name = g_strconcat("... => ", head, NULL);
            node_of[vertex] = add_node(tree, node_of[dominator], pm_intern(name));
        }
    }
}

static int in_order_of_listing(const void *a, const void *b)
{
    const PmCallNode *left = *(PmCallNode *const *)a, *right = *(PmCallNode *const *)b;
    if (!left->path != !right->path)
        return left->path ? -1 : 1;
    if (left->inclusive != right->inclusive)
        return left->inclusive > right->inclusive ? -1 : 1;
    return pm_compare_natural(left->name, right->name);
}

/* Its children are measured already. */
static void measure(PmCallNode *node)
{
    const PmCallPath *path = node->path;
    double sum = node->listed = path ? path->exclusive : 0;
    g_ptr_array_sort(node->children, in_order_of_listing);
    for (size_t i = 0; i < node->children->len; i++) {
        const PmCallNode *child = node->children->pdata[i];
        node->listed += child->listed;
        sum += child->path ? child->inclusive : 0;
    }
    node->inclusive = fmax(sum, node->listed);
    if (!path || node->on_cycle || path->encloses_nothing || isnan(path->inclusive))
        return;
    /* A root that is also called has only a difference for a value, which recursion makes too small. */
    if (path->frames->head || path->inclusive > node->listed)
        node->inclusive = path->inclusive;
}

static void mark_hot_path(PmCallNode *node)
{
    while (node->children->len) {
        PmCallNode *largest = node->children->pdata[0];
        if (node->path && (!largest->path || largest->inclusive < node->path->exclusive))
            return;
        largest->hot = true;
        node = largest;
    }
}

PmPathTree *pm_path_tree_new(const PmCallPaths *paths)
{
    g_autoptr(GPtrArray) heads = g_ptr_array_new();
    g_autoptr(GHashTable) group_of_head = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) edges = g_array_new(false, false, sizeof(PmEdge));
    g_autofree size_t *above = g_new0(size_t, paths->list->len);
    g_autofree size_t *below = g_new0(size_t, paths->list->len);
    Graph graph = {paths, heads, group_of_head, above, below, edges};
    form_groups(&graph);
    connect_groups(&graph);

    PmPathTree *tree = g_new(PmPathTree, 1);
    *tree = (PmPathTree){paths, g_ptr_array_new_with_free_func(free_node)};
    grow(tree, &graph);
    for (size_t i = tree->nodes->len; i-- > 0;)
        measure(tree->nodes->pdata[i]);
    mark_hot_path(tree->nodes->pdata[0]);
    return tree;
}

void pm_path_tree_free(PmPathTree *tree)
{
    g_ptr_array_unref(tree->nodes);
    g_free(tree);
}

/* What its callees took; NAN unless that and its own inclusive value are measured and can be compared. */
static double callees_of(const PmPathTree *tree, const PmCallNode *node)
{
    if (!node->path || node->shared || node->on_cycle || node->path->is_remainder ||
        tree->paths->kind != PM_PATHS_OF_CALLS)
        return NAN;
    double sum = 0;
    for (size_t i = 0; i < node->children->len; i++) {
        const PmCallNode *child = node->children->pdata[i];
        sum += child->path && !child->on_cycle ? child->path->inclusive : 0;
    }
    return sum;
}

static void warn_of_small_parents(const PmPathTree *tree)
{
    const PmCallNode *worst = NULL;
    double widest = 0;
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    for (size_t i = 1; i < tree->nodes->len; i++) {
        const PmCallNode *node = tree->nodes->pdata[i];
        double own = node->path ? node->path->inclusive : NAN, gap = callees_of(tree, node) - own;
        /* Recursion that cut paths hide makes inclusive values overlap, but not exclusive ones. */
        if (!(own >= 0 && gap > 0 &&
              fmin(gap, node->listed - own) > NOTICEABLE * fmax(own, NOTICEABLE * tree->paths->total)))
            continue;
        if (worst)
            g_ptr_array_add(others, (void *)(gap > widest ? worst : node)->name);
        worst = gap > widest ? node : worst;
        widest = fmax(widest, gap);
    }
    if (!worst || !worst->path)
        return;
    g_autofree char *list = pm_join_some(others, 3);
    pm_warn("%s has %.6g %s, less than the %.6g of the routines that it calls%s%s; do their timers overlap?",
            worst->name, worst->path->inclusive, tree->paths->unit, callees_of(tree, worst),
            others->len ? ", and the same holds for " : "", list);
}

void pm_path_tree_explain(const PmPathTree *tree, bool listed)
{
    warn_of_small_parents(tree);
    size_t junctions = 0;
    bool unmeasured = false;
    for (size_t i = 1; i < tree->nodes->len; i++) {
        const PmCallNode *node = tree->nodes->pdata[i];
        junctions += !node->path;
        unmeasured |= node->path && node->shared && node->path->frames->head && isnan(node->path->inclusive);
    }
    if (unmeasured)
        pm_warn("the paths are cut and have no inclusive values; those shown leave out what shared routines "
                "call");
    if (!listed)
        return;
    if (junctions && tree->paths->kind == PM_PATHS_OF_PHASES)
        pm_note(
            "what ran in a phase that is entered from several others is listed once, under '... => PHASE'");
    else if (junctions)
        pm_note(
            "paths are cut at depth %zu, so the callees of %zu shared routine%s cannot be split by caller "
            "and are listed once, under '... => ROUTINE'; TAU_CALLPATH_DEPTH=100 records whole paths",
            tree->paths->longest, junctions, pm_plural(junctions));
}

bool pm_call_node_recurs(const PmCallNode *node)
{
    return (node->path && node->path->frames->recurs) || node->on_cycle;
}
