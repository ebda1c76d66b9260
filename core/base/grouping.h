/* A grouping gives each of some items the number of its group. Crossing groupings is how rows are sorted into
 * runs, and runs into series. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* Groups count from 0 in the order of their first items. */
typedef struct {
    size_t count, distinct;
    uint32_t *of; /* by item */
} PmGrouping;

/* All items in one group. */
PmGrouping *pm_grouping_new(size_t count);

/* A group for each text. They are interned, or NULL. */
PmGrouping *pm_grouping_of_texts(const char *const *texts, size_t count);

/* Numbers are equal if their bits are. */
PmGrouping *pm_grouping_of_numbers(const double *numbers, size_t count);

/* Two items share a group if they do in both. Takes linear time. */
PmGrouping *pm_grouping_cross(const PmGrouping *a, const PmGrouping *b);

void pm_grouping_free(PmGrouping *grouping);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmGrouping, pm_grouping_free)

/* For each group, an array of its items, which are borrowed. With NULL for `items`, they are indices. */
GPtrArray *pm_grouping_lists(const PmGrouping *grouping, const GPtrArray *items);
