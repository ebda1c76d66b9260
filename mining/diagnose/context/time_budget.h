/* A run's time budget: its time, split among its events, and the findings that are charged to them. A finding
 * gets only what an event has left, so no second is counted twice. */
#pragma once

#include <math.h>

#include "stats/study/runs.h"

/* Parts of the run time. A finding under the first is not worth a line, unless its rule says so. */
#define PM_NOTE_SHARE 0.02
#define PM_WARNING_SHARE 0.05
#define PM_CRITICAL_SHARE 0.2

/* Of the run, for an event to be part of a finding that it shares with others. */
#define PM_LEAST_PART 0.003

/* Threads that have this part of an event's total run it alone. */
#define PM_ALONE 0.9

typedef enum {
    PM_NOTE,
    PM_WARNING,
    PM_CRITICAL,
} PmSeverity;

typedef struct {
    const char *name; /* interned */
    PmCategory category;
    PmCall call;
    PmActivity activity; /* the event's, unless its values or its name show that it is a wait */
    bool named_like_io, named_like_mpi; /* nothing but a word of its name says so */
    bool first_only;                    /* the workers of a rank do not run it */
    double mean, min, max, calls;       /* over the threads that count; the last three may be NAN */
    double overlapping; /* the inclusive time of a timer of PM_OVERLAPPING_GROUP; otherwise 0 */
    bool is_untimed;    /* it is what the timers of a report leave of the run */
    double idle;        /* the part of the mean for which workers idle meanwhile; see teams.h */
    double left;        /* at first the mean, and its part of what the slowest thread takes longer */
} PmEventBudget;

/* How much of the run a second of the event's mean as recorded takes up, with the workers that it keeps idle.
 */
static inline double pm_event_stretch(const PmEventBudget *event)
{
    return event->idle > 0 && event->mean > event->idle ? event->mean / (event->mean - event->idle) : 1;
}

typedef struct {
    const char *rule;
    const char *event;   /* interned; may be NULL */
    double won;          /* in the run's metric; 0 if it has none of its own */
    double elsewhere;    /* the part of that which is due to other events */
    PmSeverity severity; /* holds if nothing is won */
    PmSeverity ceiling;  /* on what its seconds make it, where the cause is in doubt */
    GString *evidence;
    const char *advice;
    char *command; /* its name and own options; the inputs are added later */
} PmFinding;

/* The host with most threads for each of its cores. What is not known is 0. */
typedef struct {
    const char *host;
    double threads, ranks;
    double cores;   /* as recorded, which may be those of one socket */
    double allowed; /* the CPUs that any of its threads may run on */
} PmCrowding;

typedef struct {
    const PmRunSummary *run;
    const PmMetric *metric; /* the run's */
    double time, uncharged;
    double running; /* the time without start-up and shutdown; NAN if there are no threads to tell it */
    PmEventBudget *events; /* none for a timing table */
    size_t n_events;
    size_t rank_roles; /* how many jobs the ranks have among them; 0 if unknown */
    PmCrowding crowding;
    bool has_streams; /* of a GPU */
    bool does_io;     /* an event or a counter shows it */
    const char *rule; /* the one at work */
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

/* "a (2 s), b (1 s) and 3 more", of one amount for each event. Interned. */
const char *pm_time_budget_list(const PmTimeBudget *budget, const double *amounts);

/* Charges amounts[i] of each event i, and says where most of it is: "MPI_Recv (2 s) and MPI_Wait (1 s)". */
void pm_finding_charge_and_list(PmTimeBudget *budget, PmFinding *finding, const double *amounts);

/* Of one amount for each event. */
double pm_time_budget_sum(const PmTimeBudget *budget, const double *amounts);
size_t pm_time_budget_largest(const PmTimeBudget *budget, const double *amounts);
