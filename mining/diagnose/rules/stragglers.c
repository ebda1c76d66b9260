/* Threads that are slow at everything, which points to the machine and not to the program. */
#include <gsl/gsl_statistics_double.h>
#include <math.h>

#include "mining/diagnose/rules/rules.h"

enum {
    FEWEST_HOSTS = 3,
    FEWEST_THREADS = 8,
};

#define SLOW_HOST 1.1    /* times the work of the median host */
#define SLOW_RANK 1.2    /* times that of the median thread */
#define SLOW_STARTUP 2.0 /* times the start-up of the median host */
#define FAR_OUT 5.0      /* robust standard deviations */
#define BROAD 0.75       /* the part of the work that must be slower */
#define MAD_TO_DEVIATION 1.4826

typedef struct {
    const char *name;
    double mean, min, threads;
} Host;

/* Of the values that are not NAN, of which there is one at least. */
static double median_of(const double *values, size_t count)
{
    g_autofree double *copy = g_new(double, count + 1);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (!isnan(values[i]))
            copy[kept++] = values[i];
    return gsl_stats_median(copy, 1, kept);
}

/* By thread: its work against the median of its role; NAN where that says nothing. */
static double *relative_work(const PmTrialContext *context)
{
    size_t count = context->trial->threads->len;
    double *relative = g_new0(double, count);
    g_autofree double *own = g_new(double, count);
    for (uint32_t role = 0; role < context->roles->count; role++) {
        for (size_t t = 0; t < count; t++)
            own[t] = context->roles->labels[t] == role ? context->work[t] : NAN;
        double median = median_of(own, count);
        for (size_t t = 0; t < count; t++)
            if (context->roles->labels[t] == role)
                relative[t] = median > 0 ? own[t] / median : NAN;
    }
    return relative;
}

static GArray *group_by_host(const PmTrialContext *context, const double *values)
{
    GArray *hosts = g_array_new(false, false, sizeof(Host));
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
    for (size_t t = 0; t < context->trial->threads->len; t++) {
        const char *name = pm_trial_thread(context->trial, t)->host;
        if (!name || isnan(values[t]))
            continue;
        size_t place = GPOINTER_TO_SIZE(g_hash_table_lookup(places, name));
        if (!place) {
            place = g_array_append_vals(hosts, &(Host){name, 0, INFINITY, 0}, 1)->len;
            g_hash_table_insert(places, (void *)name, GSIZE_TO_POINTER(place));
        }
        Host *host = &g_array_index(hosts, Host, place - 1);
        host->mean += (values[t] - host->mean) / ++host->threads;
        host->min = fmin(host->min, values[t]);
    }
    return hosts;
}

typedef struct {
    bool *threads; /* NULL if none stand out */
    const char *hosts;
    double value, usual;
} Suspects;

/* The slowest host and those near it, if all their threads are slow and they are few. */
static Suspects find_slow_hosts(const PmTrialContext *context, const double *values, double factor)
{
    g_autoptr(GArray) hosts = group_by_host(context, values);
    Suspects suspects = {0};
    if (hosts->len < FEWEST_HOSTS)
        return suspects;
    g_autofree double *means = g_new(double, 2 * hosts->len);
    for (size_t h = 0; h < hosts->len; h++)
        means[h] = g_array_index(hosts, Host, h).mean;
    suspects.usual = median_of(means, hosts->len);
    suspects.value = gsl_stats_max(means, 1, hosts->len);
    double excess = suspects.value - suspects.usual,
           deviation = gsl_stats_mad(means, 1, hosts->len, means + hosts->len);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GHashTable) slow = g_hash_table_new(NULL, NULL);
    for (size_t h = 0; h < hosts->len; h++) {
        const Host *host = &g_array_index(hosts, Host, h);
        if (host->mean >= suspects.usual + 0.7 * excess && host->min >= suspects.usual + 0.5 * excess &&
            host->threads > 1) {
            g_ptr_array_add(names, (void *)host->name);
            g_hash_table_add(slow, (void *)host->name);
        }
    }
    if (!names->len || names->len > MAX(hosts->len / 4, 1) || !(suspects.value > factor * suspects.usual) ||
        excess < FAR_OUT * deviation)
        return suspects;
    suspects.hosts = pm_phrase("host%s %s", names->len > 1 ? "s" : "", pm_listed(names));
    suspects.threads = g_new0(bool, context->trial->threads->len);
    for (size_t t = 0; t < context->trial->threads->len; t++)
        suspects.threads[t] =
            !isnan(values[t]) && g_hash_table_contains(slow, pm_trial_thread(context->trial, t)->host);
    return suspects;
}

/* Marks the work in which the suspects are slower by half their overall factor or more. NULL unless that is
 * most of their work, in `fewest` large routines or more, and delays the run. */
static bool *slowed_work(const PmTrialContext *context, const Suspects *suspects, size_t fewest, size_t *lead)
{
    const PmTimeBudget *budget = context->budget;
    g_autofree bool *rest = g_new(bool, context->trial->threads->len),
                    *slowed = g_new0(bool, budget->n_events + 1);
    for (size_t t = 0; t < context->trial->threads->len; t++)
        rest[t] = !suspects->threads[t];
    g_autofree double *own = pm_trial_context_means(context, suspects->threads),
                      *usual = pm_trial_context_means(context, rest);
    g_autofree double *delays = pm_trial_context_delays(context);
    double factor = (1 + suspects->value / suspects->usual) / 2,
           work = pm_time_budget_total(budget, PM_ACTIVITY_WORK), covered = 0;
    size_t large = 0;
    for (size_t e = 0; e < budget->n_events; e++) {
        slowed[e] =
            budget->events[e].activity == PM_ACTIVITY_WORK && own[e] >= factor * usual[e] && usual[e] > 0;
        covered += slowed[e] ? budget->events[e].mean : 0;
        large += slowed[e] && usual[e] >= 0.05 * work;
        /* A routine that suffers less has the same cause, if these are its slowest threads. */
        slowed[e] |= budget->events[e].activity == PM_ACTIVITY_WORK && usual[e] > 0 &&
                     2 * (own[e] - usual[e]) > budget->events[e].max - usual[e];
        delays[e] = slowed[e] ? delays[e] : 0;
    }
    *lead = pm_time_budget_largest(budget, delays);
    bool holds = covered >= BROAD * work && large >= fewest &&
                 pm_time_budget_sum(budget, delays) >= PM_NOTE_SHARE * budget->time;
    return holds ? g_steal_pointer(&slowed) : NULL;
}

static void examine_startup(PmTrialContext *context)
{
    PmTimeBudget *budget = context->budget;
    for (size_t e = 0; e < budget->n_events; e++) {
        PmEventBudget *event = &budget->events[e];
        if (event->activity != PM_ACTIVITY_STARTUP || event->left < PM_NOTE_SHARE * budget->time)
            continue;
        g_autofree double *values = pm_trial_context_column(context, e);
        for (size_t t = 0; t < context->trial->threads->len; t++)
            values[t] = values[t] > 0 ? values[t] : NAN;
        Suspects suspects = find_slow_hosts(context, values, SLOW_STARTUP);
        g_autofree bool *threads = suspects.threads;
        if (!threads || event->left - suspects.usual < PM_NOTE_SHARE * budget->time)
            continue;
        PmFinding *finding = pm_finding_new(
            budget, event->name,
            "This is the launch, not your code: either that host is slow to join, or its ranks start "
            "first and wait for the rest. Ask the site about the launcher, and leave start-up out of "
            "comparisons with --exclude.",
            "imbalance %s", pm_events_option(budget, event->name));
        pm_finding_explain(finding, "%s takes %s on %s (%s), and %s on the median host.",
                           pm_short(event->name), pm_amount(budget->metric, suspects.value), suspects.hosts,
                           pm_trial_context_name_threads(context, threads),
                           pm_amount(budget->metric, suspects.usual));
        pm_finding_charge(budget, finding, event, event->left - suspects.usual);
    }
}

static void report(PmTrialContext *context, const Suspects *suspects, size_t fewest, const char *advice)
{
    size_t lead;
    g_autofree bool *slowed = suspects->threads ? slowed_work(context, suspects, fewest, &lead) : NULL;
    if (!slowed)
        return;
    g_autofree bool *rest = g_new(bool, context->trial->threads->len);
    for (size_t t = 0; t < context->trial->threads->len; t++)
        rest[t] = !suspects->threads[t];
    PmSlowness slowness = pm_explain_slowness(context, lead, (PmContrast){suspects->threads, rest});
    /* Then the machine is not at fault, and this is left to imbalance. */
    if (slowness.cause == PM_CAUSE_MORE_WORK)
        return;
    const char *event = context->budget->events[lead].name,
               *threads = pm_trial_context_name_threads(context, suspects->threads);
    PmFinding *finding = pm_finding_new(context->budget, event, advice, "imbalance %s",
                                        pm_events_option(context->budget, event));
    pm_finding_explain(finding,
                       "Work takes up to %s longer on %s than on the median %s, across its main routines.",
                       pm_percent(suspects->value / suspects->usual - 1),
                       suspects->hosts ? pm_phrase("%s (%s)", suspects->hosts, threads) : threads,
                       suspects->hosts ? "host" : "one");
    pm_finding_explain(finding, "%s", slowness.evidence);
    pm_finding_charge_delays(context, finding, slowed);
}

void pm_rule_slow_host(PmTrialContext *context)
{
    if (!context->roles)
        return;
    examine_startup(context);
    g_autofree double *relative = relative_work(context);
    Suspects suspects = find_slow_hosts(context, relative, SLOW_HOST);
    report(context, &suspects, 1,
           "Run again on other hosts. If the slowness stays with the host, report it: its clock, memory or "
           "another job is at fault. If it stays with the ranks, they were given more work.");
    g_free(suspects.threads);
}

void pm_rule_outlier_ranks(PmTrialContext *context)
{
    if (context->threads < FEWEST_THREADS)
        return;
    size_t count = context->trial->threads->len, found = 0, known = 0;
    g_autofree double *relative = relative_work(context), *off = g_new(double, count);
    for (size_t t = 0; t < count; t++) {
        off[t] = fabs(relative[t] - 1);
        known += isnan(off[t]) ? 0 : 1;
    }
    double limit = known ? fmax(SLOW_RANK, 1 + FAR_OUT * MAD_TO_DEVIATION * median_of(off, count)) : INFINITY;
    g_autofree bool *threads = g_new0(bool, count);
    Suspects suspects = {.threads = threads, .usual = 1};
    for (size_t t = 0; t < count; t++) {
        found += threads[t] = relative[t] >= limit;
        suspects.value = fmax(suspects.value, relative[t]);
    }
    if (found &&
        found <= MAX(context->threads / 20, context->threads / context->trial->counts.present.ranks) &&
        found <= context->threads / FEWEST_THREADS)
        report(context, &suspects, 2,
               "Check how ranks are pinned: these may share a core with something else. If they are slow in "
               "every run, they were given a larger part of the problem.");
}
