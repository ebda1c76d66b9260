#include "mining/diagnose/diagnosis.h"

#include <math.h>

#include "core/base/notes.h"
#include "core/base/text.h"
#include "core/view/view_build.h"
#include "mining/diagnose/context/slowness.h"
#include "mining/diagnose/findings.h"
#include "mining/diagnose/outlook.h"
#include "mining/diagnose/rules/rules.h"
#include "stats/compare/run_order.h"
#include "stats/study/measure.h"
#include "stats/study/study_build.h"
#include "stats/study/study_text.h"

/* It stands in for time where none was measured. */
#define CYCLES "PAPI_TOT_CYC"

struct PmDiagnosis {
    PmDiagnosisOptions options;
    PmDiagnosedStudy study;
    GHashTable *budgets; /* by run */
    PmSeriesContexts *contexts;
};

static void want_metric(GPtrArray *metrics, const char *name)
{
    if (!g_ptr_array_find(metrics, pm_intern(name), NULL))
        g_ptr_array_add(metrics, (void *)pm_intern(name));
}

void pm_diagnosis_widen(PmRequest *request)
{
    static GPtrArray *metrics; /* a request owns nothing */
    metrics = metrics ? metrics : g_ptr_array_new();
    for (size_t i = 0; request->further_metrics && i < request->further_metrics->len; i++)
        want_metric(metrics, request->further_metrics->pdata[i]);
    for (const char *const *name = pm_rule_metrics; *name; name++)
        want_metric(metrics, *name);
    for (const PmTellingCounter *counter = pm_telling_counters; counter->name; counter++)
        want_metric(metrics, counter->name);
    want_metric(metrics, CYCLES);
    request->further_metrics = metrics;
    request->by_thread |= PM_FIELD(PM_EXCLUSIVE) | PM_FIELD(PM_CALLS);
    request->summed |= PM_FIELD(PM_EXCLUSIVE) | PM_FIELD(PM_INCLUSIVE) | PM_FIELD(PM_CALLS);
    request->statistics_suffice = request->count_optional = request->thread_extras = true;
    request->gpus = true;
    request->totals_suffice = false;
}

PmDiagnosis *pm_diagnosis_new(const PmDiagnosisOptions *options)
{
    PmDiagnosis *diagnosis = g_new(PmDiagnosis, 1);
    *diagnosis = (PmDiagnosis){
        .options = *options,
        .study = {.runs = pm_runs_new(), .has_events = true},
        .budgets = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)pm_time_budget_free)};
    return diagnosis;
}

void pm_diagnosis_free(PmDiagnosis *diagnosis)
{
    g_clear_pointer(&diagnosis->contexts, pm_series_contexts_free);
    g_hash_table_unref(diagnosis->budgets);
    g_clear_pointer(&diagnosis->study.compared, pm_study_free);
    g_ptr_array_unref(diagnosis->study.runs);
    g_free(diagnosis);
}

/* The rules need all of a run's time, whichever events the user looks at. */
static bool examine(PmDiagnosis *diagnosis, const PmRunSummary *run, PmTrial *trial, GError **error)
{
    const PmSelection *chosen = diagnosis->options.selection;
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    PmSelection whole = {.metric = chosen->metric,
                         .events = none,
                         .groups = none,
                         .excluded = chosen->excluded,
                         .min_percent = NAN,
                         .ranks = chosen->ranks,
                         .threads = chosen->threads};
    g_autoptr(PmView) view = pm_view_new(trial, &whole, error);
    if (!view)
        return false;
    PmTimeBudget *budget = pm_time_budget_new(run, view);
    g_hash_table_insert(diagnosis->budgets, (void *)run, budget);
    g_autoptr(PmTrialContext) context = pm_trial_context_new(budget, view);
    if (!pm_trial_context_find_delays(context, error))
        return false;
    for (const PmRule *rule = pm_rules; rule->name; rule++) {
        budget->rule = rule->name;
        if (rule->examine && pm_rule_applies(rule, budget))
            rule->examine(context);
    }
    return true;
}

bool pm_diagnosis_add(PmDiagnosis *diagnosis, PmTrial *trial, GError **error)
{
    PmSelection *selection = diagnosis->options.selection;
    GPtrArray *runs = diagnosis->study.runs;
    if (!runs->len && !selection->metric && !pm_trial_find_metric(trial, NULL, NULL) &&
        pm_trial_find_metric(trial, CYCLES, NULL)) {
        pm_note("no time was measured; using " CYCLES);
        selection->metric = CYCLES;
    }
    if (!pm_runs_add(runs, trial, selection, true, error))
        return false;
    const PmRunSummary *run = runs->pdata[runs->len - 1];
    if (!run->from_table && !pm_metric_adds_up(&run->metric))
        return pm_fail_usage(error,
                             "a diagnosis needs values that add up, and %s does not; leave out --metric",
                             run->metric.name);
    if (!run->from_table)
        return examine(diagnosis, run, trial, error);
    diagnosis->study.has_events = false;
    g_hash_table_insert(diagnosis->budgets, (void *)run, pm_time_budget_new(run, NULL));
    return true;
}

/* The series of a history depend on its order, which has to be that of regress. */
static PmStudy *make_study(PmDiagnosis *diagnosis, GError **error)
{
    GPtrArray *runs = diagnosis->study.runs;
    const PmDiagnosisOptions *options = &diagnosis->options;
    g_autoptr(PmStudy) study = pm_study_new(runs, options->study, error);
    if (!study || (study->options.comparison != PM_ACROSS_REVISIONS && !options->order))
        return g_steal_pointer(&study);
    return pm_runs_order(runs, options->order, error) ? pm_study_new(runs, options->study, error) : NULL;
}

PmTable *pm_diagnosis_finish(PmDiagnosis *diagnosis, GError **error)
{
    PmStudy *study = diagnosis->study.compared = make_study(diagnosis, error);
    if (!study || !pm_study_require_direction(study, "a diagnosis", error))
        return NULL;
    pm_study_explain(study);
    PmSeriesContexts *contexts = diagnosis->contexts =
        pm_series_contexts_new(&diagnosis->study, diagnosis->options.order, diagnosis->budgets);
    for (size_t i = 0; i < contexts->list->len; i++) {
        const PmSeriesContext *context = &g_array_index(contexts->list, PmSeriesContext, i);
        for (const PmRule *rule = pm_rules; rule->name; rule++) {
            context->budget->rule = rule->name;
            if (rule->judge && pm_rule_applies(rule, context->budget))
                rule->judge(context);
        }
    }
    PmTable *findings = pm_findings_table(contexts, &diagnosis->options);
    findings->summary = pm_outlook(contexts);
    return findings;
}

const PmDiagnosedStudy *pm_diagnosis_study(const PmDiagnosis *diagnosis)
{
    return &diagnosis->study;
}
