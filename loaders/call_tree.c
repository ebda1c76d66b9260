#include "loaders/call_tree.h"

#include <stdlib.h>

#include "core/text.h"

typedef struct {
    uint32_t parent, routine; /* the key; `routine` is its flat event */
    uint32_t number, path;    /* PM_NO_EVENT for a root, and if paths are not wanted */
    bool is_recursive;
} Node;

struct PmCallTree {
    PmEvents *events;
    GPtrArray *nodes;
    GHashTable *children; /* the nodes, by parent and routine */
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
    *tree =
        (PmCallTree){events, g_ptr_array_new_with_free_func(g_free), g_hash_table_new(hash_node, same_node)};
    return tree;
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

static bool is_active(const PmCallTree *tree, uint32_t routine, uint32_t node)
{
    while (node != PM_NO_NODE && node_at(tree, node)->routine != routine)
        node = node_at(tree, node)->parent;
    return node != PM_NO_NODE;
}

static uint32_t add_path(PmEvents *events, const Node *caller, uint32_t routine)
{
    events->kinds_seen |= PM_KIND_PATH;
    if (!(events->kinds_wanted & PM_KIND_PATH))
        return PM_NO_EVENT;
    PmEvent callee = *pm_events_at(events, routine);
    const char *callers =
        pm_events_at(events, caller->parent == PM_NO_NODE ? caller->routine : caller->path)->name;
    g_autofree char *name = g_strconcat(callers, " => ", callee.name, NULL);
    uint32_t known = pm_events_find(events, name);
    return known != PM_NO_EVENT ? known
                                : pm_events_add(events, (PmEvent){name, callee.groups, PM_KIND_PATH, false});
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
    if (key.routine == PM_NO_EVENT)
        key.routine = pm_events_add(
            events, (PmEvent){*cleaned ? cleaned : "<unnamed>", pm_intern(groups), PM_KIND_FLAT, false});
    else
        key.is_recursive = is_active(tree, key.routine, parent);
    key.number = tree->nodes->len;
    key.path = parent == PM_NO_NODE ? PM_NO_EVENT : add_path(events, node_at(tree, parent), key.routine);
    Node *node = g_new(Node, 1);
    *node = key;
    g_ptr_array_add(tree->nodes, node);
    g_hash_table_add(tree->children, node);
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
        if (node->is_recursive)
            cell.field[PM_INCLUSIVE] = 0;
        pm_cell_set_add(row, node->routine, &cell);
    }
    nodes->count = 0;
}
