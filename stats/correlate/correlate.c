#include "stats/correlate/correlate.h"

#include <math.h>

#include "core/base/names.h"
#include "core/base/notes.h"
#include "core/base/text.h"

enum {
    MOST_EVENTS = 5000
};

static bool check_enough_varies(const PmCorrelation *correlation, GError **error)
{
    const PmView *view = correlation->view;
    g_autoptr(GPtrArray) constant = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < view->n_events; i++)
        if (!pm_column_varies(correlation->of_values->ranges, i))
            g_ptr_array_add(constant, pm_name_routine(view->events[i].name));
    g_autofree char *list = pm_join_some(constant, 4);
    if (view->n_events - constant->len < 2)
        return pm_fail(error,
                       "%s: correlation needs two events that vary between threads%s%s; choose others with "
                       "--events or --top",
                       view->trial->origin, constant->len ? ", and these do not: " : "", list);
    if (constant->len)
        pm_note("the same on every thread, and so without a correlation: %s", list);
    return true;
}

PmCorrelation *pm_correlation_new(const PmView *view, const PmMatrix *matrix, bool spearman, bool with_pairs,
                                  GError **error)
{
    size_t threads = matrix->rows.total;
    if (threads < 3) {
        pm_fail(error, "%s: has %zu thread%s, and correlation needs at least 3; use a larger run",
                view->trial->origin, threads, pm_plural(threads));
        return NULL;
    }
    if (matrix->columns > MOST_EVENTS) {
        pm_fail(error, "%s: %zu events make too many pairs; keep at most %d with --top", view->trial->origin,
                matrix->columns, MOST_EVENTS);
        return NULL;
    }
    g_autoptr(PmCorrelation) correlation = g_new(PmCorrelation, 1);
    *correlation = (PmCorrelation){view, pm_moments_new(matrix, with_pairs && !spearman), NULL};
    if (!check_enough_varies(correlation, error))
        return NULL;
    if (spearman) {
        g_autoptr(PmMatrix) ranks = pm_rank_columns(matrix, error);
        if (!ranks)
            return NULL;
        correlation->of_ranks = pm_moments_new(ranks, with_pairs);
    }
    return g_steal_pointer(&correlation);
}

void pm_correlation_free(PmCorrelation *correlation)
{
    pm_moments_free(correlation->of_values);
    g_clear_pointer(&correlation->of_ranks, pm_moments_free);
    g_free(correlation);
}

static const PmMoments *moments_for_r(const PmCorrelation *correlation)
{
    return correlation->of_ranks ? correlation->of_ranks : correlation->of_values;
}

static PmTable *start_table(const PmCorrelation *correlation, const char *name)
{
    PmTable *table = pm_table_new(name);
    table->value_label = correlation->of_ranks ? "Spearman's r" : "Pearson's r";
    return table;
}

typedef struct {
    uint32_t a, b;
    double r;
    bool single_thread;
} Pair;

/* Pairs that differ only by rounding keep the order of their events' sizes. */
static int strongest_first(const void *a, const void *b)
{
    const Pair *left = a, *right = b;
    if (left->single_thread != right->single_thread)
        return left->single_thread ? 1 : -1;
    return pm_compare_strengths(fabs(left->r), fabs(right->r));
}

PmTable *pm_correlation_pairs_table(const PmCorrelation *correlation)
{
    const PmMoments *moments = moments_for_r(correlation);
    g_autoptr(GArray) pairs = g_array_new(false, false, sizeof(Pair));
    for (uint32_t a = 0; a < moments->columns; a++) {
        for (uint32_t b = a + 1; b < moments->columns; b++) {
            double r = pm_pearson(moments, a, b);
            if (!isnan(r))
                g_array_append_vals(pairs, &(Pair){a, b, r, pm_rests_on_one_row(moments, a, b)}, 1);
        }
    }
    g_array_sort(pairs, strongest_first);

    PmTable *table = start_table(correlation, "pairs");
    pm_table_columns(table, PM_EVENT, "event_a,event_b");
    pm_table_columns(table, PM_NUMBER, "r,slope,intercept,p_value,single_thread");
    for (size_t i = 0; i < pairs->len; i++) {
        Pair pair = g_array_index(pairs, Pair, i);
        PmLine line = pm_fit_line(correlation->of_values, pair.a, pair.b);
        pm_table_text(table, correlation->view->events[pair.a].name);
        pm_table_text(table, correlation->view->events[pair.b].name);
        pm_table_put(table, pair.r, line.slope, line.intercept, pm_correlation_p_value(pair.r, moments->rows),
                     pair.single_thread);
    }
    return table;
}

PmTable *pm_correlation_matrix_table(const PmCorrelation *correlation)
{
    const PmView *view = correlation->view;
    PmTable *table = start_table(correlation, "matrix");
    pm_table_columns(table, PM_EVENT, "event");
    for (size_t i = 0; i < view->n_events; i++)
        pm_table_add_column(table, (PmColumn){view->events[i].name, PM_NUMBER, .named_after_event = true});
    for (size_t a = 0; a < view->n_events; a++) {
        pm_table_text(table, view->events[a].name);
        for (size_t b = 0; b < view->n_events; b++)
            pm_table_put(table, pm_pearson(moments_for_r(correlation), MIN(a, b), MAX(a, b)));
    }
    return table;
}
