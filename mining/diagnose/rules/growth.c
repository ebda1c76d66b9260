/* Work that does not shrink as it should when cores are added. */
#include <math.h>

#include "core/base/text.h"
#include "mining/diagnose/rules/rules.h"

enum {
    MOST_FINDINGS = 3, /* of one rule */
    LARGE_HOST = 192,  /* cores */
};

#define GROWS 1.2   /* times its least at a smaller count */
#define STAYS 0.8   /* times the baseline's */
#define POOR 0.8    /* its efficiency */
#define COSTLY 0.15 /* of the run: what an event that scales better than that must lose */

typedef enum {
    SCALES,
    GROWTH,
    REPLICATED,
    POOR_SCALING,
} Trend;

static double mean_in(const PmTimeBudget *budget, const PmEventBudget *event)
{
    const PmEventBudget *same = pm_time_budget_event(budget, event->name);
    return same ? same->mean : 0;
}

/* What an event is judged against. */
typedef struct {
    const PmPoint *point;
    double mean, ideal; /* there, and from there at the last count */
} Start;

/* One GPU or one rank may do without some routines, so those start at the first count that runs them. */
static Start start_of(const PmSeriesContext *context, const PmEventBudget *event)
{
    const PmSeries *series = context->series;
    Start start = {series->baseline, mean_in(context->baseline, event), 0};
    for (size_t p = 0; start.mean <= 0 && p + 1 < series->points->len; p++) {
        double mean = mean_in(pm_series_context_budget(context, pm_series_point(series, p)), event);
        start = mean > 0 ? (Start){pm_series_point(series, p), mean, 0} : start;
    }
    start.ideal = start.mean * pm_series_ideal_time(series, pm_series_last(series)) /
                  pm_series_ideal_time(series, start.point);
    return start;
}

static Trend trend_of(const PmSeriesContext *context, const PmEventBudget *event)
{
    Start start = start_of(context, event);
    double first = start.mean, least = first, ideal = start.ideal;
    double own = fmin(event->mean, event->left + event->idle);
    if (ideal >= POOR * own && own - ideal < COSTLY * context->budget->time)
        return SCALES;
    for (size_t p = 1; p + 1 < context->series->points->len; p++) {
        double mean = mean_in(pm_series_context_budget(context, pm_series_point(context->series, p)), event);
        least = mean > 0 && (least <= 0 || mean < least) ? mean : least;
    }
    if (context->series->weak || event->mean > GROWS * least)
        return GROWTH;
    return first > 0 && event->mean >= STAYS * first ? REPLICATED : POOR_SCALING;
}

/* A smaller fault of an event is added to the finding that it has. */
static PmFinding *finding_for(PmTimeBudget *budget, const PmEventBudget *event, double loss,
                              const char *advice)
{
    for (size_t i = 0; i < budget->findings->len; i++) {
        PmFinding *finding = budget->findings->pdata[i];
        if (finding->event == event->name && finding->won > loss &&
            (g_str_equal(finding->rule, "imbalance") || g_str_equal(finding->rule, "serial"))) {
            pm_finding_explain(finding, " Also, the mean of ");
            return finding;
        }
    }
    if (event->is_untimed)
        advice = "The report does not say how this time is spent. If it is start-up and reading the input, "
                 "longer runs will scale better. Otherwise a profiler can name the routines.";
    return pm_finding_new(budget, event->name, advice, "speedup --show events %s",
                          pm_events_option(budget, event->name));
}

static const char *subject_of(const PmEventBudget *event)
{
    return event->is_untimed ? "The time that the report does not divide up" : pm_short(event->name);
}

/* NAN if it is not known. */
static double threads_to_a_host(const PmTimeBudget *budget)
{
    const char *text = pm_metadata_get(budget->run->metadata, "nodes");
    double nodes;
    return budget->crowding.threads > 0                            ? budget->crowding.threads
           : text && pm_text_to_number(text, &nodes) && nodes >= 1 ? budget->run->cores / nodes
                                                                   : NAN;
}

/* True if the hosts have more threads at this point than at the baseline, or may have. */
static bool fills_hosts(const PmSeriesContext *context, const PmPoint *point)
{
    const PmTimeBudget *budget = pm_series_context_budget(context, point);
    double more = threads_to_a_host(budget) - threads_to_a_host(context->baseline);
    return isnan(more) ? budget->run->cores <= LARGE_HOST : more > 0;
}

/* The count from which the event scales as it should, if the hosts fill up until then; else NULL. */
static const PmPoint *plateau_of(const PmSeriesContext *context, const PmEventBudget *event)
{
    g_autofree double *values = g_new(double, context->series->points->len);
    for (size_t p = 0; p < context->series->points->len; p++) {
        const PmPoint *point = pm_series_point(context->series, p);
        values[p] = mean_in(pm_series_context_budget(context, point), event) /
                    pm_series_ideal_time(context->series, point);
    }
    const PmPoint *plateau = values[0] > 0 ? pm_series_context_plateau(context, values) : NULL;
    return plateau && fills_hosts(context, plateau) ? plateau : NULL;
}

static void explain_loss(const PmSeriesContext *context, PmFinding *finding, const PmEventBudget *event,
                         const char *verb)
{
    const PmMetric *metric = context->budget->metric;
    const PmPoint *last = pm_series_last(context->series);
    Start start = start_of(context, event);
    pm_finding_explain(finding, "%s %s: %s at %s and %s at %s, where %s would be ideal.", subject_of(event),
                       verb, pm_amount(metric, start.mean), pm_series_context_count(context, start.point),
                       pm_amount(metric, event->mean), pm_series_context_count(context, last),
                       pm_amount(metric, start.ideal));
    if (event->left < 0.9 * event->mean)
        pm_finding_explain(finding, " Other findings explain part of that.");
}

/* Routines that slow down only over the first counts have one cause: the cores of a host share its memory.
 * Takes their losses out. */
static void report_plateau(const PmSeriesContext *context, double *losses, const char *verb)
{
    PmTimeBudget *budget = context->budget;
    g_autofree double *level = g_new0(double, budget->n_events + 1);
    for (size_t e = 0; e < budget->n_events; e++)
        level[e] = losses[e] > 0 && !budget->events[e].is_untimed && plateau_of(context, &budget->events[e])
                       ? losses[e]
                       : 0;
    if (pm_time_budget_sum(budget, level) < PM_NOTE_SHARE * budget->time)
        return;
    size_t lead = pm_time_budget_largest(budget, level);
    PmEventBudget *event = &budget->events[lead];
    const PmPoint *plateau = plateau_of(context, event);
    PmFinding *finding = pm_finding_new(
        budget, event->name,
        "The cores of a host probably compete for memory bandwidth and cache, so more hosts will not make it "
        "worse. Move less data for each operation, or try fewer threads on each host.",
        "speedup --show events %s", pm_events_option(budget, event->name));
    finding->ceiling = PM_WARNING; /* it does not limit the scaling, and only part of it can be won */
    explain_loss(context, finding, event, verb);
    double crowd = threads_to_a_host(pm_series_context_budget(context, plateau));
    pm_finding_explain(finding, " It loses that by %s%s, and little after.",
                       pm_series_context_count(context, plateau),
                       crowd >= threads_to_a_host(budget) ? ", where a host is full" : "");
    for (size_t e = 0; e < budget->n_events; e++) {
        losses[e] -= level[e];
        level[e] = pm_finding_charge(budget, finding, &budget->events[e], level[e]);
    }
    level[lead] = 0;
    if (pm_time_budget_sum(budget, level) > 0)
        pm_finding_explain(finding, " The rest is lost likewise in %s.", pm_time_budget_list(budget, level));
}

static void report(const PmSeriesContext *context, Trend trend, const char *verb, const char *advice)
{
    PmTimeBudget *budget = context->budget;
    if (!context->baseline || !context->baseline->n_events)
        return;
    double least = PM_NOTE_SHARE * budget->time;
    g_autofree double *losses = g_new0(double, budget->n_events + 1);
    for (size_t e = 0; e < budget->n_events; e++) {
        const PmEventBudget *event = &budget->events[e];
        if (event->activity == PM_ACTIVITY_WORK && event->left >= PM_LEAST_PART * budget->time &&
            trend_of(context, event) == trend)
            losses[e] = fmin(event->left, event->mean) - start_of(context, event).ideal;
    }
    report_plateau(context, losses, verb);
    PmFinding *finding = NULL;
    for (size_t e, made = 0; losses[e = pm_time_budget_largest(budget, losses)] >= least;
         losses[e] = 0, made++) {
        PmEventBudget *event = &budget->events[e];
        if (made < MOST_FINDINGS) {
            finding = finding_for(budget, event, losses[e], advice);
            explain_loss(context, finding, event, verb);
        } else {
            pm_finding_explain(finding, " %s loses %s likewise.", subject_of(event),
                               pm_amount(budget->metric, losses[e]));
        }
        pm_finding_charge(budget, finding, event, losses[e]);
    }
}

void pm_rule_growth(const PmSeriesContext *context)
{
    report(context, GROWTH, "grows with the count",
           context->series->weak
               ? "Look for loops or tables over all ranks. If it grows only until a node is full, "
                 "the cores compete for memory bandwidth."
               : "Look for loops, searches or tables over all ranks, and use a reduction or only "
                 "the neighbours instead. It will get worse with every core that is added.");
}

void pm_rule_replicated(const PmSeriesContext *context)
{
    report(context, REPLICATED, "does not get shorter",
           "Every core seems to do all of this work, so it is a serial section. Divide it among them, or do "
           "it once and store the result.");
}

void pm_rule_poor_scaling(const PmSeriesContext *context)
{
    report(context, POOR_SCALING, "shrinks too slowly",
           "Look for work that is repeated on every core, such as halo cells and set-up, and for cores that "
           "compete for memory bandwidth.");
}
