#include "core/trial/rank_summary.h"

#include <math.h>

void pm_trial_mark_statistics(PmTrial *trial, size_t cores, size_t ranks)
{
    trial->detail = PM_DETAIL_STATISTICS;
    trial->cores = (double)cores;
    trial->all_threads = cores;
    trial->ranks = ranks;
    if (cores)
        pm_metadata_set_number(trial->metadata, "cores", (double)cores);
    if (ranks)
        pm_metadata_set_number(trial->metadata, "ranks", (double)ranks);
}

bool pm_trial_require_threads(const PmTrial *trial, const char *who, GError **error)
{
    return trial->detail != PM_DETAIL_STATISTICS ||
           pm_fail(error, "%s: has only statistics over ranks, and %s needs each rank; %s", trial->origin,
                   who, trial->remedy);
}

void pm_values_open_extremes(PmValues *values, size_t n_events)
{
    values->slowest = NAN;
    values->extremes = g_new(PmExtremes, n_events + 1);
    for (size_t i = 0; i < n_events; i++)
        values->extremes[i] = (PmExtremes){NAN, NAN, NAN};
}

PmExtremes pm_extremes_of(const PmValues *values, uint32_t event)
{
    return values && values->extremes ? values->extremes[event] : (PmExtremes){NAN, NAN, NAN};
}
