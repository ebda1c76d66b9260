#include "mining/describe/describe.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>

#include "core/base/names.h"
#include "core/view/derived.h"
#include "mining/describe/hosts.h"

enum {
    MOST_EVENTS = 3,
    NAME_WIDTH = 48,
};

/* A difference below this part of the largest one is not mentioned. */
#define LEAST_SHARE 0.1

typedef struct {
    const PmView *view;
    const PmClustering *clustering;
    const PmCentroids *centroids;
    GStrv names;
    const char *unit;
    const double *inside, *outside; /* from pm_derive_groups, where values do not add up */
    size_t first_column, most_events;
} Describer;

/* Three digits, without an exponent for the sizes that times have. */
static void append_amount(GString *text, double amount, const char *unit)
{
    g_string_append_printf(text, amount >= 999.5 && amount < 1e7 ? "%.0f %s" : "%.3g %s", amount, unit);
}

static void append_largest(GString *text, const Describer *describer)
{
    const PmView *view = describer->view;
    for (size_t i = 0; i < MIN(view->n_events, describer->most_events); i++) {
        g_string_append(text, i ? ", " : "");
        append_amount(text, view->events[i].size, describer->unit);
        g_string_append_printf(text, " in %s", describer->names[i]);
    }
}

/* Whether the event is absent from the cluster, or from all the others. */
static const char *remark_on(const Describer *describer, size_t cluster, size_t event)
{
    const PmCentroids *centroids = describer->centroids;
    bool here = false, elsewhere = false;
    for (size_t c = 0; c < describer->clustering->k; c++) {
        size_t cell = c * centroids->columns + describer->first_column + event;
        *(c == cluster ? &here : &elsewhere) |= centroids->min[cell] != 0 || centroids->max[cell] != 0;
    }
    if (!here)
        return " (never here)";
    return elsewhere ? "" : " (only here)";
}

/* The cluster's value less that of the other threads. */
static double excess_of(const Describer *describer, size_t cluster, size_t event)
{
    const PmCentroids *centroids = describer->centroids;
    if (!describer->inside)
        return centroids->excess[cluster * centroids->columns + describer->first_column + event];
    size_t cell = cluster * (describer->view->n_events + 1) + event;
    double excess = describer->inside[cell] - describer->outside[cell];
    return isnan(excess) ? 0 : excess;
}

static void append_differences(GString *text, const Describer *describer, size_t cluster)
{
    size_t columns = describer->view->n_events;
    g_autofree double *sizes = g_new(double, columns);
    for (size_t e = 0; e < columns; e++)
        sizes[e] = fabs(excess_of(describer, cluster, e));
    size_t order[MOST_EVENTS], count = MIN(columns, describer->most_events);
    gsl_sort_largest_index(order, count, sizes, 1, columns);

    if (sizes[order[0]] == 0) {
        g_string_append(text, "the same on average");
        return;
    }
    for (size_t i = 0; i < count && sizes[order[i]] >= LEAST_SHARE * sizes[order[0]]; i++) {
        size_t e = order[i];
        g_string_append(text, i ? ", " : "");
        append_amount(text, sizes[e], describer->unit);
        g_string_append_printf(text, " %s in %s%s", excess_of(describer, cluster, e) > 0 ? "more" : "less",
                               describer->names[e], remark_on(describer, cluster, e));
    }
}

/* Adds to each cluster's text what one metric says. `describer` has the fields that all metrics share. */
static void append_metric(GString **texts, Describer describer, const char *heading)
{
    const PmView *view = describer.view;
    const PmClustering *clustering = describer.clustering;
    g_autofree const char **full_names = g_new(const char *, view->n_events);
    for (size_t i = 0; i < view->n_events; i++)
        full_names[i] = view->events[i].name;
    g_auto(GStrv) names = pm_names_shorten(full_names, view->n_events, NAME_WIDTH);
    bool derived = !pm_metric_adds_up(view->metric);
    g_autofree double *inside =
        derived ? pm_derive_groups(view, clustering->labels, clustering->k, false) : NULL;
    g_autofree double *outside =
        derived ? pm_derive_groups(view, clustering->labels, clustering->k, true) : NULL;
    describer.names = names;
    describer.unit = pm_quantity_unit(view->metric, view->selection->value);
    describer.inside = inside;
    describer.outside = outside;
    for (size_t c = 0; c < clustering->k; c++) {
        g_string_append(texts[c], describer.first_column ? "; " : "");
        if (heading && describer.unit != view->metric->name)
            g_string_append_printf(texts[c], "%s ", heading);
        if (clustering->k == 1)
            append_largest(texts[c], &describer);
        else
            append_differences(texts[c], &describer, c);
    }
}

static GString *begin_description(const PmClustering *clustering, size_t cluster, const char *hosts)
{
    GString *text = g_string_new(pm_cluster_is_noise(clustering, cluster) ? "noise, in no cluster; " : "");
    if (*hosts)
        g_string_append_printf(text, "%s; ", hosts);
    if (clustering->k > 1)
        return g_string_append(text, "against the other threads: ");
    if (!clustering->has_noise)
        g_string_append(text, clustering->chosen ? "no group stands apart; " : "all threads; ");
    return g_string_append(text, "on average ");
}

GStrv pm_describe_clusters(const PmView *view, const PmClustering *clustering, const PmCentroids *centroids)
{
    g_auto(GStrv) hosts = pm_describe_hosts(view->trial, clustering);
    g_autofree GString **texts = g_new(GString *, clustering->k);
    for (size_t c = 0; c < clustering->k; c++)
        texts[c] = begin_description(clustering, c, hosts[c]);
    Describer describer = {.clustering = clustering, .centroids = centroids, .most_events = MOST_EVENTS};
    if (view->next)
        describer.most_events = view->next->next ? 1 : 2;
    for (describer.view = view; describer.view; describer.view = describer.view->next) {
        append_metric(texts, describer, view->next ? describer.view->metric->name : NULL);
        describer.first_column += describer.view->n_events;
    }
    GStrv descriptions = g_new0(char *, clustering->k + 1);
    for (size_t c = 0; c < clustering->k; c++)
        descriptions[c] = g_string_free(texts[c], false);
    return descriptions;
}
