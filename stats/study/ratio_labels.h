/* Finds the curves among runs that differ in a number which may go with the count, such as a problem size or
 * the nodes that were used. */
#pragma once

#include "stats/study/parameter.h"

/* Labels the runs of one series, given as indices, so that there are as few labels as may be and the runs of
 * a label agree at each count. They have the same value, or the same value per count, as the curves of a
 * weak-scaling study do. Where the value only rises, or only falls, with the count, the label is "". */
void pm_label_by_ratio(const PmParameter *parameter, const GPtrArray *runs, const GPtrArray *indices,
                       const char *count_label, const char **labels);
