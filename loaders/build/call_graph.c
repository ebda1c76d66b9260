#include "loaders/build/call_graph.h"

#include "core/base/numbering.h"

typedef struct Routine Routine;

typedef struct Arc {
    Routine *caller, *callee; /* no callee for the caller's own cost */
    struct Arc *next;         /* of the same caller */
    double cost[];
} Arc;

struct Routine {
    uint32_t number;
    Arc *arcs;

    /* For the search. */
    Arc *unfollowed;
    size_t order, lowest; /* 0 until it is reached */
    PmCycle *cycle;
    bool is_entry;
};

struct PmCallGraph {
    size_t width;
    PmNumbering routine_places, arc_places; /* by number, and by the numbers of caller and callee */
    GPtrArray *routines, *arcs;
    GPtrArray *cycles; /* NULL until they are found; a routine that is in none has one to itself */
};

PmCallGraph *pm_call_graph_new(size_t width)
{
    PmCallGraph *graph = g_new(PmCallGraph, 1);
    *graph = (PmCallGraph){width, .routines = g_ptr_array_new_with_free_func(g_free),
                           .arcs = g_ptr_array_new_with_free_func(g_free)};
    return graph;
}

void pm_call_graph_free(PmCallGraph *graph)
{
    pm_numbering_clear(&graph->routine_places);
    pm_numbering_clear(&graph->arc_places);
    g_ptr_array_unref(graph->routines);
    g_ptr_array_unref(graph->arcs);
    g_clear_pointer(&graph->cycles, g_ptr_array_unref);
    g_free(graph);
}

static void free_cycle(void *cycle)
{
    g_free(((PmCycle *)cycle)->cost);
    g_free(cycle);
}

static Routine *find_routine(PmCallGraph *graph, uint32_t number)
{
    uint32_t place = pm_numbering_add(&graph->routine_places, &number, sizeof number);
    if (place == graph->routines->len) {
        Routine *routine = g_new0(Routine, 1);
        routine->number = number;
        g_ptr_array_add(graph->routines, routine);
    }
    return graph->routines->pdata[place];
}

void pm_call_graph_add(PmCallGraph *graph, uint32_t caller, uint32_t callee, const double *cost)
{
    const uint32_t key[] = {caller, callee};
    uint32_t place = pm_numbering_add(&graph->arc_places, key, sizeof key);
    if (place == graph->arcs->len) {
        Routine *from = find_routine(graph, caller);
        Arc *arc = g_malloc0(sizeof(Arc) + graph->width * sizeof(double));
        *arc = (Arc){from, callee == PM_NO_NODE ? NULL : find_routine(graph, callee), from->arcs};
        from->arcs = from->unfollowed = arc;
        g_ptr_array_add(graph->arcs, arc);
    }
    for (size_t i = 0; i < graph->width; i++)
        ((Arc *)graph->arcs->pdata[place])->cost[i] += cost[i];
}

/* Its members are the open routines from `first` on. */
static void close_cycle(PmCallGraph *graph, GPtrArray *open, const Routine *first)
{
    PmCycle *cycle = g_new(PmCycle, 1);
    *cycle = (PmCycle){.cost = g_new0(double, graph->width), .entry = PM_NO_NODE};
    g_ptr_array_add(graph->cycles, cycle);
    for (; !first->cycle; cycle->n_members++)
        ((Routine *)g_ptr_array_remove_index(open, open->len - 1))->cycle = cycle;
}

/* Tarjan's search for strongly connected components (1972), with its path in an array, as that may be long.
 */
static void search_from(PmCallGraph *graph, Routine *start, GPtrArray *path, GPtrArray *open)
{
    size_t reached = 0;
    for (g_ptr_array_add(path, start); path->len;) {
        Routine *routine = path->pdata[path->len - 1];
        if (!routine->order) {
            routine->order = routine->lowest = ++reached;
            g_ptr_array_add(open, routine);
        }
        const Arc *arc = routine->unfollowed;
        if (!arc) {
            if (routine->lowest == routine->order)
                close_cycle(graph, open, routine);
            g_ptr_array_remove_index(path, path->len - 1);
        } else if (arc->callee && !arc->callee->order) {
            g_ptr_array_add(path, arc->callee);
        } else {
            if (arc->callee && !arc->callee->cycle)
                routine->lowest = MIN(routine->lowest, arc->callee->lowest);
            routine->unfollowed = arc->next;
        }
    }
}

static void find_cycles(PmCallGraph *graph)
{
    graph->cycles = g_ptr_array_new_with_free_func(free_cycle);
    g_autoptr(GPtrArray) path = g_ptr_array_new();
    g_autoptr(GPtrArray) open = g_ptr_array_new();
    for (size_t a = 0; a < graph->arcs->len; a++) {
        const Arc *arc = graph->arcs->pdata[a];
        if (!arc->caller->order)
            search_from(graph, arc->caller, path, open);
        Routine *callee = arc->callee;
        if (callee && callee->cycle == arc->caller->cycle)
            continue;
        for (size_t i = 0; i < graph->width; i++)
            arc->caller->cycle->cost[i] += arc->cost[i];
        if (callee && !callee->is_entry) {
            callee->is_entry = true;
            callee->cycle->entry = callee->cycle->n_entries++ ? PM_NO_NODE : callee->number;
        }
    }
}

const PmCycle *pm_call_graph_cycle(PmCallGraph *graph, uint32_t routine)
{
    if (!graph->cycles)
        find_cycles(graph);
    uint32_t place = pm_numbering_find(&graph->routine_places, &routine, sizeof routine);
    const Routine *found = place == PM_NO_NUMBER ? NULL : graph->routines->pdata[place];
    return found && found->cycle->n_members > 1 ? found->cycle : NULL;
}
