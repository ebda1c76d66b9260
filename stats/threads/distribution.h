/* The tables of histogram: how an event's values are spread over the threads. The matrix holds the view's
 * events; threads on which a formula has no value are left out. */
#pragma once

#include "core/parallel/matrix.h"
#include "core/table/table.h"
#include "core/view/view.h"

/* Equal bins from the least value to the greatest; `bins` is 0 to go by the number of threads. */
PmTable *pm_bins_table(const PmView *view, const PmMatrix *matrix, size_t event, size_t bins, GError **error);

/* Tukey's box and whiskers for each event. */
PmTable *pm_boxes_table(const PmView *view, const PmMatrix *matrix);
