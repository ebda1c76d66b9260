#include "cmd/inputs/mining_input.h"
#include "core/base/notes.h"
#include "core/base/progress.h"
#include "core/base/text.h"
#include "mining/pca/pca_tables.h"

enum {
    DEFAULT_COMPONENTS = 10
};

static bool pca_run(PmInvocation *invocation, GError **error)
{
    PmScale scale;
    PmComponents wanted = {.count = DEFAULT_COMPONENTS};
    if (!pm_option_scale(invocation->arguments, &scale, error) ||
        !pm_option_components(invocation->arguments, "components", &wanted, error))
        return false;
    g_autoptr(PmOpenTrial) opened = pm_invocation_open_metrics(invocation, false, error);
    PmMatrix *values = opened ? pm_take_mining_matrix(opened->view, error) : NULL;
    if (!values)
        return false;
    const PmView *view = opened->view;
    g_autoptr(GArray) ends = pm_metric_ends(view);
    g_autoptr(PmFeatures) features = pm_features_of_metrics_in_place(values, ends, scale);
    pm_progress_stage("finding principal components");
    g_autoptr(PmPca) pca = pm_pca_new(features->matrix, wanted, error);
    if (!pca)
        return false;
    if (!pca->rank)
        return pm_fail(error,
                       "%s: no event varies over its %zu thread%s, so there are no components; use a run "
                       "whose threads differ",
                       view->trial->origin, view->trial->share.total, pm_plural(view->trial->share.total));
    bool limited = pm_option_given(invocation->arguments, "components");
    if (limited && wanted.count > pca->rank)
        pm_note("the threads differ in only %zu dimension%s", pca->rank, pm_plural(pca->rank));

    if (pm_invocation_wants(invocation, "variance"))
        pm_invocation_add(invocation, pm_variance_table(pca, limited ? pca->count : pca->rank));
    if (pm_invocation_wants(invocation, "loadings"))
        pm_invocation_add(invocation, pm_loadings_table(pca, view, features));
    if (pm_invocation_wants(invocation, "scores")) {
        pm_pca_project(pca, features->matrix);
        pm_invocation_add(invocation, pm_scores_table(pca, view, features->matrix));
    }
    return true;
}

const PmCommand pm_command_pca = {
    .name = "pca",
    .summary = "find the main ways in which threads differ",
    .description =
        "Finds the principal components of one trial, with threads as the points and events as the "
        "dimensions. Events that are the same on every thread are dropped.",
    .examples = "  perfmine pca data/scaling/p64 --plot scree.svg\n"
                "  perfmine pca data/scaling/p64 --show loadings --components 2\n",
    .options =
        (const PmOption[]){
            PM_METRICS_OPTION,
            PM_SCALE_OPTION,
            {"components", .value = "N|FRACTION",
             .help = "keep N components, or enough for that part of the variance (default: all in variance, "
                     "10 in the others)"},
            {0},
        },
    .groups = pm_groups_but_metric,
    .tables =
        (const PmTableKind[]){
            {"variance", "the variance that each component explains", pm_plot_scree},
            {"scores", "each thread's position along the components", pm_plot_components},
            {"loadings", "each event's part in the components", pm_plot_loadings},
            {0},
        },
    .run = pca_run,
};
