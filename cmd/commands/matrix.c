#include "cmd/inputs/single_trial.h"
#include "core/base/notes.h"
#include "core/view/dense.h"
#include "stats/threads/summary.h"
#include "stats/threads/thread_stacks.h"

static bool matrix_run(PmInvocation *invocation, GError **error)
{
    int bars = false;
    if (!pm_option_choice(invocation->arguments, "style", "heat|bars", &bars, error))
        return false;
    g_autoptr(PmOpenTrial) opened = pm_invocation_open_trial(invocation, 0, error);
    if (!opened)
        return false;
    g_autoptr(PmMatrix) matrix = pm_view_take_matrix_with_gaps(opened->view, error);
    if (!matrix)
        return false;
    PmTable *table = pm_invocation_add(invocation, pm_matrix_table(opened->view, matrix));
    if (bars && !pm_invocation_wants_plot(invocation, "matrix"))
        pm_note("--style changes only the plot; add --plot FILE or --plot term");
    else if (bars)
        return (table->plot_data = pm_thread_stacks_table(opened->view, matrix, PM_COLOURS, error)) != NULL;
    return true;
}

static void plot_in_style(PmScript *script, const PmTable *matrix)
{
    if (matrix->plot_data)
        pm_plot_thread_bars(script, matrix->plot_data);
    else
        pm_plot_matrix(script, matrix);
}

const PmCommand pm_command_matrix = {
    .name = "matrix",
    .summary = "write one trial as a table of threads by events",
    .description =
        "Writes a row for each thread and a column for each event, the largest first. perfmine reads "
        "this table back as a profile. Its plot is a heat map, or a stacked bar for each thread.",
    .examples = "  perfmine matrix data/scaling/p64 --top 12 --plot matrix.svg\n"
                "  perfmine matrix data/scaling/p08 --value calls -o calls.csv\n"
                "  perfmine matrix data/scaling/p16 --style bars --plot bars.svg\n",
    .options =
        (const PmOption[]){
            {"style", .value = "heat|bars",
             .help = "plot a heat map (default), or a stacked bar for each thread"},
            {0},
        },
    .tables =
        (const PmTableKind[]){
            {"matrix", "rank, thread, and then an event a column", plot_in_style},
            {0},
        },
    .run = matrix_run,
};
