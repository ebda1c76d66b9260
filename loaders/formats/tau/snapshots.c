#include "loaders/formats/tau/snapshots.h"

void pm_snapshots_clear(PmSnapshots *snapshots)
{
    g_clear_pointer(&snapshots->timeline, pm_timeline_free);
    pm_cell_set_clear(&snapshots->totals);
}

void pm_snapshots_add(PmSnapshots *snapshots, const PmEvents *events, const PmThread *thread,
                      const PmCellSet *row)
{
    /* A rank's further threads mostly have only the final snapshot. */
    if (thread->thread != 0)
        return;
    if (!snapshots->timeline)
        snapshots->timeline = pm_timeline_new(0, 0);
    if (snapshots->owner != thread) {
        snapshots->owner = thread;
        snapshots->count = snapshots->totals.count = 0;
        snapshots->seconds = 0;
    }
    PmCellSet *totals = &snapshots->totals;
    double start = snapshots->seconds;
    for (size_t i = 0; i < row->count; i++) {
        uint32_t event = row->events[i];
        if (pm_events_at(events, event)->kind != PM_KIND_FLAT)
            continue;
        double before =
            pm_cell_set_has(totals, event) ? totals->cells[totals->position[event]].field[PM_EXCLUSIVE] : 0;
        double growth = row->cells[i].field[PM_EXCLUSIVE] - before;
        PmTimelineCell cell = {snapshots->count, event, thread->rank, thread->thread, .value = growth / 1e6};
        g_array_append_val(snapshots->timeline->cells, cell);
        pm_cell_set_put(totals, event, growth, 0, 0, 0);
        snapshots->seconds += cell.value;
    }
    pm_timeline_add_slice(snapshots->timeline, snapshots->count, start, snapshots->seconds);
    snapshots->count++;
}

void pm_snapshots_finish(PmSnapshots *snapshots, PmTrial *trial)
{
    PmTimeline *timeline = snapshots->timeline;
    if (!timeline || timeline->slices->len < 2)
        return;
    timeline->parts = 1;
    timeline->of_first_threads = true;
    timeline->whole.end = g_array_index(timeline->slices, PmSlice, timeline->slices->len - 1).end;
    trial->timeline = g_steal_pointer(&snapshots->timeline);
}
