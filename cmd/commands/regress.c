#include "cmd/inputs/study_input.h"
#include "core/base/notes.h"
#include "core/base/rule_file.h"
#include "stats/compare/history_build.h"
#include "stats/compare/history_tables.h"
#include "stats/compare/history_text.h"
#include "stats/compare/run_order.h"
#include "stats/study/measure.h"
#include "stats/study/study_text.h"

static bool read_accepted(const PmArguments *arguments, GPtrArray *accepted, GError **error)
{
    const GPtrArray *values = pm_option_all(arguments, "accept");
    for (size_t i = 0; values && i < values->len; i++) {
        const char *value = values->pdata[i];
        if (*value != '@') {
            g_ptr_array_add(accepted, g_strdup(value));
            continue;
        }
        g_auto(GStrv) lines = pm_rule_file_read("--accept", value + 1, error);
        if (!lines)
            return false;
        for (char **line = lines; *line; line++)
            if (**line)
                g_ptr_array_add(accepted, g_strdup(*line));
    }
    return true;
}

static bool read_options(const PmInvocation *invocation, GPtrArray *accepted, PmHistoryOptions *options,
                         GError **error)
{
    int gate_events = false;
    *options =
        (PmHistoryOptions){PM_HISTORY_DEFAULTS, .order = pm_option_text(invocation->arguments, "order"),
                           .baseline = pm_option_text(invocation->arguments, "baseline"),
                           .accepted = accepted, .selection = invocation->selection};
    if (!pm_option_number(invocation->arguments, "threshold", 0, 1e5, &options->threshold, error) ||
        !pm_option_choice(invocation->arguments, "gate", "total|events", &gate_events, error) ||
        !pm_option_whole(invocation->arguments, "confirm", 1, 1000, &options->confirm, error) ||
        !pm_option_number(invocation->arguments, "limit", 0, 1e30, &options->limit, error) ||
        !read_accepted(invocation->arguments, accepted, error))
        return false;
    if (pm_option_given(invocation->arguments, "limit") && options->limit == 0)
        return pm_fail_usage(error,
                             "--limit takes a number above 0, such as the seconds that a run may take");
    options->gate_events = gate_events;
    return true;
}

static PmStudy *open_history(PmInvocation *invocation, const PmHistoryOptions *history, GError **error)
{
    PmStudyOptions options;
    if (!pm_invocation_study_options(invocation, PM_ACROSS_REVISIONS, &options, error))
        return NULL;
    invocation->keeps_failed = true;
    g_autoptr(GPtrArray) runs = pm_invocation_read_runs(
        invocation, NULL, history->gate_events ? PM_EVENTS_NEEDED : PM_EVENTS_IF_ANY, false, error);
    g_autoptr(PmStudy) study =
        runs && pm_runs_order(runs, history->order, error) ? pm_study_new(runs, options, error) : NULL;
    if (!study)
        return NULL;
    pm_study_explain(study);
    return pm_study_require_direction(study, "regress", error) ? g_steal_pointer(&study) : NULL;
}

static bool regress_run(PmInvocation *invocation, GError **error)
{
    PmHistoryOptions options;
    g_autoptr(GPtrArray) accepted = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(PmStudy) study = read_options(invocation, accepted, &options, error)
                                   ? open_history(invocation, &options, error)
                                   : NULL;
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
    if (pm_invocation_wants(invocation, "gate"))
        pm_invocation_add(invocation, pm_history_gate_table(history));
    invocation->status = history->fails ? PM_STATUS_REGRESSION : 0;
    return true;
}

const PmCommand pm_command_regress = {
    .name = "regress",
    .summary = "find when a history of runs got slower; gate a CI job",
    .description =
        "Finds lasting changes of level in the run time (the event 'total') and in each event, with the "
        "first trial at the new level and the metadata that changed there. A single slow run in the middle "
        "is no change. Each benchmark and core count is a history of its own. Exits with status 3 if its "
        "present level is worse than its best lasting level since the baseline by more than the threshold, "
        "or if its last run has failed.",
    .examples = "  perfmine regress data/history --threshold 10 --plot history.svg\n"
                "  perfmine regress data/history --threshold 10 --order 'UTC Time' --show metadata\n"
                "  perfmine regress data/history --accept r6 --limit 3 --show gate\n",
    .options =
        (const PmOption[]){
            {"order", .value = "KEY",
             .help =
                 "order the runs by this number, version or date (default: by their dates, or else by name)"},
            {"threshold", .value = "P", .help = "fail on a slowdown of more than P percent (default: 5)"},
            {"baseline", .value = "RUN", .help = "ignore the levels before this trial, commit or date"},
            {"accept", .value = "'RUN [SERIES]'", .repeats = true,
             .help = "accept the slowdown at this run; @FILE has one a line"},
            {"limit", .value = "VALUE",
             .help = "also fail if the last run is worse than this; a time is in seconds"},
            {"gate", .value = "total|events", .help = "what can fail: the run time (default), or events too"},
            {"confirm", .value = "N", .help = "the latest level needs N runs to count (default: 1)"},
            {0},
        },
    .groups = (const PmOptionGroup *const[]){&pm_series_options, PM_ANALYSIS_OPTIONS, NULL},
    .tables =
        (const PmTableKind[]){
            {"changes", "each change of level, with its first trial", pm_plot_history},
            {"levels", "the value and level of every observation", pm_plot_history},
            {"metadata", "the settings that changed with those trials", NULL},
            {"gate", "the verdict on each series", NULL},
            {0},
        },
    .run = regress_run,
};
