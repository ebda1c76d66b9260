/* Charts of labelled rows, whose lying bars leave room for long names. The rows are the tics that were
 * collected, at 0, 1, 2... from the top down. */
#pragma once

#include "plots/gnuplot/script.h"

/* The y axis alone. In a terminal, each row takes `lines_each` lines. */
void pm_rows_axis(PmScript *script, size_t lines_each);

/* The y axis, and a size and style that suit `bars_each` bars in a row. */
void pm_rows_set_up(PmScript *script, size_t bars_each);

/* The x axis, from 0 or below to a little past `largest`. */
void pm_rows_values(PmScript *script, double largest, const char *label);

/* Its tics alone, for values that span this much. They are few, so that their labels have room. */
void pm_rows_value_tics(PmScript *script, double span);

/* A title, if only the first `shown` of `total` things are drawn. */
void pm_rows_cut(PmScript *script, size_t shown, size_t total, const char *things);

/* Where the middle of bar `index` lies, of the `bars_each` in a row. */
double pm_bar_position(size_t row, size_t index, size_t bars_each);

/* A line of a data block that PM_BARS draws. Its first two columns are the bar's tip. */
void pm_put_bar(PmScript *script, double position, size_t bars_each, double from, double to);

#define PM_NEARLY_ZERO 1e-300
#define PM_BARS "using 1:2:3:4:5:6 with boxxyerror"

/* For a heat map in a terminal: explains the characters in the title, and returns the function that picks
 * one. */
const char *pm_define_shades(PmScript *script, const char *quantity, double largest);
