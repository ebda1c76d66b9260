#include "cmd/inputs/subject.h"
#include "core/base/notes.h"
#include "core/view/dense.h"
#include "stats/threads/summary.h"
#include "stats/threads/thread_stacks.h"

static bool matrix_run(PmCall *call, GError **error)
{
    pm_call_ignore_region(call);
    int bars = false;
    if (!pm_option_choice(call->arguments, "style", "heat|bars", &bars, error))
        return false;
    g_autoptr(PmSubject) subject = pm_call_open_subject(call, 0, error);
    if (!subject)
        return false;
    g_autoptr(PmMatrix) matrix = pm_view_take_matrix_with_gaps(subject->view, error);
    if (!matrix)
        return false;
    PmTable *table = pm_call_add(call, pm_matrix_table(subject->view, matrix));
    if (bars && !pm_call_wants_plot(call, "matrix"))
        pm_note("--style changes only the plot; add --plot FILE or --plot term");
    else if (bars)
        return (table->plot_data = pm_thread_stacks_table(subject->view, matrix, PM_COLOURS, error)) != NULL;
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
