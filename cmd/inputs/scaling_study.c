#include "cmd/inputs/scaling_study.h"

#include <string.h>

#include "core/base/notes.h"
#include "core/base/text.h"
#include "stats/study/measure.h"
#include "store/catalog.h"

static const PmOptionGroup baseline_options = {
    "Baseline",
    (const PmOption[]){
        {"baseline", .value = "WHICH",
         .help = "compare with a count, another input, or a series (default: each series' smallest count)"},
        {0},
    },
};

const PmOptionGroup *const pm_scaling_groups[] = {&baseline_options, &pm_study_options, PM_ANALYSIS_OPTIONS,
                                                  NULL};

bool pm_option_check_steps(const PmArguments *arguments, GError **error)
{
    const char *steps = pm_option_text(arguments, "steps");
    double number;
    return !steps || !pm_text_to_number(steps, &number) || number > 0 ||
           pm_fail_usage(error, "--steps takes a number above 0 or a metadata key, not '%s'", steps);
}

static const PmSeries *series_named(const PmStudy *study, const char *name)
{
    for (size_t i = 0; *name && i < study->all_series->len; i++)
        if (strcmp(pm_study_series(study, i)->name, name) == 0)
            return pm_study_series(study, i);
    return NULL;
}

static bool choose_baseline(PmInvocation *invocation, PmStudy *study, PmEventUse events, GError **error)
{
    const char *baseline = pm_option_text(invocation->arguments, "baseline");
    double count;
    if (!baseline)
        return true;
    if (pm_text_to_number(baseline, &count))
        return pm_study_baseline_at(study, count, error);
    const PmSeries *series = series_named(study, baseline);
    if (series) {
        pm_study_share_baseline(study, series->baseline);
        return true;
    }
    if (strcmp(baseline, "-") != 0 && !g_file_test(baseline, G_FILE_TEST_EXISTS) && !pm_names_store(baseline))
        return pm_fail(
            error, "--baseline '%s' is no count, series or path; give a count, such as 4, or a run's path",
            baseline);
    g_autoptr(GPtrArray) runs = pm_invocation_read_runs(invocation, baseline, events, true, error);
    return runs && pm_study_take_baseline(study, runs, baseline, error);
}

static PmStudy *open_with_baseline(PmInvocation *invocation, PmEventUse events, GError **error)
{
    g_autoptr(PmStudy) study = pm_invocation_open_study(invocation, PM_ACROSS_COUNTS, events, error);
    return study && choose_baseline(invocation, study, events, error) ? g_steal_pointer(&study) : NULL;
}

PmStudy *pm_invocation_open_counts(PmInvocation *invocation, PmEventUse events, GError **error)
{
    PmStudy *study = open_with_baseline(invocation, events, error);
    if (study && study->all_series->len == 1 && !pm_study_curves(study, false))
        pm_note("every run has the count %.15g; to see how it scales, give trials at two counts or more",
                pm_study_series(study, 0)->baseline->count);
    return study;
}

PmStudy *pm_invocation_start_scaling(PmInvocation *invocation, bool of_efficiency, GError **error)
{
    PmEventUse events = pm_invocation_wants(invocation, "events") ? PM_EVENTS_IF_ANY : PM_EVENTS_UNUSED;
    if (pm_invocation_shows(invocation, "events") || pm_invocation_shows(invocation, "pop"))
        events = PM_EVENTS_NEEDED;
    bool compares = pm_invocation_wants(invocation, "total") || pm_invocation_wants(invocation, "events") ||
                    pm_option_given(invocation->arguments, "floor");
    g_autoptr(PmStudy) study = compares ? open_with_baseline(invocation, events, error)
                                        : pm_invocation_open_counts(invocation, events, error);
    if (!study || (compares && !pm_study_check_counts(study, error)))
        return NULL;
    /* A formula's values are of interest by themselves, and a table's column is there to be compared. */
    if (!study->measure.definition && !pm_study_require_direction(study, invocation->command->name, error))
        return NULL;
    if (!pm_metric_has_direction(&study->measure))
        pm_warn("%s is not a cost as time is, so it has no speedup or efficiency; add --lower-is-better or "
                "--higher-is-better to get them",
                study->measure.name);
    if (invocation->selection->value != PM_EXCLUSIVE)
        pm_note("--value applies to time, speedup and efficiency in the table events; losses and totals stay "
                "as they are");
    if (invocation->selection->level != PM_LEVEL_FLAT && !pm_invocation_wants(invocation, "events"))
        pm_note("--level applies to the table events; add --show events");
    if (pm_study_has_events(study) && pm_invocation_wants(invocation, "events"))
        pm_invocation_add(invocation, pm_scaling_events_table(study, of_efficiency));
    return g_steal_pointer(&study);
}
