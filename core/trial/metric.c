#include "core/trial/metric.h"

#include <string.h>

#include "core/base/phrases.h"
#include "core/base/text.h"

PmMetricKind pm_metric_kind(const char *name)
{
    g_autofree char *upper = g_ascii_strup(name, -1);
    const char *time = strstr(upper, "TIME");
    if (!time || memchr(upper, '/', (size_t)(time - upper)))
        return PM_METRIC_COUNTER;
    if (strstr(upper, "CPU") || strstr(upper, "VIRTUAL"))
        return PM_METRIC_CPU_TIME;
    return strstr(upper, "GPU") || strpbrk(upper, "/*+(") ? PM_METRIC_OTHER_TIME : PM_METRIC_WALL_TIME;
}

PmMetric pm_metric_of_key(const char *name)
{
    PmMeasure measure = pm_measure_of(name);
    return (PmMetric){.name = pm_intern(name),
                      .kind = PM_METRIC_COUNTER,
                      .quantity = measure.quantity,
                      .unit = measure.unit,
                      .direction = measure.direction,
                      .basis = measure.basis,
                      .adds_up =
                          !pm_measures_speed(measure.quantity) && measure.quantity != PM_QUANTITY_RATIO};
}

PmMetric pm_metric_new(const char *name, PmMetricKind kind)
{
    PmMetric metric = {.name = pm_intern(name),
                       .kind = kind,
                       .quantity = PM_QUANTITY_TIME,
                       .unit = pm_intern("s"),
                       .direction = PM_LOWER_IS_BETTER,
                       .adds_up = true};
    if (kind != PM_METRIC_COUNTER)
        return metric;
    /* A profile's "flops" are operations, and "cpu/cycles/" is the name of an event. */
    PmMeasure measure = pm_measure_of(name);
    bool is_rate =
        measure.quantity == PM_QUANTITY_RATE && g_str_has_suffix(measure.unit, "/s") && strchr(name, '/');
    bool is_known =
        is_rate || measure.quantity == PM_QUANTITY_BYTES || measure.quantity == PM_QUANTITY_ENERGY;
    metric.quantity = is_known ? measure.quantity : PM_QUANTITY_COUNT;
    metric.unit = is_known ? measure.unit : pm_intern("");
    if (is_rate) {
        metric.direction = PM_HIGHER_IS_BETTER;
        metric.basis = PM_OF_WORKER;
    }
    return metric;
}

const char *pm_metric_label(const PmMetric *metric)
{
    const char *name =
        metric->kind == PM_METRIC_WALL_TIME && pm_metric_in_seconds(metric) ? "run time" : metric->name;
    bool shows_unit = !*metric->unit || (!pm_metric_in_seconds(metric) && strstr(name, metric->unit));
    return shows_unit ? name : pm_phrase("%s (%s)", name, metric->unit);
}
