#include "cmd/inputs/mining_input.h"

#include <math.h>
#include <string.h>

#include "core/base/notes.h"
#include "core/base/text.h"
#include "core/parallel/processes.h"
#include "core/view/dense.h"
#include "mining/cluster/cluster.h"
#include "mining/describe/work.h"

enum {
    MOST_CELLS = 50 * 1000 * 1000,
    LEAST_PERCENT_FOR_RATIO = 1,
};

bool pm_option_scale(const PmArguments *arguments, PmScale *scale, GError **error)
{
    int index = PM_SCALE_SQRT;
    bool ok = pm_option_choice(arguments, "scale", PM_SCALE_NAMES, &index, error);
    *scale = (PmScale)index;
    return ok;
}

bool pm_option_components(const PmArguments *arguments, const char *name, PmComponents *components,
                          GError **error)
{
    const char *text = pm_option_text(arguments, name);
    double number;
    if (!text)
        return true;
    if (!pm_text_to_number(text, &number) || number <= 0 || number > G_MAXINT ||
        (number > 1 && number != floor(number)))
        return pm_fail_usage(error, "--%s takes a number of components, or a fraction such as 0.95, not '%s'",
                             name, text);
    /* "1" is one component, and "1.0" all the variance. */
    bool is_fraction = number < 1 || (number == 1 && strchr(text, '.'));
    *components = is_fraction ? (PmComponents){.fraction = number} : (PmComponents){.count = (size_t)number};
    return true;
}

/* A ratio does not shrink with its event, so the noise of the smallest timers would decide. */
static void drop_small_events(PmView *view)
{
    size_t large = 0;
    while (large < view->n_events && view->events[large].percent >= LEAST_PERCENT_FOR_RATIO)
        large++;
    if (!large || large == view->n_events)
        return;
    pm_note("keeping the %zu of %zu events that cost at least %d%%, since small ones have erratic ratios; "
            "--min-percent 0 keeps all",
            large, view->n_events, LEAST_PERCENT_FOR_RATIO);
    view->n_events = large;
}

static PmMatrix *take_one_metric(PmView *view, size_t metrics, GError **error)
{
    if (!pm_metric_adds_up(view->metric) && !pm_selection_limits_events(view->selection))
        drop_small_events(view);
    size_t fitting = MAX(MOST_CELLS * pm_process_count() / view->trial->share.total / metrics, 1);
    if (!view->selection->top && view->n_events > fitting) {
        pm_note("keeping the %zu largest of %zu events, so that the matrix fits in memory; --top sets "
                "another number",
                fitting, view->n_events);
        view->n_events = fitting;
    }
    return pm_view_take_matrix(view, error);
}

static PmMatrix *side_by_side(const GPtrArray *parts, PmRowRange rows, size_t columns, GError **error)
{
    PmMatrix *whole = pm_matrix_new(rows, columns, error);
    for (size_t i = 0, first = 0; whole && i < parts->len; i++) {
        const PmMatrix *part = parts->pdata[i];
        for (size_t row = 0; row < rows.count; row++)
            memcpy(pm_matrix_row(whole, row) + first, pm_matrix_row(part, row),
                   part->columns * sizeof(double));
        first += part->columns;
    }
    return whole;
}

PmMatrix *pm_take_mining_matrix(PmView *view, GError **error)
{
    if (!view->next)
        return take_one_metric(view, 1, error);
    size_t metrics = 0, columns = 0;
    for (const PmView *each = view; each; each = each->next)
        metrics++;
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func((GDestroyNotify)pm_matrix_free);
    for (PmView *each = view; each; each = each->next) {
        PmMatrix *part = take_one_metric(each, metrics, error);
        if (!part)
            return NULL;
        g_ptr_array_add(parts, part);
        columns += part->columns;
    }
    return side_by_side(parts, view->trial->share, columns, error);
}

GArray *pm_metric_ends(const PmView *view)
{
    if (!view->next)
        return NULL;
    GArray *ends = g_array_new(false, false, sizeof(size_t));
    for (size_t end = 0; view; view = view->next) {
        end += view->n_events;
        g_array_append_val(ends, end);
    }
    return ends;
}

enum {
    MOST_CLUSTERS = 10000,
    RESTARTS = 10,
};

bool pm_invocation_cluster_options(const PmInvocation *invocation, PmClusterOptions *options, GError **error)
{
    *options = (PmClusterOptions){.restarts = RESTARTS, .seed = invocation->seed};
    return pm_option_whole(invocation->arguments, "clusters", 1, MOST_CLUSTERS, &options->k, error) &&
           pm_option_scale(invocation->arguments, &options->scale, error);
}

PmClustering *pm_cluster_view(const PmView *view, const PmMatrix *values, PmClusterOptions options,
                              GError **error)
{
    g_autoptr(GArray) ends = pm_metric_ends(view);
    g_autofree bool *is_work = g_new(bool, values->columns);
    bool is_threaded = pm_trial_is_threaded(view->trial);
    size_t column = 0;
    for (const PmView *each = view; each; each = each->next)
        for (size_t e = 0; e < each->n_events; e++)
            is_work[column++] = pm_event_is_work(each->events[e].meaning, is_threaded);
    options.metric_ends = ends;
    options.is_work = is_work;
    return pm_cluster(values, &options, error);
}
