#include "core/base/grouping.h"

#include "core/base/numbering.h"

PmGrouping *pm_grouping_new(size_t count)
{
    PmGrouping *grouping = g_new(PmGrouping, 1);
    *grouping = (PmGrouping){count, count > 0, g_new0(uint32_t, count + 1)};
    return grouping;
}

static PmGrouping *group_by(const void *keys, size_t count)
{
    PmGrouping *grouping = pm_grouping_new(count);
    g_auto(PmNumbering) numbers = {0};
    for (size_t i = 0; i < count; i++)
        grouping->of[i] = pm_numbering_add(&numbers, (const uint64_t *)keys + i, sizeof(uint64_t));
    grouping->distinct = numbers.count;
    return grouping;
}

PmGrouping *pm_grouping_of_numbers(const double *numbers, size_t count)
{
    return group_by(numbers, count);
}

PmGrouping *pm_grouping_of_texts(const char *const *texts, size_t count)
{
    g_autofree uint64_t *keys = g_new(uint64_t, count + 1);
    for (size_t i = 0; i < count; i++)
        keys[i] = (uintptr_t)texts[i];
    return group_by(keys, count);
}

PmGrouping *pm_grouping_cross(const PmGrouping *a, const PmGrouping *b)
{
    g_autofree uint64_t *keys = g_new(uint64_t, a->count + 1);
    for (size_t i = 0; i < a->count; i++)
        keys[i] = (uint64_t)a->of[i] << 32 | b->of[i];
    return group_by(keys, a->count);
}

void pm_grouping_free(PmGrouping *grouping)
{
    g_free(grouping->of);
    g_free(grouping);
}

GPtrArray *pm_grouping_lists(const PmGrouping *grouping, const GPtrArray *items)
{
    GPtrArray *lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (size_t group = 0; group < grouping->distinct; group++)
        g_ptr_array_add(lists, g_ptr_array_new());
    for (size_t i = 0; i < grouping->count; i++)
        g_ptr_array_add(lists->pdata[grouping->of[i]], items ? items->pdata[i] : GSIZE_TO_POINTER(i));
    return lists;
}
