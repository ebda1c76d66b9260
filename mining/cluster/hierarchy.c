#include "mining/cluster/hierarchy.h"

#include <math.h>
#include <string.h>

typedef struct {
    PmLinkage linkage;
    size_t count;
    double *pairs;
    double *sizes; /* 0 once a group has gone into another */
} Forest;

/* Ward's distance follows from centres and sizes alone. For the others, the root mean square of the
 * distances between two micro-clusters' threads stands for all of them. */
static void allow_for_sizes(PmMicroClusters *micro, PmLinkage linkage)
{
    const double *weights = micro->weights;
    for (size_t a = 1; a < micro->count; a++) {
        for (size_t b = 0; b < a; b++) {
            double *pair = &micro->pairs[pm_pair_index(a, b)];
            *pair = linkage == PM_LINK_WARD
                        ? *pair * sqrt(2 * weights[a] * weights[b] / (weights[a] + weights[b]))
                        : sqrt(*pair * *pair + micro->scatter[a] + micro->scatter[b]);
        }
    }
}

/* Lance and Williams' update: from `other` to the union of the merge's two groups. */
static double distance_to_union(const Forest *forest, PmMerge merge, size_t other)
{
    double to_a = forest->pairs[pm_pair_index(merge.left, other)];
    double to_b = forest->pairs[pm_pair_index(merge.right, other)];
    double a = forest->sizes[merge.left], b = forest->sizes[merge.right], c = forest->sizes[other];
    if (forest->linkage == PM_LINK_COMPLETE)
        return fmax(to_a, to_b);
    if (forest->linkage == PM_LINK_AVERAGE)
        return (a * to_a + b * to_b) / (a + b);
    double squares = (a + c) * to_a * to_a + (b + c) * to_b * to_b - c * merge.height * merge.height;
    return sqrt(fmax(squares, 0) / (a + b + c));
}

/* The union takes the place of the right group. */
static void join(Forest *forest, PmMerge merge)
{
    for (size_t i = 0; i < forest->count; i++)
        if (forest->sizes[i] > 0 && i != merge.left && i != merge.right)
            forest->pairs[pm_pair_index(merge.right, i)] = distance_to_union(forest, merge, i);
    forest->sizes[merge.right] += forest->sizes[merge.left];
    forest->sizes[merge.left] = 0;
}

/* In a tie the chain's previous group wins, or the chain could run in a circle. SIZE_MAX is none. */
static size_t nearest_to(const Forest *forest, size_t group, size_t previous)
{
    size_t nearest = previous;
    double least = previous == SIZE_MAX ? 0 : forest->pairs[pm_pair_index(group, previous)];
    for (size_t i = 0; i < forest->count; i++) {
        if (forest->sizes[i] == 0 || i == group)
            continue;
        double distance = forest->pairs[pm_pair_index(group, i)];
        if (nearest == SIZE_MAX || distance < least) {
            least = distance;
            nearest = i;
        }
    }
    return nearest;
}

/* The merges come in no order, and name each group by one of its leaves. */
static void follow_chains(Forest *forest, PmMerge *merges)
{
    g_autofree size_t *chain = g_new(size_t, forest->count);
    for (size_t done = 0, length = 0, first_left = 0; done + 1 < forest->count;) {
        while (forest->sizes[first_left] == 0)
            first_left++;
        if (!length)
            chain[length++] = first_left;
        size_t last = chain[length - 1], previous = length > 1 ? chain[length - 2] : SIZE_MAX;
        size_t next = nearest_to(forest, last, previous);
        if (length == 1 || next != previous) {
            chain[length++] = next;
            continue;
        }
        length -= 2;
        merges[done] = (PmMerge){MIN(last, next), MAX(last, next), forest->pairs[pm_pair_index(last, next)]};
        join(forest, merges[done++]);
    }
}

static int by_height(const void *a, const void *b, G_GNUC_UNUSED void *data)
{
    const PmMerge *left = a, *right = b;
    return (left->height > right->height) - (left->height < right->height);
}

static size_t root_of(const size_t *parents, size_t node)
{
    while (parents[node])
        node = parents[node];
    return node;
}

static void number_nodes(PmHierarchy *hierarchy)
{
    g_qsort_with_data(hierarchy->merges, (int)hierarchy->leaves - 1, sizeof(PmMerge), by_height, NULL);
    g_autofree size_t *parents = g_new0(size_t, 2 * hierarchy->leaves);
    for (size_t i = 0; i + 1 < hierarchy->leaves; i++) {
        PmMerge *merge = &hierarchy->merges[i];
        size_t a = root_of(parents, merge->left), b = root_of(parents, merge->right);
        *merge = (PmMerge){MIN(a, b), MAX(a, b), merge->height};
        parents[a] = parents[b] = hierarchy->leaves + i;
    }
}

PmHierarchy *pm_hierarchy_new(PmMicroClusters *micro, PmLinkage linkage)
{
    PmHierarchy *hierarchy = g_new(PmHierarchy, 1);
    *hierarchy = (PmHierarchy){micro->count, micro->threads, g_new0(PmMerge, micro->count),
                               g_new(uint32_t, micro->threads)};
    memcpy(hierarchy->leaf_of, micro->of_thread, micro->threads * sizeof(uint32_t));
    if (!micro->exact)
        allow_for_sizes(micro, linkage);
    g_autofree double *pairs = g_steal_pointer(&micro->pairs);
    g_autofree double *sizes = g_new(double, micro->count);
    memcpy(sizes, micro->weights, micro->count * sizeof *sizes);
    follow_chains(&(Forest){linkage, micro->count, pairs, sizes}, hierarchy->merges);
    number_nodes(hierarchy);
    return hierarchy;
}

void pm_hierarchy_free(PmHierarchy *hierarchy)
{
    g_free(hierarchy->merges);
    g_free(hierarchy->leaf_of);
    g_free(hierarchy);
}

uint32_t *pm_hierarchy_cut(const PmHierarchy *hierarchy, size_t k)
{
    g_autofree uint32_t *group_of = g_new0(uint32_t, 2 * hierarchy->leaves);
    uint32_t groups = 1;
    for (size_t i = hierarchy->leaves - 1; i-- > 0;) {
        PmMerge merge = hierarchy->merges[i];
        group_of[merge.left] = group_of[hierarchy->leaves + i];
        group_of[merge.right] = groups < k ? groups++ : group_of[merge.left];
    }
    uint32_t *labels = g_new(uint32_t, hierarchy->threads);
    for (size_t t = 0; t < hierarchy->threads; t++)
        labels[t] = group_of[hierarchy->leaf_of[t]];
    return labels;
}
