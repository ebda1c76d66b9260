#include "loaders/build/call_tree.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/limits.h"
#include "core/base/names.h"
#include "core/base/numbering.h"
#include "core/base/text.h"

typedef struct {
    uint32_t parent, routine; /* the key; `routine` is its flat event */
    uint32_t depth;
    uint32_t path_bytes; /* it stops rising at the limit */

    /* Set when the tree is finished. */
    uint32_t outer; /* the nearest call of the same routine above it */
    uint32_t path;
    uint32_t part; /* the routine's event of kind PM_KIND_BELOW_MPI, if the node adds to one */
    bool in_mpi;
} Node;

struct PmCallTree {
    PmEvents *events;
    GArray *nodes;
    PmNumbering children;  /* the nodes, by parent and routine */
    PmNumbering spellings; /* of routines, as the input has them */
    GArray *routines;      /* by spelling */
    uint32_t depth;
    uint64_t path_bytes; /* that the names of all paths would take */
    bool is_sampled;

    /* A branch holds only what its trunk lacks, and goes on with the trunk's numbers. */
    const PmCallTree *trunk;
    uint32_t first_node, first_routine;
};

PmCallTree *pm_call_tree_new(PmEvents *events)
{
    PmCallTree *tree = g_new(PmCallTree, 1);
    *tree = (PmCallTree){.events = events,
                         .nodes = g_array_new(false, false, sizeof(Node)),
                         .routines = g_array_new(false, false, sizeof(uint32_t))};
    return tree;
}

PmCallTree *pm_call_tree_branch(const PmCallTree *trunk, PmEvents *events)
{
    PmCallTree *branch = pm_call_tree_new(events);
    branch->trunk = trunk;
    branch->first_node = (uint32_t)pm_call_tree_size(trunk);
    branch->first_routine = trunk->first_routine + (uint32_t)pm_events_count(trunk->events);
    return branch;
}

void pm_call_tree_set_sampled(PmCallTree *tree)
{
    tree->is_sampled = true;
}

void pm_call_tree_free(PmCallTree *tree)
{
    pm_numbering_clear(&tree->children);
    pm_numbering_clear(&tree->spellings);
    g_array_unref(tree->routines);
    g_array_unref(tree->nodes);
    g_free(tree);
}

static Node *node_at(const PmCallTree *tree, uint32_t number)
{
    while (number < tree->first_node)
        tree = tree->trunk;
    return &g_array_index(tree->nodes, Node, number - tree->first_node);
}

static const PmEvent *routine_at(const PmCallTree *tree, uint32_t number)
{
    while (number < tree->first_routine)
        tree = tree->trunk;
    return pm_events_at(tree->events, number - tree->first_routine);
}

/* NULL for a root. */
static Node *caller_of(const PmCallTree *tree, const Node *node)
{
    return node->parent == PM_NO_NODE ? NULL : node_at(tree, node->parent);
}

uint32_t pm_call_tree_find_routine(const PmCallTree *tree, const char *name, size_t length)
{
    for (uint32_t hash = pm_hash_bytes(name, length); tree; tree = tree->trunk) {
        uint32_t spelling = pm_numbering_find_hashed(&tree->spellings, name, length, hash);
        if (spelling != PM_NO_NUMBER)
            return g_array_index(tree->routines, uint32_t, spelling);
    }
    return PM_NO_EVENT;
}

static uint32_t routine_named(PmCallTree *tree, const char *name, const char *groups)
{
    for (const PmCallTree *holder = tree; holder; holder = holder->trunk) {
        uint32_t event = pm_events_find(holder->events, name);
        if (event != PM_NO_EVENT)
            return holder->first_routine + event;
    }
    return tree->first_routine +
           pm_events_add(tree->events, (PmEvent){name, pm_intern(groups), .kind = PM_KIND_FLAT});
}

uint32_t pm_call_tree_add_routine(PmCallTree *tree, const char *name, size_t length, const char *groups)
{
    uint32_t routine = pm_call_tree_find_routine(tree, name, length);
    if (routine != PM_NO_EVENT)
        return routine;
    g_autofree char *cleaned = pm_squeeze_spaces(g_strndup(name, length));
    routine = routine_named(tree, *cleaned ? cleaned : "<unnamed>", groups);
    pm_numbering_append(&tree->spellings, name, length);
    g_array_append_val(tree->routines, routine);
    return routine;
}

static void add_node(PmCallTree *tree, uint32_t parent, uint32_t routine)
{
    Node node = {parent, routine, .depth = 1};
    const Node *caller = caller_of(tree, &node);
    size_t bytes =
        strlen(routine_at(tree, routine)->name) + (caller ? caller->path_bytes + strlen(PM_ARROW) : 0);
    node.depth += caller ? caller->depth : 0;
    node.path_bytes = (uint32_t)MIN(bytes, PM_MOST_NAME_BYTES);
    tree->depth = MAX(tree->depth, node.depth);
    tree->path_bytes += bytes;
    tree->events->kinds_seen |= caller ? PM_KIND_PATH : PM_KIND_FLAT;
    g_array_append_val(tree->nodes, node);
}

uint32_t pm_call_tree_enter(PmCallTree *tree, uint32_t parent, uint32_t routine)
{
    const uint32_t key[] = {parent, routine};
    uint32_t hash = pm_hash_bytes(key, sizeof key);
    const PmCallTree *holder = tree;
    do {
        uint32_t number = pm_numbering_find_hashed(&holder->children, key, sizeof key, hash);
        if (number != PM_NO_NUMBER)
            return holder->first_node + number;
        holder = holder->trunk;
        /* A node is never older than its parent. */
    } while (holder && (parent == PM_NO_NODE || parent < pm_call_tree_size(holder)));
    add_node(tree, parent, routine);
    return tree->first_node + pm_numbering_append(&tree->children, key, sizeof key);
}

uint32_t pm_call_tree_child(PmCallTree *tree, uint32_t parent, const char *name, const char *groups)
{
    return pm_call_tree_enter(tree, parent, pm_call_tree_add_routine(tree, name, strlen(name), groups));
}

PmRenumbering pm_call_tree_merge(PmCallTree *trunk, const PmCallTree *branch)
{
    size_t n_routines = pm_events_count(branch->events);
    g_autofree uint32_t *routine_numbers = g_new(uint32_t, n_routines + 1);
    for (size_t i = 0; i < n_routines; i++) {
        const PmEvent *event = pm_events_at(branch->events, i);
        routine_numbers[i] = pm_call_tree_add_routine(trunk, event->name, strlen(event->name), event->groups);
    }
    PmRenumbering routines = {branch->first_routine, routine_numbers};
    PmRenumbering nodes = {branch->first_node, g_new0(uint32_t, branch->nodes->len + 1)};
    for (size_t i = 0; i < branch->nodes->len; i++) {
        const Node *node = &g_array_index(branch->nodes, Node, i);
        nodes.numbers[i] =
            pm_call_tree_enter(trunk, pm_renumber(nodes, node->parent), pm_renumber(routines, node->routine));
    }
    return nodes;
}

GVariant *pm_call_tree_pack(const PmCallTree *branch)
{
    GVariantBuilder routines, nodes;
    g_variant_builder_init(&routines, G_VARIANT_TYPE("a(ayay)"));
    g_variant_builder_init(&nodes, G_VARIANT_TYPE("a(uu)"));
    for (size_t i = 0; i < pm_events_count(branch->events); i++)
        g_variant_builder_add(&routines, "(^ay^ay)", pm_events_at(branch->events, i)->name,
                              pm_events_at(branch->events, i)->groups);
    for (uint32_t i = branch->first_node; i < pm_call_tree_size(branch); i++)
        g_variant_builder_add(&nodes, "(uu)", node_at(branch, i)->parent, node_at(branch, i)->routine);
    return g_variant_new(PM_BRANCH_TYPE, branch->first_node, branch->first_routine, &routines, &nodes);
}

void pm_call_tree_merge_packed(PmCallTree *trunk, GVariant *packed)
{
    g_autoptr(PmEvents) events = pm_events_new(PM_KIND_FLAT);
    g_autoptr(PmCallTree) branch = pm_call_tree_new(events);
    g_autoptr(GVariantIter) routines = NULL, nodes = NULL;
    g_variant_get(packed, PM_BRANCH_TYPE, &branch->first_node, &branch->first_routine, &routines, &nodes);
    for (const char *name, *groups; g_variant_iter_next(routines, "(^&ay^&ay)", &name, &groups);)
        routine_named(branch, name, groups);
    for (Node node = {0}; g_variant_iter_next(nodes, "(uu)", &node.parent, &node.routine);)
        g_array_append_val(branch->nodes, node);
    g_free(pm_call_tree_merge(trunk, branch).numbers);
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
        uint32_t above = by_routine ? caller->routine : caller->path;
        char link[sizeof PM_LINK_MARK + PM_WHOLE_TEXT_SIZE] = PM_LINK_MARK;
        pm_format_whole(link + strlen(PM_LINK_MARK), above);
        const char *callers = events->link_paths ? link : pm_events_at(events, above)->name;
        node->path = add_derived(events, PM_KIND_PATH, callers, PM_ARROW, node);
    } else if (is_called) {
        /* A root's flat event stands for its path, but cannot if the routine is called too. */
        node->path = add_derived(events, PM_KIND_PATH, PM_ROOT_FRAME, PM_ARROW, node);
    }
}

/* Walks depth first, keeping each routine's innermost call. */
static void find_outer_calls(const PmCallTree *tree)
{
    uint32_t count = tree->nodes->len;
    /* The roots are the children of the place after the last node. */
    g_autofree uint32_t *first_child = g_new(uint32_t, count + 1), *next_sibling = g_new(uint32_t, count + 1);
    g_autofree uint32_t *innermost = g_new(uint32_t, pm_events_count(tree->events) + 1);
    memset(first_child, 0xff, (count + 1) * sizeof *first_child);
    memset(innermost, 0xff, pm_events_count(tree->events) * sizeof *innermost);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t *siblings = &first_child[MIN(node_at(tree, i)->parent, count)];
        next_sibling[i] = *siblings;
        *siblings = i;
    }
    for (uint32_t at = first_child[count], next; at != PM_NO_NODE; at = next) {
        Node *node = node_at(tree, at);
        node->outer = innermost[node->routine];
        innermost[node->routine] = at;
        for (next = first_child[at]; at != PM_NO_NODE && next == PM_NO_NODE; at = node->parent) {
            node = node_at(tree, at);
            innermost[node->routine] = node->outer;
            next = next_sibling[at];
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
    return tree->first_node + tree->nodes->len;
}

uint32_t pm_call_tree_parent(const PmCallTree *tree, uint32_t node)
{
    return node_at(tree, node)->parent;
}

uint32_t pm_call_tree_routine(const PmCallTree *tree, uint32_t node)
{
    return node_at(tree, node)->routine;
}

const char *pm_call_tree_name(const PmCallTree *tree, uint32_t node)
{
    return routine_at(tree, node_at(tree, node)->routine)->name;
}

uint32_t pm_call_tree_path(const PmCallTree *tree, uint32_t node)
{
    return node_at(tree, node)->path;
}

bool pm_call_tree_is_recursive(const PmCallTree *tree, uint32_t node)
{
    return node_at(tree, node)->outer != PM_NO_NODE;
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
    uint32_t *order = g_new0(uint32_t, nodes->count + 1);
    size_t count = 0, size = pm_call_tree_size(tree);
    /* Most threads have much of the tree, and then a walk through it is quicker than sorting. */
    if (nodes->count > size / 16) {
        for (uint32_t node = (uint32_t)size; node-- > 0;)
            if (pm_cell_set_has(nodes, node))
                order[count++] = node;
        return order;
    }
    for (; count < nodes->count; count++)
        order[count] = nodes->events[count];
    qsort(order, count, sizeof *order, descending);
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
        if (node->outer != PM_NO_NODE && node_at(tree, node->outer)->in_mpi)
            cell.field[PM_INCLUSIVE] = 0;
        if (node->part != PM_NO_EVENT)
            pm_cell_set_add(row, node->part, &cell);
        if (node->outer != PM_NO_NODE)
            cell.field[PM_INCLUSIVE] = 0;
        pm_cell_set_add(row, node->routine, &cell);
    }
    nodes->count = 0;
}
