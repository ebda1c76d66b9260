#include "core/view/columns.h"

#include <math.h>
#include <string.h>

#include "core/view/view_build.h"

PmWideView *pm_wide_view_new(PmTrial *trial, const PmSelection *model, const char *metric, PmField value,
                             GError **error)
{
    g_autoptr(PmWideView) wide = g_new(PmWideView, 1);
    *wide = (PmWideView){{.metric = metric,
                          .value = value,
                          .level = model->level,
                          .events = g_ptr_array_new(),
                          .groups = g_ptr_array_new(),
                          .excluded = model->excluded,
                          .splits_mpi = model->splits_mpi,
                          .min_percent = NAN},
                         NULL};
    wide->view = pm_view_new(trial, &wide->selection, error);
    return wide->view ? g_steal_pointer(&wide) : NULL;
}

void pm_wide_view_free(PmWideView *wide)
{
    g_clear_pointer(&wide->view, pm_view_free);
    g_ptr_array_unref(wide->selection.events);
    g_ptr_array_unref(wide->selection.groups);
    g_free(wide);
}

bool pm_view_pick(const PmView *view, const char *option, const char *pattern, size_t *event, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < view->n_events; i++)
        g_ptr_array_add(names, (void *)view->events[i].name);
    g_autoptr(PmPattern) compiled = pm_pattern_new(option, pattern);
    return pm_pattern_pick(compiled, names, view->trial->origin, event, error);
}

PmMatrix *pm_view_copy_events(const PmView *view, const size_t *events, size_t count, GError **error)
{
    PmMatrix *matrix = pm_matrix_new(view->trial->share, count, error);
    if (!matrix)
        return NULL;
    g_autofree size_t *place = g_new0(size_t, view->n_events + 1); /* from 1 */
    for (size_t c = 0; c < count; c++)
        place[events[c]] = c + 1;
    double if_absent = view->if_absent;
#pragma omp parallel for num_threads(pm_workers()) if (matrix->rows.count > 1024)
    for (size_t t = 0; t < matrix->rows.count; t++) {
        const PmRow *row = pm_values_row(view->values, matrix->rows.first + t);
        double *dense = pm_matrix_row(matrix, t);
        for (size_t c = 0; c < count; c++)
            dense[c] = if_absent;
        for (size_t i = 0; i < row->count; i++) {
            size_t event = view->column_of[row->events[i]];
            if (event < view->n_events && place[event])
                dense[place[event] - 1] = pm_row_field(view->values, row, view->selection->value)[i];
        }
    }
    return matrix;
}

double *pm_matrix_whole_column(const PmMatrix *matrix, size_t column)
{
    double *held = g_new(double, matrix->rows.count + 1);
    for (size_t row = 0; row < matrix->rows.count; row++)
        held[row] = pm_matrix_row(matrix, row)[column];
    return pm_row_range_join(matrix->rows, held, sizeof *held);
}

PmMatrix *pm_matrix_copy_columns(const PmMatrix *matrix, const size_t *columns, size_t count, GError **error)
{
    PmMatrix *copy = pm_matrix_new(matrix->rows, count, error);
    for (size_t row = 0; copy && row < matrix->rows.count; row++)
        for (size_t c = 0; c < count; c++)
            pm_matrix_row(copy, row)[c] = pm_matrix_row(matrix, row)[columns[c]];
    return copy;
}

PmMatrix *pm_matrix_copy_group(const PmMatrix *matrix, const uint32_t *labels, uint32_t label, GError **error)
{
    PmRowRange all = matrix->rows, group = {.spread = all.spread};
    for (size_t t = 0; t < all.total; t++) {
        group.total += labels[t] == label;
        group.first += labels[t] == label && t < all.first;
        group.count += labels[t] == label && t >= all.first && t < all.first + all.count;
    }
    PmMatrix *copy = pm_matrix_new(group, matrix->columns, error);
    for (size_t row = 0, next = 0; copy && row < all.count; row++)
        if (labels[all.first + row] == label)
            memcpy(pm_matrix_row(copy, next++), pm_matrix_row(matrix, row), matrix->columns * sizeof(double));
    return copy;
}
