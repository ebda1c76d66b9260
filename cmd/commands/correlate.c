#include "stats/correlate/correlate.h"
#include "cmd/inputs/mining_input.h"
#include "cmd/inputs/study_input.h"
#include "core/view/columns.h"
#include "core/view/dense.h"
#include "core/view/view_build.h"
#include "mining/cluster/cluster.h"
#include "mining/describe/scatter.h"
#include "stats/correlate/metadata.h"
#include "stats/correlate/total.h"
#include "stats/correlate/within.h"
#include "stats/threads/summary.h"

enum {
    DEFAULT_EVENTS = 20
};

static bool pick_pair(const PmView *view, const GPtrArray *pair, size_t *picked, GError **error)
{
    if (!pm_view_pick(view, "--pair", pair->pdata[0], &picked[0], error) ||
        !pm_view_pick(view, "--pair", pair->pdata[1], &picked[1], error))
        return false;
    return picked[0] != picked[1] || pm_fail_usage(error, "--pair names %s twice; give two different events",
                                                   view->events[picked[0]].name);
}

static bool correlate_trials(PmInvocation *invocation, bool spearman, GError **error)
{
    if (pm_option_given(invocation->arguments, "pair"))
        return pm_fail_usage(
            error, "the table total pairs each event with the run time; in place of --pair, use --events");
    g_autoptr(PmStudy) study =
        pm_invocation_open_study(invocation, PM_ACROSS_EITHER, PM_EVENTS_NEEDED, error);
    PmTable *total = study && pm_study_adds_up(study, "the table total", error)
                         ? pm_correlate_total_table(study, DEFAULT_EVENTS, spearman, error)
                         : NULL;
    return total && pm_invocation_add(invocation, total);
}

typedef struct {
    PmSelection *selection;
    PmTrial *only; /* while no second has come */
    GPtrArray *runs;
} Trials;

static bool collect_trial(PmTrial **trial, void *data, GError **error)
{
    Trials *trials = data;
    if (!trials->only && !trials->runs->len) {
        trials->only = g_steal_pointer(trial);
        return true;
    }
    g_autoptr(PmTrial) first = g_steal_pointer(&trials->only);
    return (!first || pm_runs_add(trials->runs, first, trials->selection, true, error)) &&
           pm_runs_add(trials->runs, *trial, trials->selection, true, error);
}

static PmTable *relate_threads(PmInvocation *invocation, PmTrial *trial, PmMetadataOptions options,
                               GError **error)
{
    if (trial->detail == PM_DETAIL_STATISTICS) {
        pm_fail(error, "%s: has only statistics over ranks; give several trials to relate across them",
                trial->origin);
        return NULL;
    }
    g_autoptr(PmView) view = pm_view_new(trial, invocation->selection, error);
    if (!view || !pm_selection_check_patterns(invocation->selection, error))
        return NULL;
    pm_view_limit(view, DEFAULT_EVENTS);
    g_autoptr(PmMatrix) matrix = pm_view_take_matrix_with_gaps(view, error);
    return matrix ? pm_correlate_thread_metadata(view, matrix, options, error) : NULL;
}

static bool correlate_metadata(PmInvocation *invocation, bool spearman, GError **error)
{
    if (pm_option_given(invocation->arguments, "pair"))
        return pm_fail_usage(error,
                             "the table metadata pairs events with keys; in place of --pair, use --events "
                             "and --key");
    PmMetadataOptions options = {pm_option_all(invocation->arguments, "key"), spearman};
    PmRequest request = pm_invocation_request(invocation, PM_FIELD(invocation->selection->value), 0);
    request.thread_extras = request.statistics_suffice = request.count_optional = true;
    g_autoptr(GPtrArray) runs = pm_runs_new();
    Trials trials = {invocation->selection, NULL, runs};
    g_autoptr(GPtrArray) places = pm_invocation_discover(invocation, invocation->arguments->inputs, error);
    bool ok = places && pm_trial_reader_visit(&(PmTrialReader){places, &request, invocation->conditions},
                                              collect_trial, &trials, error);
    g_autoptr(PmTrial) only = trials.only;
    if (!ok || (!only && !pm_selection_check_patterns(invocation->selection, error)))
        return false;
    PmTable *table =
        only ? relate_threads(invocation, only, options, error)
             : pm_correlate_run_metadata(runs, invocation->selection, DEFAULT_EVENTS, options, error);
    return table && pm_invocation_add(invocation, table);
}

static PmMatrix *take_events(PmView *view, const GPtrArray *pair, GError **error)
{
    size_t picked[2];
    if (pair && !pick_pair(view, pair, picked, error))
        return NULL;
    if (pair)
        pm_view_keep(view, picked, G_N_ELEMENTS(picked));
    return pm_view_take_matrix(view, error);
}

/* Clusters come from all selected events, of which only the pair or the largest are correlated. */
static PmMatrix *cluster_and_take_events(const PmInvocation *invocation, PmView *view, const GPtrArray *pair,
                                         PmClustering **clustering, GError **error)
{
    PmClusterOptions options;
    if (!pm_invocation_cluster_options(invocation, &options, error))
        return NULL;
    g_autoptr(PmMatrix) all = pm_take_mining_matrix(view, error);
    if (!all)
        return NULL;
    size_t count = pm_selection_limits_events(invocation->selection) ? view->n_events
                                                                     : MIN(view->n_events, DEFAULT_EVENTS);
    g_autofree size_t *kept = g_new(size_t, count + 2);
    for (size_t e = 0; e < count; e++)
        kept[e] = e;
    if ((pair && !pick_pair(view, pair, kept, error)) ||
        !(*clustering = pm_cluster_view(view, all, options, error)))
        return NULL;
    pm_view_keep(view, kept, pair ? 2 : count);
    return pm_matrix_copy_columns(all, kept, view->n_events, error);
}

/* The threads of one pair by cluster. Its own plot data are the clusters' lines. */
static PmTable *pair_by_cluster(const PmView *view, const PmMatrix *matrix, const uint32_t *labels,
                                const PmTable *within)
{
    g_autofree double *x = pm_matrix_whole_column(matrix, 0);
    g_autofree double *y = pm_matrix_whole_column(matrix, 1);
    const PmAxis axes[] = {{.event = view->events[0].name, .values = x},
                           {.event = view->events[1].name, .values = y}};
    PmTable *points = pm_points_table(view->trial, axes, G_N_ELEMENTS(axes), labels);
    points->value_label = pm_quantity_label(view->metric, view->selection->value);
    pm_table_free(points->plot_data);
    points->plot_data = pm_table_new("lines");
    points->plot_data->value_label = within->value_label;
    pm_table_columns(points->plot_data, PM_NUMBER, "r,slope,intercept,overall_r");
    for (size_t c = 0; c < pm_table_height(within); c++)
        for (size_t i = 0; i < pm_table_width(points->plot_data); i++)
            pm_table_put(points->plot_data,
                         pm_table_number_at(within, c, pm_table_column(points->plot_data, i)->name));
    return points;
}

static bool add_tables(PmInvocation *invocation, const PmCorrelation *correlation, const PmMatrix *matrix,
                       const PmClustering *clustering, GError **error)
{
    if (pm_invocation_wants(invocation, "matrix"))
        pm_invocation_add(invocation, pm_correlation_matrix_table(correlation));
    if (!clustering && !pm_invocation_wants(invocation, "pairs"))
        return true;
    g_autoptr(PmTable) pairs = pm_correlation_pairs_table(correlation);
    PmTable *within = clustering ? pm_correlate_within(correlation, matrix, clustering->labels, clustering->k,
                                                       &pairs, error)
                                 : NULL;
    if (clustering && !(within && pm_invocation_add(invocation, within)))
        return false;
    if (pm_invocation_wants_plot(invocation, "pairs") && !pm_option_given(invocation->arguments, "pair"))
        pairs->plot_data = pm_correlation_matrix_table(correlation);
    else if (pm_invocation_wants_plot(invocation, "pairs"))
        pairs->plot_data = clustering ? pair_by_cluster(correlation->view, matrix, clustering->labels, within)
                                      : pm_matrix_table(correlation->view, matrix);
    return pm_invocation_add(invocation, g_steal_pointer(&pairs));
}

static bool correlate_threads(PmInvocation *invocation, bool spearman, bool by_cluster, GError **error)
{
    const GPtrArray *pair = pm_option_all(invocation->arguments, "pair");
    if (pair && pair->len != 2)
        return pm_fail_usage(error, "give --pair twice, once for each event: --pair A --pair B");
    for (size_t i = 0; pair && !by_cluster && i < pair->len; i++)
        g_ptr_array_add(invocation->selection->events, pm_pattern_new("--pair", pair->pdata[i]));
    g_autoptr(PmOpenTrial) opened =
        pm_invocation_open_trial(invocation, by_cluster ? 0 : DEFAULT_EVENTS, error);
    if (!opened)
        return false;
    PmView *view = opened->view;
    g_autoptr(PmClustering) clustering = NULL;
    g_autoptr(PmMatrix) matrix = by_cluster
                                     ? cluster_and_take_events(invocation, view, pair, &clustering, error)
                                     : take_events(view, pair, error);
    bool with_pairs = by_cluster || pm_invocation_wants(invocation, "pairs");
    g_autoptr(PmCorrelation) correlation =
        matrix ? pm_correlation_new(view, matrix, spearman, with_pairs, error) : NULL;
    return correlation && add_tables(invocation, correlation, matrix, clustering, error);
}

static bool check_options_apply(const PmInvocation *invocation, bool by_cluster, GError **error)
{
    const PmArguments *arguments = invocation->arguments;
    for (const PmOption *option = pm_series_options.options; option->name; option++)
        if (pm_option_given(arguments, option->name) && !pm_invocation_shows(invocation, "total"))
            return pm_fail_usage(error, "--%s applies across trials; add --show total", option->name);
    if (pm_option_given(arguments, "key") && !pm_invocation_shows(invocation, "metadata"))
        return pm_fail_usage(error, "--key applies to metadata; add --show metadata");
    if (by_cluster && !pm_invocation_shows(invocation, "pairs") && !pm_invocation_shows(invocation, "within"))
        return pm_fail_usage(error,
                             "--within-clusters applies to the tables pairs and within; leave out --show");
    if (!by_cluster && (pm_option_given(arguments, "clusters") || pm_option_given(arguments, "scale")))
        return pm_fail_usage(error, "-k and --scale say how to cluster; add --within-clusters");
    return true;
}

static bool correlate_run(PmInvocation *invocation, GError **error)
{
    int spearman = false;
    bool by_cluster = pm_option_given(invocation->arguments, "within-clusters") ||
                      pm_invocation_shows(invocation, "within");
    if (!pm_option_choice(invocation->arguments, "method", "pearson|spearman", &spearman, error) ||
        !check_options_apply(invocation, by_cluster, error))
        return false;
    if (pm_invocation_shows(invocation, "total"))
        return correlate_trials(invocation, spearman, error);
    if (pm_invocation_shows(invocation, "metadata"))
        return correlate_metadata(invocation, spearman, error);
    return correlate_threads(invocation, spearman, by_cluster, error);
}

const PmCommand pm_command_correlate = {
    .name = "correlate",
    .summary = "find events that rise and fall together across threads",
    .description =
        "Correlates the 20 largest events of one trial over its threads. A strong negative r often pairs "
        "uneven work with the place where other threads wait for it. A pair whose r rests on a single "
        "thread is marked, and listed after the others. The table total takes several trials instead, and "
        "correlates each event with the run time across them. The table metadata relates events to the "
        "metadata of one trial's threads, or of several trials.",
    .examples = "  perfmine correlate data/scaling/p64 --plot correlation.svg\n"
                "  perfmine correlate data/scaling/p64 --pair refine_mesh --pair MPI_Barrier\n"
                "  perfmine correlate data/history --show total\n"
                "  perfmine correlate data/history --show metadata\n"
                "  perfmine correlate data/scaling/p64 --within-clusters --top 8\n",
    .options =
        (const PmOption[]){
            {"method", .value = "METHOD", .choices = "pearson|spearman",
             .help = "pearson (default), or spearman for the correlation of ranks"},
            {"pair", .value = "RE", .repeats = true,
             .help = "give it twice to pick one pair; its plot is the scatter"},
            {"within-clusters", .help = "also give r inside each cluster, and mark pairs whose sign turns"},
            PM_CLUSTERS_OPTION,
            PM_SCALE_OPTION,
            {"key", .value = "KEY", .repeats = true, .help = "relate events to this metadata key alone"},
            {0},
        },
    .groups = (const PmOptionGroup *const[]){&pm_series_options, PM_ANALYSIS_OPTIONS, NULL},
    .tables =
        (const PmTableKind[]){
            {"pairs", "r, the fitted line and the p-value of each pair, strongest first", pm_plot_pairs},
            {"matrix", "r for all events against all", pm_plot_correlations},
            {"total", "r and the line of each event against the run time, across trials",
             pm_plot_total_correlation},
            {"metadata", "how much of each event's spread a metadata key explains", pm_plot_metadata},
            {"within", "r and the line of each pair inside each cluster", pm_plot_within},
            {0},
        },
    .run = correlate_run,
};
