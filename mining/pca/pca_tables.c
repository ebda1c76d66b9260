#include "mining/pca/pca_tables.h"

#include "stats/threads/summary.h"

PmTable *pm_variance_table(const PmPca *pca, size_t count)
{
    PmTable *table = pm_table_new("variance");
    pm_table_columns(table, PM_NUMBER, "component,variance,ratio,cumulative");
    double explained = 0;
    for (size_t i = 0; i < count; i++) {
        explained += pca->variances[i];
        pm_table_put(table, (double)(i + 1), pca->variances[i], pca->variances[i] / pca->total_variance,
                     explained / pca->total_variance);
    }
    return table;
}

static void add_component_columns(PmTable *table, const PmPca *pca)
{
    for (size_t i = 0; i < pca->count; i++) {
        g_autofree char *name = g_strdup_printf("pc%zu", i + 1);
        pm_table_columns(table, PM_NUMBER, name);
    }
    table->plot_data = pm_variance_table(pca, pca->count);
}

PmTable *pm_loadings_table(const PmPca *pca, const PmView *view, const PmFeatures *features)
{
    PmTable *table = pm_table_new("loadings");
    pm_table_columns(table, PM_EVENT, "event");
    add_component_columns(table, pca);
    if (view->next)
        pm_table_columns(table, PM_TEXT, "metric");
    size_t column = 0;
    for (const PmView *each = view; each; each = each->next) {
        for (size_t event = 0; event < each->n_events; event++, column++) {
            if (!features->varies[column])
                continue;
            pm_table_text(table, each->events[event].name);
            for (size_t i = 0; i < pca->count; i++)
                pm_table_put(table, pca->axes[i * pca->columns + column]);
            if (view->next)
                pm_table_text(table, each->metric->name);
        }
    }
    return table;
}

PmTable *pm_scores_table(const PmPca *pca, const PmView *view, const PmMatrix *scores)
{
    PmTable *table = pm_table_new("scores");
    pm_table_columns(table, PM_NUMBER, "rank,thread");
    add_component_columns(table, pca);
    pm_table_put_matrix(table, view->trial, scores);
    return table;
}
