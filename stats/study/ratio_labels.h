/* Tells which runs a size, or a number of nodes or the like, puts on one curve. */
#pragma once

#include "stats/study/study.h"

/* What the runs' own values can say about a size that grows, before the measure is chosen. */
typedef enum {
    PM_VALUES_ARE_COSTS,
    PM_VALUES_MAY_CHANGE, /* they may yet be divided by the steps */
    PM_SIZE_IS_FREE,      /* a throughput allows for any size, or the user has named the kind of scaling */
} PmSizeCheck;

PmSizeCheck pm_size_check(const PmStudy *study);

/* Labels the runs at `indices`, which are one series so far, in `labels` by run. The label is "" if the
 * number only follows the count. It is otherwise the number, as in "n=64", or its ratio to the count, as in
 * "n/cores=16", whichever makes fewer curves.
 *
 * One table may hold curves of both sorts, which cross. A run at a crossing gets its second label in `also`,
 * and any other NULL. */
void pm_label_by_ratio(const PmStudy *study, PmParameter *parameter, PmSizeCheck check,
                       const GPtrArray *indices, const char **labels, const char **also);
