/* Files and memory. */
#include <math.h>

#include "core/base/names.h"
#include "mining/diagnose/rules/rules.h"
#include "stats/counters/tables.h"

#define LARGE_LEAK 1e6        /* bytes of a rank */
#define SMALL_REQUEST 65536.0 /* bytes */

static double sum_column(const PmTable *table, const char *column)
{
    double sum = 0;
    for (size_t row = 0; row < pm_table_height(table); row++)
        sum += fmax(pm_table_number_at(table, row, column), 0);
    return sum;
}

static bool is_found_serial(const PmTimeBudget *budget, const PmEventBudget *event)
{
    for (size_t i = 0; i < budget->findings->len; i++) {
        const PmFinding *finding = budget->findings->pdata[i];
        if (finding->event == event->name && g_str_equal(finding->rule, "serial"))
            return true;
    }
    return false;
}

void pm_rule_io(PmTrialContext *context)
{
    PmTimeBudget *budget = context->budget;
    g_autofree double *costs = pm_trial_context_delays(context), *own = g_new0(double, budget->n_events + 1);
    g_autofree bool *marked = g_new0(bool, budget->n_events + 1);
    for (size_t e = 0; e < budget->n_events; e++) {
        const PmEventBudget *event = &budget->events[e];
        marked[e] = event->category == PM_CATEGORY_IO && !is_found_serial(budget, event);
        own[e] = marked[e] ? fmin(event->mean, event->left) : 0;
        costs[e] = marked[e] ? costs[e] + own[e] : 0;
    }
    g_autoptr(PmTable) files = pm_io_table(context->counters);
    double calls = sum_column(files, "calls"), bytes = sum_column(files, "bytes");
    budget->does_io |= calls > 0;
    if (pm_time_budget_sum(budget, costs) < PM_WARNING_SHARE * budget->time)
        return;
    const char *event = budget->events[pm_time_budget_largest(budget, costs)].name;
    PmFinding *finding = pm_finding_new(
        budget, event,
        bytes < SMALL_REQUEST * calls ? "Buffer the data into fewer, larger requests, or use collective I/O."
                                      : "Read and write less or less often, overlap it with computing, and "
                                        "check how the files are striped.",
        "profile %s", pm_events_option(budget, event));
    pm_finding_explain(finding, "I/O takes %s of the run, in ",
                       pm_percent(pm_time_budget_sum(budget, own) / budget->time));
    pm_finding_charge_and_list(budget, finding, own);
    pm_finding_explain(
        finding, ".%s",
        calls > 0 ? pm_phrase(" It moves %s, %s a request.", pm_bytes(bytes), pm_bytes(bytes / calls)) : "");
    double without_delays = finding->won;
    pm_finding_charge_delays(context, finding, marked);
    if (finding->won > without_delays)
        pm_finding_explain(finding, " In all that is %s, or %s of the run.",
                           pm_amount(budget->metric, finding->won), pm_percent(finding->won / budget->time));
}

/* It comes late, so that a guess takes no seconds from what was measured. */
void pm_rule_guessed_io(const PmSeriesContext *context)
{
    PmTimeBudget *budget = context->budget;
    g_autofree double *own = g_new0(double, budget->n_events + 1);
    for (size_t e = 0; e < budget->n_events; e++) {
        const PmEventBudget *event = &budget->events[e];
        if (event->named_like_io && !is_found_serial(budget, event))
            own[e] = fmin(event->mean, event->left);
    }
    double share = pm_time_budget_sum(budget, own) / budget->time;
    if (!(share >= PM_WARNING_SHARE))
        return;
    const char *event = budget->events[pm_time_budget_largest(budget, own)].name;
    PmFinding *finding =
        pm_finding_new(budget, event,
                       "Check whether this is I/O, as with tau_exec -io. If so, read and write "
                       "less or less often, or overlap it with computing.",
                       "profile %s", pm_events_option(budget, event));
    finding->ceiling = budget->does_io ? PM_WARNING : PM_NOTE;
    pm_finding_explain(finding, "I/O may take %s of the run, in ", pm_percent(share));
    pm_finding_charge_and_list(budget, finding, own);
    pm_finding_explain(finding, ". That is a guess from the name%s.",
                       budget->does_io ? ", though the run does show I/O"
                                       : ", which no I/O group or counter supports");
}

void pm_rule_leak(PmTrialContext *context)
{
    g_autoptr(PmTable) leaks = pm_leaks_table(context->counters);
    if (!pm_table_height(leaks))
        return;
    const char *path = pm_table_text_at(leaks, 0, "path");
    double bytes = sum_column(leaks, "bytes");
    PmFinding *finding =
        pm_finding_new(context->budget, *path ? pm_name_leaf(path) : NULL,
                       "Free these blocks. A leak in the time loop grows until a long run is out of memory.",
                       "counters --show leaks");
    finding->severity =
        bytes >= LARGE_LEAK * (double)context->trial->counts.present.ranks ? PM_WARNING : PM_NOTE;
    pm_finding_explain(finding, "%s in %.0f blocks are never freed", pm_bytes(bytes),
                       sum_column(leaks, "blocks"));
    if (*path)
        pm_finding_explain(finding, "; %s of that is allocated in %s",
                           pm_bytes(pm_table_number_at(leaks, 0, "bytes")), pm_short(finding->event));
    pm_finding_explain(finding, ".");
}
