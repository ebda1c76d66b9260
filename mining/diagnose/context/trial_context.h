/* The input of a rule that examines one trial while it is loaded: its threads, roles, counters and delays. */
#pragma once

#include "mining/diagnose/context/teams.h"
#include "stats/counters/sums.h"
#include "stats/threads/roles.h"

/* Time that is lost because some threads spend longer in an event than others. */
typedef struct {
    size_t work, wait; /* events; the same if nobody waits, and the run just ends later */
    uint32_t role;     /* of those that work */
    bool between_roles;
    double amount;   /* 0 once a finding has it */
    bool of_workers; /* it is their idling while the first thread works; `wait` is then `work` */
} PmDelay;

typedef struct {
    PmTimeBudget *budget;
    const PmView *recorded; /* of all flat events that are not excluded */
    PmView *view;           /* the same, with idle workers booked to what they wait for */
    PmTrial *trial;
    PmCounterSums *counters;
    GArray *delays;

    /* The rest is NULL or 0 for a trial with only statistics. Arrays by thread are whole on every process. */
    PmRoles *roles;
    PmRoleValue *values; /* by role and event */
    double *weights;     /* each role's part of the threads */
    size_t *ranks;       /* how many first threads of ranks each role has */
    size_t threads;      /* how many the trial has */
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

/* The same of the calls, or of a counter that was measured. NULL if the trial lacks them. */
double *pm_trial_context_calls(const PmTrialContext *context, const bool *chosen);
double *pm_trial_context_counts(const PmTrialContext *context, const char *counter, const bool *chosen);

/* "rank 3", "ranks [0-3]", "ranks [0-1] threads [0]". */
const char *pm_trial_context_name_threads(const PmTrialContext *context, const bool *chosen);

/* " on ranks [3-5]": those within a tenth of the excess of the maximum. */
const char *pm_slowest_threads(const PmTrialContext *context, size_t event, PmRoleValue value);

/* True for a timer around the whole program, whose own time is that of the code without timers. */
bool pm_holds_untimed_code(const PmTrialContext *context, size_t event);

/* Adds a finding whose command shows how the event spreads over the threads. */
PmFinding *pm_finding_of_uneven(const PmTrialContext *context, size_t event, const char *advice);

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

/* A kind of uneven work. */
typedef struct {
    bool (*fits)(const PmTrialContext *context, size_t event);
    /* Marks the events that have the same cause as `lead`, if they fit. */
    void (*gather)(const PmTrialContext *context, size_t lead, bool *marked);
    PmFinding *(*describe)(const PmTrialContext *context, size_t lead);
    double least; /* of the run, for an event to be part of a finding */
} PmDelayKind;

/* Makes a finding for each cause of a large delay, and one for the smaller together. */
void pm_report_delays(PmTrialContext *context, const PmDelayKind *kind);
