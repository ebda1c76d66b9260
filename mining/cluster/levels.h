/* Whether the values of one event fall into levels that stand clearly apart. */
#pragma once

#include <stddef.h>

enum {
    PM_MOST_LEVELS = 6
};

typedef struct {
    size_t count;
    size_t starts[PM_MOST_LEVELS + 1]; /* of each among the values, and then their number */
} PmLevels;

/* `values` ascend. `step` is how finely they are measured, or 0, and `tries` is the number of events that are
 * tested like this. Returns the fewest levels that stand apart, or a count of 1. Takes O(n) time. */
PmLevels pm_find_levels(const double *values, size_t n, double step, size_t tries);
