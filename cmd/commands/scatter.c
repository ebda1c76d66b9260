#include "mining/describe/scatter.h"

#include "cmd/inputs/mining_input.h"
#include "core/base/notes.h"
#include "core/view/columns.h"
#include "core/view/view_build.h"
#include "mining/cluster/cluster.h"

typedef struct {
    PmAxis axes[PM_MOST_AXES];
    size_t count;
} Axes;

static void clear_axes(Axes *axes)
{
    for (size_t i = 0; i < PM_MOST_AXES; i++)
        g_free(axes->axes[i].values);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Axes, clear_axes)

static size_t length_of(const GPtrArray *list)
{
    return list ? list->len : 0;
}

/* An option that is given once holds for every axis. */
static const char *for_axis(const GPtrArray *list, size_t axis, const char *otherwise)
{
    return list ? list->pdata[MIN(axis, list->len - 1)] : otherwise;
}

static bool check_axes(const PmInvocation *invocation, size_t events, size_t metrics, GError **error)
{
    size_t count = MAX(events, metrics);
    if (count == 1 || count > PM_MOST_AXES)
        return pm_fail_usage(error,
                             "a scatter has two to four axes; give --axis or --axis-metric that often");
    if (events > 1 && metrics > 1 && events != metrics)
        return pm_fail_usage(error,
                             "%zu --axis do not pair with %zu --axis-metric; give as many of each, or one",
                             events, metrics);
    if (metrics && !events && invocation->selection->value != PM_EXCLUSIVE)
        return pm_fail_usage(error, "--value applies to events; name one with --axis");
    return true;
}

static bool read_named_axes(const PmInvocation *invocation, PmTrial *trial, Axes *axes, GError **error)
{
    const GPtrArray *events = pm_option_all(invocation->arguments, "axis");
    const GPtrArray *metrics = pm_option_all(invocation->arguments, "axis-metric");
    const PmSelection *selection = invocation->selection;
    for (size_t i = 0; i < axes->count; i++) {
        PmAxis *axis = &axes->axes[i];
        g_autoptr(PmWideView) wide = pm_wide_view_new(
            trial, selection, for_axis(metrics, i, selection->metric), selection->value, error);
        size_t event;
        if (!wide ||
            (events && (!pm_view_pick(wide->view, "--axis", for_axis(events, i, NULL), &event, error) ||
                        !pm_axis_of_event(wide->view, event, axis, error))))
            return false;
        if (!events)
            *axis = pm_axis_of_threads(wide->view);
        for (size_t other = 0; other < i; other++)
            if (axes->axes[other].event == axis->event && axes->axes[other].metric == axis->metric)
                return pm_fail_usage(error, "axes %zu and %zu are both %s; give different ones", other + 1,
                                     i + 1, length_of(events) > 1 ? axis->event : axis->metric);
    }
    return true;
}

static bool choose_axes(const PmView *view, Axes *axes, GError **error)
{
    size_t events[PM_MOST_AXES];
    axes->count = pm_widest_events(view, events);
    if (axes->count < 2)
        return pm_fail(error, "%s: fewer than two events vary between threads; name the axes with --axis",
                       view->trial->origin);
    pm_note("the axes are %zu events that vary widely between threads; --axis picks others", axes->count);
    for (size_t i = 0; i < axes->count; i++)
        if (!pm_axis_of_event(view, events[i], &axes->axes[i], error))
            return false;
    return true;
}

static PmTrial *read_trial(PmInvocation *invocation, bool all_metrics, GError **error)
{
    g_autoptr(GPtrArray) places = pm_invocation_discover(invocation, invocation->arguments->inputs, error);
    /* The formula of an axis may use calls. */
    PmRequest request = pm_invocation_request(
        invocation, PM_FIELD(invocation->selection->value) | (all_metrics ? PM_FIELD(PM_CALLS) : 0), 0);
    request.all_metrics = all_metrics;
    return places
               ? pm_trial_reader_only_trial(&(PmTrialReader){places, &request, invocation->conditions}, error)
               : NULL;
}

static bool scatter_run(PmInvocation *invocation, GError **error)
{
    const GPtrArray *metrics = pm_option_all(invocation->arguments, "axis-metric");
    size_t n_events = length_of(pm_option_all(invocation->arguments, "axis"));
    PmClusterOptions options;
    if (!check_axes(invocation, n_events, length_of(metrics), error) ||
        !pm_invocation_cluster_options(invocation, &options, error))
        return false;
    g_autoptr(PmTrial) trial = read_trial(invocation, metrics != NULL, error);
    if (!trial)
        return false;
    if (metrics && !invocation->selection->metric && !pm_trial_find_metric(trial, NULL, NULL))
        invocation->selection->metric = metrics->pdata[0];
    g_autoptr(PmView) view = pm_view_new(trial, invocation->selection, error);
    if (!view || !pm_selection_check_patterns(invocation->selection, error))
        return false;
    pm_view_limit(view, 0);
    g_auto(Axes) axes = {.count = MAX(n_events, length_of(metrics))};
    if (!(axes.count ? read_named_axes(invocation, trial, &axes, error) : choose_axes(view, &axes, error)))
        return false;
    g_autoptr(PmMatrix) values = pm_take_mining_matrix(view, error);
    g_autoptr(PmClustering) clustering = values ? pm_cluster_view(view, values, options, error) : NULL;
    if (values && !clustering)
        g_prefix_error(error, "%s: ", trial->origin);
    return clustering &&
           pm_invocation_add(invocation, pm_points_table(trial, axes.axes, axes.count, clustering->labels));
}

const PmCommand pm_command_scatter = {
    .name = "scatter",
    .summary = "plot threads against two to four events or metrics",
    .description =
        "Places each thread of one trial on two to four axes, and draws each pair of them with the "
        "threads coloured as cluster groups them. By default the axes are the events that vary most.",
    .examples = "  perfmine scatter data/scaling/p64 --plot scatter.svg\n"
                "  perfmine scatter data/scaling/p64 --axis refine_mesh --axis apply_boundary\n"
                "  perfmine scatter data/counters --axis-metric TIME --axis-metric CPU_TIME\n",
    .options =
        (const PmOption[]){
            {"axis", .value = "RE", .repeats = true, .help = "the event of an axis, or once for all axes"},
            {"axis-metric", .value = "NAME", .repeats = true,
             .help = "the metric or formula of an axis; without --axis, that of the whole thread"},
            PM_CLUSTERS_OPTION,
            PM_SCALE_OPTION,
            {0},
        },
    .tables =
        (const PmTableKind[]){
            {"points", "each thread's cluster and its value on each axis", pm_plot_scatter},
            {0},
        },
    .run = scatter_run,
};
