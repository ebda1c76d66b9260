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

static double thread_count(const PmTrialContext *context)
{
    return (double)(context->roles ? context->threads : context->trial->all_threads);
}

static bool on_one_thread(const PmTrialContext *context, size_t e)
{
    const PmEventBudget *event = &context->budget->events[e];
    return thread_count(context) > 1 && event->max >= ALONE * event->mean * thread_count(context);
}

static bool is_serial(const PmTrialContext *context, size_t e)
{
    return on_one_thread(context, e) ||
           (context->of_first && context->threads >= 2 * context->trial->counts.present.ranks &&
            context->of_first[e] * (double)context->trial->counts.present.ranks >=
                ALONE * context->budget->events[e].mean * thread_count(context));
}

/* " on ranks [3-5]": those within a tenth of the excess of the maximum. */
static const char *slowest_threads(const PmTrialContext *context, size_t e, PmRoleValue value)
{
    if (!context->roles)
        return " on the slowest rank";
    g_autofree double *values = pm_trial_context_column(context, e);
    g_autofree bool *chosen = g_new0(bool, context->trial->threads->len);
    for (size_t t = 0; t < context->trial->threads->len; t++)
        chosen[t] = values[t] >= value.max - 0.1 * (value.max - value.mean);
    return pm_phrase(" on %s", pm_trial_context_name_threads(context, chosen));
}

static PmFinding *find_uneven(const PmTrialContext *context, const PmEventBudget *event, const char *advice)
{
    return pm_finding_new(context->budget, event->name, advice, "%s %s", "imbalance",
                          pm_events_option(context->budget, event->name));
}

static PmFinding *describe_serial(const PmTrialContext *context, size_t e)
{
    const PmEventBudget *event = &context->budget->events[e];
    bool alone = on_one_thread(context, e);
    PmFinding *finding = find_uneven(
        context, event,
        event->category == PM_CATEGORY_IO
            ? "Let all ranks share this I/O (MPI-IO, parallel HDF5), overlap it with computing, "
              "or do less of it. More cores will not shorten it."
        : event->named_like_io ? "If this is I/O, as its name suggests, let all ranks share it (MPI-IO, "
                                 "parallel HDF5); if not, divide the work. More cores will not shorten it."
        : alone ? "Divide this work among the cores, or overlap it with other work. More cores will not "
                  "shorten it."
                : "Share this work among the threads of each rank, or run more ranks with fewer threads.");
    if (alone)
        pm_finding_explain(finding, "%s takes %s%s, which does it alone.", pm_short(event->name),
                           pm_amount(context->budget->metric, event->max),
                           slowest_threads(context, e, (PmRoleValue){event->mean, event->max}));
    else
        pm_finding_explain(finding, "%s runs on only the first thread of a rank, for up to %s.",
                           pm_short(event->name), pm_amount(context->budget->metric, event->max));
    return finding;
}

/* TAU books the time that OpenMP's workers spend between parallel regions to their root timer. */
static void find_idle_workers(PmTrialContext *context)
{
    PmTimeBudget *budget = context->budget;
    PmEventBudget *root = pm_time_budget_event(budget, pm_intern(".TAU application"));
    bool has_openmp = false;
    for (size_t e = 0; e < budget->n_events; e++)
        has_openmp |= context->view->events[e].groups && strstr(context->view->events[e].groups, "OpenMP");
    if (!root || !has_openmp || !context->of_first)
        return;
    size_t e = (size_t)(root - budget->events);
    g_autofree double *values = pm_trial_context_column(context, e);
    double idle = 0, workers = 0;
    for (size_t t = 0; t < context->trial->threads->len; t++) {
        if (pm_trial_thread(context->trial, t)->thread) {
            idle += values[t];
            workers++;
        }
    }
    for (size_t i = 0; i < context->delays->len; i++)
        if (g_array_index(context->delays, PmDelay, i).work == e)
            g_array_index(context->delays, PmDelay, i).amount = 0;
    double lost = idle / (double)context->threads + root->left - root->mean;
    if (workers == 0 || lost < IDLE_WORKERS * budget->time)
        return;
    PmFinding *finding = pm_finding_new(
        budget, root->name,
        "Find what the main thread does between parallel regions, with more timers or tau_exec -ebs, "
        "and make it parallel. Merge regions that follow one another.",
        "matrix --top 5");
    pm_finding_explain(finding,
                       "The OpenMP workers are idle outside parallel regions for %s each, of a run of %s.",
                       pm_amount(budget->metric, idle / workers), pm_amount(budget->metric, budget->time));
    pm_finding_explain(finding, " Spread over all %zu threads, that is %s", context->threads,
                       pm_amount(budget->metric, idle / (double)context->threads));
    if (root->left - root->mean > 0.001 * lost)
        pm_finding_explain(finding,
                           ", and the slowest thread stays outside them another %s longer than the mean one",
                           pm_amount(budget->metric, root->left - root->mean));
    pm_finding_explain(finding, ".");
    pm_finding_charge(budget, finding, root, lost);
}

void pm_rule_serial(PmTrialContext *context)
{
    find_idle_workers(context);
    pm_report_delays(context, is_serial, describe_serial);
}

/* Ranks with different jobs are compared only with their like. */
static PmRoleValue spread_of(const PmTrialContext *context, size_t e)
{
    const PmEventBudget *event = &context->budget->events[e];
    for (size_t role = 0; context->roles && context->budget->rank_roles > 1 && role < context->roles->count;
         role++)
        if (pm_trial_context_role(context, role)[e].max == event->max)
            return pm_trial_context_role(context, role)[e];
    return (PmRoleValue){event->mean, event->max};
}

static bool is_uneven(const PmTrialContext *context, size_t e)
{
    PmRoleValue value = spread_of(context, e);
    return value.max >= UNEVEN * value.mean && !is_serial(context, e);
}

/* The threads' relative scatter if it is small, has no pattern and explains the maximum; else 0. */
static double jitter_of(const PmTrialContext *context, size_t e)
{
    if (!context->roles)
        return 0;
    g_autofree double *values = pm_trial_context_column(context, e);
    double max = context->budget->events[e].max;
    size_t count = 0;
    for (size_t t = 0; t < context->trial->threads->len; t++)
        if (context->budget->rank_roles <= 1 ||
            pm_trial_context_role(context, context->roles->labels[t])[e].max == max)
            values[count++] = values[t];
    if (count < FEWEST_FOR_JITTER || fabs(gsl_stats_lag1_autocorrelation(values, 1, count)) > PATTERN)
        return 0;
    g_autofree double *work = g_new(double, count);
    double deviation = gsl_stats_mad(values, 1, count, work), median = gsl_stats_median(values, 1, count);
    bool explained = max <= median + deviation * gsl_cdf_ugaussian_Qinv(CHANCE / (double)count);
    return explained && deviation < MOST_JITTER * median ? deviation / median : 0;
}

static PmFinding *describe_jitter(const PmTrialContext *context, const PmEventBudget *event,
                                  PmRoleValue value, double jitter)
{
    PmFinding *finding = find_uneven(context, event,
                                     "Repeat the run. If other ranks are then the slowest, pin the ranks and "
                                     "synchronise less often; if the same are, divide the work more evenly.");
    finding->ceiling = PM_NOTE;
    pm_finding_explain(
        finding,
        "%s takes up to %s, against a mean of %s. That may be jitter: a normal scatter of %s over this "
        "many threads gives such a maximum.",
        pm_short(event->name), pm_amount(context->budget->metric, value.max),
        pm_amount(context->budget->metric, value.mean), pm_percent(jitter));
    return finding;
}

static PmFinding *describe_uneven(const PmTrialContext *context, size_t e)
{
    const PmTimeBudget *budget = context->budget;
    const PmEventBudget *event = &budget->events[e];
    PmRoleValue value = spread_of(context, e);
    double jitter = jitter_of(context, e);
    if (jitter > 0)
        return describe_jitter(context, event, value, jitter);
    bool untimed = pm_word_index(event->routine, ".tau application|main|taupreload_main|.application") >= 0;
    PmFinding *finding =
        find_uneven(context, event,
                    untimed ? "This is code without timers of its own. Add some, or sample it, to find the "
                              "uneven routine; then divide its work more evenly."
                            : "Divide this work more evenly: weight the partition by its cost, or schedule "
                              "it dynamically. Tuning the wait will not help.");
    pm_finding_explain(finding, "%s takes up to %s%s, against a mean of %s%s.", pm_short(event->name),
                       pm_amount(budget->metric, value.max), slowest_threads(context, e, value),
                       pm_amount(budget->metric, value.mean), budget->rank_roles > 1 ? " in that role" : "");
    return finding;
}

void pm_rule_imbalance(PmTrialContext *context)
{
    const PmTimeBudget *budget = context->budget;
    g_autofree double *untraced = pm_trial_context_delays(context);
    for (size_t e = 0; e < budget->n_events; e++) {
        const PmEventBudget *event = &budget->events[e];
        bool open = untraced[e] == 0 && event->activity == PM_ACTIVITY_WORK && event->left == event->mean &&
                    is_uneven(context, e);
        untraced[e] = open ? event->max - event->mean : 0;
    }
    size_t earlier = budget->findings->len;
    pm_report_delays(context, is_uneven, describe_uneven);
    for (size_t i = earlier; i < budget->findings->len; i++) {
        PmFinding *finding = budget->findings->pdata[i];
        if (finding->won >= LARGE_JITTER * budget->time)
            finding->ceiling = PM_CRITICAL;
    }
    size_t lead = pm_time_budget_largest(budget, untraced);
    if (!context->roles && untraced[lead] >= UNTRACED * budget->time)
        pm_finding_explain(describe_uneven(context, lead),
                           " These statistics do not show whether other ranks wait for it.");
}
