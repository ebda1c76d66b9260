/* One trial while it is loaded, as the rules that need its threads or counters see it. */
#pragma once

#include "mining/diagnose/context/ledger.h"
#include "stats/counters/sums.h"
#include "stats/threads/roles.h"

/* Time that is lost because some threads spend longer in an event than others. */
typedef struct {
    size_t work, wait; /* accounts; the same if nobody waits, and the run just ends later */
    uint32_t role;     /* of those that work */
    bool between_roles;
    double amount; /* 0 once a finding has it */
} PmDelay;

typedef struct {
    PmLedger *ledger;
    const PmView *view; /* of all flat events that are not excluded */
    PmTrial *trial;
    PmCounterSums *counters;
    GArray *delays;

    /* The rest is NULL or 0 for a trial with only statistics. Arrays by thread are whole on every process. */
    PmRoles *roles;
    PmRoleValue *values; /* by role and account */
    double *weights;     /* each role's part of the threads that count; 0 for GPU streams and idle helpers */
    size_t *ranks;       /* how many first threads of ranks each role has */
    size_t threads;      /* that count */
    double *of_first;    /* by account: the mean over the first thread of each rank, if that is not all */
    double *work;        /* by thread */
} PmScene;

/* Corrects the ledger for threads that do not count. */
PmScene *pm_scene_new(PmLedger *ledger, const PmView *view, GError **error);
void pm_scene_free(PmScene *scene);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmScene, pm_scene_free)

static inline const PmRoleValue *pm_scene_role(const PmScene *scene, size_t role)
{
    return scene->values + role * scene->ledger->n_accounts;
}

static inline bool pm_scene_counts(const PmScene *scene, size_t thread)
{
    return scene->weights[scene->roles->labels[thread]] > 0;
}

/* By thread: its value in one account, or in all of one use. */
double *pm_scene_column(const PmScene *scene, size_t account);
double *pm_scene_use(const PmScene *scene, PmUse use);

/* By account: the mean over the chosen threads, of which there is at least one. */
double *pm_scene_means(const PmScene *scene, const bool *chosen);

/* "rank 3", "ranks [0-3]", "ranks [0-1] threads [0]". */
const char *pm_scene_name_threads(const PmScene *scene, const bool *chosen);

/* By account: the mean exclusive value of another metric or formula, NAN where it has none. NULL if the trial
 * lacks it. */
double *pm_scene_metric(const PmScene *scene, const char *metric);

/* delays.c */
bool pm_scene_find_delays(PmScene *scene, GError **error);

/* By account: the delays that it causes and no finding has yet. */
double *pm_scene_delays(const PmScene *scene);

/* Gives the finding the delays that the marked accounts cause, or for NULL those between roles, and adds a
 * sentence on where they are spent. */
void pm_claim_delays(PmScene *scene, PmFinding *finding, const bool *marked);

/* Makes a finding for each account that `fits` and causes a large delay, and one for the smaller together. */
void pm_report_delays(PmScene *scene, bool (*fits)(const PmScene *scene, size_t account),
                      PmFinding *(*describe)(const PmScene *scene, size_t account));
