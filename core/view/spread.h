/* The mean, minimum and maximum of each event over the threads, leaving out those on which a formula is
 * undefined. */
#pragma once

#include "core/view/view.h"

/* Over the `defined` threads that have a value; NAN if there is none. */
typedef struct {
    size_t defined;
    double mean, min, max;
} PmSpread;

/* One for each event of the view. The field must be kept by thread. */
PmSpread *pm_view_spreads(const PmView *view, PmField field);
