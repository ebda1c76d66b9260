/* Hosts that run more threads than they have cores. */
#include <math.h>

#include "core/base/text.h"
#include "mining/diagnose/rules/rules.h"

enum {
    MOST_CPUS = 1 << 16
};

/* Profilers record the cores of one socket. A host may have that many times as many CPUs. */
#define SOCKETS_AND_SIBLINGS 8

/* Work that takes turns on a core is slower by the threads to a core. At least this power of that must show.
 */
#define TAKES_TURNS 0.7

#define ADVICE \
    "Run no more threads on a host than it has cores, and check how they are pinned. Until then, the run " \
    "shows the host's limit and not the program's."

typedef struct {
    PmCrowding crowding;
    GHashTable *lists; /* of allowed CPUs, as interned text */
} Host;

static void free_host(void *host)
{
    g_hash_table_unref(((Host *)host)->lists);
    g_free(host);
}

static const char *thread_metadata(const PmTrial *trial, const PmThread *thread, const char *key)
{
    const PmMetadata *own = thread->extras ? thread->extras->metadata : NULL;
    const char *value = own ? pm_metadata_get(own, key) : NULL;
    return value ? value : pm_metadata_get(trial->metadata, key);
}

/* The CPUs that are in any of the lists; 0 if one cannot be read. */
static double count_cpus(GHashTable *lists)
{
    g_autoptr(GHashTable) cpus = g_hash_table_new(NULL, NULL);
    GHashTableIter next;
    g_hash_table_iter_init(&next, lists);
    for (void *list; g_hash_table_iter_next(&next, &list, NULL);) {
        g_autoptr(GArray) ranges = list ? pm_ranges_parse(list, NULL) : NULL;
        if (!ranges)
            return 0;
        for (size_t i = 0; i < ranges->len; i++) {
            PmRange range = g_array_index(ranges, PmRange, i);
            if (range.last >= MOST_CPUS)
                return 0;
            for (int cpu = range.first; cpu <= range.last; cpu++)
                g_hash_table_add(cpus, GINT_TO_POINTER(cpu));
        }
    }
    return g_hash_table_size(cpus);
}

/* The fewest that the host may have had for the run; 0 if unknown. */
static double fewest_cores(PmCrowding crowding)
{
    return crowding.cores > 0 && crowding.allowed > 0 ? fmin(crowding.cores, crowding.allowed)
                                                      : fmax(crowding.cores, crowding.allowed);
}

static double threads_to_a_core(PmCrowding crowding)
{
    return crowding.threads / fmax(fewest_cores(crowding), 1);
}

void pm_rule_crowding(PmTrialContext *context)
{
    const PmTrial *trial = context->trial;
    g_autoptr(GPtrArray) hosts = g_ptr_array_new_with_free_func(free_host);
    g_autoptr(GHashTable) by_name = g_hash_table_new(NULL, NULL);
    for (size_t t = 0; context->roles && t < trial->threads->len; t++) {
        const PmThread *thread = pm_trial_thread(trial, t);
        if (!thread->host || thread->kind != PM_THREAD_HOST)
            continue;
        Host *host = g_hash_table_lookup(by_name, thread->host);
        if (!host) {
            host = g_new(Host, 1);
            *host = (Host){{.host = thread->host}, g_hash_table_new(NULL, NULL)};
            g_hash_table_insert(by_name, (void *)thread->host, host);
            g_ptr_array_add(hosts, host);
            const char *cores = thread_metadata(trial, thread, "CPU Cores");
            if (!cores || !pm_text_to_number(cores, &host->crowding.cores) || host->crowding.cores < 1)
                host->crowding.cores = 0;
        }
        host->crowding.threads++;
        if (!pm_thread_is_first(trial, t))
            continue;
        host->crowding.ranks++;
        g_hash_table_add(host->lists, (void *)thread_metadata(trial, thread, "CPUs Allowed List"));
    }
    for (size_t h = 0; h < hosts->len; h++) {
        Host *host = hosts->pdata[h];
        host->crowding.allowed = count_cpus(host->lists);
        if (threads_to_a_core(host->crowding) > threads_to_a_core(context->budget->crowding))
            context->budget->crowding = host->crowding;
    }
}

static PmFinding *find_oversubscribed(PmTimeBudget *budget, double cores, const char *command)
{
    PmCrowding crowding = budget->crowding;
    PmFinding *finding = pm_finding_new(budget, NULL, ADVICE, "%s", command);
    finding->severity = PM_WARNING;
    pm_finding_explain(finding, "Host %s is oversubscribed: it runs %.0f %s on %s.", crowding.host,
                       crowding.threads, crowding.threads > crowding.ranks ? "threads" : "ranks",
                       pm_counted(cores, "cores"));
    return finding;
}

/* The run with most threads on a host among those that had a core for each; NULL if there is none. */
static const PmPoint *last_fitting(const PmSeriesContext *context, double cores)
{
    const PmPoint *fitting = NULL;
    for (size_t p = 0; context->baseline && p + 1 < context->series->points->len; p++) {
        const PmPoint *point = pm_series_point(context->series, p);
        double threads = pm_series_context_budget(context, point)->crowding.threads;
        fitting = threads > 0 && threads <= cores ? point : fitting;
    }
    return fitting;
}

static void judge_against(const PmSeriesContext *context, const PmPoint *fitting, double cores)
{
    PmTimeBudget *budget = context->budget;
    const PmTimeBudget *before = pm_series_context_budget(context, fitting);
    double ideal = pm_series_ideal_time(context->series, pm_series_last(context->series)) /
                   pm_series_ideal_time(context->series, fitting);
    g_autofree double *losses = g_new0(double, budget->n_events + 1);
    double now = 0, then = 0;
    for (size_t e = 0; e < budget->n_events; e++) {
        const PmEventBudget *event = &budget->events[e];
        /* Serial work does not shrink with the count, however many cores there are. */
        if (event->activity != PM_ACTIVITY_WORK || event->category == PM_CATEGORY_IO || event->idle > 0 ||
            event->mean < 1e-4 * budget->time)
            continue;
        const PmEventBudget *same = pm_time_budget_event(before, event->name);
        double usual = same ? ideal * same->mean : 0;
        losses[e] = event->mean - usual;
        /* Taking turns slows all work, so one routine that grows much cannot stand for it. */
        now += fmin(event->mean, 1.5 * threads_to_a_core(budget->crowding) * usual);
        then += usual;
    }
    if (!(now > then * pow(threads_to_a_core(budget->crowding), TAKES_TURNS)) ||
        now - then < PM_NOTE_SHARE * budget->time)
        return;
    PmFinding *finding = find_oversubscribed(budget, cores, "efficiency");
    pm_finding_explain(finding,
                       " Work takes %s times as long as it should after the run at %s, where each still had "
                       "a core. The loss is in ",
                       pm_figure(1 + pm_time_budget_sum(budget, losses) / then),
                       pm_series_context_count(context, fitting));
    pm_finding_charge_and_list(budget, finding, losses);
    pm_finding_explain(finding, ".");
}

void pm_rule_oversubscribed(const PmSeriesContext *context)
{
    PmCrowding crowding = context->budget->crowding;
    double cores = fewest_cores(crowding);
    if (cores == 0 || crowding.threads <= cores)
        return;
    const PmPoint *fitting = last_fitting(context, cores);
    /* Without a run to compare, the metadata must leave no doubt. A first thread that is pinned before the
     * profiler starts does not show its workers' CPUs, so that list can only be held against the ranks. */
    if (fitting)
        judge_against(context, fitting, cores);
    else if (crowding.allowed > 0 && crowding.ranks > crowding.allowed)
        find_oversubscribed(context->budget, crowding.allowed, "info --show metadata");
    else if (crowding.allowed == 0 && crowding.ranks > SOCKETS_AND_SIBLINGS * crowding.cores)
        find_oversubscribed(context->budget, crowding.cores, "info --show metadata");
}
