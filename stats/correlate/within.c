#include "stats/correlate/within.h"

#include <math.h>

#include "core/base/notes.h"
#include "core/base/text.h"
#include "core/view/columns.h"

enum {
    FEWEST_THREADS = 3,
    FEWEST_FOR_A_TURN = 5,
    MOST_COLUMNS = 10,
    MOST_ROWS = 5 * 1000 * 1000,
};

#define LEAST_R_FOR_A_TURN 0.2
#define LEAST_SHARE_FOR_A_TURN 0.2

/* The PmCorrelation of each cluster that is large enough. */
static GPtrArray *correlate_clusters(const PmCorrelation *whole, const PmMatrix *matrix,
                                     const uint32_t *labels, size_t k, GError **error)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func((GDestroyNotify)pm_correlation_free);
    for (uint32_t c = 0; c < k; c++) {
        g_autoptr(PmMatrix) own = pm_matrix_copy_group(matrix, labels, c, error);
        if (!own)
            return NULL;
        if (own->rows.total < FEWEST_THREADS)
            break;
        g_autoptr(PmMatrix) ranks = whole->of_ranks ? pm_rank_columns(own, error) : NULL;
        if (whole->of_ranks && !ranks)
            return NULL;
        PmCorrelation *part = g_new(PmCorrelation, 1);
        *part = (PmCorrelation){whole->view, pm_moments_new(own, false),
                                ranks ? pm_moments_new(ranks, false) : NULL};
        g_ptr_array_add(parts, part);
    }
    if (!parts->len) {
        pm_fail(error, "%s: no cluster has the %d threads that correlation needs; set fewer with -k",
                whole->view->trial->origin, FEWEST_THREADS);
        return NULL;
    }
    if (k == 1)
        pm_note("the threads form one cluster, so r within it is r over all; -k divides them");
    if (parts->len < k)
        pm_note("left out: %zu cluster%s of fewer than %d threads", k - parts->len, pm_plural(k - parts->len),
                FEWEST_THREADS);
    return g_steal_pointer(&parts);
}

/* Weak correlations and those of a few threads change sign by chance. */
static bool sign_turns(double overall, double r, size_t threads, size_t all_threads)
{
    return overall * r < 0 && MIN(fabs(overall), fabs(r)) >= LEAST_R_FOR_A_TURN &&
           threads >= FEWEST_FOR_A_TURN && (double)threads >= LEAST_SHARE_FOR_A_TURN * (double)all_threads;
}

static void put_pair(PmTable *within, const PmCorrelation *whole, const GPtrArray *parts, size_t a, size_t b,
                     double overall)
{
    for (size_t c = 0; c < parts->len; c++) {
        const PmCorrelation *part = parts->pdata[c];
        size_t threads = part->of_values->rows;
        double r = pm_pearson(part->of_ranks ? part->of_ranks : part->of_values, a, b);
        PmLine line = isnan(r) ? (PmLine){NAN, NAN} : pm_fit_line(part->of_values, a, b);
        pm_table_text(within, whole->view->events[a].name);
        pm_table_text(within, whole->view->events[b].name);
        pm_table_put(within, (double)c + 1, (double)threads, r, line.slope, line.intercept,
                     pm_correlation_p_value(r, threads), overall,
                     sign_turns(overall, r, threads, whole->of_values->rows));
    }
}

static PmTable *extend_pairs(const PmTable *pairs, const PmTable *within, size_t clusters)
{
    PmTable *table = pm_table_new(pairs->name);
    table->value_label = pairs->value_label;
    for (size_t c = 0; c < pm_table_width(pairs); c++)
        pm_table_add_column(table, *pm_table_column(pairs, c));
    pm_table_columns(table, PM_NUMBER, "sign_turns");
    for (size_t c = 0; c < MIN(clusters, MOST_COLUMNS); c++) {
        g_autofree char *name = g_strdup_printf("r_cluster%zu", c + 1);
        pm_table_add_column(table, (PmColumn){name, .type = PM_NUMBER});
    }
    if (clusters > MOST_COLUMNS)
        pm_note("the table pairs has the %d largest clusters; --show within has all %zu", MOST_COLUMNS,
                clusters);
    for (size_t row = 0; row < pm_table_height(pairs); row++) {
        for (size_t c = 0; c < pm_table_width(pairs); c++) {
            if (pm_table_column(pairs, c)->type == PM_NUMBER)
                pm_table_put(table, pm_table_cell(pairs, row, c).number);
            else
                pm_table_text(table, pm_table_cell(pairs, row, c).text);
        }
        double turns = 0;
        for (size_t c = 0; c < clusters; c++)
            turns = fmax(turns, pm_table_number_at(within, row * clusters + c, "sign_turns"));
        pm_table_put(table, turns);
        for (size_t c = 0; c < MIN(clusters, MOST_COLUMNS); c++)
            pm_table_put(table, pm_table_number_at(within, row * clusters + c, "r"));
    }
    return table;
}

PmTable *pm_correlate_within(const PmCorrelation *correlation, const PmMatrix *matrix, const uint32_t *labels,
                             size_t k, PmTable **pairs, GError **error)
{
    const PmView *view = correlation->view;
    if (pm_table_height(*pairs) * k > MOST_ROWS) {
        pm_fail(error, "%s: %zu pairs in %zu clusters are too many; keep fewer events with --top",
                view->trial->origin, pm_table_height(*pairs), k);
        return NULL;
    }
    g_autoptr(GPtrArray) parts = correlate_clusters(correlation, matrix, labels, k, error);
    if (!parts)
        return NULL;
    g_autoptr(GHashTable) columns = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t e = 0; e < view->n_events; e++)
        g_hash_table_insert(columns, (void *)view->events[e].name, GSIZE_TO_POINTER(e));
    g_autoptr(PmTable) overall = *pairs;
    PmTable *within = pm_table_new("within");
    within->value_label = overall->value_label;
    pm_table_columns(within, PM_EVENT, "event_a,event_b");
    pm_table_columns(within, PM_NUMBER, "cluster,threads,r,slope,intercept,p_value,overall_r,sign_turns");
    for (size_t row = 0; row < pm_table_height(overall); row++)
        put_pair(within, correlation, parts,
                 GPOINTER_TO_SIZE(g_hash_table_lookup(columns, pm_table_text_at(overall, row, "event_a"))),
                 GPOINTER_TO_SIZE(g_hash_table_lookup(columns, pm_table_text_at(overall, row, "event_b"))),
                 pm_table_number_at(overall, row, "r"));
    *pairs = extend_pairs(overall, within, parts->len);
    return within;
}
