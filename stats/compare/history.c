#include "stats/compare/history.h"

double pm_segmentation_percent(const PmSegmentation *segmentation, size_t level)
{
    double before = pm_segmentation_segment(segmentation, level - 1)->mean,
           after = pm_segmentation_segment(segmentation, level)->mean;
    return before > 0 ? 100 * (after - before) / before : INFINITY;
}

GArray *pm_segmentation_differences(const PmSegmentation *segmentation, size_t level)
{
    PmRunSummary *const *runs = (PmRunSummary *const *)segmentation->sequence->runs->pdata;
    const PmSegment *before = pm_segmentation_segment(segmentation, level - 1),
                    *after = pm_segmentation_segment(segmentation, level);
    return pm_differences_at_step((PmRunSpan){runs + before->first, before->count},
                                  (PmRunSpan){runs + after->first, after->count});
}

void pm_history_free(PmHistory *history)
{
    g_array_unref(history->failures);
    g_ptr_array_unref(history->segmentations);
    g_ptr_array_unref(history->sequences);
    g_ptr_array_unref(history->naming_keys);
    g_ptr_array_unref(history->revision_keys);
    g_free(history);
}
