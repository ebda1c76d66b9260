#include "cmd/inputs/single_trial.h"
#include "core/base/names.h"
#include "core/base/notes.h"
#include "core/view/dense.h"
#include "stats/threads/distribution.h"

enum {
    DEFAULT_EVENTS = 12,
    MOST_BINS = 10000,
};

static bool histogram_run(PmInvocation *invocation, GError **error)
{
    size_t bins = 0;
    if (!pm_option_whole(invocation->arguments, "bins", 1, MOST_BINS, &bins, error))
        return false;
    if (bins && !pm_invocation_wants(invocation, "bins"))
        return pm_fail_usage(error, "--bins applies to the table bins; leave out one of --bins and --show");
    g_autoptr(PmOpenTrial) opened = pm_invocation_open_trial(invocation, DEFAULT_EVENTS, error);
    if (!opened)
        return false;
    PmView *view = opened->view;
    if (pm_invocation_wants(invocation, "bins") && view->n_events > 1) {
        g_autofree char *routine = pm_name_routine(view->events[0].name);
        pm_note(
            "the bins are those of the largest event, %s; --events picks another, and --show boxes compares "
            "several",
            routine);
    }
    if (!pm_invocation_wants(invocation, "boxes"))
        view->n_events = MIN(view->n_events, 1);
    g_autoptr(PmMatrix) matrix = pm_view_take_matrix_with_gaps(view, error);
    if (!matrix)
        return false;
    if (pm_invocation_wants(invocation, "boxes"))
        pm_invocation_add(invocation, pm_boxes_table(view, matrix));
    if (!pm_invocation_wants(invocation, "bins"))
        return true;
    PmTable *table = pm_bins_table(view, matrix, 0, bins, error);
    return table && pm_invocation_add(invocation, table);
}

const PmCommand pm_command_histogram = {
    .name = "histogram",
    .summary = "show how events are distributed over the threads",
    .description =
        "Counts the threads of one trial by their value of one event: the largest that the selection "
        "keeps. The table boxes compares the 12 largest events by their quartiles and outliers.",
    .examples = "  perfmine histogram data/scaling/p64 --events MPI_Barrier --plot histogram.svg\n"
                "  perfmine histogram data/scaling/p64 --show boxes --plot boxes.svg\n",
    .options =
        (const PmOption[]){
            {"bins", .value = "N",
             .help = "the number of bins (default: 10 to 60, by the number of threads)"},
            {0},
        },
    .tables =
        (const PmTableKind[]){
            {"bins", "the threads in each range of one event's values", pm_plot_histogram},
            {"boxes", "quartiles, whiskers and outliers of each event", pm_plot_boxes},
            {0},
        },
    .run = histogram_run,
};
