#include "mining/diagnose/context/teams.h"

#include <gsl/gsl_sort_double.h>
#include <string.h>

#include "core/parallel/processes.h"

enum {
    MOST_FOLLOWED = 256 /* events whose values on the first threads are kept; they bound the memory */
};

#define LEAST_FOLLOWED 1e-4 /* of the run */

typedef struct {
    const PmView *recorded;
    PmView *view;
    PmTimeBudget *budget;
    size_t *followed, n_followed; /* the largest waits, and events that only first threads run */
    size_t *place;                /* by event: its place among those, from 1 */
    double *firsts;               /* by rank: its first thread's values in those, and then its time */
    size_t first_rank;            /* that of the share's first thread */
} Teams;

/* The view's event in a cell of the row; n_events or more if it has none. */
static size_t event_at(const PmView *view, const PmRow *row, size_t cell)
{
    return view->column_of[row->events[cell]];
}

static bool is_worker(const PmTrial *trial, size_t thread)
{
    return !pm_thread_is_first(trial, thread) && pm_trial_thread(trial, thread)->kind == PM_THREAD_HOST;
}

static bool is_idling(const PmEventBudget *event, bool idles_in_runtime)
{
    return event->activity == PM_ACTIVITY_THREAD_WAIT ||
           (idles_in_runtime && event->activity == PM_ACTIVITY_WORK &&
            event->category == PM_CATEGORY_RUNTIME);
}

/* Two sums for each event: over the first threads that have workers, and over the workers that are busy. */
static void fold_sides(const void *data, size_t begin, size_t end, double *partial)
{
    const Teams *teams = data;
    const PmView *view = teams->recorded;
    const PmTrial *trial = view->trial;
    for (size_t t = begin; t < end; t++) {
        size_t thread = trial->share.first + t;
        bool worker = is_worker(trial, thread), in_runtime = worker && pm_idles_in_runtime(view, t);
        bool leads = pm_thread_is_first(trial, thread) && thread + 1 < trial->threads->len &&
                     is_worker(trial, thread + 1);
        const PmRow *row = pm_view_row(view, t);
        for (size_t i = 0; (worker || leads) && i < row->count; i++) {
            size_t e = event_at(view, row, i);
            if (e < view->n_events && (leads || !is_idling(&teams->budget->events[e], in_runtime)))
                partial[2 * e + worker] += row->cells[i];
        }
    }
}

static void choose_followed(Teams *teams)
{
    PmTimeBudget *budget = teams->budget;
    g_autofree double *sums = g_new(double, 2 * budget->n_events + 1),
                      *sizes = g_new0(double, budget->n_events + 1);
    pm_reduce(teams->recorded->trial->share, 2 * budget->n_events, 0, fold_sides, teams, sums);
    size_t count = 0;
    for (size_t e = 0; e < budget->n_events; e++) {
        PmEventBudget *event = &budget->events[e];
        bool waits = event->activity == PM_ACTIVITY_THREAD_WAIT;
        event->first_only =
            !waits && sums[2 * e] > 0 && sums[2 * e] >= PM_ALONE * (sums[2 * e] + sums[2 * e + 1]);
        if ((waits || event->first_only) && event->max >= LEAST_FOLLOWED * budget->time)
            sizes[e] = event->max;
        count += sizes[e] > 0;
    }
    teams->n_followed = MIN(count, MOST_FOLLOWED);
    gsl_sort_largest_index(teams->followed, teams->n_followed, sizes, 1, budget->n_events);
    for (size_t k = 0; k < teams->n_followed; k++)
        teams->place[teams->followed[k]] = k + 1;
}

/* A worker's first thread may be held by another process. */
static void gather_firsts(Teams *teams)
{
    const PmView *view = teams->recorded;
    PmRowRange share = view->trial->share;
    size_t ranks = 0, width = teams->n_followed + 1;
    for (size_t thread = 0; thread < share.total; thread++) {
        ranks += pm_thread_is_first(view->trial, thread);
        teams->first_rank = thread == share.first ? ranks - 1 : teams->first_rank;
    }
    teams->firsts = g_new0(double, width *ranks + 1);
    for (size_t t = 0, rank = teams->first_rank; t < share.count; t++) {
        if (!pm_thread_is_first(view->trial, share.first + t))
            continue;
        rank += t > 0;
        double *first = teams->firsts + rank * width;
        const PmRow *row = pm_view_row(view, t);
        for (size_t i = 0; i < row->count; i++) {
            size_t e = event_at(view, row, i);
            if (e < view->n_events && teams->place[e])
                first[teams->place[e] - 1] = fmax(row->cells[i], 0);
        }
        first[width - 1] = view->thread_times[t];
    }
    if (share.spread)
        pm_processes_sum(teams->firsts, ranks * width);
}

/* Where a worker's idle time is, in the order in which it is put down to the first thread. */
enum {
    UNRECORDED,   /* its time is that much shorter */
    LONGER_WAITS, /* than the first thread's in the same event */
    SHARED_WAITS,
    IDLE_KINDS
};

static void split_idling(const Teams *teams, const double *first, size_t e, double value,
                         double parts[IDLE_KINDS])
{
    bool compares = teams->place[e] && !teams->budget->events[e].first_only;
    parts[SHARED_WAITS] = compares ? fmin(first[teams->place[e] - 1], fmax(value, 0)) : 0;
    parts[LONGER_WAITS] = fmax(value, 0) - parts[SHARED_WAITS];
}

/* Fills `cells` with a worker's new row. Adds what each event gains to sums[2 e], and the idle time that
 * stays in it to sums[2 e + 1]. */
static void book_worker(const Teams *teams, size_t t, const double *first, PmCellSet *cells, double *sums)
{
    const PmView *view = teams->recorded;
    const PmEventBudget *events = teams->budget->events;
    const PmRow *row = pm_view_row(view, t);
    bool in_runtime = pm_idles_in_runtime(view, t);
    double idle[IDLE_KINDS] = {fmax(first[teams->n_followed] - view->thread_times[t], 0)},
           parts[IDLE_KINDS] = {0}, alone = 0, booked = 0, taken[IDLE_KINDS];
    for (size_t i = 0, e; i < row->count; i++) {
        if ((e = event_at(view, row, i)) >= view->n_events || !is_idling(&events[e], in_runtime))
            continue;
        split_idling(teams, first, e, row->cells[i], parts);
        idle[LONGER_WAITS] += parts[LONGER_WAITS];
        idle[SHARED_WAITS] += parts[SHARED_WAITS];
    }
    for (size_t k = 0; k < teams->n_followed; k++)
        alone += events[teams->followed[k]].first_only ? first[k] : 0;
    for (size_t kind = 0; kind < IDLE_KINDS; kind++) {
        taken[kind] = idle[kind] > 0 ? CLAMP((alone - booked) / idle[kind], 0, 1) : 0;
        booked += taken[kind] * idle[kind];
    }
    teams->view->thread_times[t] += taken[UNRECORDED] * idle[UNRECORDED];
    for (size_t i = 0; i < row->count; i++) {
        size_t e = event_at(view, row, i);
        double value = row->cells[i];
        if (e < view->n_events && is_idling(&events[e], in_runtime)) {
            split_idling(teams, first, e, value, parts);
            value = (1 - taken[LONGER_WAITS]) * parts[LONGER_WAITS] +
                    (1 - taken[SHARED_WAITS]) * parts[SHARED_WAITS];
            sums[2 * e + 1] += value;
        }
        pm_cell_set_put(cells, row->events[i], value, 0, 0, 0);
    }
    for (size_t k = 0; booked > 0 && k < teams->n_followed; k++) {
        size_t e = teams->followed[k];
        if (!events[e].first_only || !(first[k] > 0))
            continue;
        pm_cell_set_put(cells, view->events[e].source, first[k] * booked / alone, 0, 0, 0);
        sums[2 * e] += first[k] * booked / alone;
    }
}

/* Returns the sums of book_worker over all workers. */
static double *book_rows(const Teams *teams)
{
    const PmView *recorded = teams->recorded;
    PmRowRange share = recorded->trial->share;
    double *sums = g_new0(double, 2 * recorded->n_events + 1);
    teams->view->values = teams->view->merged = pm_values_new(PM_FIELD(PM_EXCLUSIVE), 0, share.total);
    g_autoptr(PmRowWriter) writer = pm_row_writer_new(teams->view->values);
    for (size_t t = 0, rank = teams->first_rank; t < share.count; t++) {
        const PmRow *row = pm_view_row(recorded, t);
        rank += t > 0 && pm_thread_is_first(recorded->trial, share.first + t);
        if (is_worker(recorded->trial, share.first + t))
            book_worker(teams, t, teams->firsts + rank * (teams->n_followed + 1), &writer->row, sums);
        else
            for (size_t i = 0; i < row->count; i++)
                pm_cell_set_put(&writer->row, row->events[i], row->cells[i], 0, 0, 0);
        pm_row_writer_commit(writer, share.first + t);
    }
    if (share.spread)
        pm_processes_sum(sums, 2 * recorded->n_events);
    return sums;
}

/* A run of one cell for each event, for each of: presence, sums, maxima, and minima with their sign turned.
 */
static void fold_ranges(const void *data, size_t begin, size_t end, double *partial)
{
    const PmView *view = data;
    size_t run = view->n_events;
    for (size_t t = begin; t < end; t++) {
        const PmRow *row = pm_view_row(view, t);
        for (size_t i = 0, e; i < row->count; i++) {
            if ((e = event_at(view, row, i)) >= run)
                continue;
            partial[e]++;
            partial[run + e] += row->cells[i];
            partial[2 * run + e] = fmax(partial[2 * run + e], row->cells[i]);
            partial[3 * run + e] = fmax(partial[3 * run + e], -row->cells[i]);
        }
    }
}

static void measure_events(const Teams *teams, const double *sums)
{
    PmView *view = teams->view;
    size_t run = view->n_events;
    double threads = (double)view->trial->share.total;
    g_autofree double *folded = g_new(double, 4 * run + 1);
    pm_reduce(view->trial->share, 2 * run, 2 * run, fold_ranges, view, folded);
    view->mean_time = 0;
    for (size_t e = 0; e < run; e++) {
        PmEventSummary *summary = &view->events[e];
        PmEventBudget *event = &teams->budget->events[e];
        event->mean = summary->size = summary->mean[PM_EXCLUSIVE] = folded[run + e] / threads;
        event->max = summary->max = fmax(folded[2 * run + e], 0);
        event->min = summary->min = folded[e] < threads ? 0 : -folded[3 * run + e];
        event->left = fmax(event->mean, 0);
        event->idle = sums[2 * e] / threads;
        view->mean_time += event->mean;
        if (event->category != PM_CATEGORY_RUNTIME || event->activity != PM_ACTIVITY_WORK)
            continue;
        /* A root holds both the first thread's untimed code and idling. It counts as what most of it is. */
        if (2 * sums[2 * e + 1] > folded[run + e])
            summary->meaning.activity = event->activity = PM_ACTIVITY_THREAD_WAIT;
        else if (event->first_only)
            summary->meaning.category = PM_CATEGORY_COMPUTE;
    }
}

static void *copy_of(const void *items, size_t size)
{
    return memcpy(g_malloc(size + 1), items, size);
}

PmView *pm_team_view_new(PmTimeBudget *budget, const PmView *recorded)
{
    const PmTrial *trial = recorded->trial;
    PmView *view = copy_of(recorded, sizeof *view);
    view->merged = NULL;
    view->events = copy_of(recorded->events, view->n_events * sizeof *view->events);
    view->thread_times = g_new(double, trial->share.count + 1);
    for (size_t t = 0; t < trial->share.count; t++)
        view->thread_times[t] = recorded->thread_times[t];
    for (size_t e = 0; e < view->n_events; e++)
        view->events[e].meaning.activity = budget->events[e].activity;
    bool has_workers = false;
    for (size_t thread = 0; trial->detail == PM_DETAIL_THREADS && thread < trial->threads->len; thread++)
        has_workers |= is_worker(trial, thread);
    if (!has_workers || !view->n_events || pm_trial_takes_turns(trial))
        return view;
    size_t followed[MOST_FOLLOWED];
    g_autofree size_t *place = g_new0(size_t, view->n_events);
    Teams teams = {recorded, view, budget, .followed = followed, .place = place};
    choose_followed(&teams);
    gather_firsts(&teams);
    g_autofree double *sums = book_rows(&teams);
    measure_events(&teams, sums);
    g_free(teams.firsts);
    return view;
}

void pm_team_view_free(PmView *view)
{
    g_clear_pointer(&view->merged, pm_values_free);
    g_free(view->events);
    g_free(view->thread_times);
    g_free(view);
}
