#include "loaders/trace/overlap.h"

#include <stdlib.h>

#include "core/parallel/processes.h"

static int by_clock_and_start(const void *a, const void *b)
{
    const PmTraceSpan *left = a, *right = b;
    return left->clock != right->clock ? (left->clock > right->clock) - (left->clock < right->clock)
                                       : (left->first > right->first) - (left->first < right->first);
}

bool pm_check_overlap(PmTraceSpan *spans, size_t count, const char *origin, GError **error)
{
    g_autofree PmTraceSpan *all = pm_processes_join(spans, count, sizeof *spans, &count);
    qsort(all, count, sizeof *all, by_clock_and_start);
    for (size_t i = 1; i < count; i++) {
        if (!all[i].clock || all[i].clock != all[i - 1].clock)
            continue;
        if (all[i].first > all[i - 1].last)
            return pm_fail(
                error,
                "%s: some of its processes ended %.3g s before the others began, and so seem to be "
                "of another run; give each run a folder, or join them with --one-run",
                origin, (double)(all[i].first - all[i - 1].last) / 1e9);
        all[i].last = MAX(all[i].last, all[i - 1].last);
    }
    return true;
}
