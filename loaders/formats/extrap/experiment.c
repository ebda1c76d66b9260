#include "loaders/formats/extrap/experiment.h"

#include "core/base/text.h"

enum {
    MOST_PARAMETERS = 64
};

static void free_series(void *data)
{
    g_array_unref(((PmExtrapSeries *)data)->values);
    g_free(data);
}

static void free_point(void *data)
{
    PmExtrapPoint *point = data;
    g_free(point->name);
    g_array_unref(point->coordinates);
    g_hash_table_unref(point->known);
    g_ptr_array_unref(point->series);
    g_free(point);
}

static unsigned hash_series(const void *data)
{
    const PmExtrapSeries *series = data;
    return 31 * g_direct_hash(series->path) + g_direct_hash(series->metric);
}

static gboolean same_series(const void *a, const void *b)
{
    const PmExtrapSeries *left = a, *right = b;
    return left->path == right->path && left->metric == right->metric;
}

PmExtrap *pm_extrap_new(void)
{
    PmExtrap *experiment = g_new(PmExtrap, 1);
    *experiment = (PmExtrap){g_ptr_array_new(), g_ptr_array_new_with_free_func(free_point),
                             g_hash_table_new(g_str_hash, g_str_equal)};
    return experiment;
}

void pm_extrap_free(PmExtrap *experiment)
{
    g_ptr_array_unref(experiment->parameters);
    g_hash_table_unref(experiment->by_name);
    g_ptr_array_unref(experiment->points);
    g_free(experiment);
}

bool pm_extrap_add_parameter(PmExtrap *experiment, const char *name, GError **error)
{
    if (!name || !*name || g_ptr_array_find(experiment->parameters, pm_intern(name), NULL))
        return pm_fail(error, "the parameter '%.80s' needs a name of its own", name ? name : "");
    if (experiment->points->len || experiment->parameters->len == MOST_PARAMETERS)
        return pm_fail(error, "the parameters must come before the points, and be at most %d",
                       MOST_PARAMETERS);
    g_ptr_array_add(experiment->parameters, (void *)pm_intern(name));
    return true;
}

PmExtrapPoint *pm_extrap_point(PmExtrap *experiment, const GArray *coordinates, GError **error)
{
    unsigned count = experiment->parameters->len;
    if (!count || coordinates->len != count) {
        pm_fail(error, "a point has %u value%s for %u parameter%s; give it one for each", coordinates->len,
                pm_plural(coordinates->len), count, pm_plural(count));
        return NULL;
    }
    g_autoptr(GString) name = g_string_new(NULL);
    for (size_t i = 0; i < count; i++)
        g_string_append_printf(name, "%s%s%.15g", i ? "." : "", (char *)experiment->parameters->pdata[i],
                               g_array_index(coordinates, double, i));
    PmExtrapPoint *point = g_hash_table_lookup(experiment->by_name, name->str);
    if (point)
        return point;
    point = g_new(PmExtrapPoint, 1);
    *point = (PmExtrapPoint){g_strdup(name->str), g_array_new(false, false, sizeof(double)),
                             g_ptr_array_new_with_free_func(free_series),
                             g_hash_table_new(hash_series, same_series)};
    g_array_append_vals(point->coordinates, coordinates->data, count);
    g_ptr_array_add(experiment->points, point);
    g_hash_table_insert(experiment->by_name, point->name, point);
    return point;
}

PmExtrapSeries *pm_extrap_series(PmExtrapPoint *point, const char *path, const char *metric)
{
    PmExtrapSeries key = {.path = pm_intern(path && *path ? path : "<root>"),
                          .metric = pm_intern(metric && *metric ? metric : "value")};
    PmExtrapSeries *series = g_hash_table_lookup(point->known, &key);
    if (series)
        return series;
    series = g_new(PmExtrapSeries, 1);
    *series = (PmExtrapSeries){key.path, key.metric, g_array_new(false, false, sizeof(double))};
    g_ptr_array_add(point->series, series);
    g_hash_table_add(point->known, series);
    return series;
}
