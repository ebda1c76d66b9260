/* Cuts a series of vectors into stretches that differ from each other, by circular binary segmentation
 * (Olshen et al. 2004). It finds a short burst as well as a step, and leaves what repeats many times in one
 * piece. */
#pragma once

#include <glib.h>

/* `values` is count x width, row-major and finite. Returns the first row of each stretch as size_t, from 0
 * on. The means of neighbours differ by `least_change` at least, summed over the columns. A cut takes
 * O(count^2 width) time. */
GArray *pm_find_stretches(const double *values, size_t count, size_t width, double least_change);
