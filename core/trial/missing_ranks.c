#include "core/trial/missing_ranks.h"

#include "core/base/limits.h"
#include "core/base/text.h"

enum {
    MOST_LOST_AHEAD = 4 /* ranks below the first, for each that is there */
};

static int rank_at(const GArray *threads, size_t index)
{
    return g_array_index(threads, PmThread, index).rank;
}

size_t pm_recorded_ranks(const PmMetadata *metadata)
{
    const char *text = pm_metadata_get(metadata, PM_WORLD_SIZE_KEY);
    double size;
    return text && pm_text_to_number(text, &size) && size >= 1 && size <= PM_MOST_THREADS ? (size_t)size : 0;
}

GArray *pm_find_missing_ranks(const GArray *threads, const PmMetadata *metadata)
{
    GArray *gaps = g_array_new(false, false, sizeof(PmRange));
    int previous = -1;
    for (size_t i = 0; i <= threads->len; i++) {
        int rank = i < threads->len ? rank_at(threads, i) : (int)pm_recorded_ranks(metadata);
        if (rank - 1 > previous)
            g_array_append_vals(gaps, &(PmRange){previous + 1, rank - 1}, 1);
        previous = rank;
    }
    return gaps;
}

/* Numbers far from 0 are process ids or labels, and a single one is a file that was picked out. */
static bool are_ranks_of_run(const GArray *threads, bool numbered_by_user)
{
    size_t present = 0;
    for (size_t i = 0; i < threads->len; i++)
        present += !i || rank_at(threads, i) != rank_at(threads, i - 1);
    size_t first = (size_t)rank_at(threads, 0), last = (size_t)rank_at(threads, threads->len - 1);
    if (numbered_by_user)
        return first <= 1 && last - first < 2 * present;
    return present > 1 && first <= MOST_LOST_AHEAD * present && last < PM_MOST_THREADS;
}

size_t pm_count_lost_ranks(const GArray *threads, const PmMetadata *metadata, const GArray *missing,
                           const GArray *chosen, bool numbered_by_user)
{
    bool is_recorded = pm_recorded_ranks(metadata) > (size_t)rank_at(threads, threads->len - 1);
    if (!missing->len || (!is_recorded && !are_ranks_of_run(threads, numbered_by_user)))
        return 0;
    int lowest = numbered_by_user && !is_recorded; /* a user may count from 1 */
    size_t lost = 0;
    for (size_t i = 0; i < missing->len; i++) {
        PmRange gap = g_array_index(missing, PmRange, i);
        for (int rank = MAX(gap.first, lowest); rank <= gap.last; rank++)
            lost += pm_ranges_contain(chosen, rank);
    }
    return lost;
}
