/* Counters, which TAU calls user events: the count, mean and range of values that the program reported, such
 * as message sizes. */
#pragma once

#include <glib.h>

/* "NAME : PATH" is the part of a counter that was reported under a call path. */
#define PM_CONTEXT_MARK " : "

/* The numbers are as the input gives them, and need not be finite. */
typedef struct {
    const char *name; /* interned */
    double count, min, max, mean, sum_of_squares;
} PmCounter;

/* A name as counters have it: trimmed, with runs of spaces squeezed, and interned. */
const char *pm_counter_name(const char *name);

/* Makes one PmCounter of those with the same name, in the place of the first. */
void pm_counters_merge(GArray *counters);

/* Adds one value under an interned name. The array may then need a merge. */
void pm_counters_observe(GArray *counters, const char *name, double value);
