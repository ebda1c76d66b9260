/* Runs that are compared although they did not do the same thing. */
#include "mining/diagnose/rules/rules.h"
#include "stats/study/study_text.h"

/* A variant or a revision that differs only between counts is in no series' name. */
static bool should_hold(const PmStudy *study, const PmDifference *difference)
{
    const PmParameter *parameter = pm_parameters_find(study->parameters, difference->key);
    return parameter && !parameter->is_given && !parameter->makes_series && difference->before &&
           difference->after &&
           (parameter->kind == PM_KEY_REVISION || (parameter->kind == PM_KEY_VARIANT && !parameter->numbers));
}

static void compare_counts(const PmSeriesContext *context)
{
    const PmPoint *first = context->series->baseline;
    for (size_t p = 1; p < context->series->points->len; p++) {
        const PmPoint *point = pm_series_point(context->series, p);
        g_autoptr(GArray) differences =
            pm_differences_of_sets((PmRunSpan){(PmRunSummary *const *)first->runs->pdata, first->runs->len},
                                   (PmRunSpan){(PmRunSummary *const *)point->runs->pdata, point->runs->len});
        for (guint i = differences->len; i-- > 0;)
            if (!should_hold(context->all->study, &g_array_index(differences, PmDifference, i)))
                g_array_remove_index(differences, i);
        g_autofree char *text = pm_differences_text(differences);
        if (!text)
            continue;
        PmFinding *finding =
            pm_finding_new(context->budget, NULL,
                           "Repeat the study with one build and one input, or leave runs out with --where. "
                           "Otherwise the speedup measures this difference too.",
                           "info --show metadata");
        finding->severity = PM_WARNING;
        pm_finding_explain(finding, "The runs at %s and at %s differ in more than the count: %s.",
                           pm_series_context_count(context, first), pm_series_context_count(context, point),
                           text);
        return;
    }
}

void pm_rule_mixed_settings(const PmSeriesContext *context)
{
    const PmStudy *study = context->all->study;
    const char *keys = pm_study_own_series_keys(study);
    compare_counts(context);
    if (!keys || context->series != pm_study_series(study, 0))
        return;
    if (study->counted)
        pm_finding_explain(pm_finding_new(context->budget, NULL,
                                          "If they are repeats all the same, add --pool with that key.",
                                          "info --show parameters"),
                           "The runs differ in %s. They were judged apart, as %u series.", keys,
                           study->all_series->len);
    else
        pm_finding_explain(
            pm_finding_new(context->budget, NULL,
                           pm_phrase("Name the parameter that counts the cores, as in --by %s.",
                                     pm_quoted(study->series_keys->pdata[0])),
                           "info --show parameters"),
            "The runs differ in %s, and no parameter is plainly a number of cores, so scaling was not "
            "judged.",
            keys);
}
