#include "stats/scaling/cost.h"

#include <math.h>

#include "core/base/text.h"
#include "core/vocabulary/key_kinds.h"

/* A row's `cores` is its count, which may be of nodes or of anything else. */
static double cores_of_row(const PmStudy *study, const PmRunSummary *run)
{
    double n[PM_WORKER_KINDS] = {0}, number;
    for (size_t i = 0; i < run->metadata->len; i++) {
        PmPair pair = pm_metadata_at(run->metadata, i);
        PmKeyKind kind = pm_key_kind(pair.key);
        if (pm_key_counts_workers(kind) && pm_text_to_number(pair.value, &number) && number > 0 &&
            (number != run->count || !g_str_equal(pair.key, "cores")))
            n[kind] = number;
    }
    PmKeyKind counted = pm_key_kind(study->count_label);
    if (pm_key_counts_workers(counted))
        n[counted] = run->count;
    double nodes = fmax(n[PM_KEY_NODES], 1), threads = fmax(n[PM_KEY_THREADS], 1);
    const double ways[] = {n[PM_KEY_CORES], n[PM_KEY_RANKS] * threads, nodes * n[PM_KEY_CORES_PER_NODE],
                           nodes * n[PM_KEY_RANKS_PER_NODE] * threads, nodes * n[PM_KEY_THREADS]};
    for (size_t i = 0; i < G_N_ELEMENTS(ways); i++)
        if (ways[i] > 0)
            return ways[i];
    return NAN;
}

static double cores_at(const PmStudy *study, const PmPoint *point)
{
    const PmRunSummary *run = point->runs->pdata[0];
    if (pm_run_is_row(run))
        return cores_of_row(study, run);
    return run->cores > 0 && g_strcmp0(run->workers, "GPUs") != 0 ? run->cores : NAN;
}

double pm_core_hours(const PmStudy *study, const PmPoint *point, double seconds)
{
    return pm_is_elapsed_time(pm_study_run_metric(study))
               ? cores_at(study, point) * seconds / PM_SECONDS_AN_HOUR
               : NAN;
}

double pm_core_hours_at(const PmStudy *study, const PmSeries *series, double count, double seconds)
{
    const PmPoint *first = pm_series_point(series, 0), *last = pm_series_last(series);
    double hours = pm_core_hours(study, last, seconds) / last->count;
    return fabs(pm_core_hours(study, first, seconds) / first->count - hours) <= 1e-9 * hours ? hours * count
                                                                                             : NAN;
}

const char *pm_unit_of_count(const PmStudy *study)
{
    PmKeyKind kind = pm_key_kind(study->count_label);
    return kind == PM_KEY_NODES ? "node hours" : kind == PM_KEY_GPUS ? "GPU hours" : NULL;
}

double pm_hourly_cost(const PmStudy *study, const PmPoint *point)
{
    return pm_unit_of_count(study) ? point->count : cores_at(study, point);
}
