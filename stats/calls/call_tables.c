#include "stats/calls/call_tables.h"

#include <math.h>
#include <string.h>

#define VALUE_COLUMNS "calls,inclusive,exclusive,percent"

static PmTable *new_table(const char *name, const PmPathTree *tree)
{
    PmTable *table = pm_table_new(name);
    table->value_label = tree->paths->label;
    table->count_label = tree->paths->unit;
    return table;
}

static double percent_of(double part, double whole)
{
    return whole > 0 ? 100 * part / whole : NAN;
}

typedef enum {
    NODE_ITSELF,
    OTHER_CALLEES, /* the node's children that are not listed singly */
    OTHER_JUNCTIONS,
} RowKind;

/* A row of the tree that is yet to be written. */
typedef struct {
    const PmCallNode *node;
    RowKind kind;
    size_t parent, depth;
} Pending;

typedef struct {
    PmTable *table;
    double total, min_percent;
    size_t depth;
    bool only_hot;
    GArray *pending;
} Listing;

static bool is_listed(const Listing *listing, const PmCallNode *node, size_t depth)
{
    bool small = percent_of(fabs(node->inclusive), listing->total) < listing->min_percent;
    return depth <= listing->depth && (node->hot || !(small || listing->only_hot));
}

static void put_row(Listing *listing, Pending row, const char *name, const double *values, const char *note)
{
    PmTable *table = listing->table;
    pm_table_put(table, (double)pm_table_height(table) + 1, row.parent ? (double)row.parent : NAN,
                 (double)row.depth);
    pm_table_text(table, name);
    pm_table_numbers(table, values, 5);
    pm_table_text(table, note);
    pm_table_text(table, name);
    pm_table_text(table, row.kind == NODE_ITSELF && row.node->path ? row.node->path->category : NULL);
}

static RowKind row_of(const Listing *listing, const PmCallNode *node, size_t depth)
{
    if (is_listed(listing, node, depth))
        return NODE_ITSELF;
    return node->path ? OTHER_CALLEES : OTHER_JUNCTIONS;
}

static void put_merged(Listing *listing, Pending row)
{
    size_t count = 0;
    double inclusive = row.kind == OTHER_CALLEES ? 0 : NAN, listed = 0;
    for (size_t i = 0; i < row.node->children->len; i++) {
        const PmCallNode *child = row.node->children->pdata[i];
        if (row_of(listing, child, row.depth) == row.kind) {
            count++;
            inclusive += child->inclusive;
            listed += child->listed;
        }
    }
    g_autofree char *name =
        g_strdup_printf("%s(%zu more)", row.kind == OTHER_CALLEES ? "" : "... => ", count);
    if (count)
        put_row(listing, row, name,
                (double[]){NAN, inclusive, listed, percent_of(inclusive, listing->total), 0}, "merged");
}

static void put_node(Listing *listing, Pending row)
{
    const PmCallNode *node = row.node;
    const PmCallPath *path = node->path;
    if (!path) {
        put_row(listing, row, node->name, (double[]){NAN, NAN, NAN, NAN, node->hot}, "all callers");
        return;
    }
    const char *note = node->shared ? "shared" : NULL;
    put_row(listing, row, node->name,
            (double[]){path->calls, path->encloses_nothing ? NAN : node->inclusive, path->exclusive,
                       percent_of(node->inclusive, listing->total), node->hot},
            pm_call_node_recurs(node) ? "recursive" : note);
}

/* The last is written first. `number` is that of the node's row. */
static void push_children(Listing *listing, const PmCallNode *node, size_t number, size_t depth)
{
    for (RowKind kind = OTHER_JUNCTIONS; kind >= OTHER_CALLEES; kind--) {
        if (!listing->only_hot)
            g_array_append_vals(listing->pending, &(Pending){node, kind, number, depth}, 1);
        for (size_t i = node->children->len; i-- > 0;) {
            const PmCallNode *child = node->children->pdata[i];
            if (!child->path == (kind == OTHER_JUNCTIONS) && is_listed(listing, child, depth))
                g_array_append_vals(listing->pending, &(Pending){child, NODE_ITSELF, number, depth}, 1);
        }
    }
}

static PmTable *list_tree(const PmPathTree *tree, const char *name, Listing listing)
{
    g_autoptr(GArray) pending = listing.pending = g_array_new(false, false, sizeof(Pending));
    PmTable *table = listing.table = new_table(name, tree);
    listing.total = tree->paths->total;
    pm_table_columns(table, PM_NUMBER, "node,parent,depth");
    pm_table_columns(table, PM_EVENT, "event");
    pm_table_columns(table, PM_NUMBER, VALUE_COLUMNS ",hot");
    pm_table_set_unit(table, "inclusive,exclusive", tree->paths->unit);
    pm_table_columns(table, PM_TEXT, "note");
    pm_table_add_column(table, (PmColumn){"path", PM_TEXT, .parents = "parent"});
    pm_table_columns(table, PM_TEXT, "category");
    for (push_children(&listing, tree->nodes->pdata[0], 0, 0); pending->len;) {
        Pending row = g_array_index(pending, Pending, pending->len - 1);
        g_array_set_size(pending, pending->len - 1);
        if (row.kind != NODE_ITSELF) {
            put_merged(&listing, row);
        } else {
            put_node(&listing, row);
            push_children(&listing, row.node, pm_table_height(table), row.depth + 1);
        }
    }
    return table;
}

PmTable *pm_tree_table(const PmPathTree *tree, double min_percent, size_t depth)
{
    return list_tree(tree, "tree", (Listing){.min_percent = min_percent, .depth = depth});
}

PmTable *pm_hot_path_table(const PmPathTree *tree)
{
    return list_tree(tree, "hot", (Listing){.depth = SIZE_MAX, .only_hot = true});
}

typedef struct {
    const char *caller, *callee; /* interned; the caller is NULL for a root */
    double calls, exclusive;
    double inclusive; /* of the paths that do not recur */
    double size;      /* by which to rank it */
    bool overlaps;    /* its inclusive value is partly in other calls' */
} Call;

static int by_names(const void *a, const void *b)
{
    const Call *left = a, *right = b;
    int order = g_strcmp0(left->caller, right->caller);
    return order ? order : strcmp(left->callee, right->callee);
}

static int by_size(const void *a, const void *b)
{
    const Call *left = a, *right = b;
    if (left->size != right->size)
        return left->size > right->size ? -1 : 1;
    return by_names(a, b);
}

static GArray *collect_calls(const PmPathTree *tree)
{
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(Call));
    for (size_t i = 0; i < tree->nodes->len; i++) {
        const PmCallNode *node = tree->nodes->pdata[i];
        const PmCallPath *path = node->path;
        if (!path)
            continue;
        bool overlaps = pm_call_node_recurs(node) || path->encloses_nothing;
        Call call = {.caller = path->frames->head ? path->frames->head->leaf : NULL,
                     .callee = node->name,
                     .calls = path->calls,
                     .exclusive = path->exclusive,
                     .inclusive = overlaps ? 0 : node->inclusive,
                     .size = node->inclusive,
                     .overlaps = overlaps};
        g_array_append_val(all, call);
    }
    g_array_sort(all, by_names);
    GArray *calls = g_array_new(false, false, sizeof(Call));
    for (size_t i = 0; i < all->len;) {
        Call sum = g_array_index(all, Call, i++);
        for (; i < all->len && by_names(&sum, &g_array_index(all, Call, i)) == 0; i++) {
            const Call *call = &g_array_index(all, Call, i);
            sum.calls += call->calls;
            sum.exclusive += call->exclusive;
            sum.inclusive += call->inclusive;
            sum.size = fmax(fmax(sum.size, call->size), fmax(sum.inclusive, sum.exclusive));
            sum.overlaps |= call->overlaps;
        }
        g_array_append_val(calls, sum);
    }
    g_array_sort(calls, by_size);
    return calls;
}

static void put_call(PmTable *table, const Call *call, double whole)
{
    double inclusive = call->overlaps ? NAN : call->inclusive;
    pm_table_put(table, call->calls, inclusive, call->exclusive, percent_of(inclusive, whole));
}

/* The large calls, and the largest call of each routine that would otherwise seem to have no caller. */
static bool *choose_calls(const GArray *calls, double total, double min_percent)
{
    bool *chosen = g_new0(bool, calls->len + 1);
    g_autoptr(GHashTable) callers = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) called = g_hash_table_new(NULL, NULL);
    for (bool grew = true; grew;) {
        grew = false;
        for (size_t i = 0; i < calls->len; i++) {
            const Call *call = &g_array_index(calls, Call, i);
            bool connects =
                g_hash_table_contains(callers, call->callee) && !g_hash_table_contains(called, call->callee);
            if (chosen[i] || (percent_of(fabs(call->size), total) < min_percent && !connects))
                continue;
            chosen[i] = grew = true;
            g_hash_table_add(callers, (void *)call->caller);
            if (call->caller != call->callee)
                g_hash_table_add(called, (void *)call->callee);
        }
    }
    return chosen;
}

PmTable *pm_call_graph_table(const PmPathTree *tree, double min_percent)
{
    g_autoptr(GArray) calls = collect_calls(tree);
    g_autofree bool *chosen = choose_calls(calls, tree->paths->total, min_percent);
    PmTable *table = new_table("graph", tree);
    pm_table_columns(table, PM_EVENT, "caller,callee");
    pm_table_columns(table, PM_NUMBER, VALUE_COLUMNS);
    pm_table_set_unit(table, "inclusive,exclusive", tree->paths->unit);
    for (size_t i = 0; i < calls->len; i++) {
        const Call *call = &g_array_index(calls, Call, i);
        if (!chosen[i])
            continue;
        pm_table_text(table, call->caller);
        pm_table_text(table, call->callee);
        put_call(table, call, tree->paths->total);
    }
    return table;
}

static const char *pick_routine(const GArray *calls, PmPattern *routine, const char *where, GError **error)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < calls->len; i++)
        if (g_hash_table_add(seen, (void *)g_array_index(calls, Call, i).callee))
            g_ptr_array_add(names, (void *)g_array_index(calls, Call, i).callee);
    size_t picked;
    return pm_pattern_pick(routine, names, where, &picked, error) ? names->pdata[picked] : NULL;
}

PmTable *pm_routine_table(const PmPathTree *tree, PmPattern *routine, const char *where, GError **error)
{
    g_autoptr(GArray) calls = collect_calls(tree);
    const Call *first = (const void *)calls->data, *end = first + calls->len;
    Call self = {.callee = pick_routine(calls, routine, where, error)};
    if (!self.callee)
        return NULL;
    for (const Call *call = first; call < end; call++) {
        if (call->callee == self.callee) {
            self.calls += call->calls;
            self.exclusive += call->exclusive;
            self.inclusive += call->inclusive;
        }
    }
    /* Cut paths do not tell which of the calls on a cycle are the outermost. */
    const double *flat = g_hash_table_lookup(tree->paths->flat_inclusive, self.callee);
    self.inclusive = flat && !isnan(*flat) ? *flat : self.inclusive;

    PmTable *table = new_table("routine", tree);
    pm_table_columns(table, PM_TEXT, "relation");
    pm_table_columns(table, PM_EVENT, "event");
    pm_table_columns(table, PM_NUMBER, VALUE_COLUMNS);
    pm_table_set_unit(table, "inclusive,exclusive", tree->paths->unit);
    for (const Call *call = first; call < end; call++) {
        if (call->callee == self.callee && call->caller) {
            pm_table_text(table, "caller");
            pm_table_text(table, call->caller);
            put_call(table, call, self.inclusive);
        }
    }
    pm_table_text(table, "self");
    pm_table_text(table, self.callee);
    put_call(table, &self, self.inclusive);
    for (const Call *call = first; call < end; call++) {
        if (call->caller == self.callee) {
            pm_table_text(table, "callee");
            pm_table_text(table, call->callee);
            put_call(table, call, self.inclusive);
        }
    }
    return table;
}
