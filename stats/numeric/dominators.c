#include "stats/numeric/dominators.h"

#include <stdint.h>

#define NONE SIZE_MAX

/* The edges that leave and enter each vertex, as linked lists. */
typedef struct {
    size_t vertices;
    const PmEdge *edges;
    size_t *first_out, *next_out, *first_in, *next_in;
    size_t *position; /* in the order */
    size_t *finder;   /* the vertex from which the search came */
    size_t *stack;
} Graph;

static size_t *new_unset(size_t count)
{
    size_t *numbers = g_new(size_t, count + 1);
    for (size_t i = 0; i <= count; i++)
        numbers[i] = NONE;
    return numbers;
}

/* Reverse postorder. This uses up the lists of leaving edges. */
static void put_in_order(Graph *graph, size_t *order)
{
    size_t height = 1, left = graph->vertices, unreached = 1;
    graph->stack[0] = graph->finder[0] = 0;
    while (height) {
        size_t vertex = graph->stack[height - 1], edge = graph->first_out[vertex], next;
        if (edge != NONE) {
            graph->first_out[vertex] = graph->next_out[edge];
            next = graph->edges[edge].to;
        } else if (vertex == 0 && unreached < graph->vertices) {
            next = unreached++;
        } else {
            order[--left] = vertex;
            graph->position[vertex] = left;
            height--;
            continue;
        }
        if (graph->finder[next] == NONE) {
            graph->finder[next] = vertex;
            graph->stack[height++] = next;
        }
    }
}

static size_t common_dominator(const Graph *graph, const size_t *dominator, size_t a, size_t b)
{
    while (a != b) {
        if (graph->position[a] > graph->position[b])
            a = dominator[a];
        else
            b = dominator[b];
    }
    return a;
}

static void find_dominators(const Graph *graph, PmDominators *dominators)
{
    dominators->dominator[0] = 0;
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = 1; i < graph->vertices; i++) {
            size_t vertex = dominators->order[i], nearest = graph->finder[vertex];
            for (size_t edge = graph->first_in[vertex]; edge != NONE; edge = graph->next_in[edge])
                if (dominators->dominator[graph->edges[edge].from] != NONE)
                    nearest =
                        common_dominator(graph, dominators->dominator, nearest, graph->edges[edge].from);
            changed |= nearest != dominators->dominator[vertex];
            dominators->dominator[vertex] = nearest;
        }
    }
}

static void find_components(const Graph *graph, PmDominators *dominators)
{
    for (size_t i = 0; i < graph->vertices; i++) {
        if (dominators->component[dominators->order[i]] != NONE)
            continue;
        dominators->component[dominators->order[i]] = i;
        graph->stack[0] = dominators->order[i];
        for (size_t height = 1; height;) {
            size_t vertex = graph->stack[--height];
            for (size_t edge = graph->first_in[vertex]; edge != NONE; edge = graph->next_in[edge]) {
                size_t from = graph->edges[edge].from;
                if (dominators->component[from] == NONE) {
                    dominators->component[from] = i;
                    graph->stack[height++] = from;
                }
            }
        }
    }
}

PmDominators *pm_dominators_new(size_t vertices, const GArray *edges)
{
    g_autofree size_t *by_vertex = new_unset(5 * vertices);
    g_autofree size_t *by_edge = new_unset(2 * (size_t)edges->len);
    Graph graph = {.vertices = vertices,
                   .edges = (const void *)edges->data,
                   .first_out = by_vertex,
                   .first_in = by_vertex + vertices,
                   .position = by_vertex + 2 * vertices,
                   .finder = by_vertex + 3 * vertices,
                   .stack = by_vertex + 4 * vertices,
                   .next_out = by_edge,
                   .next_in = by_edge + edges->len};
    for (size_t i = 0; i < edges->len; i++) {
        PmEdge edge = graph.edges[i];
        graph.next_out[i] = graph.first_out[edge.from];
        graph.next_in[i] = graph.first_in[edge.to];
        graph.first_out[edge.from] = graph.first_in[edge.to] = i;
    }
    PmDominators *dominators = g_new(PmDominators, 1);
    *dominators = (PmDominators){new_unset(vertices), new_unset(vertices), new_unset(vertices)};
    put_in_order(&graph, dominators->order);
    find_dominators(&graph, dominators);
    find_components(&graph, dominators);
    return dominators;
}

void pm_dominators_free(PmDominators *dominators)
{
    g_free(dominators->order);
    g_free(dominators->dominator);
    g_free(dominators->component);
    g_free(dominators);
}
