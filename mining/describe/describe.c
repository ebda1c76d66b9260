#include "mining/describe/describe.h"

#include <math.h>

#include "core/base/names.h"
#include "core/base/rounding.h"
#include "core/view/derived.h"
#include "mining/describe/degrees.h"
#include "mining/describe/hosts.h"
#include "mining/describe/work.h"

enum {
    MOST_EVENTS = 3,
    FEWEST_FOR_RANGE = 3,
    NAME_WIDTH = 48,
};

/* A difference below this part of the largest one is not mentioned. */
#define LEAST_SHARE 0.1

/* Unless it is in work, leaves no overlap, and is this part of a thread's time. */
#define LEAST_OF_TIME 0.001

#define NEARLY_ALL 0.9

/* What is said of one metric. */
typedef struct {
    const PmView *view;
    GStrv names;
    const char *unit;
    double *inside, *outside; /* from pm_derive_groups, where values do not add up */
    size_t first_column;
} Metric;

typedef struct {
    const PmClustering *clustering;
    const PmCentroids *centroids;
    GArray *metrics;
    size_t threads, most_events;
    bool is_threaded;
} Describer;

typedef enum {
    LEFT_OUT,
    HERE,
    THERE
} Side;

/* Some clusters against some others. */
typedef struct {
    size_t cluster; /* the first of those that are described */
    const Side *sides;
} Comparison;

typedef struct {
    size_t event;
    double excess;
    bool runs[THERE + 1]; /* by side */
    bool is_clear;        /* some cluster of the other side has no value in its range */
} Difference;

static Difference difference_in(const Describer *describer, const Metric *metric, Comparison comparison,
                                size_t event)
{
    const PmCentroids *centroids = describer->centroids;
    const size_t *sizes = describer->clustering->sizes;
    size_t column = metric->first_column + event, own = comparison.cluster * centroids->columns + column;
    Difference difference = {.event = event};
    double sums[THERE + 1] = {0}, threads[THERE + 1] = {0};
    for (size_t c = 0; c < describer->clustering->k; c++) {
        size_t cell = c * centroids->columns + column;
        Side side = comparison.sides[c];
        sums[side] +=
            (double)sizes[c] * (centroids->mean[cell] - centroids->mean[own] + centroids->rest[cell]);
        threads[side] += (double)sizes[c];
        difference.runs[side] |= centroids->min[cell] != 0 || centroids->max[cell] != 0;
        difference.is_clear |=
            side == THERE && MIN(sizes[c], sizes[comparison.cluster]) >= FEWEST_FOR_RANGE &&
            (centroids->max[cell] < centroids->min[own] || centroids->min[cell] > centroids->max[own]);
    }
    difference.excess = sums[HERE] / threads[HERE] - sums[THERE] / threads[THERE];
    if (metric->inside) {
        size_t cell = comparison.cluster * (metric->view->n_events + 1) + event;
        double excess = metric->inside[cell] - metric->outside[cell];
        difference.excess = isnan(excess) ? 0 : excess;
    }
    return difference;
}

static int largest_first(const void *a, const void *b)
{
    return pm_compare_falling(fabs(((const Difference *)a)->excess), fabs(((const Difference *)b)->excess));
}

static void append_difference(GString *text, const Metric *metric, Difference difference, bool is_first)
{
    const char *remark = !difference.runs[HERE]                                ? " (never here)"
                         : difference.runs[THERE] || difference.runs[LEFT_OUT] ? ""
                                                                               : " (only here)";
    g_string_append_printf(text, "%s%s %s in %s%s", is_first ? "" : ", ",
                           pm_described_amount(fabs(difference.excess), metric->unit),
                           difference.excess > 0 ? "more" : "less", metric->names[difference.event], remark);
}

/* Work comes first, since waiting mostly mirrors it. The last place is kept for the largest wait. */
static void append_differences(GString *text, const Describer *describer, const Metric *metric,
                               Comparison comparison)
{
    const PmView *view = metric->view;
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(Difference));
    for (size_t e = 0; e < view->n_events; e++)
        g_array_append_vals(all, (Difference[]){difference_in(describer, metric, comparison, e)}, 1);
    g_array_sort(all, largest_first);
    double least = LEAST_SHARE * fabs(g_array_index(all, Difference, 0).excess);
    if (least == 0) {
        g_string_append(text, "the same on average");
        return;
    }
    Difference found[2][MOST_EVENTS];
    size_t counts[2] = {0}, most = describer->most_events;
    for (size_t i = 0; i < all->len; i++) {
        Difference difference = g_array_index(all, Difference, i);
        PmMeaning meaning = view->events[difference.event].meaning;
        /* Start-up mirrors no work, so it leads where it is the largest. */
        bool waits = !pm_event_is_work(meaning, describer->is_threaded) &&
                     !(meaning.activity == PM_ACTIVITY_STARTUP && i == 0);
        bool is_telling = !waits && !counts[0] && difference.is_clear && !metric->inside &&
                          fabs(difference.excess) >= LEAST_OF_TIME * view->mean_time;
        if (counts[waits] < most && (fabs(difference.excess) >= least || is_telling))
            found[waits][counts[waits]++] = difference;
    }
    counts[0] = MIN(counts[0], most - (counts[1] && most > 1));
    for (size_t i = 0; i < MIN(counts[0] + counts[1], most); i++)
        append_difference(text, metric, i < counts[0] ? found[0][i] : found[1][i - counts[0]], i == 0);
}

static void append_largest(GString *text, const Describer *describer, const Metric *metric)
{
    for (size_t i = 0; i < MIN(metric->view->n_events, describer->most_events); i++)
        g_string_append_printf(text, "%s%s in %s", i ? ", " : "",
                               pm_described_amount(metric->view->events[i].size, metric->unit),
                               metric->names[i]);
}

static void append_metrics(GString *text, const Describer *describer, const char *lead, Comparison comparison)
{
    g_string_append(text, lead);
    for (size_t m = 0; m < describer->metrics->len; m++) {
        const Metric *metric = &g_array_index(describer->metrics, Metric, m);
        g_string_append(text, m ? "; " : "");
        if (describer->metrics->len > 1 && metric->unit != metric->view->metric->name)
            g_string_append_printf(text, "%s ", metric->view->metric->name);
        if (describer->clustering->k == 1)
            append_largest(text, describer, metric);
        else
            append_differences(text, describer, metric, comparison);
    }
}

static void append_comparisons(GString *text, const Describer *describer, const PmClusterRoles *roles,
                               size_t cluster)
{
    const PmClustering *clustering = describer->clustering;
    size_t role = roles->of_cluster[cluster], first = 0;
    while (roles->of_cluster[first] != role)
        first++;
    bool within_role =
        roles->count > 1 && role < roles->count && roles->sizes[role] > clustering->sizes[cluster];
    g_autofree Side *sides = g_new(Side, clustering->k);
    /* A role of nearly all threads would only repeat what is said of the few others. */
    if (within_role && first == cluster &&
        (double)roles->sizes[role] < NEARLY_ALL * (double)describer->threads) {
        for (size_t c = 0; c < clustering->k; c++)
            sides[c] = roles->of_cluster[c] == role ? HERE : THERE;
        append_metrics(text, describer, "its role against the other threads: ", (Comparison){cluster, sides});
        g_string_append(text, "; ");
    }
    for (size_t c = 0; c < clustering->k; c++)
        sides[c] = c == cluster ? HERE : !within_role || roles->of_cluster[c] == role ? THERE : LEFT_OUT;
    const char *lead = within_role             ? "against the rest of its role: "
                       : clustering->k > 1     ? "against the other threads: "
                       : clustering->has_noise ? "on average "
                       : clustering->chosen    ? "no group stands apart; on average "
                                               : "all threads; on average ";
    append_metrics(text, describer, lead, (Comparison){cluster, sides});
}

static void clear_metric(void *data)
{
    Metric *metric = data;
    g_strfreev(metric->names);
    g_free(metric->inside);
    g_free(metric->outside);
}

static GArray *list_metrics(const PmView *view, const PmClustering *clustering)
{
    GArray *metrics = g_array_new(false, false, sizeof(Metric));
    g_array_set_clear_func(metrics, clear_metric);
    for (size_t column = 0; view; column += view->n_events, view = view->next) {
        g_autofree const char **full_names = g_new(const char *, view->n_events);
        for (size_t i = 0; i < view->n_events; i++)
            full_names[i] = view->events[i].name;
        Metric metric = {.view = view,
                         .names = pm_names_shorten(full_names, view->n_events, NAME_WIDTH),
                         .unit = pm_quantity_unit(view->metric, view->selection->value),
                         .first_column = column};
        if (!pm_metric_adds_up(view->metric)) {
            metric.inside = pm_derive_groups(view, clustering->labels, clustering->k, false);
            metric.outside = pm_derive_groups(view, clustering->labels, clustering->k, true);
        }
        g_array_append_val(metrics, metric);
    }
    return metrics;
}

GStrv pm_describe_clusters(const PmView *view, const PmMatrix *values, const PmClustering *clustering,
                           const PmCentroids *centroids, const PmClusterRoles *roles)
{
    g_autoptr(GArray) metrics = list_metrics(view, clustering);
    Describer describer = {clustering,
                           centroids,
                           metrics,
                           values->rows.total,
                           MOST_EVENTS + 1 - MIN(metrics->len, MOST_EVENTS),
                           pm_trial_is_threaded(view->trial)};
    g_auto(GStrv) hosts = pm_describe_hosts(view->trial, clustering);
    g_auto(GStrv) degrees =
        pm_describe_degrees(view, values, clustering, centroids, g_array_index(metrics, Metric, 0).names);
    GStrv descriptions = g_new0(char *, clustering->k + 1);
    for (size_t c = 0; c < clustering->k; c++) {
        GString *text = g_string_new(pm_cluster_is_noise(clustering, c) ? "noise, in no cluster; " : "");
        if (*hosts[c])
            g_string_append_printf(text, "%s; ", hosts[c]);
        append_comparisons(text, &describer, roles, c);
        if (*degrees[c])
            g_string_append_printf(text, "; %s", degrees[c]);
        descriptions[c] = g_string_free(text, false);
    }
    return descriptions;
}
