#include "stats/threads/roles.h"

#include <math.h>
#include <string.h>

#include "core/base/notes.h"
#include "core/base/rounding.h"
#include "core/parallel/processes.h"
#include "stats/study/useful_time.h"

enum {
    MOST_ROLES = 16
};

#define NO_ROLE UINT32_MAX

/* A thread hardly runs an event if it spends less than this part of what another spends there. */
#define HARDLY 0.01

static bool *mark_work(const PmView *view)
{
    bool *marks = g_new(bool, view->n_events + 1);
    for (size_t e = 0; e < view->n_events; e++)
        marks[e] = pm_total_holds(PM_TOTAL_WORK, &view->events[e], false);
    return marks;
}

typedef struct {
    const PmView *view;
    const bool *is_work, *is_mpi;
    bool has_mpi;
} Search;

enum {
    PLAIN_THREAD,
    CALLS_MPI,
    GPU_STREAM
};

static int kind_of_thread(const Search *search, size_t t)
{
    const PmView *view = search->view;
    const PmThread *thread = pm_trial_thread(view->trial, view->trial->share.first + t);
    if (thread->kind == PM_THREAD_DEVICE)
        return GPU_STREAM;
    /* The rank that all others wait for may have no MPI time at all. */
    if (thread->thread == 0 && search->has_mpi)
        return CALLS_MPI;
    const PmRow *row = pm_view_row(view, t);
    for (size_t i = 0; i < row->count; i++)
        if (view->column_of[row->events[i]] < view->n_events &&
            search->is_mpi[view->column_of[row->events[i]]])
            return CALLS_MPI;
    return PLAIN_THREAD;
}

/* A thread's work by event, then the sum of that, then its kind; on every process. */
static double *fetch_leader(const Search *search, size_t thread)
{
    const PmView *view = search->view;
    PmRowRange share = view->trial->share;
    double *leader = g_new0(double, view->n_events + 2);
    if (thread >= share.first && thread - share.first < share.count) {
        const PmRow *row = pm_view_row(view, thread - share.first);
        for (size_t i = 0; i < row->count; i++) {
            size_t e = view->column_of[row->events[i]];
            if (e < view->n_events && search->is_work[e])
                leader[view->n_events] += leader[e] = row->cells[i];
        }
        leader[view->n_events + 1] = kind_of_thread(search, thread - share.first);
    }
    if (share.spread)
        pm_processes_sum(leader, view->n_events + 2);
    return leader;
}

static bool follows(const Search *search, size_t t, const double *leader)
{
    const PmView *view = search->view;
    if (kind_of_thread(search, t) != (int)leader[view->n_events + 1])
        return false;
    const PmRow *row = pm_view_row(view, t);
    double work = 0, shared = 0, shared_of_leader = 0;
    for (size_t i = 0; i < row->count; i++) {
        size_t e = view->column_of[row->events[i]];
        if (e >= view->n_events || !search->is_work[e])
            continue;
        work += row->cells[i];
        shared += leader[e] >= HARDLY * row->cells[i] ? row->cells[i] : 0;
        shared_of_leader += row->cells[i] >= HARDLY * leader[e] ? leader[e] : 0;
    }
    return 2 * shared >= work || 2 * shared_of_leader >= leader[view->n_events];
}

static double *work_by_thread(const Search *search)
{
    const PmView *view = search->view;
    double *work = g_new0(double, view->trial->share.count + 1);
#pragma omp parallel for num_threads(pm_workers()) if (view->trial->share.count > 1024)
    for (size_t t = 0; t < view->trial->share.count; t++) {
        const PmRow *row = pm_view_row(view, t);
        for (size_t i = 0; i < row->count; i++) {
            size_t e = view->column_of[row->events[i]];
            work[t] += e < view->n_events && search->is_work[e] ? row->cells[i] : 0;
        }
    }
    return work;
}

/* The thread without a role that has most work, or SIZE_MAX. Its number decides only a tie. */
static size_t choose_leader(PmRowRange share, const uint32_t *labels, const double *work)
{
    double most = -INFINITY, minus_thread = -INFINITY;
    for (size_t t = 0; t < share.count; t++)
        most = labels[t] == NO_ROLE ? fmax(most, work[t]) : most;
    if (share.spread)
        pm_processes_max(&most, 1);
    for (size_t t = 0; t < share.count && isinf(minus_thread); t++)
        if (labels[t] == NO_ROLE && !pm_exceeds(most, work[t]))
            minus_thread = -(double)(share.first + t);
    if (share.spread)
        pm_processes_max(&minus_thread, 1);
    return isinf(minus_thread) ? SIZE_MAX : (size_t)-minus_thread;
}

/* False if there are too many. */
static bool assign_roles(const Search *search, uint32_t *labels, size_t *count)
{
    PmRowRange share = search->view->trial->share;
    g_autofree double *work = work_by_thread(search);
    for (*count = 0;; ++*count) {
        size_t thread = choose_leader(share, labels, work);
        if (thread == SIZE_MAX || *count == MOST_ROLES)
            return thread == SIZE_MAX;
        g_autofree double *leader = fetch_leader(search, thread);
#pragma omp parallel for num_threads(pm_workers()) if (share.count > 1024)
        for (size_t t = 0; t < share.count; t++)
            if (labels[t] == NO_ROLE && (share.first + t == thread || follows(search, t, leader)))
                labels[t] = (uint32_t)*count;
    }
}

static void number_by_first_thread(uint32_t *labels, size_t count)
{
    uint32_t place[MOST_ROLES] = {0}, met = 0;
    for (size_t t = 0; t < count; t++) {
        if (!place[labels[t]])
            place[labels[t]] = ++met;
        labels[t] = place[labels[t]] - 1;
    }
}

static bool *find_worker_roles(const PmRoles *roles, const PmView *view)
{
    PmRowRange share = view->trial->share;
    double workers[MOST_ROLES] = {0};
    for (size_t t = 0; t < share.count; t++)
        workers[roles->labels[share.first + t]] += pm_idles_in_runtime(view, t);
    if (share.spread)
        pm_processes_sum(workers, MOST_ROLES);
    bool *of_workers = g_new(bool, roles->count);
    for (size_t role = 0; role < roles->count; role++)
        of_workers[role] = 2 * workers[role] > (double)roles->sizes[role];
    return of_workers;
}

PmRoles *pm_roles_new(const PmView *view)
{
    PmRowRange share = view->trial->share;
    g_autofree bool *is_work = mark_work(view);
    g_autofree bool *mpi = g_new(bool, view->n_events + 1);
    bool has_mpi = false;
    for (size_t e = 0; e < view->n_events; e++)
        has_mpi |= mpi[e] = view->events[e].meaning.in_mpi;
    uint32_t *labels = g_new(uint32_t, share.count + 1);
    for (size_t t = 0; t < share.count; t++)
        labels[t] = NO_ROLE;
    PmRoles *roles = g_new(PmRoles, 1);
    if (!assign_roles(&(Search){view, is_work, mpi, has_mpi}, labels, &roles->count)) {
        pm_note("%s: its threads do over %d different jobs, so all are compared as one role",
                view->trial->name, MOST_ROLES);
        memset(labels, 0, share.count * sizeof *labels);
        roles->count = 1;
    }
    roles->labels = pm_row_range_join(share, labels, sizeof *labels);
    number_by_first_thread(roles->labels, share.total);
    roles->sizes = g_new0(size_t, roles->count);
    for (size_t t = 0; t < share.total; t++)
        roles->sizes[roles->labels[t]]++;
    roles->of_workers = find_worker_roles(roles, view);
    return roles;
}

void pm_roles_free(PmRoles *roles)
{
    g_free(roles->labels);
    g_free(roles->sizes);
    g_free(roles->of_workers);
    g_free(roles);
}

typedef struct {
    const PmRoles *roles;
    const PmView *view;
    size_t width;             /* cells for each role */
    const PmTotal *summed;    /* what makes up a role's one cell; NULL for a cell for each event */
    const PmRoleValue *known; /* if set, what is folded is each value's distance from the maximum here */
} RoleJob;

/* A run of cells for each of: presence, sums, maxima. */
static void add_value(const RoleJob *job, double *partial, size_t cell, double value)
{
    size_t run = job->roles->count * job->width;
    value = job->known ? job->known[cell].max - value : value;
    partial[cell]++;
    partial[run + cell] += value;
    partial[2 * run + cell] = MAX(partial[2 * run + cell], value);
}

static void fold_roles(const void *data, size_t begin, size_t end, double *partial)
{
    const RoleJob *job = data;
    const PmView *view = job->view;
    for (size_t t = begin; t < end; t++) {
        const PmRow *row = pm_view_row(view, t);
        const double *values = row->count ? pm_row_field(view->values, row, view->selection->value) : NULL;
        size_t first = job->roles->labels[view->trial->share.first + t] * job->width;
        double sum = 0;
        bool is_worker = job->summed && pm_idles_in_runtime(view, t);
        for (size_t i = 0; i < row->count; i++) {
            size_t e = view->column_of[row->events[i]];
            if (e < view->n_events && !job->summed)
                add_value(job, partial, first + e, values[i]);
            else if (e < view->n_events && pm_total_holds(*job->summed, &view->events[e], is_worker))
                sum += values[i];
        }
        if (job->summed)
            add_value(job, partial, first, sum);
    }
}

static PmRoleValue *reduce_roles(const RoleJob *job)
{
    size_t run = job->roles->count * job->width;
    g_autofree double *folded = g_new(double, 3 * run + 1);
    pm_reduce(job->view->trial->share, 2 * run, run, fold_roles, job, folded);
    PmRoleValue *values = g_new(PmRoleValue, run + 1);
    for (size_t i = 0; i < run; i++) {
        size_t role = i / job->width;
        double size = (double)job->roles->sizes[role], absent = size - folded[i];
        double if_absent = job->known ? job->known[i].max : 0;
        double mean = (folded[run + i] + absent * if_absent) / size;
        double max = absent > 0 ? MAX(folded[2 * run + i], if_absent) : folded[2 * run + i];
        /* The mean of equal values differs from them by rounding. */
        values[i] = (PmRoleValue){max - mean > 1e-12 * fabs(max) ? mean : max, max};
    }
    return values;
}

static double *reduce_losses(const RoleJob *job)
{
    size_t run = job->roles->count * job->width;
    g_autofree PmRoleValue *distances = reduce_roles(job);
    double *losses = g_new(double, run + 1);
    for (size_t i = 0; i < run; i++)
        losses[i] =
            pm_clearly_below(job->known[i].max - distances[i].max, job->known[i].max) ? distances[i].mean : 0;
    return losses;
}

PmRoleValue *pm_role_values(const PmRoles *roles, const PmView *view)
{
    return reduce_roles(&(RoleJob){roles, view, view->n_events, NULL, NULL});
}

double *pm_role_losses(const PmRoles *roles, const PmView *view, const PmRoleValue *values)
{
    return reduce_losses(&(RoleJob){roles, view, view->n_events, NULL, values});
}

PmRoleValue *pm_role_totals(const PmRoles *roles, const PmView *view, PmTotal total)
{
    return reduce_roles(&(RoleJob){roles, view, 1, &total, NULL});
}

double *pm_role_total_losses(const PmRoles *roles, const PmView *view, PmTotal total,
                             const PmRoleValue *totals)
{
    return reduce_losses(&(RoleJob){roles, view, 1, &total, totals});
}
