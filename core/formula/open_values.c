#include "core/formula/open_values.h"

#include "core/formula/formula.h"

typedef struct {
    bool wanted, is_operand;
    PmFields by_thread; /* beyond those of the request */
} Need;

/* Marks what one value of --metric needs and finds its main metric, if the trial can give it. */
static void add_needs(const PmTrial *trial, const char *typed, Need *needs, size_t *main)
{
    const PmMetric *metric = pm_trial_find_metric(trial, typed, NULL);
    g_autoptr(PmFormula) formula = !metric && typed ? pm_formula_new(trial, typed, NULL) : NULL;
    if (!metric && !formula)
        return;
    *main = metric ? (size_t)(metric - pm_trial_metric(trial, 0)) : formula->main;
    needs[*main].wanted = true;
    needs[*main].is_operand |= formula != NULL;
    for (size_t i = 0; formula && i < formula->n_operands; i++) {
        if (formula->operands[i] == PM_CALLS_OPERAND)
            needs[*main].by_thread |= PM_FIELD(PM_CALLS);
        else
            needs[formula->operands[i]].wanted = needs[formula->operands[i]].is_operand = true;
    }
}

/* It tells which threads have launched work on a GPU. */
static const PmMetric *reads_gpu_time(const PmTrial *trial, const PmRequest *request)
{
    return request->side == PM_SIDE_DEVICE || request->gpus ? pm_trial_gpu_time(trial) : NULL;
}

static void open_metric(PmTrial *trial, PmMetric *metric, const PmRequest *request, Need need, bool several)
{
    /* Which threads count may be known only when all are read, and then their values cannot be summed yet. */
    bool sums_later = request->ranks || request->threads || reads_gpu_time(trial, request) ||
                      (several && request->skip_damaged);
    PmFields by_thread = request->by_thread | need.by_thread | (sums_later ? request->summed : 0);
    bool only_sums = request->sums_suffice && !sums_later && !need.is_operand;
    PmFields summed = request->storage || request->all_metrics || only_sums ? request->summed
                                                                            : request->summed & ~by_thread;
    PmFields fields = need.wanted ? trial->fields : 0;
    metric->values = pm_values_new(by_thread & fields, summed & fields, 0);
    metric->values->only_sums = only_sums;
    pm_values_attach(metric->values, trial->threads, trial->events, request->kinds, request->storage);
}

size_t pm_trial_open_values(PmTrial *trial, const PmRequest *request)
{
    g_autofree Need *needs = g_new0(Need, trial->metrics->len + 1);
    size_t main = 0, wanted = 0;
    add_needs(trial, request->metric, needs, &main);
    for (size_t i = 0, its_main; request->further_metrics && i < request->further_metrics->len; i++)
        add_needs(trial, request->further_metrics->pdata[i], needs, &its_main);
    const PmMetric *gpu_time = reads_gpu_time(trial, request);
    if (gpu_time) {
        needs[gpu_time - pm_trial_metric(trial, 0)].wanted = true;
        needs[gpu_time - pm_trial_metric(trial, 0)].by_thread |= PM_FIELD(PM_EXCLUSIVE);
    }
    for (size_t m = 0; m < trial->metrics->len; m++) {
        needs[m].wanted |= request->all_metrics;
        wanted += needs[m].wanted;
    }
    for (size_t m = 0; m < trial->metrics->len; m++)
        if (needs[m].wanted || m == main)
            open_metric(trial, pm_trial_metric(trial, m), request, needs[m],
                        wanted > 1 || request->all_metrics);
    /* Which threads are idle must not depend on the metric, and a rare counter may miss a busy one. */
    for (size_t m = 0; trial->metrics_are_sparse && m < trial->metrics->len; m++) {
        PmMetric *witness = pm_trial_metric(trial, m);
        if (witness->values)
            continue;
        open_metric(trial, witness, request, (Need){0}, false);
        witness->values->only_signs = true;
    }
    trial->main_metric = main;
    return main;
}
