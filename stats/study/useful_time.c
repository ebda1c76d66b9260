#include "stats/study/useful_time.h"

#include <string.h>

#include "core/view/view_build.h"

enum {
    RANKS,
    CORES,
    MPI_CELLS,
    THREAD_SUM,
    RANK_SUM,
    SUM_COUNT,
    THREAD_MAX = SUM_COUNT,
    RANK_MAX,
    RESULT_COUNT,
};

typedef enum {
    USE_NONE,
    USE_WAIT,
    USE_RUNTIME,
    USE_WAIT_IN_MPI, /* the part of a wait that is counted with MPI already */
    USE_COUNT,
} Use;

typedef struct {
    const PmView *mpi, *flat;
    const Use *uses; /* by event; NULL if each rank is one thread, which has no others to wait for */
    bool take_turns; /* the threads of a rank do, so the first stands for all */
} Job;

static double time_in_mpi(const PmView *mpi, size_t t, double *cells)
{
    const PmRow *row = pm_view_row(mpi, t);
    double time = 0;
    for (size_t i = 0; i < row->count; i++) {
        if (mpi->column_of[row->events[i]] < mpi->n_events) {
            time += row->cells[i];
            ++*cells;
        }
    }
    return time;
}

bool pm_idles_in_runtime(const PmView *flat, size_t t)
{
    size_t index = flat->trial->share.first + t;
    const PmThread *thread = pm_trial_thread(flat->trial, index);
    if (!index || thread[-1].rank != thread->rank)
        return false;
    const PmRow *row = pm_view_row(flat, t);
    for (size_t i = 0; i < row->count; i++) {
        size_t e = flat->column_of[row->events[i]];
        if (e < flat->n_events && flat->events[e].meaning.category == PM_CATEGORY_COMPUTE &&
            row->cells[i] > 0)
            return true;
    }
    return false;
}

static double time_idle(const Job *job, size_t t)
{
    const PmRow *row = pm_view_row(job->flat, t);
    double times[USE_COUNT] = {0};
    for (size_t i = 0; i < row->count; i++)
        times[job->uses[row->events[i]]] += row->cells[i];
    return times[USE_WAIT] - times[USE_WAIT_IN_MPI] +
           (pm_idles_in_runtime(job->flat, t) ? times[USE_RUNTIME] : 0);
}

static void fold_useful_times(const void *data, size_t begin, size_t end, double *partial)
{
    const Job *job = data;
    const PmTrial *trial = job->mpi->trial;
    for (size_t t = begin; t < end; t++) {
        const PmThread *thread = pm_trial_thread(trial, trial->share.first + t);
        bool is_first = trial->is_of_gpus || trial->share.first + t == 0 || thread[-1].rank != thread->rank;
        if (!is_first && (thread->kind == PM_THREAD_DEVICE || job->take_turns))
            continue;
        partial[CORES]++;
        if (thread->kind == PM_THREAD_HELPER)
            continue;
        double outside = job->mpi->thread_times[t] - time_in_mpi(job->mpi, t, &partial[MPI_CELLS]);
        double useful = job->uses ? outside - time_idle(job, t) : outside;
        outside = trial->is_of_gpus ? useful : outside;
        partial[THREAD_SUM] += useful;
        partial[THREAD_MAX] = MAX(partial[THREAD_MAX], useful);
        if (!is_first)
            continue;
        partial[RANKS]++;
        partial[RANK_SUM] += outside;
        partial[RANK_MAX] = MAX(partial[RANK_MAX], outside);
    }
}

static Use use_of(const PmView *flat, uint32_t event)
{
    if (event == PM_NO_EVENT || flat->column_of[event] >= flat->n_events)
        return USE_NONE;
    PmMeaning meaning = flat->events[flat->column_of[event]].meaning;
    if (meaning.activity == PM_ACTIVITY_THREAD_WAIT ||
        (flat->trial->is_of_gpus && meaning.activity == PM_ACTIVITY_DEVICE_WAIT))
        return USE_WAIT;
    return meaning.category == PM_CATEGORY_RUNTIME ? USE_RUNTIME : USE_NONE;
}

static Use *find_uses(const PmView *flat)
{
    const PmEvents *events = flat->trial->events;
    Use *uses = g_new(Use, pm_events_count(events) + 1);
    for (uint32_t i = 0; i < pm_events_count(events); i++) {
        const PmEvent *event = pm_events_at(events, i);
        uses[i] = use_of(flat, i);
        if (event->kind == PM_KIND_BELOW_MPI &&
            use_of(flat, pm_events_find(events, event->name + strlen(PM_BELOW_MPI_MARK))) == USE_WAIT)
            uses[i] = USE_WAIT_IN_MPI;
    }
    return uses;
}

static PmSelection *select_all_but_excluded(const PmView *view)
{
    PmSelection *selection = pm_selection_new();
    selection->metric = view->selection->metric;
    g_ptr_array_unref(selection->excluded);
    selection->excluded = g_ptr_array_ref(view->selection->excluded);
    return selection;
}

PmUsefulTime pm_useful_time(const PmView *view)
{
    g_autoptr(PmSelection) of_mpi = select_all_but_excluded(view);
    g_autoptr(PmSelection) of_all = select_all_but_excluded(view);
    g_ptr_array_add(of_mpi->groups,
                    pm_pattern_new("--group", view->trial->is_of_gpus ? "GPU collective" : "MPI"));
    g_autoptr(PmView) mpi = pm_view_new(view->trial, of_mpi, NULL);
    if (!mpi)
        return (PmUsefulTime){0};
    g_autoptr(PmView) flat = pm_trial_is_threaded(view->trial) || view->trial->is_of_gpus
                                 ? pm_view_new(view->trial, of_all, NULL)
                                 : NULL;
    g_autofree Use *uses = flat ? find_uses(flat) : NULL;
    double folded[RESULT_COUNT];
    pm_reduce(view->trial->share, SUM_COUNT, RESULT_COUNT - SUM_COUNT, fold_useful_times,
              &(Job){mpi, flat, uses, pm_trial_takes_turns(view->trial)}, folded);
    if (folded[RANKS] == 0)
        return (PmUsefulTime){0};
    return (PmUsefulTime){folded[THREAD_SUM] / folded[CORES], folded[THREAD_MAX],
                          folded[RANK_SUM] / folded[RANKS], folded[RANK_MAX], folded[MPI_CELLS] > 0};
}
