#include "loaders/build/call_tree.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/limits.h"
#include "core/base/names.h"
#include "core/base/text.h"

typedef struct Node {
    uint32_t parent, routine; /* the key; `routine` is its flat event */
    uint32_t number, depth;
    size_t path_bytes;
    struct Node *first_child, *next_sibling;

    /* Set when the tree is finished. */
    const struct Node *outer; /* the nearest call of the same routine above it */
    uint32_t path;
    uint32_t part; /* the routine's event of kind PM_KIND_BELOW_MPI, if the node adds to one */
    bool in_mpi;
} Node;

struct PmCallTree {
    PmEvents *events;
    GPtrArray *nodes;
    GHashTable *children; /* the nodes, by parent and routine */
    Node *first_root;
    uint32_t depth;
    uint64_t path_bytes; /* that the names of all paths would take */
    bool is_sampled;
};

static unsigned hash_node(const void *data)
{
    const Node *node = data;
    return node->parent * 0x9e3779b1U + node->routine;
}

static gboolean same_node(const void *a, const void *b)
{
    const Node *left = a, *right = b;
    return left->parent == right->parent && left->routine == right->routine;
}

PmCallTree *pm_call_tree_new(PmEvents *events)
{
    PmCallTree *tree = g_new(PmCallTree, 1);
    *tree = (PmCallTree){.events = events,
                         .nodes = g_ptr_array_new_with_free_func(g_free),
                         .children = g_hash_table_new(hash_node, same_node)};
    return tree;
}

void pm_call_tree_set_sampled(PmCallTree *tree)
{
    tree->is_sampled = true;
}

void pm_call_tree_free(PmCallTree *tree)
{
    g_hash_table_unref(tree->children);
    g_ptr_array_unref(tree->nodes);
    g_free(tree);
}

static Node *node_at(const PmCallTree *tree, uint32_t number)
{
    return tree->nodes->pdata[number];
}

/* NULL for a root. */
static Node *caller_of(const PmCallTree *tree, const Node *node)
{
    return node->parent == PM_NO_NODE ? NULL : node_at(tree, node->parent);
}

static uint32_t add_node(PmCallTree *tree, uint32_t parent, uint32_t routine)
{
    Node *node = g_new(Node, 1);
    *node = (Node){parent, routine, tree->nodes->len, .depth = 1,
                   .path_bytes = strlen(pm_events_at(tree->events, routine)->name)};
    Node *caller = caller_of(tree, node), **siblings = caller ? &caller->first_child : &tree->first_root;
    node->next_sibling = *siblings;
    *siblings = node;
    if (caller) {
        node->depth += caller->depth;
        node->path_bytes += caller->path_bytes + strlen(PM_ARROW);
    }
    tree->depth = MAX(tree->depth, node->depth);
    tree->path_bytes += node->path_bytes;
    g_ptr_array_add(tree->nodes, node);
    g_hash_table_add(tree->children, node);
    return node->number;
}

uint32_t pm_call_tree_child(PmCallTree *tree, uint32_t parent, const char *name, const char *groups)
{
    g_autofree char *cleaned = pm_squeeze_spaces(g_strdup(name));
    name = *cleaned ? cleaned : "<unnamed>";
    uint32_t routine = pm_events_find(tree->events, name);
    if (routine == PM_NO_EVENT)
        routine = pm_events_add(tree->events, (PmEvent){name, pm_intern(groups), .kind = PM_KIND_FLAT});
    tree->events->kinds_seen |= parent == PM_NO_NODE ? PM_KIND_FLAT : PM_KIND_PATH;
    const Node *known = g_hash_table_lookup(tree->children, &(Node){.parent = parent, .routine = routine});
    return known ? known->number : add_node(tree, parent, routine);
}

bool pm_call_tree_check(const PmCallTree *tree, GError **error)
{
    if (tree->depth > PM_DEEPEST_NESTING)
        return pm_fail(error,
                       "calls are nested more than %d deep, which is the limit; leave the recursive routine "
                       "out of the measurement",
                       PM_DEEPEST_NESTING);
    if (tree->events->kinds_wanted & PM_KIND_PATH && tree->path_bytes > PM_MOST_NAME_BYTES)
        return pm_fail(error,
                       "the names of the call paths would take more than %d MB, which is the limit; measure "
                       "fewer routines, or use a command that needs no call paths, such as profile",
                       PM_MOST_NAME_BYTES >> 20);
    return true;
}

/* An event that is named by what precedes a routine's name. */
static uint32_t add_derived(PmEvents *events, PmEventKind kind, const char *before, const char *joint,
                            const Node *node)
{
    events->kinds_seen |= kind;
    if (!(events->kinds_wanted & kind))
        return PM_NO_EVENT;
    PmEvent routine = *pm_events_at(events, node->routine);
    g_autoptr(GString) name = g_string_append(g_string_append(g_string_new(before), joint), routine.name);
    /* A routine may itself be called "a => b", and must not get that path's values too. */
    for (uint32_t known; (known = pm_events_find(events, name->str)) != PM_NO_EVENT;
         g_string_append_c(name, '\''))
        if (pm_events_at(events, known)->kind == kind)
            return known;
    return pm_events_add(
        events, (PmEvent){name->str, node->in_mpi ? pm_intern("MPI") : routine.groups, .kind = kind});
}

static void add_derived_events(const PmCallTree *tree, Node *node, bool is_called)
{
    PmEvents *events = tree->events;
    const Node *caller = caller_of(tree, node);
    bool is_mpi = tree->is_sampled && pm_events_at(events, node->routine)->meaning.in_mpi;
    node->in_mpi = is_mpi || (caller && caller->in_mpi);
    node->path = node->part = PM_NO_EVENT;
    if (node->in_mpi && !is_mpi)
        node->part = add_derived(events, PM_KIND_BELOW_MPI, PM_BELOW_MPI_MARK, "", node);
    if (caller) {
        bool by_routine = caller->parent == PM_NO_NODE || caller->path == PM_NO_EVENT;
        const char *callers = pm_events_at(events, by_routine ? caller->routine : caller->path)->name;
        node->path = add_derived(events, PM_KIND_PATH, callers, PM_ARROW, node);
    } else if (is_called) {
        /* A root's flat event stands for its path, but cannot if the routine is called too. */
        node->path = add_derived(events, PM_KIND_PATH, PM_ROOT_FRAME, PM_ARROW, node);
    }
}

/* Walks depth first, keeping each routine's innermost call. */
static void find_outer_calls(const PmCallTree *tree)
{
    g_autofree const Node **innermost = g_new0(const Node *, pm_events_count(tree->events) + 1);
    for (Node *node = tree->first_root, *next; node; node = next) {
        node->outer = innermost[node->routine];
        innermost[node->routine] = node;
        for (next = node->first_child; node && !next; node = caller_of(tree, node)) {
            innermost[node->routine] = node->outer;
            next = node->next_sibling;
        }
    }
}

bool pm_call_tree_finish(const PmCallTree *tree, const char *origin, GError **error)
{
    if (!pm_call_tree_check(tree, error)) {
        g_prefix_error(error, "%s: ", origin);
        return false;
    }
    find_outer_calls(tree);
    g_autofree bool *is_called = g_new0(bool, pm_events_count(tree->events) + 1);
    for (uint32_t i = 0; i < tree->nodes->len; i++)
        is_called[node_at(tree, i)->routine] |= node_at(tree, i)->parent != PM_NO_NODE;
    for (uint32_t i = 0; i < tree->nodes->len; i++)
        add_derived_events(tree, node_at(tree, i), is_called[node_at(tree, i)->routine]);
    return true;
}

size_t pm_call_tree_size(const PmCallTree *tree)
{
    return tree->nodes->len;
}

uint32_t pm_call_tree_parent(const PmCallTree *tree, uint32_t node)
{
    return node_at(tree, node)->parent;
}

uint32_t pm_call_tree_routine(const PmCallTree *tree, uint32_t node)
{
    return node_at(tree, node)->routine;
}

uint32_t pm_call_tree_path(const PmCallTree *tree, uint32_t node)
{
    return node_at(tree, node)->path;
}

static double *fields_of(const PmCellSet *nodes, uint32_t node)
{
    return nodes->cells[nodes->position[node]].field;
}

static int descending(const void *a, const void *b)
{
    return (*(const uint32_t *)a < *(const uint32_t *)b) - (*(const uint32_t *)a > *(const uint32_t *)b);
}

/* Adds the missing ancestors with this inclusive value, and lists all nodes, each before its parent. */
static uint32_t *list_upwards(const PmCallTree *tree, PmCellSet *nodes, double inclusive)
{
    for (uint32_t i = 0; i < nodes->count; i++) {
        uint32_t parent = node_at(tree, nodes->events[i])->parent;
        if (parent != PM_NO_NODE && !pm_cell_set_has(nodes, parent))
            pm_cell_set_put(nodes, parent, 0, inclusive, 0, 0);
    }
    uint32_t *order = g_new(uint32_t, nodes->count + 1);
    for (uint32_t i = 0; i < nodes->count; i++)
        order[i] = nodes->events[i];
    qsort(order, nodes->count, sizeof *order, descending);
    return order;
}

void pm_call_tree_add_up(const PmCallTree *tree, PmCellSet *nodes)
{
    for (uint32_t i = 0; i < nodes->count; i++)
        nodes->cells[i].field[PM_INCLUSIVE] = nodes->cells[i].field[PM_EXCLUSIVE];
    g_autofree uint32_t *order = list_upwards(tree, nodes, 0);
    for (uint32_t i = 0; i < nodes->count; i++) {
        uint32_t parent = node_at(tree, order[i])->parent;
        if (parent != PM_NO_NODE)
            fields_of(nodes, parent)[PM_INCLUSIVE] += fields_of(nodes, order[i])[PM_INCLUSIVE];
    }
}

bool pm_call_tree_subtract(const PmCallTree *tree, PmCellSet *nodes)
{
    g_autofree uint32_t *order = list_upwards(tree, nodes, NAN);
    bool consistent = true;
    for (uint32_t i = 0; i < nodes->count; i++) {
        /* Until a node's turn, its exclusive field gathers the values of its children. */
        double *field = fields_of(nodes, order[i]), of_children = field[PM_EXCLUSIVE];
        if (isnan(field[PM_INCLUSIVE]))
            field[PM_INCLUSIVE] = of_children;
        consistent &= of_children <= 1.001 * field[PM_INCLUSIVE] + 1e-4;
        field[PM_EXCLUSIVE] = MAX(field[PM_INCLUSIVE] - of_children, 0);
        uint32_t parent = node_at(tree, order[i])->parent;
        if (parent != PM_NO_NODE)
            fields_of(nodes, parent)[PM_EXCLUSIVE] += field[PM_INCLUSIVE];
    }
    return consistent;
}

void pm_call_tree_fold(const PmCallTree *tree, PmCellSet *nodes, PmCellSet *row)
{
    for (uint32_t i = 0; i < nodes->count; i++) {
        uint32_t parent = node_at(tree, nodes->events[i])->parent;
        if (pm_cell_set_has(nodes, parent))
            fields_of(nodes, parent)[PM_CHILD_CALLS] += nodes->cells[i].field[PM_CALLS];
    }
    for (uint32_t i = 0; i < nodes->count; i++) {
        const Node *node = node_at(tree, nodes->events[i]);
        PmCell cell = nodes->cells[i];
        if (node->path != PM_NO_EVENT)
            pm_cell_set_add(row, node->path, &cell);
        if (node->outer && node->outer->in_mpi)
            cell.field[PM_INCLUSIVE] = 0;
        if (node->part != PM_NO_EVENT)
            pm_cell_set_add(row, node->part, &cell);
        if (node->outer)
            cell.field[PM_INCLUSIVE] = 0;
        pm_cell_set_add(row, node->routine, &cell);
    }
    nodes->count = 0;
}
