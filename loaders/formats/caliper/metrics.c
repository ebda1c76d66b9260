#include "loaders/formats/caliper/metrics.h"

#include <math.h>
#include <string.h>

#include "core/base/notes.h"
#include "core/base/text.h"

#define INCLUSIVE "inclusive#"

/* In order of preference. */
#define TIMES \
    "sum#time.duration.ns|sum#time.duration|time.duration.ns|time.duration|scale#sum#time.duration.ns|" \
    "scale#sum#time.duration|time"

static const PmCaliperAttribute *find_measure(const PmCaliper *caliper, const char *prefix, const char *name)
{
    for (size_t i = 0; i < caliper->measures->len; i++) {
        const PmCaliperAttribute *measure = caliper->measures->pdata[i];
        if (g_str_has_prefix(measure->name, prefix) && strcmp(measure->name + strlen(prefix), name) == 0)
            return measure;
    }
    return NULL;
}

static bool starts_with_any(const char *name, const char *operations)
{
    g_autofree char *first = g_strndup(name, strcspn(name, "#"));
    return strchr(name, '#') && pm_word_index(first, operations) >= 0;
}

bool pm_caliper_has_statistics(const PmCaliper *caliper)
{
    for (size_t i = 0; !caliper->has_ranks && caliper->threads->len == 1 && i < caliper->measures->len; i++) {
        const char *name = ((PmCaliperAttribute *)caliper->measures->pdata[i])->name;
        if (g_str_has_prefix(name, "sum#" INCLUSIVE) ||
            (starts_with_any(name, "avg") && starts_with_any(name + strlen("avg#"), "inclusive|sum|scale")))
            return true;
    }
    return false;
}

const PmCaliperAttribute *pm_caliper_calls(const PmCaliper *caliper)
{
    for (size_t i = 0; i < caliper->measures->len; i++) {
        const PmCaliperAttribute *measure = caliper->measures->pdata[i];
        if (pm_word_index(measure->name, "sum#region.count|region.count|sum#sum#rc.count") >= 0 ||
            pm_word_index(measure->alias ? measure->alias : measure->name, "Calls|Calls (total)") >= 0)
            return measure;
    }
    return NULL;
}

/* The name without the operations over ranks and over a subtree, or NULL for an attribute that is no metric.
 */
static const char *base_of(const PmCaliperAttribute *measure, bool of_statistics)
{
    const char *name = measure->name;
    if (of_statistics ? !starts_with_any(name, "sum|avg") : starts_with_any(name, "min|max|avg"))
        return NULL;
    name += of_statistics ? strlen("sum#") : 0;
    name += g_str_has_prefix(name, INCLUSIVE) ? strlen(INCLUSIVE) : 0;
    const char *subject = strrchr(name, '#') ? strrchr(name, '#') + 1 : name;
    bool is_other = pm_word_index(subject, "count|region.count|rc.count|Calls|Calls (total)") >= 0 ||
                    g_str_has_prefix(subject, "time.inclusive.duration") || starts_with_any(name, "min|max");
    return is_other ? NULL : name;
}

static PmCaliperQuantity find_quantity(const PmCaliper *caliper, const char *name, bool of_statistics)
{
    if (!of_statistics)
        return (PmCaliperQuantity){.sum = find_measure(caliper, "", name)};
    return (PmCaliperQuantity){find_measure(caliper, "sum#", name), find_measure(caliper, "avg#", name),
                               find_measure(caliper, "min#", name), find_measure(caliper, "max#", name)};
}

static PmCaliperMetric describe(const PmCaliper *caliper, const char *base, bool of_statistics)
{
    g_autofree char *inclusive = g_strconcat(INCLUSIVE, base, NULL);
    PmCaliperMetric metric = {.kind = PM_METRIC_COUNTER,
                              .exclusive = find_quantity(caliper, base, of_statistics),
                              .inclusive = find_quantity(caliper, inclusive, of_statistics)};
    metric.is_inclusive = !metric.exclusive.sum && (metric.inclusive.sum || !metric.exclusive.avg);
    PmCaliperQuantity quantity = metric.is_inclusive ? metric.inclusive : metric.exclusive;
    metric.is_mean = !quantity.sum;
    metric.stated = quantity.sum ? quantity.sum : quantity.avg;
    metric.name = metric.stated && metric.stated->alias ? metric.stated->alias : base;
    return metric;
}

/* 0 if the file does not say. */
static double units_per_second(const PmCaliperAttribute *measure)
{
    int unit = measure->unit ? pm_word_index(measure->unit, "sec|msec|usec|nsec") : -1;
    if (unit >= 0)
        return pow(1000, unit);
    return g_str_has_suffix(measure->name, ".ns") && !strstr(measure->name, "scale#") ? 1e9 : 0;
}

/* Old versions used one name for two units. */
static double guess_units_per_second(const PmCaliperAttribute *measure, const PmRequest *request)
{
    if (request->time_unit > 0)
        return round(1 / request->time_unit);
    pm_note("Caliper times that have no unit and are %s; --time-unit overrides this",
            measure->has_fractions ? "not whole are taken as seconds"
                                   : "all whole are taken as microseconds");
    return measure->has_fractions ? 1 : 1e6;
}

/* The lower, the better it serves as the time; G_MAXINT if not at all. */
static int time_rank(const char *base, const PmCaliperMetric *metric)
{
    int rank = pm_word_index(base, TIMES);
    if (rank < 0)
        rank = pm_word_index(metric->name, TIMES);
    return rank < 0 ? G_MAXINT : rank;
}

/* Spot names the exclusive and the inclusive statistics after different steps of its work. */
static void find_exclusive_time(const PmCaliper *caliper, PmCaliperMetric *time)
{
    g_auto(GStrv) names = g_strsplit(TIMES, "|", -1);
    for (char **name = names; *name && !time->exclusive.max; name++) {
        PmCaliperQuantity quantity = find_quantity(caliper, *name, true);
        if (quantity.max && units_per_second(quantity.max) == units_per_second(time->stated))
            time->exclusive = quantity;
    }
}

GArray *pm_caliper_metrics(const PmCaliper *caliper, const PmRequest *request)
{
    bool of_statistics = pm_caliper_has_statistics(caliper);
    GArray *metrics = g_array_new(false, false, sizeof(PmCaliperMetric));
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    PmCaliperMetric time = {0};
    int best = G_MAXINT;
    for (size_t i = 0; i < caliper->measures->len; i++) {
        const PmCaliperAttribute *measure = caliper->measures->pdata[i];
        const char *base = measure == pm_caliper_calls(caliper) ? NULL : base_of(measure, of_statistics);
        PmCaliperMetric metric = base ? describe(caliper, base, of_statistics) : (PmCaliperMetric){0};
        if (!base || metric.stated != measure)
            continue;
        int rank = time_rank(base, &metric);
        metric.per_second = units_per_second(measure);
        if (rank < best) {
            best = rank;
            time = metric;
        } else if (rank == G_MAXINT) {
            metric.kind = metric.per_second > 0 ? PM_METRIC_OTHER_TIME : PM_METRIC_COUNTER;
            metric.per_second = MAX(metric.per_second, 1);
            metric.name = g_hash_table_add(names, (void *)metric.name) ? metric.name : measure->name;
            g_array_append_val(metrics, metric);
        }
    }
    if (time.stated) {
        if (of_statistics && time.is_inclusive)
            find_exclusive_time(caliper, &time);
        time.name = "time";
        time.kind = PM_METRIC_WALL_TIME;
        time.per_second =
            time.per_second > 0 ? time.per_second : guess_units_per_second(time.stated, request);
        g_array_prepend_val(metrics, time);
    }
    const PmCaliperAttribute *count = find_measure(caliper, "", "count");
    if (!metrics->len && count)
        g_array_append_vals(
            metrics,
            &(PmCaliperMetric){.name = "count", .kind = PM_METRIC_COUNTER, .per_second = 1, .stated = count},
            1);
    return metrics;
}
