/* Ranges and tics of the axes that several plots have. */
#pragma once

#include "plots/gnuplot/script.h"

typedef struct {
    double low, high;
} PmExtent;

/* From 0 to 0 if the column has no number. */
PmExtent pm_column_extent(const PmTable *table, size_t column);

/* The largest of 1, 2 or 5 times a power of ten that is at most `widest`, which is positive. */
double pm_round_step(double widest);

/* Whether axis 'x' or 'y' is to be logarithmic: as the user says, or else if that is `suited`. It never is
 * unless its `least` value is above 0. */
bool pm_axis_is_log(PmScript *script, char axis, double least, bool suited);

/* At least `tics` round tics on axis 'x' or 'y', and a margin that keeps points off the other axis. */
void pm_axis_around(PmScript *script, char axis, PmExtent extent, double tics);

/* A logarithmic axis, with tics at 1, 2 and 5 unless it spans too many decades for that. */
void pm_axis_of_decades(PmScript *script, char axis, PmExtent extent);

/* Sorts the counts, which are doubles, and drops those that repeat. */
void pm_sort_counts(GArray *counts);

/* An x axis with a tic at each of the sorted counts, and a label wherever there is room for it. `share` is
 * the part of the picture's width that its panel has. */
void pm_axis_of_counts(PmScript *script, const GArray *counts, bool logarithmic, double share);
