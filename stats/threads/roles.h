/* Finds the threads that the program gives different jobs. */
#pragma once

#include "core/view/view.h"

/* Roles count from 0 in the order of their first threads. */
typedef struct {
    size_t count;
    uint32_t *labels; /* for all threads, on every process */
    size_t *sizes;
    bool *of_workers; /* by role: most of its threads wait for work in the runtime */
} PmRoles;

/* Two threads differ in role if only one is a GPU stream or calls MPI, or if each does most of its work in
 * events that the other hardly runs. The view must hold all events. */
PmRoles *pm_roles_new(const PmView *view);
void pm_roles_free(PmRoles *roles);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmRoles, pm_roles_free)

typedef struct {
    double mean, max;
} PmRoleValue;

/* The selected value by role and event: roles->count x view->n_events. */
PmRoleValue *pm_role_values(const PmRoles *roles, const PmView *view);

/* For each of those `values`, its max less its mean, which holds its digits where the two share theirs. */
double *pm_role_losses(const PmRoles *roles, const PmView *view, const PmRoleValue *values);

typedef enum {
    PM_TOTAL_WORK,
    PM_TOTAL_WAITING,
} PmTotal;

/* A worker's time in the runtime is a wait for work; see pm_idles_in_runtime. */
static inline bool pm_total_holds(PmTotal total, const PmEventSummary *event, bool on_worker)
{
    PmActivity activity = on_worker && event->meaning.category == PM_CATEGORY_RUNTIME
                              ? PM_ACTIVITY_THREAD_WAIT
                              : event->meaning.activity;
    return total == PM_TOTAL_WORK ? activity == PM_ACTIVITY_WORK : pm_activity_is_wait(activity);
}

/* The same two for such a total of each thread; one for each role. */
PmRoleValue *pm_role_totals(const PmRoles *roles, const PmView *view, PmTotal total);
double *pm_role_total_losses(const PmRoles *roles, const PmView *view, PmTotal total,
                             const PmRoleValue *totals);
