#include "mining/describe.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>

#include "core/derived.h"
#include "core/names.h"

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
} Describer;

/* Three digits, without an exponent for the sizes that times have. */
static void append_amount(GString *text, double amount, const char *unit)
{
    g_string_append_printf(text, amount >= 999.5 && amount < 1e7 ? "%.0f %s" : "%.3g %s", amount, unit);
}

static char *describe_lone_cluster(const Describer *describer)
{
    const PmView *view = describer->view;
    GString *text = g_string_new(describer->clustering->chosen ? "no group stands apart" : "all threads");
    for (size_t i = 0; i < MIN(view->n_events, MOST_EVENTS); i++) {
        g_string_append(text, i ? ", " : "; on average ");
        append_amount(text, view->events[i].size, describer->unit);
        g_string_append_printf(text, " in %s", describer->names[i]);
    }
    return g_string_free(text, false);
}

/* Whether the event is absent from the cluster, or from all the others. */
static const char *remark_on(const Describer *describer, size_t cluster, size_t event)
{
    const PmCentroids *centroids = describer->centroids;
    bool here = false, elsewhere = false;
    for (size_t c = 0; c < describer->clustering->k; c++) {
        size_t cell = c * centroids->columns + event;
        *(c == cluster ? &here : &elsewhere) |= centroids->min[cell] != 0 || centroids->max[cell] != 0;
    }
    if (!here)
        return " (never here)";
    return elsewhere ? "" : " (only here)";
}

/* The cluster's value less that of the other threads. */
static double excess_of(const Describer *describer, size_t cluster, size_t event)
{
    size_t columns = describer->centroids->columns, threads = describer->view->trial->share.total;
    if (describer->inside) {
        size_t cell = cluster * (columns + 1) + event;
        double excess = describer->inside[cell] - describer->outside[cell];
        return isnan(excess) ? 0 : excess;
    }
    /* The whole's mean lies between the cluster's and the others', in the ratio of their sizes. */
    double lever = (double)threads / (double)(threads - describer->clustering->sizes[cluster]);
    return (describer->centroids->mean[cluster * columns + event] - describer->view->events[event].size) *
           lever;
}

static char *describe_against_others(const Describer *describer, size_t cluster)
{
    size_t columns = describer->centroids->columns;
    g_autofree double *sizes = g_new(double, columns);
    for (size_t e = 0; e < columns; e++)
        sizes[e] = fabs(excess_of(describer, cluster, e));
    size_t order[MOST_EVENTS], count = MIN(columns, MOST_EVENTS);
    gsl_sort_largest_index(order, count, sizes, 1, columns);

    GString *text = g_string_new("against the other threads: ");
    for (size_t i = 0; i < count && sizes[order[i]] >= LEAST_SHARE * sizes[order[0]]; i++) {
        size_t e = order[i];
        g_string_append(text, i ? ", " : "");
        append_amount(text, sizes[e], describer->unit);
        g_string_append_printf(text, " %s in %s%s", excess_of(describer, cluster, e) > 0 ? "more" : "less",
                               describer->names[e], remark_on(describer, cluster, e));
    }
    return g_string_free(text, false);
}

GStrv pm_describe_clusters(const PmView *view, const PmClustering *clustering, const PmCentroids *centroids)
{
    g_autofree const char **full_names = g_new(const char *, view->n_events);
    for (size_t i = 0; i < view->n_events; i++)
        full_names[i] = view->events[i].name;
    g_auto(GStrv) names = pm_names_shorten(full_names, view->n_events, NAME_WIDTH);
    bool derived = !pm_metric_adds_up(view->metric);
    g_autofree double *inside =
        derived ? pm_derive_groups(view, clustering->labels, clustering->k, false) : NULL;
    g_autofree double *outside =
        derived ? pm_derive_groups(view, clustering->labels, clustering->k, true) : NULL;
    Describer describer = {
        view,   clustering, centroids, names, pm_quantity_unit(view->metric, view->selection->value),
        inside, outside};
    GStrv descriptions = g_new0(char *, clustering->k + 1);
    for (size_t c = 0; c < clustering->k; c++)
        descriptions[c] =
            clustering->k == 1 ? describe_lone_cluster(&describer) : describe_against_others(&describer, c);
    return descriptions;
}
