/* Work that one thread does alone, or that some do more of. */
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <string.h>

#include "core/base/text.h"
#include "mining/diagnose/rules/rules.h"

#define ALONE 0.9        /* the part of an event's total on one thread */
#define UNEVEN 1.1       /* maximum over mean */
#define IDLE_WORKERS 0.1 /* of the run */
#define UNTRACED 0.1     /* of the run, for statistics that show no wait */

enum {
    FEWEST_FOR_JITTER = 16 /* threads */
};

#define MOST_JITTER 0.1  /* standard deviation over median */
#define CHANCE 0.01      /* that normal scatter gives a higher maximum */
#define PATTERN 0.5      /* correlation of neighbouring threads */
#define LARGE_JITTER 0.1 /* of the run */

static double thread_count(const PmScene *scene)
{
    return (double)(scene->roles ? scene->threads : scene->trial->all_threads);
}

static bool on_one_thread(const PmScene *scene, size_t e)
{
    const PmAccount *account = &scene->ledger->accounts[e];
    return thread_count(scene) > 1 && account->max >= ALONE * account->mean * thread_count(scene);
}

static bool is_serial(const PmScene *scene, size_t e)
{
    return on_one_thread(scene, e) || (scene->of_first && scene->threads >= 2 * scene->trial->ranks &&
                                       scene->of_first[e] * (double)scene->trial->ranks >=
                                           ALONE * scene->ledger->accounts[e].mean * thread_count(scene));
}

/* " on ranks [3-5]": those within a tenth of the excess of the maximum. */
static const char *slowest_threads(const PmScene *scene, size_t e, PmRoleValue value)
{
    if (!scene->roles)
        return " on the slowest rank";
    g_autofree double *values = pm_scene_column(scene, e);
    g_autofree bool *chosen = g_new0(bool, scene->trial->threads->len);
    for (size_t t = 0; t < scene->trial->threads->len; t++)
        chosen[t] = pm_scene_counts(scene, t) && values[t] >= value.max - 0.1 * (value.max - value.mean);
    return pm_phrase(" on %s", pm_scene_name_threads(scene, chosen));
}

static PmFinding *find_uneven(const PmScene *scene, const PmAccount *account, const char *advice)
{
    return pm_find(scene->ledger, account->name, advice, "%s %s", scene->roles ? "imbalance" : "profile",
                   pm_events_option(scene->ledger, account->name));
}

static PmFinding *describe_serial(const PmScene *scene, size_t e)
{
    const PmAccount *account = &scene->ledger->accounts[e];
    bool alone = on_one_thread(scene, e);
    PmFinding *finding = find_uneven(
        scene, account,
        account->is_io ? "Let all ranks share this I/O (MPI-IO, parallel HDF5), overlap it with computing, "
                         "or do less of it. More cores will not shorten it."
        : account->named_like_io ? "If this is I/O, as its name suggests, let all ranks share it (MPI-IO, "
                                   "parallel HDF5); if not, divide the work. More cores will not shorten it."
        : alone ? "Divide this work among the cores, or overlap it with other work. More cores will not "
                  "shorten it."
                : "Share this work among the threads of each rank, or run more ranks with fewer threads.");
    if (alone)
        pm_say(finding, "%s takes %s%s, which does it alone.", pm_short(account->name),
               pm_amount(scene->ledger, account->max),
               slowest_threads(scene, e, (PmRoleValue){account->mean, account->max}));
    else
        pm_say(finding, "%s runs on only the first thread of a rank, for up to %s.", pm_short(account->name),
               pm_amount(scene->ledger, account->max));
    return finding;
}

/* TAU books the time that OpenMP's workers spend between parallel regions to their root timer. */
static void find_idle_workers(PmScene *scene)
{
    PmLedger *ledger = scene->ledger;
    PmAccount *root = pm_ledger_account(ledger, pm_intern(".TAU application"));
    bool has_openmp = false;
    for (size_t e = 0; e < ledger->n_accounts; e++)
        has_openmp |= scene->view->events[e].groups && strstr(scene->view->events[e].groups, "OpenMP");
    if (!root || !has_openmp || scene->threads <= scene->trial->ranks)
        return;
    size_t e = (size_t)(root - ledger->accounts);
    g_autofree double *values = pm_scene_column(scene, e);
    double idle = 0, workers = 0;
    for (size_t t = 0; t < scene->trial->threads->len; t++) {
        if (pm_trial_thread(scene->trial, t)->thread && pm_scene_counts(scene, t)) {
            idle += values[t];
            workers++;
        }
    }
    for (size_t i = 0; i < scene->delays->len; i++)
        if (g_array_index(scene->delays, PmDelay, i).work == e)
            g_array_index(scene->delays, PmDelay, i).amount = 0;
    double lost = idle / (double)scene->threads + root->left - root->mean;
    if (workers == 0 || lost < IDLE_WORKERS * ledger->time)
        return;
    PmFinding *finding =
        pm_find(ledger, root->name,
                "Find what the main thread does between parallel regions, with more timers or tau_exec -ebs, "
                "and make it parallel. Merge regions that follow one another.",
                "matrix --top 5");
    pm_say(finding, "The OpenMP workers are idle outside parallel regions for %s each, of a run of %s.",
           pm_amount(ledger, idle / workers), pm_amount(ledger, ledger->time));
    pm_say(finding, " Spread over all %zu threads, that is %s", scene->threads,
           pm_amount(ledger, idle / (double)scene->threads));
    if (root->left - root->mean > 0.001 * lost)
        pm_say(finding, ", and the slowest thread stays outside them another %s longer than the mean one",
               pm_amount(ledger, root->left - root->mean));
    pm_say(finding, ".");
    pm_claim(ledger, finding, root, lost);
}

void pm_rule_serial(PmScene *scene)
{
    find_idle_workers(scene);
    pm_report_delays(scene, is_serial, describe_serial);
}

/* Ranks with different jobs are compared only with their like. */
static PmRoleValue spread_of(const PmScene *scene, size_t e)
{
    const PmAccount *account = &scene->ledger->accounts[e];
    for (size_t role = 0; scene->roles && scene->ledger->rank_roles > 1 && role < scene->roles->count; role++)
        if (scene->weights[role] > 0 && pm_scene_role(scene, role)[e].max == account->max)
            return pm_scene_role(scene, role)[e];
    return (PmRoleValue){account->mean, account->max};
}

static bool is_uneven(const PmScene *scene, size_t e)
{
    PmRoleValue value = spread_of(scene, e);
    return value.max >= UNEVEN * value.mean && !is_serial(scene, e);
}

/* The threads' relative scatter if it is small, has no pattern and explains the maximum; else 0. */
static double jitter_of(const PmScene *scene, size_t e)
{
    if (!scene->roles)
        return 0;
    g_autofree double *values = pm_scene_column(scene, e);
    double max = scene->ledger->accounts[e].max;
    size_t count = 0;
    for (size_t t = 0; t < scene->trial->threads->len; t++)
        if (pm_scene_counts(scene, t) &&
            (scene->ledger->rank_roles <= 1 || pm_scene_role(scene, scene->roles->labels[t])[e].max == max))
            values[count++] = values[t];
    if (count < FEWEST_FOR_JITTER || fabs(gsl_stats_lag1_autocorrelation(values, 1, count)) > PATTERN)
        return 0;
    g_autofree double *work = g_new(double, count);
    double deviation = gsl_stats_mad(values, 1, count, work), median = gsl_stats_median(values, 1, count);
    bool explained = max <= median + deviation * gsl_cdf_ugaussian_Qinv(CHANCE / (double)count);
    return explained && deviation < MOST_JITTER * median ? deviation / median : 0;
}

static PmFinding *describe_jitter(const PmScene *scene, const PmAccount *account, PmRoleValue value,
                                  double jitter)
{
    PmFinding *finding = find_uneven(scene, account,
                                     "Repeat the run. If other ranks are then the slowest, pin the ranks and "
                                     "synchronise less often; if the same are, divide the work more evenly.");
    finding->ceiling = PM_NOTE;
    pm_say(finding,
           "%s takes up to %s, against a mean of %s. That may be jitter: a normal scatter of %s over this "
           "many threads gives such a maximum.",
           pm_short(account->name), pm_amount(scene->ledger, value.max), pm_amount(scene->ledger, value.mean),
           pm_percent(jitter));
    return finding;
}

static PmFinding *describe_uneven(const PmScene *scene, size_t e)
{
    const PmLedger *ledger = scene->ledger;
    const PmAccount *account = &ledger->accounts[e];
    PmRoleValue value = spread_of(scene, e);
    double jitter = jitter_of(scene, e);
    if (jitter > 0)
        return describe_jitter(scene, account, value, jitter);
    bool untimed = pm_word_index(account->routine, ".tau application|main|taupreload_main|.application") >= 0;
    PmFinding *finding =
        find_uneven(scene, account,
                    untimed ? "This is code without timers of its own. Add some, or sample it, to find the "
                              "uneven routine; then divide its work more evenly."
                            : "Divide this work more evenly: weight the partition by its cost, or schedule "
                              "it dynamically. Tuning the wait will not help.");
    pm_say(finding, "%s takes up to %s%s, against a mean of %s%s.", pm_short(account->name),
           pm_amount(ledger, value.max), slowest_threads(scene, e, value), pm_amount(ledger, value.mean),
           ledger->rank_roles > 1 ? " in that role" : "");
    return finding;
}

void pm_rule_imbalance(PmScene *scene)
{
    const PmLedger *ledger = scene->ledger;
    g_autofree double *untraced = pm_scene_delays(scene);
    for (size_t e = 0; e < ledger->n_accounts; e++) {
        const PmAccount *account = &ledger->accounts[e];
        bool open = untraced[e] == 0 && account->use == PM_USE_WORK && account->left == account->mean &&
                    is_uneven(scene, e);
        untraced[e] = open ? account->max - account->mean : 0;
    }
    size_t earlier = ledger->findings->len;
    pm_report_delays(scene, is_uneven, describe_uneven);
    for (size_t i = earlier; i < ledger->findings->len; i++) {
        PmFinding *finding = ledger->findings->pdata[i];
        if (finding->won >= LARGE_JITTER * ledger->time)
            finding->ceiling = PM_CRITICAL;
    }
    size_t lead = pm_ledger_largest(ledger, untraced);
    if (!scene->roles && untraced[lead] >= UNTRACED * ledger->time)
        pm_say(describe_uneven(scene, lead),
               " These statistics do not show whether other ranks wait for it.");
}
