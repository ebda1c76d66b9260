#include "stats/threads/thread_stacks.h"

#include <math.h>

#include "stats/threads/summary.h"

static bool fills_thread_time(const PmSelection *selection)
{
    return selection->value == PM_EXCLUSIVE && !selection->events->len && !selection->groups->len &&
           selection->level != PM_LEVEL_SAMPLE;
}

PmTable *pm_thread_stacks_table(const PmView *view, const PmMatrix *matrix, size_t most, GError **error)
{
    if (view->selection->value == PM_INCLUSIVE || !pm_metric_adds_up(view->metric)) {
        pm_fail_usage(error,
                      "%s does not add up over events, so it cannot be stacked; leave out --style bars",
                      pm_quantity_label(view->metric, view->selection->value));
        return NULL;
    }
    size_t events = MIN(matrix->columns, most);
    g_autoptr(PmMatrix) parts = pm_matrix_new(matrix->rows, events + 1, error);
    if (!parts)
        return NULL;
    for (size_t row = 0; row < matrix->rows.count; row++) {
        const double *values = pm_matrix_row(matrix, row);
        double *part = pm_matrix_row(parts, row), sum = 0;
        for (size_t e = 0; e < matrix->columns; e++) {
            part[MIN(e, events)] += values[e];
            sum += values[e];
        }
        if (fills_thread_time(view->selection) && view->thread_times[row] - sum > 1e-9 * fabs(sum))
            part[events] += view->thread_times[row] - sum;
    }
    PmTable *table = pm_table_new("stacks");
    table->value_label = pm_quantity_label(view->metric, view->selection->value);
    pm_table_columns(table, PM_NUMBER, "rank,thread");
    for (size_t e = 0; e < events; e++)
        pm_table_add_column(table, (PmColumn){view->events[e].name, PM_NUMBER, .named_after_event = true});
    pm_table_columns(table, PM_NUMBER, "other");
    pm_table_put_matrix(table, view->trial, parts);
    return table;
}
