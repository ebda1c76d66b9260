/* Work that takes longer on some threads than on others. */
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

#include "mining/diagnose/rules/rules.h"

#define UNEVEN 1.1   /* maximum over mean */
#define UNTRACED 0.1 /* of the run, for statistics that show no wait */
#define ALIKE 0.5    /* of how far the slow threads are ahead in the largest event */

enum {
    FEWEST_FOR_JITTER = 16 /* threads */
};

#define MOST_JITTER 0.1  /* standard deviation over median */
#define CHANCE 0.01      /* that normal scatter gives a higher maximum */
#define PATTERN 0.5      /* correlation of neighbouring threads */
#define LARGE_JITTER 0.1 /* of the run */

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
    return value.max >= UNEVEN * value.mean && !pm_on_one_thread(context, e);
}

/* The routines in which the same threads are slow have one cause, such as the partition. Statistics cannot
 * tell the threads apart, and the advice is the same for all. */
static void gather(const PmTrialContext *context, size_t lead, bool *marked)
{
    for (size_t e = 0; e < context->budget->n_events; e++)
        marked[e] = !context->roles;
    g_auto(PmContrast) contrast = context->roles ? pm_contrast_in(context, lead) : (PmContrast){0};
    if (!contrast.slow)
        return;
    g_autofree double *slow = pm_trial_context_means(context, contrast.slow),
                      *usual = pm_trial_context_means(context, contrast.usual);
    /* They are slower by a like factor, or else they hold a like part of what is uneven. */
    const PmEventBudget *events = context->budget->events;
    double ahead = slow[lead] - usual[lead];
    for (size_t e = 0; e < context->budget->n_events; e++)
        marked[e] = slow[e] - usual[e] > ALIKE * ahead *
                                             fmin(slow[e] / slow[lead], (events[e].max - usual[e]) /
                                                                            (events[lead].max - usual[lead]));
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

static PmFinding *describe_jitter(const PmTrialContext *context, size_t e, PmRoleValue value, double jitter)
{
    const PmEventBudget *event = &context->budget->events[e];
    PmFinding *finding =
        pm_finding_of_uneven(context, e,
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

/* True if the event's threads differ more within their ranks than the ranks do. */
static bool is_within_ranks(const PmTrialContext *context, size_t e)
{
    if (!context->roles || !pm_trial_is_threaded(context->trial))
        return false;
    g_autofree double *values = pm_trial_context_column(context, e);
    size_t count = context->trial->threads->len;
    double within = 0;
    for (size_t first = 0, end = 1; first < count; first = end++) {
        while (end < count && !pm_thread_is_first(context->trial, end))
            end++;
        within += gsl_stats_tss(values + first, 1, end - first);
    }
    return 2 * within > gsl_stats_tss(values, 1, count);
}

static const char *advise(const PmTrialContext *context, size_t e, PmSlowCause cause, bool follows_places)
{
    static const char *const if_slower[] = {
        [PM_CAUSE_MEMORY] =
            "Look at memory before dividing the work anew. Pin the threads in another order: if "
            "the slowness stays with the cores, they share a cache or use remote memory; if it "
            "moves with the threads, their data are laid out or walked differently.",
        [PM_CAUSE_CLOCK] =
            "Check that each thread is pinned to a core of its own, and that nothing else runs "
            "there or lowers its clock. Dividing the work anew will not help.",
        [PM_CAUSE_SAME_WORK] = "The work is slower, not larger. Check how the threads are pinned, and record "
                               "cache misses. If the same data are slow wherever they run, weight the "
                               "partition by measured time.",
    };
    if (cause > PM_CAUSE_MORE_WORK)
        return if_slower[cause];
    const char *divide =
        pm_holds_untimed_code(context, e)
            ? "This is code without timers of its own. Add some, or sample it, to find the uneven routine; "
              "then divide its work more evenly."
        : is_within_ranks(context, e)
            ? "Divide this work more evenly among the threads of a rank, as with a dynamic or guided "
              "schedule. Tuning the wait will not help."
            : "Divide this work more evenly: weight the partition by its cost, or schedule it dynamically. "
              "Tuning the wait will not help.";
    return follows_places && cause == PM_CAUSE_UNKNOWN
               ? pm_phrase("First place the ranks differently, to see whether the slowness stays with the "
                           "cores. If not, it is in the work. %s",
                           divide)
               : divide;
}

static PmFinding *describe_uneven(const PmTrialContext *context, size_t e)
{
    const PmTimeBudget *budget = context->budget;
    PmRoleValue value = spread_of(context, e);
    g_auto(PmContrast) contrast = context->roles ? pm_contrast_in(context, e) : (PmContrast){0};
    PmSlowness slowness =
        contrast.slow ? pm_explain_slowness(context, e, contrast) : (PmSlowness){.evidence = ""};
    const char *placement = contrast.slow ? pm_explain_placement(context, contrast) : "";
    double jitter = slowness.cause == PM_CAUSE_MORE_WORK || *placement ? 0 : jitter_of(context, e);
    if (jitter > 0)
        return describe_jitter(context, e, value, jitter);
    PmFinding *finding = pm_finding_of_uneven(context, e, advise(context, e, slowness.cause, *placement));
    pm_finding_explain(finding, "%s takes up to %s%s, against a mean of %s%s.%s%s", pm_short(finding->event),
                       pm_amount(budget->metric, value.max), pm_slowest_threads(context, e, value),
                       pm_amount(budget->metric, value.mean), budget->rank_roles > 1 ? " in that role" : "",
                       slowness.evidence, placement);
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
    pm_report_delays(context, &(PmDelayKind){is_uneven, gather, describe_uneven, PM_LEAST_PART});
    for (size_t i = earlier; i < budget->findings->len; i++) {
        PmFinding *finding = budget->findings->pdata[i];
        if (finding->won >= LARGE_JITTER * budget->time)
            finding->ceiling = PM_CRITICAL;
        /* Maxima add up only if they are those of one rank, which statistics leave open. */
        if (!context->roles && finding->won - finding->elsewhere < PM_CRITICAL_SHARE * budget->time)
            finding->ceiling = PM_WARNING;
    }
    size_t lead = pm_time_budget_largest(budget, untraced);
    if (!context->roles && untraced[lead] >= UNTRACED * budget->time)
        pm_finding_explain(describe_uneven(context, lead),
                           " These statistics do not show whether other ranks wait for it.");
}
