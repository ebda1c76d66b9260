/* A run's time budget: its time, split among its events, and the findings that are charged to them. A finding
 * gets only what an event has left, so no second is counted twice. */
#pragma once

#include <math.h>

#include "stats/study/runs.h"

/* Parts of the run time. A finding under the first is not worth a line, unless its rule says so. */
#define PM_NOTE_SHARE 0.02
#define PM_WARNING_SHARE 0.05
#define PM_CRITICAL_SHARE 0.2

typedef enum {
    PM_NOTE,
    PM_WARNING,
    PM_CRITICAL,
} PmSeverity;

typedef struct {
    const char *name, *routine; /* interned; the second in lower case */
    PmCategory category;
    PmActivity activity;     /* the event's, unless its values show that it is part of MPI */
    bool named_like_io;      /* nothing but a word of its name says so */
    double mean, max, calls; /* over the threads that count; the last two may be NAN */
    double overlapping;      /* the inclusive time of a timer of PM_OVERLAPPING_GROUP; otherwise 0 */
    bool is_untimed;         /* it is what the timers of a report leave of the run */
    double left;             /* at first the mean, and its part of what the slowest thread takes longer */
} PmEventBudget;

typedef struct {
    const char *rule;
    const char *event;   /* interned; may be NULL */
    double won;          /* in the run's metric; 0 if it has none of its own */
    PmSeverity severity; /* holds if nothing is won */
    PmSeverity ceiling;  /* on what its seconds make it, where the cause is in doubt */
    GString *evidence;
    const char *advice;
    char *command; /* its name and own options; the inputs are added later */
} PmFinding;

typedef struct {
    const PmRunSummary *run;
    const PmMetric *metric; /* the run's */
    double time, uncharged;
    double running; /* the time without start-up and shutdown; NAN if there are no threads to tell it */
    PmEventBudget *events; /* none for a timing table */
    size_t n_events;
    size_t rank_roles; /* how many jobs the ranks have among them; 0 if unknown */
    bool does_io;      /* an event or a counter shows it */
    const char *rule;  /* the one at work */
    GPtrArray *findings;
} PmTimeBudget;

/* `view` is NULL for a timing table. The events are in its order. */
PmTimeBudget *pm_time_budget_new(const PmRunSummary *run, const PmView *view);
void pm_time_budget_free(PmTimeBudget *budget);

static inline bool pm_time_budget_in_seconds(const PmTimeBudget *budget)
{
    return pm_metric_in_seconds(budget->metric);
}

/* By interned name; NULL if the event did not run. */
PmEventBudget *pm_time_budget_event(const PmTimeBudget *budget, const char *name);

/* The sum of the means. */
double pm_time_budget_total(const PmTimeBudget *budget, PmActivity activity);

/* Adds a finding of the rule at work. */
PmFinding *pm_finding_new(PmTimeBudget *budget, const char *event, const char *advice, const char *command,
                          ...) G_GNUC_PRINTF(4, 5);

/* Adds to its evidence. */
#define pm_finding_explain(finding, ...) g_string_append_printf((finding)->evidence, __VA_ARGS__)

/* Gives the finding up to `amount` of an event's budget, or for NULL of the whole run's. Returns how much
 * that was. */
double pm_finding_charge(PmTimeBudget *budget, PmFinding *finding, PmEventBudget *event, double amount);

/* Charges amounts[i] of each event i, and says where most of it is: "MPI_Recv (2 s) and MPI_Wait (1 s)". */
void pm_finding_charge_and_list(PmTimeBudget *budget, PmFinding *finding, const double *amounts);

/* Of one amount for each event. */
double pm_time_budget_sum(const PmTimeBudget *budget, const double *amounts);
size_t pm_time_budget_largest(const PmTimeBudget *budget, const double *amounts);
