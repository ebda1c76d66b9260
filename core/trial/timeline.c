#include "core/trial/timeline.h"

PmTimeline *pm_timeline_new(PmSlice whole)
{
    PmTimeline *timeline = g_new(PmTimeline, 1);
    *timeline = (PmTimeline){whole, g_array_new(false, false, sizeof(PmSlice)),
                             g_array_new(false, false, sizeof(PmTimelineCell))};
    return timeline;
}

void pm_timeline_free(PmTimeline *timeline)
{
    g_array_unref(timeline->slices);
    g_array_unref(timeline->cells);
    g_free(timeline);
}
