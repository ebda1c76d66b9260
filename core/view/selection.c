#include "core/view/selection.h"

#include <math.h>

#include "core/rewrite/rules.h"
#include "core/trial/events.h"

PmSelection *pm_selection_new(void)
{
    PmSelection *selection = g_new0(PmSelection, 1);
    selection->events = g_ptr_array_new_with_free_func((GDestroyNotify)pm_pattern_free);
    selection->excluded = g_ptr_array_new_with_free_func((GDestroyNotify)pm_pattern_free);
    selection->groups = g_ptr_array_new_with_free_func((GDestroyNotify)pm_pattern_free);
    selection->renames = pm_event_rules_new();
    selection->categories = pm_event_rules_new();
    selection->min_percent = NAN;
    return selection;
}

void pm_selection_free(PmSelection *selection)
{
    g_ptr_array_unref(selection->events);
    g_ptr_array_unref(selection->excluded);
    g_ptr_array_unref(selection->groups);
    g_ptr_array_unref(selection->renames);
    g_ptr_array_unref(selection->categories);
    g_clear_pointer(&selection->region, pm_pattern_free);
    g_clear_pointer(&selection->ranks, g_array_unref);
    g_clear_pointer(&selection->threads, g_array_unref);
    g_free(selection);
}

static bool chooses_events(const PmSelection *selection)
{
    return selection->events->len || selection->excluded->len || selection->groups->len ||
           selection->level != PM_LEVEL_FLAT;
}

PmRequest pm_selection_request(const PmSelection *selection, PmFields by_thread, PmFields summed)
{
    static const unsigned further_kinds[] = {
        [PM_LEVEL_CALLPATH] = PM_KIND_PATH,
        [PM_LEVEL_PHASE] = PM_KIND_PATH,
        [PM_LEVEL_SAMPLE] = PM_KIND_SAMPLE,
        [PM_LEVEL_GROUP] = 0,
        [PM_LEVEL_CATEGORY] = 0,
    };
    return (PmRequest){
        .metric = selection->metric,
        .by_thread = by_thread | PM_FIELD(PM_EXCLUSIVE),
        .summed = summed | PM_FIELD(selection->value),
        .rewrite = {selection->renames, selection->categories, selection->region, selection->excluded,
                    chooses_events(selection)},
        .kinds = PM_KIND_FLAT | PM_KIND_BELOW_MPI | further_kinds[selection->level],
        .ranks = selection->ranks,
        .threads = selection->threads,
        .side = selection->side,
    };
}

bool pm_selection_limits_events(const PmSelection *selection)
{
    return selection->top || !isnan(selection->min_percent) || selection->events->len;
}

bool pm_selection_needs_events(const PmSelection *selection)
{
    return chooses_events(selection) || selection->region || selection->value != PM_EXCLUSIVE;
}

bool pm_selection_keeps_totals(const PmSelection *selection)
{
    return !pm_selection_needs_events(selection) && !pm_selection_limits_events(selection) &&
           !selection->renames->len && !selection->categories->len && !selection->ranks &&
           !selection->threads;
}

bool pm_selection_check_patterns(const PmSelection *selection, GError **error)
{
    if (!pm_event_rules_check(selection->renames, error) ||
        !pm_event_rules_check(selection->categories, error))
        return false;
    const GPtrArray *lists[] = {selection->events, selection->excluded, selection->groups};
    for (size_t list = 0; list < G_N_ELEMENTS(lists); list++)
        for (size_t i = 0; i < lists[list]->len; i++)
            if (!pm_pattern_check(lists[list]->pdata[i], error))
                return false;
    return true;
}
