#include "cmd/inputs/study_input.h"
#include "core/base/notes.h"
#include "stats/compare/history_tables.h"
#include "stats/study/measure.h"
#include "stats/study/run_order.h"
#include "stats/study/study_text.h"

enum {
    STATUS_REGRESSION = 3
};

static bool read_options(const PmInvocation *invocation, PmHistoryOptions *options, GError **error)
{
    int gate_events = false;
    *options =
        (PmHistoryOptions){PM_HISTORY_DEFAULTS, .order = pm_option_text(invocation->arguments, "order"),
                           .selection = invocation->selection};
    if (!pm_option_number(invocation->arguments, "threshold", 0, 1e5, &options->threshold, error) ||
        !pm_option_choice(invocation->arguments, "gate", "total|events", &gate_events, error) ||
        !pm_option_whole(invocation->arguments, "confirm", 1, 1000, &options->confirm, error))
        return false;
    options->gate_events = gate_events;
    return true;
}

/* Left out, it would leave the gate to judge an older run. */
static bool check_last_run(const PmStudy *study, GError **error)
{
    const PmRunSummary *last = study->given->pdata[study->given->len - 1];
    return last == study->runs->pdata[study->runs->len - 1] ||
           pm_fail(error,
                   "%s: the last run has failed, so there is nothing to judge; repeat it, or leave it out "
                   "with --where",
                   last->origin);
}

static PmStudy *open_history(PmInvocation *invocation, const PmHistoryOptions *history, GError **error)
{
    PmStudyOptions options;
    if (!pm_invocation_study_options(invocation, PM_ACROSS_REVISIONS, &options, error))
        return NULL;
    g_autoptr(GPtrArray) runs = pm_invocation_read_runs(
        invocation, NULL, history->gate_events ? PM_EVENTS_NEEDED : PM_EVENTS_IF_ANY, false, error);
    g_autoptr(PmStudy) study =
        runs && pm_runs_order(runs, history->order, error) ? pm_study_new(runs, options, error) : NULL;
    if (!study || !check_last_run(study, error))
        return NULL;
    pm_study_explain(study);
    return pm_study_require_direction(study, "regress", error) ? g_steal_pointer(&study) : NULL;
}

static bool regress_run(PmInvocation *invocation, GError **error)
{
    PmHistoryOptions options;
    g_autoptr(PmStudy) study =
        read_options(invocation, &options, error) ? open_history(invocation, &options, error) : NULL;
    g_autoptr(PmHistory) history = study ? pm_history_new(study, NULL, options, error) : NULL;
    if (!history)
        return false;
    pm_history_remark(history);
    if (pm_invocation_wants(invocation, "changes")) {
        PmTable *changes = pm_invocation_add(invocation, pm_history_changes_table(history));
        if (pm_invocation_wants_plot(invocation, "changes"))
            changes->plot_data = pm_history_levels_table(history);
    }
    if (pm_invocation_wants(invocation, "levels"))
        pm_invocation_add(invocation, pm_history_levels_table(history));
    if (invocation->selection->value != PM_EXCLUSIVE)
        pm_note("--value applies to the events; total stays the run time");
    if (pm_invocation_wants(invocation, "metadata"))
        pm_invocation_add(invocation, pm_history_metadata_table(history));
    invocation->status = history->regressed ? STATUS_REGRESSION : 0;
    return true;
}

const PmCommand pm_command_regress = {
    .name = "regress",
    .summary = "find when a history of runs got slower; gate a CI job",
    .description =
        "Finds lasting changes of level in the run time (the event 'total') and in each event, with the "
        "first trial at the new level and the metadata that changed there. A single slow run in the middle "
        "is no change. Exits with status 3 if the run time's latest level exceeds the one before by more "
        "than the threshold.",
    .examples = "  perfmine regress data/history --threshold 10 --plot history.svg\n"
                "  perfmine regress data/history --threshold 10 --order 'UTC Time' --show metadata\n",
    .options =
        (const PmOption[]){
            {"order", .value = "KEY",
             .help = "order the runs by this number, version or ISO date (default: by name)"},
            {"threshold", .value = "P", .help = "fail on a slowdown of more than P percent (default: 5)"},
            {"gate", .value = "total|events", .help = "what can fail: the run time (default), or events too"},
            {"confirm", .value = "N", .help = "the latest level needs N runs to count (default: 1)"},
            {0},
        },
    .groups = (const PmOptionGroup *const[]){&pm_series_options, PM_ANALYSIS_OPTIONS, NULL},
    .tables =
        (const PmTableKind[]){
            {"changes", "each change of level, with its first trial", pm_plot_history},
            {"levels", "the value and level of every run", pm_plot_history},
            {"metadata", "the settings that changed with those trials", NULL},
            {0},
        },
    .run = regress_run,
};
