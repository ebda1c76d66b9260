#include "stats/study/useful_time.h"

#include "core/view/view_build.h"

enum {
    RANKS,
    MPI_CELLS,
    USEFUL_SUM,
    SUM_COUNT,
    USEFUL_MAX = SUM_COUNT,
};

static void fold_useful_times(const void *data, size_t begin, size_t end, double *partial)
{
    const PmView *mpi = data;
    for (size_t t = begin; t < end; t++) {
        size_t index = mpi->trial->share.first + t;
        const PmThread *thread = pm_trial_thread(mpi->trial, index);
        if (thread->thread != 0 || thread->kind == PM_THREAD_DEVICE)
            continue;
        const PmRow *row = pm_values_row(mpi->values, index);
        double in_mpi = 0;
        for (size_t i = 0; i < row->count; i++) {
            if (mpi->column_of[row->events[i]] < mpi->n_events) {
                in_mpi += pm_row_field(mpi->values, row, PM_EXCLUSIVE)[i];
                partial[MPI_CELLS]++;
            }
        }
        double useful = mpi->thread_times[t] - in_mpi;
        partial[RANKS]++;
        partial[USEFUL_SUM] += useful;
        partial[USEFUL_MAX] = MAX(partial[USEFUL_MAX], useful);
    }
}

PmUsefulTime pm_useful_time(const PmView *view)
{
    g_autoptr(PmSelection) selection = pm_selection_new();
    selection->metric = view->selection->metric;
    g_ptr_array_unref(selection->excluded);
    selection->excluded = g_ptr_array_ref(view->selection->excluded);
    g_ptr_array_add(selection->groups, pm_pattern_new("--group", "MPI"));
    g_autoptr(PmView) mpi = pm_view_new(view->trial, selection, NULL);
    double folded[SUM_COUNT + 1] = {0};
    if (mpi)
        pm_reduce(view->trial->share, SUM_COUNT, 1, fold_useful_times, mpi, folded);
    if (folded[RANKS] == 0)
        return (PmUsefulTime){0};
    return (PmUsefulTime){folded[USEFUL_SUM] / folded[RANKS], folded[USEFUL_MAX], folded[MPI_CELLS] > 0};
}
