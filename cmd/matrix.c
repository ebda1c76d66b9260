#include "cmd/subject.h"
#include "core/dense.h"
#include "stats/summary.h"

static bool matrix_run(PmCall *call, GError **error)
{
    g_autoptr(PmSubject) subject = pm_call_open_subject(call, 0, error);
    if (!subject)
        return false;
    g_autoptr(PmMatrix) matrix = pm_view_take_matrix_with_gaps(subject->view, error);
    if (!matrix)
        return false;
    pm_call_add(call, pm_matrix_table(subject->view, matrix));
    return true;
}

const PmCommand pm_command_matrix = {
    .name = "matrix",
    .summary = "write one trial as a table of threads by events",
    .description =
        "Writes a row for each thread and a column for each event, the largest first. perfmine reads "
        "this table back as a profile. Its plot is a heat map.",
    .examples = "  perfmine matrix data/scaling/p64 --top 12 --plot matrix.svg\n"
                "  perfmine matrix data/scaling/p08 --value calls -o calls.csv\n",
    .tables =
        (const PmTableKind[]){
            {"matrix", "rank, thread, and then an event a column", pm_plot_matrix},
            {0},
        },
    .run = matrix_run,
};
