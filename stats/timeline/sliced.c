#include "stats/timeline/sliced.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/view/event_map.h"

typedef struct {
    const char *name;
    double total;
    uint32_t entry;
} Ranked;

static int by_falling_total(const void *a, const void *b)
{
    const Ranked *left = a, *right = b;
    return left->total != right->total ? (left->total < right->total) - (left->total > right->total)
                                       : strcmp(left->name, right->name);
}

static int by_rank(const void *a, const void *b)
{
    return (*(const int *)a > *(const int *)b) - (*(const int *)a < *(const int *)b);
}

/* For each cell, the position of its rank, or -1 if the trial has left its thread out. A GPU's streams may
 * have become one thread. `threads` gets the number that each rank's sums are divided by. */
static int *place_cells(PmSliced *sliced, size_t *threads)
{
    const PmTrial *trial = sliced->trial;
    g_autofree bool *has_device = g_new0(bool, trial->threads->len + 1);
    for (size_t t = 0; t < trial->threads->len; t++) {
        const PmThread *thread = pm_trial_thread(trial, t);
        bool is_first = !t || thread[-1].rank != thread->rank;
        if (is_first)
            sliced->ranks[sliced->n_ranks++] = thread->rank;
        bool is_added = sliced->timeline->of_first_threads ||
                        (pm_trial_takes_turns(trial) && thread->kind != PM_THREAD_DEVICE);
        threads[sliced->n_ranks - 1] += is_first || !is_added;
        has_device[sliced->n_ranks - 1] |= thread->kind == PM_THREAD_DEVICE;
    }
    int *places = g_new0(int, sliced->timeline->cells->len + 1);
    for (size_t i = 0; i < sliced->timeline->cells->len; i++) {
        const PmTimelineCell *cell = &g_array_index(sliced->timeline->cells, PmTimelineCell, i);
        const int *rank = bsearch(&cell->rank, sliced->ranks, sliced->n_ranks, sizeof *rank, by_rank);
        const PmThread *thread =
            bsearch(&(PmThread){.rank = cell->rank, .thread = cell->thread}, trial->threads->data,
                    trial->threads->len, sizeof *thread, pm_thread_compare);
        bool is_kept = rank && (cell->on_device ? has_device[rank - sliced->ranks]
                                                : thread && thread->kind != PM_THREAD_DEVICE);
        places[i] = is_kept ? (int)(rank - sliced->ranks) : -1;
    }
    return places;
}

/* Returns each entry's column. */
static uint32_t *choose_events(PmSliced *sliced, const PmEventMap *map, const int *places, size_t most)
{
    size_t count = map->entries->len, used = 0;
    g_autofree Ranked *ranked = g_new0(Ranked, count + 1);
    for (uint32_t e = 0; e < count; e++)
        ranked[e] = (Ranked){g_array_index(map->entries, PmEntry, e).name, 0, e};
    for (size_t i = 0; i < sliced->timeline->cells->len; i++) {
        const PmTimelineCell *cell = &g_array_index(sliced->timeline->cells, PmTimelineCell, i);
        if (places[i] >= 0 && map->targets[cell->event].entry != PM_NO_EVENT)
            ranked[map->targets[cell->event].entry].total += fabs(cell->value);
    }
    qsort(ranked, count, sizeof *ranked, by_falling_total);
    while (used < count && (!used || ranked[used].total > 0))
        used++;
    sliced->n_events = used > most ? most + 1 : used;
    sliced->names = g_new(const char *, sliced->n_events + 1);
    uint32_t *columns = g_new0(uint32_t, count + 1);
    for (size_t i = 0; i < used; i++) {
        columns[ranked[i].entry] = (uint32_t)MIN(i, most);
        sliced->names[MIN(i, most)] =
            i < most ? sliced->timeline->level ? sliced->timeline->level : ranked[i].name : "other";
    }
    return columns;
}

static void add_cell(PmSliced *sliced, const PmTimelineCell *cell, size_t rank, uint32_t column)
{
    double *busy = &sliced->busy[rank * sliced->n_slices + cell->slice];
    *busy = isnan(*busy) ? 0 : *busy;
    if (column == PM_NO_EVENT)
        return;
    sliced->values[cell->slice * sliced->n_events + column] += cell->value;
    if (sliced->parts)
        sliced->parts[(cell->slice * sliced->timeline->parts + cell->part) * sliced->n_events + column] +=
            cell->value;
    if (sliced->of_chosen ||
        pm_events_at(sliced->trial->events, cell->event)->meaning.activity == PM_ACTIVITY_WORK)
        *busy += cell->value;
}

/* A thread without events in a slice of time was idle, while one may lack an iteration or a sample. */
static void take_means(PmSliced *sliced, const size_t *threads)
{
    size_t parts = sliced->timeline->parts, n_events = sliced->n_events;
    for (size_t s = 0; s < sliced->n_slices; s++) {
        double present = 0;
        for (size_t r = 0; r < sliced->n_ranks; r++) {
            double *busy = &sliced->busy[r * sliced->n_slices + s];
            *busy = isnan(*busy) && !parts && !sliced->timeline->level ? 0 : *busy / (double)threads[r];
            /* A thread that waits for its turn is still within its routine. */
            if (pm_trial_takes_turns(sliced->trial) && !sliced->of_chosen &&
                *busy > pm_sliced_length(sliced, s))
                *busy = pm_sliced_length(sliced, s);
            present += isnan(*busy) ? 0 : (double)threads[r];
        }
        for (size_t e = 0; e < n_events; e++)
            sliced->values[s * n_events + e] /= sliced->timeline->level ? present : fmax(present, 1);
        for (size_t i = 0; sliced->parts && i < parts * n_events; i++)
            sliced->parts[s * parts * n_events + i] /= fmax(present, 1);
    }
}

PmSliced *pm_sliced_new(const PmTrial *trial, PmSelection *selection, size_t most, GError **error)
{
    g_autoptr(PmEventMap) map = pm_event_map_new(trial, selection, error);
    if (!map)
        return NULL;
    const PmTimeline *timeline = trial->timeline;
    PmSliced *sliced = g_new(PmSliced, 1);
    *sliced = (PmSliced){trial, timeline, timeline->slices->len, .ranks = g_new(int, trial->threads->len + 1),
                         .of_chosen = selection->events->len || selection->groups->len};
    g_autofree size_t *threads = g_new0(size_t, trial->threads->len + 1);
    g_autofree int *places = place_cells(sliced, threads);
    g_autofree uint32_t *columns = choose_events(sliced, map, places, most);
    sliced->values = g_new0(double, sliced->n_slices * sliced->n_events + 1);
    sliced->parts = timeline->parts > 1
                        ? g_new0(double, sliced->n_slices * timeline->parts * sliced->n_events + 1)
                        : NULL;
    sliced->busy = g_new(double, sliced->n_ranks * sliced->n_slices + 1);
    for (size_t i = 0; i < sliced->n_ranks * sliced->n_slices; i++)
        sliced->busy[i] = NAN;
    for (size_t i = 0; i < timeline->cells->len; i++) {
        const PmTimelineCell *cell = &g_array_index(timeline->cells, PmTimelineCell, i);
        uint32_t entry = map->targets[cell->event].entry;
        if (places[i] >= 0)
            add_cell(sliced, cell, (size_t)places[i], entry == PM_NO_EVENT ? PM_NO_EVENT : columns[entry]);
    }
    take_means(sliced, threads);
    return sliced;
}

void pm_sliced_free(PmSliced *sliced)
{
    g_free(sliced->names);
    g_free(sliced->values);
    g_free(sliced->ranks);
    g_free(sliced->busy);
    g_free(sliced->parts);
    g_free(sliced);
}

/* A level has no share of the time. */
static void put_value(PmTable *table, const PmSliced *sliced, size_t slice, double value)
{
    double length = pm_sliced_length(sliced, slice);
    pm_table_put(table, value, sliced->timeline->level || length <= 0 ? NAN : value / length);
}

static void put_slice(PmTable *table, const PmSliced *sliced, size_t slice)
{
    table->count_label = sliced->timeline->parts ? "iteration" : NULL;
    pm_table_put(table, (double)slice + 1, pm_sliced_at(sliced, slice).start,
                 pm_sliced_at(sliced, slice).end);
}

PmTable *pm_timeline_events_table(const PmSliced *sliced)
{
    PmTable *table = pm_table_new("events");
    pm_table_columns(table, PM_NUMBER, "slice,start,end");
    pm_table_columns(table, PM_EVENT, "event");
    pm_table_columns(table, PM_NUMBER, "value,fraction");
    table->pivot = (PmPivot){"slice,start,end", "event", "value"};
    table->value_label = sliced->timeline->level;
    pm_table_set_unit(table, sliced->timeline->level ? "start,end" : "start,end,value", "s");
    for (size_t s = 0; s < sliced->n_slices; s++)
        for (size_t e = 0; e < sliced->n_events; e++) {
            put_slice(table, sliced, s);
            pm_table_text(table, sliced->names[e]);
            put_value(table, sliced, s, sliced->values[s * sliced->n_events + e]);
        }
    return table;
}

PmTable *pm_timeline_ranks_table(const PmSliced *sliced)
{
    PmTable *table = pm_table_new("ranks");
    pm_table_columns(table, PM_NUMBER, "rank,slice,start,end,value,fraction");
    table->pivot = (PmPivot){"rank", "slice", "value"};
    pm_table_set_unit(table, sliced->timeline->level ? "start,end" : "start,end,value", "s");
    table->value_label = sliced->timeline->level ? sliced->timeline->level
                         : sliced->of_chosen     ? "share of the time in the chosen events"
                                                 : "share of the time at work";
    for (size_t r = 0; r < sliced->n_ranks; r++)
        for (size_t s = 0; s < sliced->n_slices; s++) {
            pm_table_put(table, sliced->ranks[r]);
            put_slice(table, sliced, s);
            put_value(table, sliced, s, sliced->busy[r * sliced->n_slices + s]);
        }
    return table;
}
