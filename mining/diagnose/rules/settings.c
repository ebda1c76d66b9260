/* Runs that are compared although they did not do the same thing. */
#include "core/base/text.h"
#include "mining/diagnose/rules/rules.h"

/* Words of keys that should hold at every count of a series. */
#define FIXED_WORDS \
    "executable|executablepath|compiler|compilerversion|cflags|flags|version|commit|revision|build|cluster|" \
    "machine|timesteps|steps|precision|solver"

static const char *show_metadata(const PmSeriesContext *context)
{
    return context->baseline && context->budget->run->from_table ? "speedup" : "info --show metadata";
}

static void compare_counts(const PmSeriesContext *context)
{
    const PmPoint *first = context->series->baseline;
    for (size_t p = 1; p < context->series->points->len; p++) {
        const PmPoint *point = pm_series_context_point(context, p);
        g_autoptr(GArray) differences =
            pm_differences_of_sets((PmRunSpan){(PmRunSummary *const *)first->runs->pdata, first->runs->len},
                                   (PmRunSpan){(PmRunSummary *const *)point->runs->pdata, point->runs->len});
        for (guint i = differences->len; i-- > 0;) {
            const PmDifference *difference = &g_array_index(differences, PmDifference, i);
            bool fixed = pm_has_word(difference->key, FIXED_WORDS) ||
                         pm_word_index(difference->key, "CPU Type|iterations") >= 0;
            if (!fixed || !difference->before || !difference->after || pm_key_names_result(difference->key) ||
                pm_has_word(difference->key, "os|per"))
                g_array_remove_index(differences, i);
        }
        g_autofree char *text = pm_differences_text(differences);
        if (!text)
            continue;
        PmFinding *finding =
            pm_finding_new(context->budget, NULL,
                           "Repeat the study with one build and one input, or leave runs out with --where. "
                           "Otherwise the speedup measures this difference too.",
                           "%s", show_metadata(context));
        finding->severity = PM_WARNING;
        pm_finding_explain(finding, "The runs at %s and at %s differ in more than the count: %s.",
                           pm_counted(first->count, context->all->count_label),
                           pm_counted(point->count, context->all->count_label), text);
        return;
    }
}

void pm_rule_mixed_settings(const PmSeriesContext *context)
{
    const PmSeriesContexts *all = context->all;
    if (!all->mixed.differences) {
        compare_counts(context);
        return;
    }
    if (context != &g_array_index(all->list, PmSeriesContext, 0) || context->history)
        return;
    if (!all->counted) {
        pm_finding_explain(
            pm_finding_new(context->budget, NULL,
                           pm_phrase("Name the parameter that counts the cores, as in --by %s.",
                                     pm_quoted(all->mixed.keys->pdata[0])),
                           "info --show metadata"),
            "The runs differ in %s, and no parameter is plainly a number of cores, so scaling was not "
            "judged.",
            pm_listed(all->mixed.keys));
        return;
    }
    bool parted = all->keys == all->mixed.keys;
    PmFinding *finding = pm_finding_new(
        context->budget, NULL,
        parted ? pm_phrase("If that is intended, say so with%s, which other commands need too.",
                           all->mixed.options)
               : pm_phrase("Part them with%s, or keep one kind with --where.", all->mixed.options),
        "%s", show_metadata(context));
    finding->severity = PM_WARNING;
    pm_finding_explain(finding, "Runs at the same count differ in %s. They were %s.", all->mixed.differences,
                       parted ? pm_phrase("judged apart, as %u series", all->list->len)
                              : "averaged as if they were repeats");
}
