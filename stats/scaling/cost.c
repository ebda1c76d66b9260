#include "stats/scaling/cost.h"

#include <math.h>

#include "core/base/text.h"
#include "core/vocabulary/key_kinds.h"

/* By kind; 0 where it is not known. */
typedef struct {
    double of[PM_WORKER_KINDS];
} Workers;

bool pm_is_elapsed_time(const PmMetric *metric)
{
    return pm_metric_in_seconds(metric) && metric->kind != PM_METRIC_CPU_TIME &&
           (!pm_has_word(metric->name, "cpu|cputime|totalcpu|user|utime|sys|stime") ||
            pm_has_word(metric->name, "wall|walltime|elapsed|real"));
}

/* A row's `cores` is its count, which may be of nodes or of anything else. */
static Workers stated_workers(const PmStudy *study, const PmPoint *point)
{
    const PmRunSummary *run = point->runs->pdata[0];
    Workers n = {0};
    double number;
    for (size_t i = 0; i < run->metadata->len; i++) {
        PmPair pair = pm_metadata_at(run->metadata, i);
        PmKeyKind kind = pm_key_kind(pair.key);
        if (pm_key_counts_workers(kind) && pm_text_to_number(pair.value, &number) && number > 0 &&
            (number != run->count || !g_str_equal(pair.key, "cores")))
            n.of[kind] = number;
    }
    PmKeyKind counted = pm_key_kind(study->count_label);
    if (pm_key_counts_workers(counted))
        n.of[counted] = run->count;
    return n;
}

/* A total that stays the same while the nodes grow may as well be that of one node. */
static bool may_be_of_a_node(Workers first, Workers last, PmKeyKind kind)
{
    return first.of[kind] > 0 && first.of[kind] == last.of[kind] &&
           first.of[PM_KEY_NODES] != last.of[PM_KEY_NODES];
}

static double first_known(const double *ways, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (ways[i] > 0)
            return ways[i];
    return NAN;
}

static double cores_of_row(const PmStudy *study, const PmSeries *series, const PmPoint *point)
{
    Workers n = stated_workers(study, point), first = stated_workers(study, pm_series_point(series, 0)),
            last = stated_workers(study, pm_series_last(series));
    PmKeyKind counted = pm_key_kind(study->count_label);
    /* Cores that stay the same while the ranks or threads grow are the machine's, if they suffice. */
    if ((counted == PM_KEY_RANKS || counted == PM_KEY_THREADS) && first.of[counted] != last.of[counted] &&
        n.of[PM_KEY_CORES] > 0 && first.of[PM_KEY_CORES] == last.of[PM_KEY_CORES]) {
        if (last.of[PM_KEY_CORES] < last.of[counted] && counted == PM_KEY_RANKS)
            return NAN;
        n.of[PM_KEY_CORES] = n.of[PM_KEY_CORES] < n.of[counted] ? n.of[PM_KEY_CORES] : 0;
    } else if (may_be_of_a_node(first, last, n.of[PM_KEY_CORES] > 0 ? PM_KEY_CORES : PM_KEY_RANKS)) {
        return NAN;
    }
    double nodes = fmax(n.of[PM_KEY_NODES], 1), threads = fmax(n.of[PM_KEY_THREADS], 1);
    const double ways[] = {n.of[PM_KEY_CORES], n.of[PM_KEY_RANKS] * threads,
                           nodes * n.of[PM_KEY_CORES_PER_NODE], nodes * n.of[PM_KEY_RANKS_PER_NODE] * threads,
                           nodes * n.of[PM_KEY_THREADS]};
    return first_known(ways, G_N_ELEMENTS(ways));
}

static double cores_at(const PmStudy *study, const PmSeries *series, const PmPoint *point)
{
    const PmRunSummary *run = point->runs->pdata[0];
    if (pm_run_is_row(run))
        return cores_of_row(study, series, point);
    return run->cores > 0 && g_strcmp0(run->workers, "GPUs") != 0 ? run->cores : NAN;
}

static double gpus_at(const PmStudy *study, const PmSeries *series, const PmPoint *point)
{
    Workers n = stated_workers(study, point);
    if (may_be_of_a_node(stated_workers(study, pm_series_point(series, 0)),
                         stated_workers(study, pm_series_last(series)), PM_KEY_GPUS))
        return NAN;
    const double ways[] = {n.of[PM_KEY_GPUS], n.of[PM_KEY_NODES] * n.of[PM_KEY_GPUS_PER_NODE],
                           n.of[PM_KEY_RANKS] * n.of[PM_KEY_GPUS_PER_RANK]};
    return first_known(ways, G_N_ELEMENTS(ways));
}

double pm_core_hours(const PmStudy *study, const PmSeries *series, const PmPoint *point, double seconds)
{
    return pm_is_elapsed_time(pm_study_run_metric(study))
               ? cores_at(study, series, point) * seconds / PM_SECONDS_AN_HOUR
               : NAN;
}

double pm_core_hours_at(const PmStudy *study, const PmSeries *series, double count, double seconds)
{
    const PmPoint *first = pm_series_point(series, 0), *last = pm_series_last(series);
    double hours = pm_core_hours(study, series, last, seconds) / last->count;
    return fabs(pm_core_hours(study, series, first, seconds) / first->count - hours) <= 1e-9 * hours
               ? hours * count
               : NAN;
}

PmKeyKind pm_charged_workers(const PmStudy *study)
{
    PmKeyKind counted = pm_key_kind(study->count_label);
    if (counted == PM_KEY_NODES || counted == PM_KEY_GPUS)
        return counted;
    bool have_gpus = !study->options.by;
    for (size_t s = 0; have_gpus && s < study->all_series->len; s++) {
        const PmSeries *series = pm_study_series(study, s);
        for (size_t p = 0; p < series->points->len; p++)
            have_gpus &= gpus_at(study, series, pm_series_point(series, p)) > 0;
    }
    return have_gpus ? PM_KEY_GPUS : PM_KEY_CORES;
}

double pm_hourly_cost(const PmStudy *study, PmKeyKind charged, const PmSeries *series, const PmPoint *point)
{
    return charged == PM_KEY_CORES                      ? cores_at(study, series, point)
           : charged == pm_key_kind(study->count_label) ? point->count
                                                        : gpus_at(study, series, point);
}

bool pm_study_tells_cost(const PmStudy *study)
{
    const PmSeries *series = pm_study_series(study, 0);
    return !isnan(pm_hourly_cost(study, pm_charged_workers(study), series, pm_series_last(series)));
}
