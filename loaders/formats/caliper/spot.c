#include "loaders/formats/caliper/spot.h"

#include <math.h>

#include "core/base/text.h"
#include "core/trial/rank_summary.h"

/* With several roots the slowest rank has only bounds. The lower one serves if they are this close. */
#define SLOWEST_TOLERANCE 0.01

/* Numbers have six decimals or six digits. */
static double rounding_of(double value)
{
    return 5e-7 + 5e-6 * fabs(value);
}

static const GArray *slots_of(const PmCaliper *caliper)
{
    return ((const PmCaliperThread *)caliper->threads->pdata[0])->slots;
}

size_t pm_caliper_count_ranks(const PmCaliper *caliper, const PmCaliperMetric *metric)
{
    static const char *const keys[] = {"mpi.world.size", "jobsize"};
    for (size_t k = 0; k < G_N_ELEMENTS(keys); k++) {
        const char *text = pm_metadata_get(caliper->metadata, keys[k]);
        guint64 ranks;
        if (text && g_ascii_string_to_unsigned(text, 10, 1, G_MAXINT, &ranks, NULL))
            return ranks;
    }
    PmCaliperQuantity quantity = metric->is_inclusive ? metric->inclusive : metric->exclusive;
    double most = 1;
    bool differ = false;
    for (size_t i = 0; i < slots_of(caliper)->len; i++) {
        const PmCaliperSlot *slot = &g_array_index(slots_of(caliper), PmCaliperSlot, i);
        double mean = pm_caliper_sum(quantity.avg, slot),
               visitors = pm_caliper_sum(quantity.sum, slot) / mean;
        if (mean > 0 && visitors * rounding_of(mean) < mean / 2)
            most = MAX(most, round(visitors));
        differ |= pm_caliper_sum(quantity.min, slot) < pm_caliper_sum(quantity.max, slot);
    }
    return most == 1 && differ ? 0 : (size_t)most;
}

typedef struct {
    double min, max;
} Range;

/* The file's minimum and mean are over the ranks that visited the path, and the others count as 0. */
static Range range_of(PmCaliperQuantity quantity, const PmCaliperSlot *slot, size_t ranks, double per_second)
{
    if (slot->records > 1)
        return (Range){NAN, NAN};
    double mean = pm_caliper_sum(quantity.avg, slot), min = pm_caliper_sum(quantity.min, slot);
    double missing = mean * (double)ranks - pm_caliper_sum(quantity.sum, slot);
    double doubt = 2 * rounding_of(mean) * (double)ranks;
    if (missing > doubt)
        min = 0;
    else if (!(mean > 2 * doubt) || isnan(missing))
        min = min == 0 ? 0 : NAN; /* rounding could hide a rank */
    return (Range){min / per_second, pm_caliper_sum(quantity.max, slot) / per_second};
}

/* The slowest rank took at most every root's maximum, and at least one's maximum and the others' minima. */
static double find_slowest(const GArray *roots)
{
    double most = 0, least = 0, widest = 0;
    for (size_t i = 0; i < roots->len; i++) {
        Range root = g_array_index(roots, Range, i);
        double min = fmax(root.min, 0);
        most += root.max;
        least += min;
        widest = fmax(widest, root.max - min);
    }
    return most - (least + widest) <= SLOWEST_TOLERANCE * most ? least + widest : NAN;
}

void pm_caliper_find_extremes(const PmCaliper *caliper, const PmCaliperMetric *metric, size_t ranks,
                              PmValues *values)
{
    const PmCallTree *tree = caliper->tree;
    size_t n_events = pm_events_count(values->events), n_roots = 0;
    g_autofree size_t *n_paths = g_new0(size_t, n_events + 1);
    g_autofree bool *has_children = g_new0(bool, pm_call_tree_size(tree) + 1);
    /* The tree may hold paths of workers, which have no slots. */
    g_autofree bool *has_slot = g_new0(bool, pm_call_tree_size(tree) + 1);
    for (size_t i = 0; i < slots_of(caliper)->len; i++)
        has_slot[g_array_index(slots_of(caliper), PmCaliperSlot, i).node] = true;
    for (uint32_t node = (uint32_t)pm_call_tree_size(tree); node-- > 0;) {
        if (!has_slot[node] && !has_children[node])
            continue;
        n_paths[pm_call_tree_routine(tree, node)]++;
        if (pm_call_tree_parent(tree, node) == PM_NO_NODE)
            n_roots++;
        else
            has_children[pm_call_tree_parent(tree, node)] = true;
    }
    pm_values_open_extremes(values, n_events);
    g_autoptr(GArray) roots = g_array_new(false, false, sizeof(Range));
    for (size_t i = 0; i < slots_of(caliper)->len; i++) {
        const PmCaliperSlot *slot = &g_array_index(slots_of(caliper), PmCaliperSlot, i);
        Range exclusive = range_of(metric->exclusive, slot, ranks, metric->per_second);
        Range inclusive = range_of(metric->inclusive, slot, ranks, metric->per_second);
        if (!has_children[slot->node])
            exclusive = inclusive = isnan(exclusive.max) ? inclusive : exclusive;
        PmExtremes extremes = {exclusive.min, exclusive.max, inclusive.max};
        if (n_paths[pm_call_tree_routine(tree, slot->node)] == 1)
            values->extremes[pm_call_tree_routine(tree, slot->node)] = extremes;
        if (pm_call_tree_path(tree, slot->node) != PM_NO_EVENT)
            values->extremes[pm_call_tree_path(tree, slot->node)] = extremes;
        if (pm_call_tree_parent(tree, slot->node) == PM_NO_NODE)
            g_array_append_val(roots, inclusive);
    }
    if (roots->len == n_roots)
        values->slowest = find_slowest(roots);
}
