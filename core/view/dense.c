#include "core/view/dense.h"

#include "core/base/memory.h"
#include "core/base/names.h"
#include "core/base/notes.h"
#include "core/base/text.h"
#include "core/view/spread.h"

enum {
    VALUES_A_WAVE = 1 << 21
};

static void move_row(const PmView *view, size_t index, double *dense)
{
    PmRow *row = pm_values_row(view->values, view->trial->share.first + index);
    double if_absent = view->if_absent;
    for (size_t column = 0; if_absent != 0 && column < view->n_events; column++)
        dense[column] = if_absent;
    if (!row->count)
        return;
    const double *cells = pm_row_field(view->values, row, view->selection->value);
    for (size_t i = 0; i < row->count; i++) {
        size_t column = view->column_of[row->events[i]];
        if (column < view->n_events)
            dense[column] = cells[i];
    }
    if (!view->shares_rows)
        pm_row_release(row);
}

PmMatrix *pm_view_take_matrix_with_gaps(PmView *view, GError **error)
{
    if (!view->n_events) {
        pm_fail(error, "%s: " PM_NO_EVENT_LEFT, view->trial->origin);
        return NULL;
    }
    PmMatrix *matrix = pm_matrix_new(view->trial->share, view->n_events, error);
    if (!matrix)
        return NULL;
    size_t rows = matrix->rows.count, wave = MAX(VALUES_A_WAVE / matrix->columns, 1);
    for (size_t first = 0; first < rows; first += wave) {
        size_t end = MIN(first + wave, rows);
#pragma omp parallel for num_threads(pm_workers()) if (rows > 1024)
        for (size_t row = first; row < end; row++)
            move_row(view, row, pm_matrix_row(matrix, row));
        pm_return_freed_memory();
    }
    return matrix;
}

static bool drop_events_with_gaps(PmView *view, GError **error)
{
    g_autofree PmSpread *spreads = pm_view_spreads(view, view->selection->value);
    g_autofree size_t *kept = g_new(size_t, view->n_events + 1);
    g_autoptr(GPtrArray) dropped = g_ptr_array_new_with_free_func(g_free);
    size_t count = 0;
    for (size_t e = 0; e < view->n_events; e++) {
        if (spreads[e].defined == view->trial->share.total)
            kept[count++] = e;
        else
            g_ptr_array_add(dropped, pm_name_routine(view->events[e].name));
    }
    if (!dropped->len)
        return true;
    g_autofree char *list = pm_join_some(dropped, 4);
    if (count < 2)
        return pm_fail(error,
                       "%s: on some threads %s has no value for %s; keep the threads that run them with "
                       "--ranks or --threads, or choose other events",
                       view->trial->origin, view->metric->name, list);
    pm_warn("left out, since %s has no value for them on some threads: %s; --ranks and --threads can keep "
            "the threads that run them",
            view->metric->name, list);
    pm_view_keep(view, kept, count);
    return true;
}

PmMatrix *pm_view_take_matrix(PmView *view, GError **error)
{
    if (!pm_metric_adds_up(view->metric) && !drop_events_with_gaps(view, error))
        return NULL;
    return pm_view_take_matrix_with_gaps(view, error);
}
