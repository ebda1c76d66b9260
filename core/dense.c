#include "core/dense.h"

#include "core/memory.h"

enum {
    VALUES_A_WAVE = 1 << 21
};

static void move_row(const PmView *view, size_t index, double *dense)
{
    PmRow *row = pm_values_row(view->values, view->trial->share.first + index);
    if (!row->count)
        return;
    const double *cells = pm_row_field(view->values, row, view->selection->value);
    for (size_t i = 0; i < row->count; i++) {
        size_t column = view->column_of[row->events[i]];
        if (column < view->n_events)
            dense[column] = cells[i];
    }
    pm_row_release(row);
}

PmMatrix *pm_view_take_matrix(PmView *view, GError **error)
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
