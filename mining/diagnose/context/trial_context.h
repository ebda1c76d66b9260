/* The input of a rule that examines one trial while it is loaded: its threads, roles, counters and delays. */
#pragma once

#include "mining/diagnose/context/time_budget.h"
#include "stats/counters/sums.h"
#include "stats/threads/roles.h"

/* Time that is lost because some threads spend longer in an event than others. */
typedef struct {
    size_t work, wait; /* events; the same if nobody waits, and the run just ends later */
    uint32_t role;     /* of those that work */
    bool between_roles;
    double amount; /* 0 once a finding has it */
} PmDelay;

typedef struct {
    PmTimeBudget *budget;
    const PmView *view; /* of all flat events that are not excluded */
    PmTrial *trial;
    PmCounterSums *counters;
    GArray *delays;

    /* The rest is NULL or 0 for a trial with only statistics. Arrays by thread are whole on every process. */
    PmRoles *roles;
    PmRoleValue *values; /* by role and event */
    double *weights;     /* each role's part of the threads */
    size_t *ranks;       /* how many first threads of ranks each role has */
    size_t threads;      /* how many the trial has */
    double *of_first;    /* by event: the mean over the first thread of each rank, if that is not all */
    double *work;        /* by thread */
} PmTrialContext;

/* It has no delays until pm_trial_context_find_delays. */
PmTrialContext *pm_trial_context_new(PmTimeBudget *budget, const PmView *view);
void pm_trial_context_free(PmTrialContext *context);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmTrialContext, pm_trial_context_free)

static inline const PmRoleValue *pm_trial_context_role(const PmTrialContext *context, size_t role)
{
    return context->values + role * context->budget->n_events;
}

/* By thread: its value in one event, or in all of one activity. */
double *pm_trial_context_column(const PmTrialContext *context, size_t event);
double *pm_trial_context_activity(const PmTrialContext *context, PmActivity activity);

/* By event: the mean over the chosen threads, of which there is at least one. */
double *pm_trial_context_means(const PmTrialContext *context, const bool *chosen);

/* "rank 3", "ranks [0-3]", "ranks [0-1] threads [0]". */
const char *pm_trial_context_name_threads(const PmTrialContext *context, const bool *chosen);

/* By event: the mean exclusive value of another metric or formula, NAN where it has none. NULL if the trial
 * lacks it. */
double *pm_trial_context_metric(const PmTrialContext *context, const char *metric);

/* delays.c */
bool pm_trial_context_find_delays(PmTrialContext *context, GError **error);

/* By event: the delays that it causes and no finding has yet. */
double *pm_trial_context_delays(const PmTrialContext *context);

/* Gives the finding the delays that the marked events cause, or for NULL those between roles, and adds a
 * sentence on where they are spent. */
void pm_finding_charge_delays(PmTrialContext *context, PmFinding *finding, const bool *marked);

/* Makes a finding for each event that `fits` and causes a large delay, and one for the smaller together. */
void pm_report_delays(PmTrialContext *context, bool (*fits)(const PmTrialContext *context, size_t event),
                      PmFinding *(*describe)(const PmTrialContext *context, size_t event));
