/* Copies columns or rows out of a view or a matrix, and leaves the original whole for further analyses. */
#pragma once

#include "core/parallel/matrix.h"
#include "core/view/view.h"

/* A view of every event at the level of `model` that is not excluded, whatever else that selects. */
typedef struct {
    PmSelection selection;
    PmView *view;
} PmWideView;

/* Borrows from `model`. */
PmWideView *pm_wide_view_new(PmTrial *trial, const PmSelection *model, const char *metric, PmField value,
                             GError **error);
void pm_wide_view_free(PmWideView *wide);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmWideView, pm_wide_view_free)

/* The index of the one event of the view that the pattern of `option` matches. */
bool pm_view_pick(const PmView *view, const char *option, const char *pattern, size_t *event, GError **error);

/* The selected value of some distinct events, with NAN where a formula has none. The trial keeps its rows. */
PmMatrix *pm_view_copy_events(const PmView *view, const size_t *events, size_t count, GError **error);

/* One column for all threads, on every process. */
double *pm_matrix_whole_column(const PmMatrix *matrix, size_t column);

PmMatrix *pm_matrix_copy_columns(const PmMatrix *matrix, const size_t *columns, size_t count, GError **error);

/* The rows with this label. `labels` covers all rows, on every process. */
PmMatrix *pm_matrix_copy_group(const PmMatrix *matrix, const uint32_t *labels, uint32_t label,
                               GError **error);
