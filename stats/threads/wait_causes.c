/* A second that one thread works longer is at most a second that another waits. So a cause must both fall
 * where the wait rises and be large enough, and once it has explained one wait it cannot explain the next. */
#include "stats/threads/wait_causes.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>

#include "core/base/rounding.h"
#include "core/view/columns.h"
#include "stats/numeric/correlation.h"

enum {
    MOST_WAITS = 16,
    MOST_WORK = 48,
    MOST_CAUSES = 5,
    FEW_THREADS = 8,
};

#define LEAST_WAIT 0.01       /* of a thread's time */
#define LEAST_COST 0.001      /* of that time, for one cause */
#define LEAST_PART 0.02       /* of its wait, for one cause */
#define LEAST_GAIN 0.03       /* of a wait's variance, for one cause */
#define LEAST_EXPLAINED 0.5   /* of it, for all its causes */
#define LEAST_PART_OF_GAP 0.1 /* of what a busier role does more */

typedef struct {
    const PmView *view;
    const PmRoles *roles;
    const PmRoleValue *values, *work; /* by role and event, and by role */
    GArray *causes;
} Inquiry;

/* One role's waits and the work that may cause them. */
typedef struct {
    uint32_t role;
    size_t events[MOST_WAITS + MOST_WORK]; /* the waits first */
    size_t n_waits, count;
    PmMoments *moments;
    double used[MOST_WAITS + MOST_WORK]; /* the part of each event that has explained a wait */
} Suspects;

static const PmRoleValue *values_of(const Inquiry *inquiry, size_t role)
{
    return inquiry->values + role * inquiry->view->n_events;
}

static bool holds(const Inquiry *inquiry, PmTotal total, size_t event, size_t role)
{
    return pm_total_holds(total, &inquiry->view->events[event], inquiry->roles->of_workers[role]);
}

static void add_cause(const Inquiry *inquiry, PmWaitCause cause)
{
    if (cause.seconds >= MAX(LEAST_COST * inquiry->view->mean_time, LEAST_PART * cause.waiting))
        g_array_append_val(inquiry->causes, cause);
}

/* The longest waits, or the most uneven work. */
static void add_suspects(const Inquiry *inquiry, Suspects *suspects, PmTotal kind, size_t most)
{
    size_t total = inquiry->view->n_events, count = 0;
    const PmRoleValue *values = values_of(inquiry, suspects->role);
    g_autofree double *sizes = g_new0(double, total + 1);
    for (size_t e = 0; e < total; e++) {
        if (holds(inquiry, kind, e, suspects->role) && kind == PM_TOTAL_WORK)
            sizes[e] = values[e].max - values[e].mean;
        else if (holds(inquiry, kind, e, suspects->role) &&
                 values[e].mean >= LEAST_WAIT * inquiry->view->mean_time)
            sizes[e] = values[e].mean;
        count += sizes[e] > 0;
    }
    count = MIN(count, most);
    gsl_sort_largest_index(suspects->events + suspects->count, count, sizes, 1, total);
    suspects->count += count;
}

/* Adds to the wait the multiple of one work event that flattens it most, and returns that event's column, or
 * 0 if none helps. `products` holds those of what is left of the wait with each column. */
static size_t flatten(const Suspects *suspects, size_t wait, double *products, double *slopes,
                      double *explained)
{
    const double *scatter = suspects->moments->scatter;
    size_t n = suspects->count, best = 0;
    /* Over a few threads anything correlates, so the sizes must nearly match too. */
    double least_slope = suspects->moments->rows < FEW_THREADS ? 0.7 : 0.1;
    double best_gain = LEAST_GAIN * scatter[wait * n + wait], best_slope = 0;
    for (size_t c = suspects->n_waits; c < n; c++) {
        if (slopes[c] > 0 || !(pm_pearson(suspects->moments, wait, c) < 0))
            continue;
        double slope = MIN(-products[c] / scatter[c * n + c], 1 - suspects->used[c]);
        double gain = -slope * (2 * products[c] + slope * scatter[c * n + c]);
        if (slope >= least_slope && gain > best_gain * (1 + 1e-9)) {
            best = c;
            best_gain = gain;
            best_slope = slope;
        }
    }
    if (!best)
        return 0;
    for (size_t c = 0; c < n; c++)
        products[c] += best_slope * scatter[best * n + c];
    slopes[best] = best_slope;
    *explained += best_gain / scatter[wait * n + wait];
    return best;
}

static void blame_own_role(const Inquiry *inquiry, Suspects *suspects, size_t wait)
{
    const PmColumnRanges *ranges = suspects->moments->ranges;
    double products[MOST_WAITS + MOST_WORK], slopes[MOST_WAITS + MOST_WORK] = {0}, explained = 0, claimed = 0;
    for (size_t c = 0; c < suspects->count; c++)
        products[c] = suspects->moments->scatter[wait * suspects->count + c];
    for (size_t i = 0, c; i < MOST_CAUSES && (c = flatten(suspects, wait, products, slopes, &explained)); i++)
        claimed += slopes[c] * (ranges->max[c] - ranges->mean[c]);
    if (explained < LEAST_EXPLAINED)
        return;
    /* What even the last thread to arrive spends there is not due to these. */
    double scale = MIN((ranges->mean[wait] - ranges->min[wait]) / claimed, 1);
    for (size_t c = suspects->n_waits; c < suspects->count; c++) {
        PmWaitCause cause = {.wait = suspects->events[wait],
                             .work = suspects->events[c],
                             .role = suspects->role,
                             .work_role = suspects->role,
                             .waiting = ranges->mean[wait],
                             .seconds = scale * slopes[c] * (ranges->max[c] - ranges->mean[c]),
                             .r = pm_pearson(suspects->moments, wait, c)};
        suspects->used[c] += slopes[c];
        add_cause(inquiry, cause);
    }
}

/* What all threads of a role wait is put down to the busiest role, as far as that has more work. */
static void blame_busiest_role(const Inquiry *inquiry, const Suspects *suspects)
{
    uint32_t busiest = 0;
    for (uint32_t role = 1; role < inquiry->roles->count; role++)
        if (inquiry->work[role].mean > inquiry->work[busiest].mean)
            busiest = role;
    const PmRoleValue *own = values_of(inquiry, suspects->role), *other = values_of(inquiry, busiest);
    const PmColumnRanges *ranges = suspects->moments->ranges;
    double gap = inquiry->work[busiest].max - inquiry->work[suspects->role].max, more = 0;
    for (size_t e = 0; e < inquiry->view->n_events; e++)
        more += holds(inquiry, PM_TOTAL_WORK, e, busiest) ? MAX(other[e].mean - own[e].mean, 0) : 0;
    for (size_t wait = 0; more > 0 && wait < suspects->n_waits; wait++) {
        /* What the busiest role waits there too has another cause. */
        double seconds = MIN(ranges->min[wait] - other[suspects->events[wait]].mean, gap);
        if (seconds < LEAST_WAIT * inquiry->view->mean_time)
            continue;
        gap -= seconds;
        for (size_t e = 0; e < inquiry->view->n_events; e++) {
            double part = (other[e].mean - own[e].mean) / more;
            PmWaitCause cause = {suspects->events[wait],
                                 e,
                                 suspects->role,
                                 busiest,
                                 ranges->mean[wait],
                                 MIN(part * seconds, other[e].max - own[e].mean),
                                 NAN};
            if (holds(inquiry, PM_TOTAL_WORK, e, busiest) && part >= LEAST_PART_OF_GAP)
                add_cause(inquiry, cause);
        }
    }
}

static bool examine_role(const Inquiry *inquiry, uint32_t role, GError **error)
{
    Suspects suspects = {.role = role};
    add_suspects(inquiry, &suspects, PM_TOTAL_WAITING, MOST_WAITS);
    suspects.n_waits = suspects.count;
    if (!suspects.n_waits)
        return true;
    add_suspects(inquiry, &suspects, PM_TOTAL_WORK, MOST_WORK);
    g_autoptr(PmMatrix) all = pm_view_copy_events(inquiry->view, suspects.events, suspects.count, error);
    g_autoptr(PmMatrix) own = all ? pm_matrix_copy_group(all, inquiry->roles->labels, role, error) : NULL;
    if (!own)
        return false;
    g_autoptr(PmMoments) moments = pm_moments_new(own, false);
    suspects.moments = moments;
    for (size_t wait = 0; wait < suspects.n_waits; wait++)
        blame_own_role(inquiry, &suspects, wait);
    blame_busiest_role(inquiry, &suspects);
    return true;
}

static int costliest_first(const void *a, const void *b, void *sizes)
{
    const PmWaitCause *left = a, *right = b;
    const size_t *threads = sizes;
    return pm_compare_falling(left->seconds * (double)threads[left->role],
                              right->seconds * (double)threads[right->role]);
}

GArray *pm_wait_causes(const PmView *view, const PmRoles *roles, GError **error)
{
    g_autofree PmRoleValue *values = pm_role_values(roles, view);
    g_autofree PmRoleValue *work = pm_role_totals(roles, view, PM_TOTAL_WORK);
    g_autoptr(GArray) causes = g_array_new(false, false, sizeof(PmWaitCause));
    for (uint32_t role = 0; view->mean_time > 0 && role < roles->count; role++)
        if (!examine_role(&(Inquiry){view, roles, values, work, causes}, role, error))
            return NULL;
    g_array_sort_with_data(causes, costliest_first, roles->sizes);
    return g_steal_pointer(&causes);
}
