#include "cmd/cli/invocation.h"
#include "core/base/notes.h"
#include "stats/compare/history_tables.h"

enum {
    STATUS_REGRESSION = 3
};

typedef struct {
    GPtrArray *runs;
    PmSelection *selection;
} Collection;

static bool collect_run(PmTrial **trial, void *data, GError **error)
{
    const Collection *collection = data;
    return pm_runs_add(collection->runs, *trial, collection->selection, true, error);
}

static bool read_options(const PmInvocation *invocation, PmHistoryOptions *options, GError **error)
{
    int gate_events = false;
    *options = (PmHistoryOptions){
        PM_HISTORY_DEFAULTS, .order = pm_option_text(invocation->arguments, "order"),
        .series_keys = pm_option_all(invocation->arguments, "series"), .selection = invocation->selection};
    if (!pm_option_number(invocation->arguments, "threshold", 0, 1e5, &options->threshold, error) ||
        !pm_option_choice(invocation->arguments, "gate", "total|events", &gate_events, error) ||
        !pm_option_whole(invocation->arguments, "confirm", 1, 1000, &options->confirm, error))
        return false;
    options->gate_events = gate_events;
    return true;
}

static bool regress_run(PmInvocation *invocation, GError **error)
{
    PmHistoryOptions options;
    PmRequest request = pm_invocation_request(invocation, 0, 0);
    request.count_optional = request.statistics_suffice = true;
    request.count_column = pm_option_text(invocation->arguments, "by");
    g_autoptr(GPtrArray) runs =
        invocation->preloaded.runs ? pm_runs_borrow(invocation->preloaded.runs) : pm_runs_new();
    if (!read_options(invocation, &options, error))
        return false;
    request.event_use = options.gate_events ? PM_EVENTS_NEEDED : PM_EVENTS_IF_ANY;
    if (!invocation->preloaded.runs &&
        !pm_invocation_visit(invocation, &request, collect_run, &(Collection){runs, invocation->selection},
                             error))
        return false;
    g_autoptr(PmHistory) history = pm_history_new(runs, options, error);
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
            {"threshold", .value = "P", .help = "fail on a rise of more than P percent (default: 5)"},
            {"gate", .value = "total|events", .help = "what can fail: the run time (default), or events too"},
            {"confirm", .value = "N", .help = "the latest level needs N runs to count (default: 1)"},
            {"series", .value = "KEY", .repeats = true,
             .help = "a history for each value of this key, as there is for each core count"},
            {"by", .value = "COLUMN", .help = "a timing table's column of core counts, if it is not evident"},
            {0},
        },
    .tables =
        (const PmTableKind[]){
            {"changes", "each change of level, with its first trial", pm_plot_history},
            {"levels", "the value and level of every run", pm_plot_history},
            {"metadata", "the settings that changed with those trials", NULL},
            {0},
        },
    .run = regress_run,
};
