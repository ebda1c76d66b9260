#include "loaders/formats/extrap/experiment.h"

#include "core/base/text.h"

PmExtrap *pm_extrap_new(void)
{
    PmExtrap *experiment = g_new(PmExtrap, 1);
    *experiment = (PmExtrap){g_ptr_array_new(), .entries = g_array_new(false, false, sizeof(PmExtrapEntry)),
                             .values = g_array_new(false, false, sizeof(double))};
    return experiment;
}

void pm_extrap_free(PmExtrap *experiment)
{
    g_ptr_array_unref(experiment->parameters);
    pm_numbering_clear(&experiment->points);
    pm_numbering_clear(&experiment->paths);
    pm_numbering_clear(&experiment->metrics);
    g_array_unref(experiment->entries);
    g_array_unref(experiment->values);
    g_free(experiment);
}

bool pm_extrap_add_parameter(PmExtrap *experiment, const char *name, GError **error)
{
    if (!name || !*name || g_ptr_array_find(experiment->parameters, pm_intern(name), NULL))
        return pm_fail(error, "the parameter '%.80s' needs a name of its own", name ? name : "");
    if (experiment->parameters->len == PM_EXTRAP_MOST_PARAMETERS)
        return pm_fail(error, "has more than %d parameters, which is the limit", PM_EXTRAP_MOST_PARAMETERS);
    g_ptr_array_add(experiment->parameters, (void *)pm_intern(name));
    return true;
}

bool pm_extrap_check_coordinates(const PmExtrap *experiment, size_t count, GError **error)
{
    unsigned wanted = experiment->parameters->len;
    return (wanted && count == wanted) ||
           pm_fail(error, "a point has %zu value%s for %u parameter%s; give it one for each", count,
                   pm_plural(count), wanted, pm_plural(wanted));
}

uint32_t pm_extrap_point(PmExtrap *experiment, const PmExtrapCoordinates *coordinates)
{
    return pm_numbering_add(&experiment->points, coordinates->values, coordinates->count * sizeof(double));
}

uint32_t pm_extrap_path(PmExtrap *experiment, const char *name)
{
    name = name && *name ? name : "<root>";
    return pm_numbering_add(&experiment->paths, name, strlen(name));
}

uint32_t pm_extrap_metric(PmExtrap *experiment, const char *name)
{
    name = name && *name ? name : "value";
    return pm_numbering_add(&experiment->metrics, name, strlen(name));
}

PmExtrapCoordinates pm_extrap_coordinates(const PmExtrap *experiment, uint32_t point)
{
    size_t bytes = pm_numbering_length(&experiment->points, point);
    PmExtrapCoordinates coordinates = {.count = (unsigned)(bytes / sizeof(double))};
    memcpy(coordinates.values, pm_numbering_key(&experiment->points, point), bytes);
    return coordinates;
}

void pm_extrap_end_entry(PmExtrap *experiment, uint32_t point, uint32_t path, uint32_t metric)
{
    g_array_append_vals(experiment->entries, &(PmExtrapEntry){point, path, metric, experiment->values->len},
                        1);
}
