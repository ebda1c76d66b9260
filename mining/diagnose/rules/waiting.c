/* Time in the runtime that no rule has traced to a cause. */
#include <math.h>

#include "mining/diagnose/rules/rules.h"

/* Parts of the run. */
#define MUCH_WAITING 0.15
#define RISEN 0.1

void pm_rule_startup(const PmSeriesContext *context)
{
    PmTimeBudget *budget = context->budget;
    for (size_t e = 0; e < budget->n_events; e++) {
        PmEventBudget *event = &budget->events[e];
        if (event->activity < PM_ACTIVITY_STARTUP ||
            event->left < (event->left < event->mean / 2 ? PM_WARNING_SHARE : PM_NOTE_SHARE) * budget->time)
            continue;
        const PmEventBudget *before =
            context->baseline ? pm_time_budget_event(context->baseline, event->name) : NULL;
        PmFinding *finding = pm_finding_new(
            budget, event->name,
            event->activity == PM_ACTIVITY_STARTUP
                ? "This is paid once, so it matters only if real runs are this short. To judge the "
                  "rest, add --exclude 'MPI_Init.*|MPI_Finalize'."
                : "This is paid once, and includes waiting for the last rank and perhaps writing the "
                  "profile. To judge the rest, add --exclude 'MPI_Init.*|MPI_Finalize'.",
            "%s %s", before ? "breakdown" : "profile", pm_events_option(budget, event->name));
        pm_finding_explain(finding, "%s takes %s on the mean thread%s", pm_short(event->name),
                           pm_amount(budget->metric, event->mean),
                           event->max > 1.1 * event->mean
                               ? pm_phrase(" and up to %s", pm_amount(budget->metric, event->max))
                               : "");
        if (before)
            pm_finding_explain(finding, ", against %s at %s", pm_amount(budget->metric, before->mean),
                               pm_series_context_count(context, context->series->baseline));
        pm_finding_explain(finding, ".%s",
                           event->left < 0.9 * event->mean ? " Other findings explain part of that." : "");
        pm_finding_charge(budget, finding, event, event->left);
    }
}

/* The smallest count at which there is anyone to wait for; NULL if that is the largest. */
static const PmPoint *first_with_company(const PmSeriesContext *context, PmActivity activity)
{
    for (size_t p = 0; context->baseline && p + 1 < context->series->points->len; p++) {
        const PmPoint *point = pm_series_point(context->series, p);
        const PmTimeBudget *budget = pm_series_context_budget(context, point);
        const PmRunSummary *run = budget->run;
        if (budget->n_events && (activity == PM_ACTIVITY_MPI ? run->ranks != 1 : run->cores != run->ranks))
            return point;
    }
    return NULL;
}

/* How one kind of waiting stands in the run that is judged. */
typedef struct {
    const PmSeriesContext *context;
    PmActivity activity;
    const PmPoint *first; /* as first_with_company */
    double share, before; /* of the run, now and there */
    bool risen;
} Waiting;

/* By event: what no finding has taken of it. */
static double *unexplained(const Waiting *waiting)
{
    const PmTimeBudget *budget = waiting->context->budget;
    double *left = g_new0(double, budget->n_events + 1);
    for (size_t e = 0; e < budget->n_events; e++)
        left[e] = budget->events[e].activity == waiting->activity ? budget->events[e].left : 0;
    return left;
}

/* False if it is not worth a finding. */
static bool measure(Waiting *waiting)
{
    const PmTimeBudget *budget = waiting->context->budget;
    g_autofree double *left = unexplained(waiting);
    double open = pm_time_budget_sum(budget, left) / budget->time;
    waiting->share = fmax(pm_time_budget_total(budget, waiting->activity) / budget->time, open);
    waiting->first = first_with_company(waiting->context, waiting->activity);
    const PmTimeBudget *early =
        waiting->first ? pm_series_context_budget(waiting->context, waiting->first) : NULL;
    waiting->before = early ? pm_time_budget_total(early, waiting->activity) / early->time : NAN;
    waiting->risen = waiting->share - waiting->before >= RISEN && open >= PM_NOTE_SHARE;
    return waiting->risen || open >= MUCH_WAITING;
}

static PmFinding *report(const Waiting *waiting, const char *what, const char *advice)
{
    const PmSeriesContext *context = waiting->context;
    PmTimeBudget *budget = context->budget;
    g_autofree double *left = unexplained(waiting);
    const PmEventBudget *event = &budget->events[pm_time_budget_largest(budget, left)];
    PmFinding *finding = pm_finding_new(budget, event->name, advice, "%s %s",
                                        waiting->risen ? "efficiency --show events" : "profile",
                                        waiting->activity == PM_ACTIVITY_MPI && !event->named_like_mpi
                                            ? "--group MPI --top 5"
                                            : pm_events_option(budget, event->name));
    if (waiting->risen)
        pm_finding_explain(finding, "%s rises from %s of the run at %s to %s at %s.", what,
                           pm_percent(waiting->before), pm_series_context_count(context, waiting->first),
                           pm_percent(waiting->share),
                           pm_series_context_count(context, pm_series_last(context->series)));
    else
        pm_finding_explain(finding, "%s takes %s of the run%s.", what, pm_percent(waiting->share),
                           waiting->first ? pm_phrase(", and %s already at %s", pm_percent(waiting->before),
                                                      pm_series_context_count(context, waiting->first))
                                          : "");
    pm_finding_explain(finding, pm_time_budget_sum(budget, left) < 0.95 * waiting->share * budget->time
                                    ? " What other findings do not explain is in "
                                    : " It is spent in ");
    pm_finding_charge_and_list(budget, finding, left);
    pm_finding_explain(finding, ".");
    return finding;
}

/* A collective is a step of the algorithm with a remedy of its own, while the calls that send, receive and
 * wait are parts of one exchange. No rank leaves it much before the last has come, so what even that one
 * spends there is the operation itself. */
static void report_collective(const Waiting *waiting, PmEventBudget *event)
{
    const PmSeriesContext *context = waiting->context;
    PmTimeBudget *budget = context->budget;
    bool transfers = event->call != PM_CALL_BARRIER && 2 * event->min > event->left;
    const PmEventBudget *before =
        waiting->first ? pm_time_budget_event(pm_series_context_budget(context, waiting->first), event->name)
                       : NULL;
    PmFinding *finding = pm_finding_new(
        budget, event->name,
        transfers
            ? "Call it less often, with less data or among fewer ranks, or overlap its non-blocking form "
              "with computing. If it moves little data, the ranks take turns to come late; a trace shows "
              "that."
            : "The ranks wait here for whichever comes last, and no routine shows why. Synchronise less "
              "often, or use the non-blocking form; a trace shows who is late.",
        "%s %s", before ? "breakdown" : "profile", pm_events_option(budget, event->name));
    pm_finding_explain(finding, "%s takes %s", pm_short(event->name), pm_amount(budget->metric, event->mean));
    if (before)
        pm_finding_explain(finding, ", against %s at %s", pm_amount(budget->metric, before->mean),
                           pm_series_context_count(context, waiting->first));
    if (event->min > 0)
        pm_finding_explain(finding, "; no rank spends less than %s there",
                           pm_amount(budget->metric, event->min));
    pm_finding_explain(finding, ".%s",
                       event->left < 0.9 * event->mean ? " Other findings explain part of that." : "");
    pm_finding_charge(budget, finding, event, event->left);
}

void pm_rule_communication(const PmSeriesContext *context)
{
    PmTimeBudget *budget = context->budget;
    Waiting waiting = {.context = context, .activity = PM_ACTIVITY_MPI};
    if (!measure(&waiting))
        return;
    bool guessed = false;
    for (PmEventBudget *event = budget->events; event < budget->events + budget->n_events; event++) {
        guessed |= event->named_like_mpi;
        if (event->activity == PM_ACTIVITY_MPI && pm_call_is_collective(event->call) &&
            event->left >= PM_NOTE_SHARE * budget->time)
            report_collective(&waiting, event);
    }
    g_autofree double *left = unexplained(&waiting);
    if (pm_time_budget_sum(budget, left) < PM_NOTE_SHARE * budget->time)
        return;
    const char *advice =
        "Overlap messages with computing, synchronise less often, or give each rank more work. "
        "Imbalance that moves from step to step looks the same in a profile; a trace tells them apart.";
    if (!guessed) {
        report(&waiting,
               pm_run_is_report(budget->run) ? "Communication" : "MPI, without start-up and shutdown,",
               advice);
        return;
    }
    PmFinding *finding = report(
        &waiting, "Communication",
        pm_phrase("%s To confirm or correct the guess, use --category 'MPI=RE' or 'compute=RE'.", advice));
    pm_finding_explain(finding, " That is a guess from the names, as MPI itself was not timed.");
    finding->ceiling = PM_WARNING;
}

void pm_rule_thread_waits(const PmSeriesContext *context)
{
    Waiting waiting = {.context = context, .activity = PM_ACTIVITY_THREAD_WAIT};
    if (measure(&waiting))
        report(&waiting, "Waiting for other threads",
               "Use fewer, larger parallel regions, drop needless barriers and locks, and try a dynamic "
               "schedule. Check that each thread is pinned to a core of its own.");
}
