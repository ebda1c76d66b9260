/* What is kept of a run: its time, split into an account for each event, and the findings that draw on them.
 * A finding gets only what an account has left, so no second is counted twice. */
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

typedef enum {
    PM_USE_WORK,
    PM_USE_MPI,
    PM_USE_THREAD_WAIT,
    PM_USE_DEVICE_WAIT, /* the device works meanwhile, so this is no loss */
    PM_USE_STARTUP,
    PM_USE_SHUTDOWN,
} PmUse;

typedef struct {
    const char *name, *routine; /* interned; the second in lower case */
    PmUse use;
    bool is_io;
    bool named_like_io;      /* nothing but a word of its name says so */
    double mean, max, calls; /* over the threads that count; the last two may be NAN */
    double left;             /* at first the mean, and its part of what the slowest thread takes longer */
} PmAccount;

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
    const PmRun *run;
    double time, unclaimed;
    double running;      /* the time without start-up and shutdown; NAN if there are no threads to tell it */
    PmAccount *accounts; /* none for a timing table */
    size_t n_accounts;
    size_t rank_roles; /* how many jobs the ranks have among them; 0 if unknown */
    bool does_io;      /* an event or a counter shows it */
    const char *rule;  /* the one at work */
    GPtrArray *findings;
} PmLedger;

/* `view` is NULL for a timing table. The accounts are in the order of its events. */
PmLedger *pm_ledger_new(const PmRun *run, const PmView *view);
void pm_ledger_free(PmLedger *ledger);

static inline bool pm_ledger_in_seconds(const PmLedger *ledger)
{
    return ledger->run->metric.kind != PM_METRIC_COUNTER;
}

/* By interned name; NULL if the event did not run. */
PmAccount *pm_ledger_account(const PmLedger *ledger, const char *name);

/* The sum of the means. */
double pm_ledger_total(const PmLedger *ledger, PmUse use);

/* Adds a finding of the rule at work. */
PmFinding *pm_find(PmLedger *ledger, const char *event, const char *advice, const char *command, ...)
    G_GNUC_PRINTF(4, 5);

/* Adds to its evidence. */
#define pm_say(finding, ...) g_string_append_printf((finding)->evidence, __VA_ARGS__)

/* Moves up to `amount` from an account, or for NULL from the run as a whole. Returns how much that was. */
double pm_claim(PmLedger *ledger, PmFinding *finding, PmAccount *account, double amount);

/* Claims amounts[i] of each account i, and says where most of it is: "MPI_Recv (2 s) and MPI_Wait (1 s)". */
void pm_claim_and_list(PmLedger *ledger, PmFinding *finding, const double *amounts);

/* Of one amount for each account. */
double pm_ledger_sum(const PmLedger *ledger, const double *amounts);
size_t pm_ledger_largest(const PmLedger *ledger, const double *amounts);
