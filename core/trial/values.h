/* One metric's measurements, a sparse row for each thread, and the writer that loaders fill them with. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "core/base/limits.h"
#include "core/trial/events.h"
#include "core/trial/threads.h"

typedef enum {
    PM_EXCLUSIVE,
    PM_INCLUSIVE,
    PM_CALLS,
    PM_CHILD_CALLS,
    PM_FIELD_COUNT,
} PmField;

/* A set of fields. */
typedef unsigned PmFields;
#define PM_FIELD(field) (1U << (field))
#define PM_ALL_FIELDS (PM_FIELD(PM_FIELD_COUNT) - 1)

/* What is kept of an event. */
typedef enum {
    PM_STORE_CELLS,
    PM_STORE_SUM,     /* only sums over the threads */
    PM_STORE_IN_REST, /* those, and its part of each row's `rest` */
} PmStorage;

/* A block of memory that holds the rows of several threads. */
typedef struct PmSlab PmSlab;

/* The events that ran on one thread, each once. */
typedef struct {
    size_t count;
    const uint32_t *events;
    const double *cells; /* a run of `count` values for each field that is kept by thread */
    double rest;         /* the exclusive value of the events that are stored in it */
    PmSlab *slab;
} PmRow;

/* Of an event over threads that are not known singly. What the input does not tell is NAN. */
typedef struct {
    double min, max; /* of the exclusive value */
    double inclusive_max;
} PmExtremes;

typedef struct PmValues {
    PmFields by_thread;  /* kept for each thread */
    PmFields summed;     /* kept as sums over the threads */
    bool only_sums;      /* the rows have no cells, and all their time is in `rest` */
    double divisor;      /* of the exclusive and inclusive values that writers are given; 1 at first */
    GHashTable *storage; /* while rows are written: as in PmRequest, for the names in `events` */
    PmEvents *events;
    GArray *rows;
    double *sums;         /* events x PM_FIELD_COUNT, from pm_values_finish */
    PmExtremes *extremes; /* by event; NULL unless the input has such statistics */
    double slowest;       /* with `extremes`: the slowest thread's time, or NAN */
    GPtrArray *batches;

    /* While a loader writes rows. Whether a thread counts may be known only when all are read, and a sum
     * cannot lose a thread. So the row of a thread that is not plainly a working core waits, whole, in
     * `aside`. */
    GArray *threads;        /* the trial's, which get their signs from the rows; may be NULL */
    struct PmValues *aside; /* NULL if nothing is summed */
    unsigned kinds;         /* the events of other kinds give their signs, and are then dropped */
    bool only_signs;        /* the metric is read for nothing else */

    /* See pm_values_spill. Its rows have the same events, in the same order. */
    struct PmValues *spilled;
    bool spills;

    GMutex lock;
} PmValues;

/* Starts with `rows` empty rows. */
PmValues *pm_values_new(PmFields by_thread, PmFields summed, size_t rows);
void pm_values_free(PmValues *values);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmValues, pm_values_free)

/* Makes these the values that a loader writes for `threads`. A thread must be there before its row. */
void pm_values_attach(PmValues *values, GArray *threads, PmEvents *events, unsigned kinds,
                      GHashTable *storage);

/* For a loader that knows its many threads, where the request `may_spill`. Only the exclusive values then
 * stay in these rows, and the other fields go to those of `spilled`, which lie in temporary files. */
void pm_values_spill(PmValues *values, size_t threads);

/* The values that have the field by thread, or NULL. */
static inline const PmValues *pm_values_holding(const PmValues *values, PmField field)
{
    values = values->by_thread & PM_FIELD(field) ? values : values->spilled;
    return values && values->by_thread & PM_FIELD(field) ? values : NULL;
}

/* Ends the attachment, once the writers are freed: the rows that wait join the others if their threads are
 * kept. Unless `with_cores`, no thread is kept whose row did not wait. */
void pm_values_detach(PmValues *values, bool with_cores);

/* True if the thread has an exclusive value other than 0, even in a row that waits. `values` may be NULL. */
bool pm_values_measured_on(const PmValues *values, size_t thread);

/* Gives the events of all rows and batches new numbers. */
void pm_values_renumber(PmValues *values, const uint32_t *number_of);

/* Adds up the writers' batches, in the order of their numbers. */
void pm_values_finish(PmValues *values, size_t n_events);

static inline PmRow *pm_values_row(const PmValues *values, size_t thread)
{
    return &g_array_index(values->rows, PmRow, thread);
}

/* One value for each of the row's events. The field must be kept by thread. */
static inline const double *pm_row_field(const PmValues *values, const PmRow *row, PmField field)
{
    return row->cells + row->count * (size_t)__builtin_popcount(values->by_thread & (PM_FIELD(field) - 1));
}

/* How many rows from `first` on, up to `end`, list the same events in the same order. Passes over such a run
 * can go by position, and so work on several values at once. */
size_t pm_values_run_length(const PmValues *values, size_t first, size_t end);

/* So many values of a row are worked on at a time, in arrays on the stack. */
#define PM_CELLS_A_STRIP 512

/* Empties a row, and frees its slab if it was the last one there. */
void pm_row_release(PmRow *row);

typedef struct {
    double field[PM_FIELD_COUNT];
} PmCell;

/* Cells by event, with constant-time lookup and clearing (Briggs and Torczon's sparse set). */
typedef struct {
    uint32_t count, capacity;
    uint32_t *events;
    PmCell *cells;
    uint32_t *position; /* by event; stale unless events[] points back */
    size_t n_positions;
} PmCellSet;

/* Frees what it holds. */
void pm_cell_set_clear(PmCellSet *set);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PmCellSet, pm_cell_set_clear)

void pm_cell_set_grow(PmCellSet *set, uint32_t event);

static inline bool pm_cell_set_has(const PmCellSet *set, uint32_t event)
{
    return event < set->n_positions && set->position[event] < set->count &&
           set->events[set->position[event]] == event;
}

/* Cells of one event are added together. */
static inline void pm_cell_set_put(PmCellSet *set, uint32_t event, double exclusive, double inclusive,
                                   double calls, double child_calls)
{
    if (pm_cell_set_has(set, event)) {
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): deep in calls, it skips the test above */
        double *sum = set->cells[set->position[event]].field;
        sum[PM_EXCLUSIVE] += exclusive;
        sum[PM_INCLUSIVE] += inclusive;
        sum[PM_CALLS] += calls;
        sum[PM_CHILD_CALLS] += child_calls;
        return;
    }
    if (G_UNLIKELY(event >= set->n_positions || set->count == set->capacity))
        pm_cell_set_grow(set, event);
    uint32_t position = set->count++;
    set->position[event] = position;
    set->events[position] = event;
    set->cells[position] = (PmCell){{exclusive, inclusive, calls, child_calls}};
}

static inline void pm_cell_set_add(PmCellSet *set, uint32_t event, const PmCell *cell)
{
    const double *field = cell->field;
    pm_cell_set_put(set, event, field[PM_EXCLUSIVE], field[PM_INCLUSIVE], field[PM_CALLS],
                    field[PM_CHILD_CALLS]);
}

/* Adds the cells of a stored row to a set. */
void pm_cell_set_add_row(PmCellSet *set, const PmValues *values, const PmRow *row);

/* Each worker has its own. Cells are added to `row`, which is then committed or discarded. */
typedef struct PmRowWriter {
    PmCellSet row;
    PmCellSet batch;
    PmValues *values;
    GArray *storage; /* by event, as far as it has been looked up */
    GArray *signs;   /* by event; 0 until they are looked up */
    struct PmRowWriter *aside, *spilled;
    PmRow latest;
    size_t slab_size, slab_used, written;
} PmRowWriter;

PmRowWriter *pm_row_writer_new(PmValues *values);

/* Ends an open batch as number 0, which suits a loader with one writer. */
void pm_row_writer_free(PmRowWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmRowWriter, pm_row_writer_free)

/* Stores the row as that of `thread`. Only a lone writer may go past the rows that exist. */
void pm_row_writer_commit(PmRowWriter *writer, size_t thread);

/* For a loader that has whole rows and their sums: gives an existing row these events, at least one, and
 * returns its cells to fill. */
double *pm_row_writer_place(PmRowWriter *writer, size_t thread, const uint32_t *events, size_t count);

void pm_row_writer_discard(PmRowWriter *writer);

/* Hands over the sums of the rows since the last batch. Which threads make up batch `number` must not
 * depend on the number of workers. */
void pm_row_writer_end_batch(PmRowWriter *writer, size_t number);
