#include "core/trial/timeline.h"

PmTimeline *pm_timeline_new(double start, double end)
{
    PmTimeline *timeline = g_new(PmTimeline, 1);
    *timeline = (PmTimeline){{start, end, 1},
                             g_array_new(false, true, sizeof(PmSlice)),
                             g_array_new(false, false, sizeof(PmTimelineCell)),
                             0,
                             NULL,
                             false};
    return timeline;
}

void pm_timeline_free(PmTimeline *timeline)
{
    g_array_unref(timeline->slices);
    g_array_unref(timeline->cells);
    g_free(timeline);
}

void pm_timeline_add_slice(PmTimeline *timeline, size_t slice, double start, double end)
{
    if (slice >= timeline->slices->len)
        g_array_set_size(timeline->slices, (unsigned)slice + 1);
    PmSlice *mean = &g_array_index(timeline->slices, PmSlice, slice);
    mean->ranks++;
    mean->start += (start - mean->start) / (double)mean->ranks;
    mean->end += (end - mean->end) / (double)mean->ranks;
}
