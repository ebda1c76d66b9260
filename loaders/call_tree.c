#include "loaders/call_tree.h"

#include <stdlib.h>

#include "core/text.h"

typedef struct {
    uint32_t parent, routine; /* the key; `routine` is its flat event */
    uint32_t number, path;    /* PM_NO_EVENT for most roots, and if paths are not wanted */
    uint32_t part;            /* the routine's event of kind PM_KIND_BELOW_MPI, if the node adds to one */
    bool is_recursive, in_mpi, recurs_in_mpi;
} Node;

struct PmCallTree {
    PmEvents *events;
    GPtrArray *nodes;
    GHashTable *children; /* the nodes, by parent and routine */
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
    *tree = (PmCallTree){events, g_ptr_array_new_with_free_func(g_free),
                         g_hash_table_new(hash_node, same_node), false};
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

static const Node *node_at(const PmCallTree *tree, uint32_t number)
{
    return tree->nodes->pdata[number];
}

/* The innermost call of the routine at or above `node`, or NULL. */
static const Node *find_active(const PmCallTree *tree, uint32_t routine, uint32_t node)
{
    while (node != PM_NO_NODE && node_at(tree, node)->routine != routine)
        node = node_at(tree, node)->parent;
    return node == PM_NO_NODE ? NULL : node_at(tree, node);
}

/* An event that is named by what precedes a routine's name. */
static uint32_t add_derived(PmEvents *events, PmEventKind kind, const char *before, const char *joint,
                            const Node *node)
{
    events->kinds_seen |= kind;
    if (!(events->kinds_wanted & kind))
        return PM_NO_EVENT;
    PmEvent routine = *pm_events_at(events, node->routine);
    g_autofree char *name = g_strconcat(before, joint, routine.name, NULL);
    uint32_t known = pm_events_find(events, name);
    return known != PM_NO_EVENT
               ? known
               : pm_events_add(
                     events, (PmEvent){name, node->in_mpi ? pm_intern("MPI") : routine.groups, kind, false});
}

static void add_derived_events(const PmCallTree *tree, Node *node)
{
    PmEvents *events = tree->events;
    const Node *caller = node->parent == PM_NO_NODE ? NULL : node_at(tree, node->parent);
    bool is_mpi = tree->is_sampled && pm_event_in_group(pm_events_at(events, node->routine), "MPI");
    node->in_mpi = is_mpi || (caller && caller->in_mpi);
    node->path = node->part = PM_NO_EVENT;
    if (node->in_mpi && !is_mpi)
        node->part = add_derived(events, PM_KIND_BELOW_MPI, PM_BELOW_MPI_MARK, "", node);
    if (!caller)
        return;
    bool by_routine = caller->parent == PM_NO_NODE || caller->path == PM_NO_EVENT;
    const char *callers = pm_events_at(events, by_routine ? caller->routine : caller->path)->name;
    node->path = add_derived(events, PM_KIND_PATH, callers, " => ", node);
}

/* A root's flat event stands for its path, but cannot if the routine is called too, as in a cut-off stack. */
static void give_root_a_path(const PmCallTree *tree, uint32_t routine)
{
    Node *root = g_hash_table_lookup(tree->children, &(Node){.parent = PM_NO_NODE, .routine = routine});
    if (root && root->path == PM_NO_EVENT)
        root->path = add_derived(tree->events, PM_KIND_PATH, "<root>", " => ", root);
}

uint32_t pm_call_tree_child(PmCallTree *tree, uint32_t parent, const char *name, const char *groups)
{
    PmEvents *events = tree->events;
    g_autofree char *cleaned = pm_squeeze_spaces(g_strdup(name));
    Node key = {.parent = parent, .routine = pm_events_find(events, *cleaned ? cleaned : "<unnamed>")};
    const Node *known = g_hash_table_lookup(tree->children, &key);
    if (known)
        return known->number;

    events->kinds_seen |= PM_KIND_FLAT;
    bool is_known = key.routine != PM_NO_EVENT;
    const Node *outer = is_known ? find_active(tree, key.routine, parent) : NULL;
    key.is_recursive = outer != NULL;
    key.recurs_in_mpi = outer && outer->in_mpi;
    if (!is_known)
        key.routine = pm_events_add(
            events, (PmEvent){*cleaned ? cleaned : "<unnamed>", pm_intern(groups), PM_KIND_FLAT, false});
    key.number = tree->nodes->len;
    add_derived_events(tree, &key);
    Node *node = g_new(Node, 1);
    *node = key;
    g_ptr_array_add(tree->nodes, node);
    g_hash_table_add(tree->children, node);
    if (is_known)
        give_root_a_path(tree, key.routine);
    return node->number;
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

void pm_call_tree_add_up(const PmCallTree *tree, PmCellSet *nodes)
{
    for (uint32_t i = 0; i < nodes->count; i++) {
        uint32_t parent = node_at(tree, nodes->events[i])->parent;
        nodes->cells[i].field[PM_INCLUSIVE] = nodes->cells[i].field[PM_EXCLUSIVE];
        if (parent != PM_NO_NODE)
            pm_cell_set_put(nodes, parent, 0, 0, 0, 0);
    }
    g_autofree uint32_t *order = g_new(uint32_t, nodes->count + 1);
    for (uint32_t i = 0; i < nodes->count; i++)
        order[i] = nodes->events[i];
    qsort(order, nodes->count, sizeof *order, descending);
    for (uint32_t i = 0; i < nodes->count; i++) {
        uint32_t parent = node_at(tree, order[i])->parent;
        if (parent != PM_NO_NODE)
            fields_of(nodes, parent)[PM_INCLUSIVE] += fields_of(nodes, order[i])[PM_INCLUSIVE];
    }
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
        if (node->recurs_in_mpi)
            cell.field[PM_INCLUSIVE] = 0;
        if (node->part != PM_NO_EVENT)
            pm_cell_set_add(row, node->part, &cell);
        if (node->is_recursive)
            cell.field[PM_INCLUSIVE] = 0;
        pm_cell_set_add(row, node->routine, &cell);
    }
    nodes->count = 0;
}
